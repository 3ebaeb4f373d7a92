"""Keep a sweep's leads, and the verdicts on them, which outlast later sweeps."""

import polars as pl
import sqlalchemy as sa

from samewise.schema.errors import DecisionError
from samewise.succession.ids import plain_id
from samewise.succession.leads import SIDES, as_lines, parse_documents
from samewise.succession.summary import Summary
from samewise.workspace.deciding.racing import already
from samewise.workspace.operation import Operation
from samewise.workspace.store import bulk, tables

VERDICTS = "confirmed", "dismissed", "open"
_SPELLINGS = {"confirm": "confirmed", "dismiss": "dismissed", "reopen": "open"}
_LEADS, _JUDGED = tables.leads.c, tables.lead_verdicts.c
LEAD_KEY = ["register", *SIDES]
_HAS_VERDICTS = sa.tuple_(*_LEADS[tuple(LEAD_KEY)]).in_(sa.select(*_JUDGED[tuple(LEAD_KEY)]))


def lead_verdict(word: str) -> str:
    word = word.strip().lower()
    if (verdict := _SPELLINGS.get(word, word)) not in VERDICTS:
        raise DecisionError(f"{word!r} is no verdict; write confirmed, dismissed or open")
    return verdict


def save_leads(op: Operation, pairs: pl.DataFrame, summary: Summary) -> None:
    """They take the place of the register's earlier leads, or of those of the one company."""
    swept = [_LEADS.register == summary.id_column]
    if summary.only is not None:
        swept.append((_LEADS.predecessor == summary.only) | (_LEADS.successor == summary.only))
    documents = [line for lines in as_lines(pairs) for line in lines.split("\n")[:-1]]
    found = pairs.select(
        *(pl.col(side).struct.field("entity_key").alias(side) for side in SIDES),
        register=pl.lit(summary.id_column),
        score="total_score",
        document=pl.Series(documents, dtype=pl.String),
        is_current=True,
    ).head(pairs.height)
    judged = bulk.fetch(op.db, sa.select(tables.leads).where(*swept, _HAS_VERDICTS))
    lapsed = judged.join(found, on=LEAD_KEY, how="anti").with_columns(is_current=False)
    op.db.execute(sa.delete(tables.leads).where(*swept))
    bulk.insert(op.db, tables.leads, pl.concat([found, lapsed], how="diagonal"))
    op.log("sweep", method=summary.method, leads=pairs.height, only=summary.only)


def with_verdicts(db: sa.Connection, leads: pl.DataFrame) -> pl.DataFrame:
    """Each with its `verdict`, and that one's note, author and time. The order is kept.

    A lead that the latest sweep missed stays only if it has a verdict.
    """
    events = tables.events.c
    told = (events[name].label(f"verdict_{name}") for name in ("why", "who", "at"))
    standing = sa.select(tables.lead_verdicts, *told).where(
        _JUDGED.undone_by.is_(None), _JUDGED.event == events.number
    )
    verdicts = bulk.fetch(db, standing).sort("event").unique(LEAD_KEY, keep="last")
    return (
        leads.join(verdicts, on=LEAD_KEY, how="left", maintain_order="left")
        .with_columns(pl.col("verdict").fill_null("open"))
        .filter(pl.col("is_current") | (pl.col("verdict") != "open"))
    )


def best_first(leads: pl.DataFrame) -> pl.DataFrame:
    return leads.sort(-pl.col("score"), pl.concat_str(SIDES, separator="|"))


def read_leads(db: sa.Connection, verdict: str | None) -> pl.DataFrame:
    found = with_verdicts(db, best_first(bulk.fetch(db, sa.select(tables.leads))))
    found = found.filter(True if verdict is None else pl.col("verdict") == lead_verdict(verdict))
    pairs = parse_documents(found["document"], "the workspace")
    return pairs.hstack(found.select("verdict", "verdict_why", "is_current"))


def _check_verdict(op: Operation, lead: dict[str, str], expected: str) -> None:
    own = (_JUDGED[key] == value for key, value in lead.items())
    standing = sa.select(_JUDGED.event, _JUDGED.verdict).where(*own, _JUDGED.undone_by.is_(None))
    latest = op.db.execute(standing.order_by(_JUDGED.event.desc())).first()
    if latest and latest.verdict != expected:
        raise already(op.catalog, latest.event, f"marked this lead as {latest.verdict}")
    if not latest and expected != "open":
        raise DecisionError("this lead is open again, as its verdict was undone")


def judge_lead(
    op: Operation, predecessor: str, successor: str, verdict: str, expected: str | None
) -> None:
    """Padding in the ids does not count."""
    named = [
        sa.func.upper(sa.func.ltrim(_LEADS[side], "0")) == plain_id(given)
        for side, given in zip(SIDES, (predecessor, successor), strict=True)
    ]
    found = op.db.execute(sa.select(*_LEADS[tuple(LEAD_KEY)]).where(*named)).all()
    if len(found) != 1:
        fault = "several registers have a lead" if found else "there is no lead"
        raise DecisionError(f"{fault} from {predecessor} to {successor}; `leads` lists them")
    lead = found[0]._asdict()
    if expected:
        _check_verdict(op, lead, lead_verdict(expected))
    op.db.execute(sa.insert(tables.lead_verdicts), lead | {"event": op.number, "verdict": verdict})
    op.log("judge", predecessor=lead["predecessor"], successor=lead["successor"], verdict=verdict)
