"""What a sweep read, joined, left out and found."""

from dataclasses import dataclass, field

NOTICE = (
    "These are leads to check, not findings, and nothing was merged. "
    "A score is confidence, not probability."
)


@dataclass(frozen=True)
class Join:
    """The rows of one file."""

    file: str
    to: str  # the table that it joins; "" for the list of companies itself
    rows: int
    matched: int
    without_id: int
    unmatched: int
    unreadable_dates: dict[str, int]


@dataclass(frozen=True)
class Summary:
    method: str
    noun: str
    id_column: str
    companies: int
    predecessors: int
    shutdown_sources: list[str]
    shutdowns_without_company: int
    shutdowns_lifted: int
    shutdowns_before: dict[str, int]  # by table: earlier than the time it covers
    joins: list[Join]
    missing_tables: list[str]
    unread_files: list[str]
    signals_off: list[str]
    suppressed: dict[str, int]  # distinct values, by the name of the value
    searches: int
    searches_cut_short: int
    pairs_scored: int
    leads: int
    chains: int
    only: str | None  # the one company that was asked about
    generated_at: str
    analysis_fingerprint: str  # of the settings
    warnings: list[str] = field(default_factory=list)
    notice: str = NOTICE


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)


def remarks(summary: Summary) -> list[str]:
    """All that a reader should know about what was not checked, a sentence each."""
    unreadable = {f"{j.file} {c}": n for j in summary.joins for c, n in j.unreadable_dates.items()}
    lines = {
        "Shutdowns come from": ", ".join(summary.shutdown_sources),
        "Left out because the shutdown was lifted": f"{summary.shutdowns_lifted:,}",
        f"Shut down, but with no {summary.noun} row": f"{summary.shutdowns_without_company:,}",
        **{
            f"Shut down before the {name} begin": f"{n:,}"
            for name, n in summary.shutdowns_before.items()
        },
        "Tables missing or empty": ", ".join(summary.missing_tables),
        "Signals that are off for lack of data": ", ".join(summary.signals_off),
        "Files not read": ", ".join(summary.unread_files),
        "Dates that could not be read": _counts(unreadable),
        "Values suppressed": _counts(summary.suppressed),
        "Searches cut short": f"{summary.searches_cut_short:,} of {summary.searches:,}",
    }
    return [f"{label}: {text}." for label, text in lines.items() if text]
