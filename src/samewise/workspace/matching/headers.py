"""What the headers of a query mean. One record is too little to infer that from its values."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from samewise.fields.registry import KINDS
from samewise.formats.bare_rows import Plan
from samewise.formats.headers import Hint, field_name, hints_in
from samewise.formats.inference.guess import NAME_KINDS
from samewise.formats.mapping import Field, feeds_of
from samewise.formats.row_types import TYPE_SIGNS
from samewise.schema.settings import ANY_NAME, Column, EntityType, Settings, Source

_KEPT = 512
_OF_ANOTHER = {"relation", "employed_by", "led_by"}
_QUALIFYING = {"jurisdiction_of", "scheme_of"}


class Reading(NamedTuple):
    columns: dict[str, Column]  # for the headers that are used, the main name first
    family: str  # records of one family can be read as one table, and none bears on another
    name_parts: list[str]  # the headers, such as a given name's


def _own_hints(header: str) -> list[Hint]:
    """Those of a header that plainly tells of the record itself, unlike "spouse name"."""
    hints = hints_in(header)
    if any(hint.kind in _OF_ANOTHER | _QUALIFYING for hint in hints):
        return []
    return [hint for hint in hints if not (hint.weak and hint.rest)]


@lru_cache(_KEPT)
def could_be(entity_type: EntityType, headers: tuple[str, ...]) -> bool:
    """A birth date rules a company out, and a company's name a person."""
    firsts = (hint for header in headers for hint in _own_hints(header)[:1] if not hint.weak)
    sign = sum(TYPE_SIGNS.get(kind, 0) for kind in {hint.kind for hint in firsts})
    return sign <= 0 if entity_type == "person" else sign >= 0


class HeaderReader:
    """For the records of one type."""

    def __init__(self, settings: Settings, entity_type: EntityType) -> None:
        self._sources: dict[str, dict[str, Column]] = {}
        self._samples: dict[Field, Column] = {}
        by_fit = sorted(
            settings.sources.items(), key=lambda own: (own[1].type != entity_type, own[0])
        )
        for name, source in by_fit:
            self._sources[name] = {field_name(h): column for h, column in source.columns.items()}
            for field, feeds in feeds_of(source, entity_type).items():
                if not feeds[0].stands_in and any(
                    s.prior(entity_type) for s in feeds[0].kind.slots
                ):
                    self._samples.setdefault(field, feeds[0].column)
        self._settings, self._type = settings, entity_type
        self.read = lru_cache(_KEPT)(self._read)
        self.plan = lru_cache(_KEPT)(self._plan)

    def _plan(self, columns: tuple[tuple[str, Column], ...]) -> Plan:
        return Plan.of(Source(columns=dict(columns)), self._settings, self._type)

    @property
    def fields(self) -> list[Field]:
        return list(self._samples)

    def _of_field(self, field: Field, part: str = "whole") -> Column:
        kind = ANY_NAME if field.kind in NAME_KINDS else field.kind
        return Column(kind=kind, field=field.name, part=part, order=self._samples[field].order)

    def _by_hint(self, hint: Hint) -> Column | None:
        if hint.kind in (*NAME_KINDS, "alias"):
            is_piece = hint.part != "whole"
            return Column(kind=hint.kind if is_piece else ANY_NAME, part=hint.part)
        if hint.kind not in KINDS:
            return None
        name, fields = hint.field or KINDS[hint.kind].field, self.fields
        alike = [field for field in fields if field.kind == hint.kind and not hint.field]
        found = [field for field in fields if field.name == name] or alike * (len(alike) == 1)
        if found and hint.part in KINDS[found[0].kind].parts:
            return self._of_field(found[0], hint.part)
        if found or not (other := KINDS[hint.kind].also_read_as):
            return None
        return Column(kind=hint.kind) if any(field.kind == other for field in fields) else None

    def _meanings(self, header: str) -> Iterator[Column | None]:
        """As a field's name, as any source's whole value, and as a usual header."""
        name = field_name(header)
        yield from (self._of_field(field) for field in self._samples if field.name == name)
        stored = (columns[name] for columns in self._sources.values() if name in columns)
        whole = [c for c in stored if c.kind in (*KINDS, ANY_NAME) and c.part == "whole"]
        yield from (column.model_copy(update={"group": None}) for column in whole)
        yield from map(self._by_hint, _own_hints(header))

    def _source_for(self, names: list[str]) -> str | None:
        """The one that has most of these headers, if it has at least two and most of them."""
        counts = {name: len(own.keys() & names) for name, own in self._sources.items()}
        best = max(counts, key=counts.__getitem__, default=None)
        return best if best is not None and counts[best] > max(len(names) / 2, 1) else None

    def _read(self, headers: tuple[str, ...]) -> Reading:
        names = list(map(field_name, headers))
        source = self._source_for(names)
        stored = self._sources[source] if source is not None else {}
        present = [(stored[name].kind, stored[name].field) for name in names if name in stored]
        columns, is_special = {}, set()
        for header, name in zip(headers, names, strict=True):
            own, usual = stored.get(name), next(filter(None, self._meanings(header)), None)
            # Without a "surname" beside it, "name" is the whole name.
            if own and usual and own.part != usual.part == "whole":
                own = own if present.count((own.kind, own.field)) > 1 else None
                is_special.add(header)
            if column := own if own and own.kind in (*KINDS, ANY_NAME) else usual:
                columns[header] = column
        rank = {name: at for at, name in enumerate(stored)}
        is_alias = {h: any(hint.kind == "alias" for hint in hints_in(h)) for h in columns}
        order = sorted(columns, key=lambda h: (is_alias[h], rank.get(field_name(h), len(rank)), h))
        columns = {header: columns[header] for header in order}
        used = feeds_of(Source(columns=columns), self._type).values()
        fed = {header for feeds in used for feed in feeds for _, header in feed.parts}
        columns = {header: column for header, column in columns.items() if header in fed}
        telling = (
            (header, column)
            for header, column in columns.items()
            if column.kind in NAME_KINDS or header in is_special
        )
        parts = [h for h, own in columns.items() if own.kind in NAME_KINDS and own.part != "whole"]
        return Reading(columns, repr((source, *telling)), parts)
