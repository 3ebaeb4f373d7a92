"""Clean one record, with the code that cleans whole files."""

from collections.abc import Mapping

import numpy as np

from samewise.arrays.texts import Texts
from samewise.fields.encoded import slot_label
from samewise.fields.placeholders import is_placeholder
from samewise.formats.mapping import feeds_of
from samewise.formats.row_types import type_numbers
from samewise.schema.settings import EntityType, Settings, Source


def _entity_type(texts: dict[str, str], source: Source) -> EntityType:
    columns = {header: (Texts.of([text]), np.zeros(1, np.int32)) for header, text in texts.items()}
    types = Settings(sources={"": source}).entity_types
    return types[int(type_numbers(source, columns, np.zeros(1, np.int32), types)[0])]


def clean_record(record: Mapping[str, object], source: Source) -> dict[str, list[str]]:
    """The values that would be compared, by field.

    `source` says how to read the record; take it from the `settings` of a
    result or a profile.
    """
    texts = {h: str(record[h]) for h in source.columns if record.get(h) is not None}
    unusable = np.logical_or(*is_placeholder(Texts.of(texts.values())))
    texts = {
        header: text
        for (header, text), skip in zip(texts.items(), unusable, strict=True)
        if not skip
    }
    cleaned: dict[str, list[str]] = {}
    for field, feeds in feeds_of(source, _entity_type(texts, source)).items():
        has_value = False
        for feed in feeds:
            if (feed.fallback and has_value) or texts.keys().isdisjoint(feed.own_headers):
                continue
            slots, _ = feed.clean([Texts.of([texts.get(header)]) for _, header in feed.parts])
            for slot, words in zip(feed.kind.slots, slots, strict=True):
                if len(words):
                    has_value = True
                    values = cleaned.setdefault(slot_label(field.name, slot), [])
                    values += [v for v in slot.spell(words) if v and v not in values]
    return cleaned
