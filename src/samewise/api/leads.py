"""Leads from a successor sweep, to look at, filter, write and publish."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from samewise.schema.errors import InputError, OutputError
from samewise.schema.progress import Progress, silent
from samewise.schema.sweep import SweepSettings
from samewise.succession.filtering import conditions, involves
from samewise.succession.leads import as_lines, parse_documents, without_signals
from samewise.succession.summary import Summary
from samewise.succession.table import flat_table

if TYPE_CHECKING:
    from samewise.connectors.search_index import Published

PAIRS_FILE, SUMMARY_FILE = "pairs.jsonl", "summary.json"
RESULT_STARTS = {
    PAIRS_FILE: b'{"id":"',
    "pairs.csv": b"total_score,",
    "report.html": b"<!doctype html><!-- samewise leads -->",
    SUMMARY_FILE: b'{\n  "method": "',
    "suppressed.csv": b"field,value,holders,why\n",
    "unchecked.csv": b"why,shutdown_date,",
}


def check_room_for_some(folder: Path) -> None:
    """Some leads must not take the place of all."""
    summary = folder / SUMMARY_FILE
    if summary.is_file() and b'"only": null' in summary.read_bytes():
        raise OutputError(f"{folder} holds a whole sweep; choose another folder for some leads")


@dataclass(frozen=True)
class Leads:
    """Pairs of a company that was shut down and one that may be its successor, best first.

    They are leads and not findings. Only a sweep itself gives the last three attributes.

    Attributes:
        pairs: The result documents.
        summary: What was read, joined and left out.
        suppressed: The values that were treated as absent, and why.
        unchecked: Shutdowns that have no company row, or that lie before a table begins.
    """

    pairs: pl.DataFrame
    summary: Summary | None = None
    suppressed: pl.DataFrame | None = None
    unchecked: pl.DataFrame | None = None

    def __len__(self) -> int:
        return self.pairs.height

    @cached_property
    def table(self) -> pl.DataFrame:
        """The pairs as flat rows."""
        return flat_table(self.pairs)

    def filter(
        self,
        *,
        min_score: float | None = None,
        min_gap: int | None = None,
        max_gap: int | None = None,
        having: str | Sequence[str] = (),
        without: str | Sequence[str] = (),
        dot: str | int | None = None,
        limit: int | None = None,
    ) -> "Leads":
        """Some of the leads.

        Args:
            having: Types of signal that must all have fired. "a,b" is either of two.
            without: Types of which none may have fired.
            dot: A company that must be on one side.
        """
        known = [signal.type for signal in SweepSettings.of(None).signals.values()]
        known += self.pairs["matched_on"].explode().drop_nulls().unique().to_list()
        tests = conditions(known, min_score, min_gap, max_gap, having, without)
        chosen = self.pairs.filter(*tests, pl.lit(True) if dot is None else involves(str(dot)))
        return Leads(chosen[:limit])

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write pairs.jsonl, pairs.csv and report.html, and after a sweep its three other files."""
        from samewise.formats.output import Content, write_files
        from samewise.report.leads import leads_report

        files: dict[str, Content | Callable[[], Content]] = {
            PAIRS_FILE: as_lines(self.pairs),
            "pairs.csv": lambda: self.table,
            "report.html": lambda: leads_report(self.pairs, self.summary, self.suppressed),
        }
        if self.summary and self.suppressed is not None and self.unchecked is not None:
            files[SUMMARY_FILE] = json.dumps(asdict(self.summary), indent=2) + "\n"
            files |= {"suppressed.csv": self.suppressed, "unchecked.csv": self.unchecked}
        if not self.summary or self.summary.only is not None:
            check_room_for_some(Path(folder))
        write_files(Path(folder), files, RESULT_STARTS)

    def publish(
        self, url: str, *, alias: str = "chameleon-candidates", progress: Progress | None = None
    ) -> "Published":
        """Replace what the alias holds in OpenSearch or Elasticsearch, all at once.

        The login is in SEARCH_USERNAME and SEARCH_PASSWORD, or SEARCH_API_KEY.
        """
        from samewise.connectors.search_index import publish

        return publish(url, alias, self.pairs, progress or silent)


def leads(out: str | os.PathLike[str], **filters: Any) -> Leads:
    """The results that a sweep wrote to a folder, narrowed as by `Leads.filter`."""
    path = Path(out, PAIRS_FILE) if Path(out).is_dir() else Path(out)
    try:
        with path.open("rb") as file:
            lines = pl.read_lines(file).to_series()
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    lines = lines.filter(lines.str.contains(r"\S"))
    starts = parse_documents(without_signals(lines), str(path)).with_row_index()
    chosen = Leads(starts).filter(**filters).pairs["index"]
    # With none chosen, the first still tells the register's columns.
    kept = lines.gather(chosen) if len(chosen) else lines.head(1)
    return Leads(parse_documents(kept, str(path)).head(len(chosen)))


def publish(url: str, out: str | os.PathLike[str], **options: Any) -> "Published":
    """`Leads.publish`, for the results in a folder."""
    return leads(out).publish(url, **options)
