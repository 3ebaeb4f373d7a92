"""Complete the settings for a set of sources. What the user has set is kept."""

from samewise.fields.date import order_votes
from samewise.fields.registry import KINDS
from samewise.formats.columns import Sheet
from samewise.formats.headers import matches
from samewise.formats.inference.guess import Guess, guess_column
from samewise.formats.inference.names import (
    NameMix,
    allow_for_people,
    choose_name_columns,
    impose_type,
    settle_type,
)
from samewise.formats.inference.parts import group_parts, join_parts, settle_birth_dates
from samewise.formats.inference.redundancy import align_fields, ignore_uninformative, mark_repeats
from samewise.formats.mapping import feeds_of
from samewise.formats.table import Table, counted
from samewise.schema.errors import SettingsError
from samewise.schema.settings import (
    ANY_NAME,
    BUILT_IN_TYPES,
    IGNORE,
    TYPE_COLUMN,
    Column,
    Settings,
    Source,
)

_DATES_FOR_ORDER = 30_000


def _configured(table: Table, settings: Settings, present: set[str]) -> str | None:
    """Whose settings apply: the source's own, or those of an absent one with the same columns."""
    if table.name in settings.sources:
        return table.name
    for name, source in settings.sources.items():
        headers = {*source.columns, source.id} - {None, ""}
        if name not in present and headers == set(table.frame.columns):
            return name
    return None


def given_sources(tables: list[Table], settings: Settings) -> tuple[list[Source], list[str]]:
    """What the user and the tables' makers have set for each table, and warnings."""
    present = {table.name for table in tables}
    used = [_configured(table, settings, present) for table in tables]
    given = [
        table.source.under(settings.sources[name]) if name else table.source
        for table, name in zip(tables, used, strict=True)
    ]
    for source, table in zip(given, tables, strict=True):
        check_fit(source, table)
    return given, [
        f"The settings for source {name!r} were not used: no source has that name or those columns."
        for name in settings.sources
        if name not in used
    ]


def check_fit(source: Source, table: Table) -> None:
    id_columns = source.id_from.columns if source.id_from else ()
    if source.id and id_columns:
        raise SettingsError(f"the settings for {table.name} have both id and id_from; keep one")
    for header in [*source.columns, *source.references, *id_columns, *filter(None, [source.id])]:
        if header not in table.frame.columns:
            raise SettingsError(f"the settings name a column {header!r} that {table.name} lacks")
    for header, column in source.columns.items():
        known = [*KINDS, ANY_NAME, TYPE_COLUMN, IGNORE]
        where = f"column {header!r} of {table.name}"
        if column.kind not in known:
            raise SettingsError(f"{where}: no kind {column.kind!r}; use one of {', '.join(known)}")
        parts = KINDS[column.kind].parts if column.kind in KINDS else ("whole",)
        if column.part not in parts:
            raise SettingsError(f"{where}: no part {column.part!r}; use one of {', '.join(parts)}")


def id_column_of(table: Table, source: Source) -> str | None:
    if source.id is not None or source.id_from:
        return source.id or None
    named = (h for h in table.frame.columns if h.lower() == "id" and h not in source.columns)
    return min(named, key=lambda header: header != "id", default=None)


def _with_shared(source: Source, table: Table, settings: Settings) -> Source:
    """Adds the type and the columns that are set for every source."""
    id_column = id_column_of(table, source)
    columns = {
        header: column
        for pattern, column in reversed(settings.columns.items())
        for header in table.frame.columns
        if header != id_column and matches(header, [pattern])
    }
    shared = {"type": source.type or settings.type, "columns": columns | source.columns}
    check_fit(source := source.model_copy(update=shared), table)
    return source


def _with_date_order(column: Column, guess: Guess, where: str, warnings: list[str]) -> Column:
    if column.kind not in ("birth_date", "date") or column.part != "whole" or column.order:
        return column
    if not guess.sample.share_matching(r"\d\d?\D\d\d?\D.*|\d{7,8}(\.0)?"):
        return column
    votes = order_votes(v for v, _ in guess.cells.commonest(_DATES_FOR_ORDER))
    if not any(votes):
        return column
    if votes.is_unsure:
        cause = (
            "mixes day-first and month-first dates"
            if votes.day_first
            else "could be day first or month first"
        )
        warnings.append(
            f"{where} {cause}; {counted(votes.either, 'date')} that fit both were read as "
            f"{votes.order}. Set `order` in the settings if that is wrong."
        )
    return column.model_copy(update={"order": votes.order})


def _guesses(sheet: Sheet, source: Source) -> list[Guess]:
    guesses = [guess_column(sheet, header) for header in sheet.columns]
    for guess in guesses:
        if column := source.columns.get(guess.header):
            guess.become(column.kind, column.part, column.field)
            guess.by_header = True
    join_parts(guesses)
    choose_name_columns(guesses)
    return guesses


def _unknown_fields(settings: Settings) -> list[str]:
    sources = settings.sources.values()
    known = {
        field.name
        for source in sources
        for t in settings.entity_types
        for field in feeds_of(source, t)
    }
    known |= {column.field or "" for source in sources for column in source.columns.values()}
    named = {*settings.fields, *(field for source in sources for field in source.supplies)}
    return [
        f"The settings name a field {name!r} that no source has." for name in sorted(named - known)
    ]


def _unused_types(settings: Settings) -> list[str]:
    sources = settings.sources.values()
    if any(column.kind == TYPE_COLUMN for source in sources for column in source.columns.values()):
        return []
    unused = settings.types.keys() - {*BUILT_IN_TYPES, *(source.type for source in sources)}
    return [f"The settings have a type {name!r} that no source is of." for name in sorted(unused)]


def read_columns(
    tables: list[Table], settings: Settings, *, are_related: bool = False
) -> tuple[list[Sheet], Settings, list[str]]:
    """The sources' columns, settings that cover every one of them, and warnings.

    If they `are_related` by holdings or posts, some of them are likely to be people.
    """
    given, warnings = given_sources(tables, settings)
    given = [_with_shared(source, t, settings) for source, t in zip(given, tables, strict=True)]
    sheets = [Sheet.of(t, id_column_of(t, source)) for t, source in zip(tables, given, strict=True)]
    guessed = [_guesses(sheet, source) for sheet, source in zip(sheets, given, strict=True)]
    everywhere = NameMix.of([g for guesses in guessed for g in guesses if g.kind == ANY_NAME])
    types = []
    for sheet, source, guesses in zip(sheets, given, guessed, strict=True):
        if source.type and (settings.type or source.type not in BUILT_IN_TYPES):
            impose_type(guesses, source.type)
        inferred_type = settle_type(guesses, everywhere, sheet.name)
        types.append(source.type or inferred_type)
        settle_birth_dates(guesses, types[-1])
        group_parts(guesses)
        mark_repeats(guesses, sheet)
    kinds = {guess.kind for guesses in guessed for guess in guesses}
    for sheet, source, guesses in zip(sheets, given, guessed, strict=True):
        if are_related and not source.type:
            allow_for_people(guesses, sheet.name, not kinds.isdisjoint([ANY_NAME, "person_name"]))
    align_fields(guessed)
    ignore_uninformative(guessed, settings.ruled_fields)
    sources = {}
    for sheet, source, guesses, entity_type in zip(sheets, given, guessed, types, strict=True):
        columns = {
            g.header: _with_date_order(
                source.columns.get(g.header) or g.column(),
                g,
                f"Column {g.header!r} of {sheet.name}",
                warnings,
            )
            for g in guesses
        }
        inferred = {"id": sheet.id_column or "", "type": entity_type, "columns": columns}
        sources[sheet.name] = source.model_copy(update=inferred)
    settings = settings.model_copy(update={"sources": sources})
    return sheets, settings, [*warnings, *_unknown_fields(settings), *_unused_types(settings)]
