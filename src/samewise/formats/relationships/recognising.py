"""Tell a table of relationships from a list of records, by its headers."""

from dataclasses import replace
from functools import cache

import polars as pl

from samewise.fields.word_lists import read_groups
from samewise.formats.headers import field_name, header_words, hints_in
from samewise.formats.inference.guess import NAME_KINDS
from samewise.formats.relationships.statements import Written, written_frame
from samewise.formats.table import Table
from samewise.schema.relationships import DIRECTORSHIP, EMPLOYMENT, OWNERSHIP, VOTES

ID_WORDS = ("id", "ids", "ref", "reference")
_SINGLE = "share", "votes", "kind", "role", "start", "end", "status", "indirect"
_OWN_HEADERS = ("owner", "asset"), ("director", "organization")  # as FollowTheMoney has them
_SAMPLE = 400


@cache
def _meanings() -> dict[str, list[tuple[str, str]]]:
    """Each phrase's meanings, with the kind of relationship that each implies or ""."""
    meanings: dict[str, list[tuple[str, str]]] = {}
    for head, phrases in read_groups("relationships").items():
        meaning, _, kind = head.partition("/")
        for phrase in phrases if meaning != "says" else ():
            meanings.setdefault(phrase.replace(" ", ""), []).append((meaning, kind))
    return meanings


def _meanings_of(header: str) -> list[tuple[str, str]]:
    words = header_words(header)
    is_id = len(words) > 1 and words[-1] in ID_WORDS
    found = _meanings().get("".join(words[:-1] if is_id else words), [])
    if not found and ("%" in header or {"percent", "percentage", "pct"} & {*words}):
        return [("votes" if {"votes", "voting"} & {*words} else "share", "")]
    return [own for own in found if not is_id or own[0] in ("holder", "subject", "id")]


def _columns(headers: list[str]) -> tuple[dict[str, str], str]:
    """The header for each meaning, and the kind that the two ends imply."""
    columns, kinds = dict[str, str](), []
    offers = [(meaning, kind, h) for h in headers for meaning, kind in _meanings_of(h)]
    offers.sort(key=lambda offer: (not offer[1], header_words(offer[2])[-1:] != ["id"]))
    for wanted in ("holder", "subject", *_SINGLE, "id"):
        for meaning, kind, header in offers:
            if meaning == wanted and wanted not in columns and header not in columns.values():
                columns[wanted] = header
                kinds.append(kind)
    return columns, next(filter(None, kinds), "")


def _holds_references(column: pl.Series) -> bool:
    cells = column.drop_nulls().head(_SAMPLE).str.strip_chars()
    is_id = header_words(column.name)[-1] in ID_WORDS
    return is_id or 2 * cells.str.contains(r"^[^\s@]*\d[^\s@]*$|^[^:]+:[^\s/]").sum() > len(cells)


def _states_relationships(frame: pl.DataFrame, columns: dict[str, str], kind: str) -> bool:
    """A list of records may name an employer or owner too, but says more about its own rows."""
    if not {"holder", "subject"} <= columns.keys():
        return False
    if tuple(field_name(columns[end]) for end in ("holder", "subject")) in _OWN_HEADERS:
        return "share" in columns or all(map(_meanings_of, frame.columns))
    if not all(_holds_references(frame[columns[end]]) for end in ("holder", "subject")):
        return False
    others = (header for header in frame.columns if not _meanings_of(header))
    if "share" in columns:
        return not any(
            hint.kind in NAME_KINDS and not hint.rest for h in others for hint in hints_in(h)
        )
    return bool(kind or columns.keys() & {"kind", "role"}) and not any(others)


def _said_in(cell: pl.Expr) -> pl.Expr:
    groups = read_groups("relationships")
    return pl.coalesce(
        pl.when(cell.str.contains(rf"(?i)(\b|_)({'|'.join(groups[f'says/{kind}'])})(\b|_)")).then(
            pl.lit(kind)
        )
        for kind in (OWNERSHIP, DIRECTORSHIP, EMPLOYMENT)
    )


def _kinds(frame: pl.DataFrame, implied: str, has_shares: bool) -> pl.Expr:
    """A cell that names the kind decides, then the headers, then a share or the role."""
    has_figure = pl.when(pl.col("share").is_not_null()).then(pl.lit(OWNERSHIP))
    unsaid = pl.lit(implied) if implied else pl.coalesce(has_figure, _said_in(pl.col("role")))
    if not (implied or frame["kind"].count()):
        unsaid = unsaid.fill_null(OWNERSHIP if has_shares else EMPLOYMENT)
    return pl.coalesce(_said_in(pl.col("kind")), unsaid)


def _statements(frame: pl.DataFrame, columns: dict[str, str], implied: str) -> pl.DataFrame:
    names = {"holder": "holder_ref", "subject": "subject_ref"}
    cells = pl.DataFrame([frame[h].alias(names.get(m, m)) for m, h in columns.items()])
    cells = cells.with_columns(row=pl.int_range(pl.len()))
    indirect = [
        pl.col(n).str.contains(r"(?i)^\s*indirect") for n in ("kind", "indirect") if n in cells
    ]
    if "indirect" in cells:
        indirect.append(pl.col("indirect").str.contains(r"(?i)^\s*(y|yes|true|1|x)\s*$"))
    found = written_frame(cells.with_columns(is_indirect=pl.any_horizontal(False, *indirect)))
    found = found.with_columns(
        kind=_kinds(found, implied, bool(columns.keys() & {"share", "votes"}))
    )
    if "votes" not in cells:
        return found
    votes = found.with_columns(share=cells["votes"], interest=pl.lit(VOTES))
    return pl.concat([found, votes.filter(pl.col("share").str.strip_chars() != "")])


def with_relationships(table: Table, origin: str) -> Table:
    """If its rows are relationships, a table with those in place of records."""
    columns, implied = _columns(table.frame.columns)
    if table.relationships or not _states_relationships(table.frame, columns, implied):
        return table
    unread = [header for header in table.frame.columns if header not in columns.values()]
    frame = _statements(table.frame, columns, implied)
    written = Written(frame, origin, table.places, may_be_fractions=True)
    table = replace(table, frame=pl.DataFrame(), relationships=(written,))
    return table.noting(f"columns not read: {', '.join(unread)}") if unread else table
