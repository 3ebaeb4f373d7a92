"""Compare two names with the code that compares records."""

import numpy as np

from samewise.engine.packing import pack
from samewise.engine.similarity import name_similarity
from samewise.formats.bare_rows import Plan, encode_rows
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
    plan = Plan(kind, feeds_of(_NAME_ONLY, kind), None, [])
    encoded = encode_rows(plan, {"name": [a, b]}, np.arange(2, dtype=np.int32))
    packed = pack(encoded)
    left, right = packed.row_pairs(packed.node_of_record[:1], packed.node_of_record[1:])
    return round(float(name_similarity(packed, left, right).max()), 4)
