"""The text that a search scans: each record's words in lower-case ASCII, its names first."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from samewise.fields.kind import in_words
from samewise.workspace.catalog import Catalog
from samewise.workspace.contents import json_cells
from samewise.workspace.operation import stored_settings
from samewise.workspace.store import tables
from samewise.workspace.store.queries import among, next_number

_RECORDS_PER_FETCH = 50_000
_CODE_KINDS = ("phone", "unique_number", "register_number", "document_number", "identifier", "code")
_BETWEEN_RECORDS, _BETWEEN_PARTS = "\x1e", "\x1f"  # JSON never holds either as it is
_BETWEEN_TEXTS = "\x80"  # no ASCII text holds it
_WITHIN_WORDS = b"'`"
_WITHIN_CODES = b" ()-./+"
_FOLDING = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256)).lower()
_RECORDS, _MEMBERS, _CONTENTS = tables.records.c, tables.members.c, tables.contents.c

# `text` has a space on both sides of each word. Its first `name_size` bytes are the names, and
# the first `main_size` those that are no aliases.
LINES = pl.Schema(
    {"entity": pl.Int32, "text": pl.String, "name_size": pl.UInt32, "main_size": pl.UInt32}
)


class Layout(NamedTuple):
    """Which of a source's columns are more than plain words."""

    main_name: list[str]
    aliases: list[str]
    codes: list[str]  # also found when typed without their spaces and marks


def layouts_of(catalog: Catalog) -> dict[int, Layout]:
    readings, found = stored_settings(catalog.db)[1].sources, {}
    for source in catalog.sources.values():
        feeds = (feed for own in source.fields.values() for feed in own)
        main, *others = [headers for field, headers, _ in feeds if field == "name"] or [[]]
        aliases = dict.fromkeys(h for headers in others for h in headers if h not in main)
        columns = readings[source.name].columns if source.name in readings else {}
        codes = [h for h in source.headers if h in columns and columns[h].kind in _CODE_KINDS]
        found[source.number] = Layout(main, list(aliases), codes)
    return found


def _in_ascii(texts: pl.Series) -> pl.Series:
    """Each distinct character is transliterated once, so no Python runs for each row."""
    unusual = texts.filter(texts.str.len_bytes() > texts.str.len_chars())
    foreign = unusual.str.extract_all(r"[^\x00-\x7f]").explode().drop_nulls().unique().to_list()
    if not foreign:
        return texts
    return texts.str.replace_many(foreign, [" " if c.isspace() else in_words(c) for c in foreign])


def _folded(texts: pl.Series, dropped: bytes = _WITHIN_WORDS) -> pl.Series:
    joined: bytes = _in_ascii(texts).str.join(_BETWEEN_TEXTS).cast(pl.Binary).item()
    folded = pl.Series([joined.translate(_FOLDING, dropped)]).cast(pl.String)
    return folded.str.split(_BETWEEN_TEXTS).explode()


def words_of(text: str) -> list[str]:
    folded: str = _folded(pl.Series([f" {text.encode(errors='ignore').decode()}"])).item()
    return folded.split()


def _joined(cells: pl.DataFrame, headers: list[str], height: int) -> pl.Series:
    if not headers:
        return pl.repeat("", height, eager=True)
    values = [pl.nth(cells.get_column_index(header)) for header in headers]
    spaced = pl.concat_str(pl.lit(""), *values, pl.lit(""), separator=" ", ignore_nulls=True)
    return _folded(cells.select(spaced).to_series())


def _lines(stored: pl.DataFrame, headers: list[str], layout: Layout) -> pl.DataFrame:
    """A line for each row of one source's records."""
    cells = json_cells(stored["cells"], headers)
    others = [h for h in headers if h not in layout.main_name and h not in layout.aliases]
    main = _joined(cells, layout.main_name, stored.height)
    names = main + _joined(cells, layout.aliases, stored.height) if layout.aliases else main
    text = names + _joined(cells, others, stored.height)
    for header in layout.codes:
        text += _folded(cells[header].fill_null("") + "\t", _WITHIN_CODES)
    columns = stored["entity"], text, names.str.len_bytes(), main.str.len_bytes()
    return pl.DataFrame(dict(zip(LINES, columns, strict=True)), LINES)


def _fetch(catalog: Catalog, which: sa.ColumnElement[bool]) -> pl.DataFrame:
    """The database joins the rows into one string, since Python would take seconds over them."""
    source, entity = (sa.cast(own, sa.Text) for own in (_RECORDS.source, _MEMBERS.entity))
    record = source + _BETWEEN_PARTS + entity + _BETWEEN_PARTS + _CONTENTS.cells
    query = sa.select(sa.func.aggregate_strings(record, _BETWEEN_RECORDS)).where(
        which,
        _RECORDS.number == _MEMBERS.record,
        _CONTENTS.record == _MEMBERS.record,
        _RECORDS.state == "live",
    )
    records = pl.Series([catalog.db.scalar(query)], dtype=pl.String).str.split(_BETWEEN_RECORDS)
    parts = records.explode().drop_nulls().str.splitn(_BETWEEN_PARTS, 3)
    stored = parts.struct.rename_fields(["source", "entity", "cells"]).struct.unnest()
    return stored.with_columns(
        pl.col("source", "entity").cast(pl.Int32), pl.col("cells").str.split("\n")
    ).explode("cells")


def _portions(catalog: Catalog, entities: list[int] | None) -> Iterator[sa.ColumnElement[bool]]:
    step = _RECORDS_PER_FETCH
    if entities is None:
        for first in range(1, next_number(catalog.db, tables.records), step):
            yield _MEMBERS.record.between(first, first + step - 1)
    else:
        for at in range(0, len(entities), step):
            yield among(catalog.db, _MEMBERS.entity, entities[at : at + step])


def read_lines(
    catalog: Catalog, layouts: dict[int, Layout], entities: list[int] | None = None
) -> pl.DataFrame:
    """`LINES` for the live records of these entities, or of all."""
    parts = [
        _lines(stored, catalog.sources[source].headers, layouts[source])
        for which in _portions(catalog, entities)
        for (source,), stored in _fetch(catalog, which).group_by("source")
    ]
    return pl.concat([LINES.to_frame(), *parts], rechunk=True)
