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
_DETAILS = (
    "share", "votes", "kind", "role", "start", "end", "status", "indirect", "direct", "manner",
    "active", "provider",
)  # fmt: skip
_CONTACT_KINDS = "birth_date", "email", "phone", "address", "website"
_YES, _NO = "y|yes|true|1|x", "n|no|false|0"
_SAMPLE = 400
_NAMES_AS_ENDS = "read as records, since holdings need ids at both ends, not names"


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
    words, groups = header_words(header), read_groups("relationships")
    is_id = len(words) > 1 and words[-1] in ID_WORDS
    if found := _meanings().get("".join(words[:-1] if is_id else words)):
        return [own for own in found if not is_id or own[0] in ("holder", "subject", "id")]
    if "%" in header or {"percent", "percentage", "pct"} & {*words}:
        return [("votes" if {"votes", "voting"} & {*words} else "share", "")]
    rest = set(words) - {"date", "of", "on", "at", "dt"}
    return [(end, "") for end in ("start", "end") if rest and rest <= {*groups[end]}]


def _columns(headers: list[str]) -> tuple[dict[str, str], str]:
    """The header for each meaning, and the kind that the two ends imply."""
    columns, kinds = dict[str, str](), []
    offers = [(meaning, kind, h) for h in headers for meaning, kind in _meanings_of(h)]
    offers.sort(key=lambda offer: (not offer[1], header_words(offer[2])[-1:] != ["id"]))
    for wanted in ("holder", "subject", *_DETAILS, "id"):
        for meaning, kind, header in offers:
            if meaning == wanted and wanted not in columns and header not in columns.values():
                columns[wanted] = header
                kinds.append(kind)
    return columns, next(filter(None, kinds), "")


def _holds_references(column: pl.Series, beside_shares: bool) -> bool:
    """Without shares, "Google" beside "Alphabet" is a list of companies with their parents."""
    cells = column.drop_nulls().head(_SAMPLE).str.strip_chars()
    fits = cells.str.contains(r"^[^\s@]+$|^[^:]+:[^\s/]")
    if not beside_shares:
        fits &= ~cells.str.contains(r"^\p{Lu}\p{L}{2,}$")
    return header_words(column.name)[-1] in ID_WORDS or fits.sum() >= 0.8 * len(cells)


def _describes_records(others: list[str], holder: str, kind: str) -> bool:
    """Whether columns give the rows a name or contacts. A holder's name may stand beside its id."""
    hints = {header: hint for header in others for hint in hints_in(header)[:1]}
    names = {
        h
        for h in others
        if "name" in header_words(h)
        or (h in hints and hints[h].kind in NAME_KINDS and not hints[h].rest)
    }
    has_holder_name = any(header_words(h)[0] == header_words(holder)[0] for h in names)
    has_contacts = any(hint.kind in _CONTACT_KINDS for hint in hints.values())
    return has_contacts or (bool(names) and (kind == EMPLOYMENT or not has_holder_name))


def _could_state_relationships(headers: list[str], columns: dict[str, str], kind: str) -> bool:
    if not {"holder", "subject"} <= columns.keys():
        return False
    others = [header for header in headers if not _meanings_of(header)]
    has_kind = bool(kind or columns.keys() & {"kind", "role", "share"})
    return has_kind and not _describes_records(others, columns["holder"], kind)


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


def _said_by_switches(cells: pl.DataFrame) -> dict[str, pl.Expr]:
    def says(name: str, words: str) -> pl.Expr:
        return (
            pl.col(name).str.contains(rf"(?i)^\s*({words})\b") if name in cells else pl.lit(False)
        )

    worded = (says(name, "indirect") for name in ("kind", "indirect", "direct", "manner", "role"))
    is_indirect = pl.any_horizontal(*worded, says("indirect", _YES), says("direct", _NO))
    status = pl.col("status") if "status" in cells else None
    return {
        "is_indirect": is_indirect,
        "status": pl.when(says("active", _NO)).then(pl.lit("ended")).otherwise(status),
    }


def _statements(frame: pl.DataFrame, columns: dict[str, str], implied: str) -> pl.DataFrame:
    names = {"holder": "holder_ref", "subject": "subject_ref"}
    cells = pl.DataFrame([frame[h].alias(names.get(m, m)) for m, h in columns.items()])
    cells = cells.with_columns(row=pl.int_range(pl.len()))
    found = written_frame(cells.with_columns(**_said_by_switches(cells)))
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
    headers, has_shares = table.frame.columns, "share" in columns
    ends = [columns.get(end, "") for end in ("holder", "subject")]
    is_plain = list(map(field_name, ends)) == ["owner", "asset"]
    could_be = (is_plain and has_shares) or _could_state_relationships(headers, columns, implied)
    if table.relationships or not could_be:
        return table
    if not (is_plain or all(_holds_references(table.frame[end], has_shares) for end in ends)):
        return table.noting(_NAMES_AS_ENDS) if has_shares else table
    unread = [header for header in headers if header not in columns.values()]
    frame = _statements(table.frame, columns, implied)
    written = Written(
        frame, origin, table.places, plain_shares="fractions" if table.is_spreadsheet else "either"
    )
    table = replace(table, frame=pl.DataFrame(), relationships=(written,))
    return table.noting(f"columns not read: {', '.join(unread)}") if unread else table
