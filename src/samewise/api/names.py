"""Compare two names with the code that compares records."""

import numpy as np

from samewise.arrays.texts import Texts
from samewise.engine.packing import pack
from samewise.engine.similarity import name_similarity
from samewise.fields.encoded import assemble, number_values
from samewise.fields.placeholders import is_placeholder
from samewise.formats.mapping import feeds_of
from samewise.schema.errors import SettingsError
from samewise.schema.settings import ANY_NAME, BUILT_IN_TYPES, Column, EntityType, Source

_NAME_ONLY = Source(columns={"name": Column(kind=ANY_NAME)})


def compare_names(a: str | None, b: str | None, kind: EntityType = "person") -> float:
    """From 0 to 1; 0.7 or more is the same name. That alone does not make them one entity.

    Args:
        a: A name. An empty one, or a placeholder such as "unknown", matches nothing.
        b: Another name.
        kind: "person" or "company".
    """
    if kind not in BUILT_IN_TYPES:
        raise SettingsError(f'kind must be "person" or "company", not {kind!r}')
    texts = Texts.of([a, b])
    if np.any(is_placeholder(texts)):
        return 0.0
    ((feed,),) = feeds_of(_NAME_ONLY, kind).values()
    words, counts = feed.clean([texts])
    rows = np.arange(counts.sum(), dtype=np.int32)
    slots = zip(feed.kind.slots, words, strict=True)
    values = [number_values(slot, {0: own}, own.value_hashes()) for slot, own in slots]
    packed = pack(
        assemble(kind, [("name", feed.kind, values, rows)], rows, rows, rows.astype(np.int64))
    )
    nodes = np.split(packed.node_of_record, counts[:1])
    left, right = (side.ravel() for side in np.meshgrid(*nodes))
    return round(float(name_similarity(packed, left, right).max()), 4)
