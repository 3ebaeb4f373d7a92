"""The whole sweep, from a folder of files to result documents."""

import datetime as dt
import hashlib
from pathlib import Path
from typing import NamedTuple

import polars as pl

from samewise.arrays.threads import in_parallel
from samewise.schema.errors import InputError
from samewise.schema.progress import Progress
from samewise.schema.sweep import SweepSettings
from samewise.succession.claims import ClaimBook
from samewise.succession.documents import documents
from samewise.succession.files import Folder, find_files
from samewise.succession.filtering import involves
from samewise.succession.holdings import Holdings, hold
from samewise.succession.ids import id_hashes
from samewise.succession.measures.base import Context
from samewise.succession.measures.phonetics import check_encoders_installed
from samewise.succession.register import Companies, Rows, read_register
from samewise.succession.scoring import Scorer
from samewise.succession.searching import search
from samewise.succession.shutdowns import Selection, ShutdownLog
from samewise.succession.summary import Join, Summary
from samewise.succession.track_record import TrackRecords


class Swept(NamedTuple):
    pairs: pl.DataFrame
    summary: Summary
    suppressed: pl.DataFrame
    unchecked: pl.DataFrame  # shutdowns that could not be checked, or not in full


def _holdings(
    book: ClaimBook, companies: Companies, progress: Progress
) -> tuple[dict[str, Holdings], pl.DataFrame]:
    progress("Cleaning")
    cleaned = in_parallel(
        lambda name: hold(name, book.take(name), book.columns[name], companies, book.settings),
        book.largest_first(),
    )
    cleaned.sort(key=lambda own: own[0].name)
    holdings = {held.name: held for held, _ in cleaned if held.has_value.any()}
    if not holdings:
        raise InputError(
            "the files have no usable value to compare; do the settings name their columns?"
        )
    suppressed = pl.concat(noise for _, noise in cleaned)
    return holdings, suppressed.sort(-pl.col("holders"), "field", "value")


def _unchecked(
    chosen: Selection, covered: dict[str, dt.date], ids: pl.Series, settings: SweepSettings
) -> tuple[pl.DataFrame, dict[str, int]]:
    latest = chosen.shutdowns.unique("company", keep="first", maintain_order=True)
    latest = latest.select(id=ids.gather(latest["company"]), date="date").sort("id")
    early = {name: latest.filter(pl.col("date") < start) for name, start in covered.items()}
    parts = {f"no row in {settings.companies}": chosen.without_company}
    parts |= {
        f"before the {name}, which start on {covered[name]}": own for name, own in early.items()
    }
    listed = pl.concat(rows.with_columns(why=pl.lit(why)) for why, rows in parts.items())
    listed = listed.select(
        "why", pl.col("date").alias("shutdown_date"), pl.col("id").alias(settings.id)
    )
    return listed, {name: own.height for name, own in early.items()}


def _company_asked_for(only: str, companies: Companies, settings: SweepSettings) -> int:
    company = int(companies.ids.find(id_hashes(pl.Series([only])))[0])
    if company < 0:
        raise InputError(f"{settings.companies} has no {settings.id} {only!r}")
    return company


def _warnings(
    chosen: Selection, companies: Companies, asked: int | None, settings: SweepSettings
) -> list[str]:
    since = f" since {settings.shutdowns.since}" if settings.shutdowns.since else ""
    warnings = []
    if chosen.shutdowns.is_empty():
        warnings.append(
            f"No {settings.noun} has a standing shutdown{since}, so there is nothing to search for."
        )
    elif asked is not None and asked not in chosen.shutdowns["company"]:
        warnings.append(
            f"This {settings.noun} has no standing shutdown{since}, "
            "so it was checked only as a successor."
        )
    if companies.undated:
        warnings.append(
            f"Rows without a usable {settings.started}: {companies.undated:,}. "
            "Timing neither counts for them nor rules them out."
        )
    return warnings


def _missing_tables(folder: Folder, joins: list[Join], settings: SweepSettings) -> list[str]:
    """Those without a file, without rows, or without the table that they join through."""
    read = {join.file for join in joins if join.rows}
    return [n for n in settings.tables if not any(p.name in read for p in folder.files.get(n, ()))]


def sweep(path: Path, settings: SweepSettings, only: str | None, progress: Progress) -> Swept:
    """With `only`, just the leads that have that company on either side."""
    if any(signal.encoder for signal in settings.signals.values()):
        check_encoders_installed()
    folder = find_files(path, settings)
    book = ClaimBook(settings, {value for own in settings.signals.values() for value in own.values})
    log, records = ShutdownLog(settings), TrackRecords(settings)

    def collect(rows: Rows) -> None:
        for collector in (book, log, records):
            collector.add(rows)

    companies, joins = read_register(folder, settings, collect, progress)
    ids = companies.shown[settings.id]
    asked = None if only is None else _company_asked_for(only, companies, settings)
    chosen = log.select()
    lacking = [own for own in settings.shutdowns.sources if own not in chosen.sources]
    if lacking and (settings.shutdowns.select == "both" or not chosen.sources):
        raise InputError(f"{path} has no rows of {' or '.join(lacking)}, so no shutdowns")
    unchecked, before = _unchecked(chosen, records.covered_from(), ids, settings)
    counts = records.added_to(chosen.counts)

    holdings, suppressed = _holdings(book, companies, progress)
    context = Context(settings, holdings, progress)
    scorer = Scorer(context)
    progress("Searching")
    results = search(chosen.shutdowns, companies, scorer, context)
    pairs = documents(results.pairs, chosen.shutdowns, counts, companies, settings)
    if asked is not None:
        pairs = pairs.filter(involves(ids[asked]))
    summary = Summary(
        method=settings.method,
        noun=settings.noun,
        id_column=settings.id,
        companies=len(companies),
        predecessors=chosen.shutdowns["company"].n_unique(),
        shutdown_sources=chosen.sources,
        shutdowns_without_company=chosen.without_company.height,
        shutdowns_lifted=chosen.lifted,
        shutdowns_before=before,
        joins=joins,
        missing_tables=_missing_tables(folder, joins, settings),
        unread_files=folder.unread,
        signals_off=[name for name in settings.signals if name not in scorer.signals],
        suppressed=dict(sorted(suppressed["field"].value_counts().iter_rows())),
        searches=chosen.shutdowns.height,
        searches_cut_short=results.cut_short,
        pairs_scored=results.scored,
        leads=pairs.height,
        chains=pairs["chain"].filter(pairs["chain"].list.len() > 0).n_unique(),
        only=None if asked is None else ids[asked],
        generated_at=dt.datetime.now(dt.UTC).isoformat(timespec="seconds"),
        analysis_fingerprint=hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:16],
        warnings=_warnings(chosen, companies, asked, settings),
    )
    return Swept(pairs, summary, suppressed, unchecked)
