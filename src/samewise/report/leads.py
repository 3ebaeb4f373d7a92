"""The report of a successor sweep. Its size does not grow with the input."""

import polars as pl

from samewise.report.rendering import render
from samewise.succession.summary import NOTICE, Summary, remarks

_LEADS_SHOWN, _SUPPRESSED_SHOWN = 200, 30
_BANDS = 0.9, 0.7, 0.5, 0.0


def leads_report(
    pairs: pl.DataFrame, summary: Summary | None, suppressed: pl.DataFrame | None
) -> str:
    scores = pairs["total_score"]
    bands = [
        (f"{low:.1f} to {min(high, 1):.1f}", int(scores.is_between(low, high, "left").sum()))
        for high, low in zip((2, *_BANDS), _BANDS, strict=False)
    ]
    signals = pairs["matched_on"].explode().drop_nulls().value_counts()
    return render(
        "leads.html",
        notice=NOTICE,
        count=pairs.height,
        leads=pairs.head(_LEADS_SHOWN).to_dicts(),
        bands=bands,
        signals=signals.sort("count", "matched_on", descending=[True, False]).rows(),
        summary=summary,
        remarks=remarks(summary) if summary else [],
        suppressed=[] if suppressed is None else suppressed.head(_SUPPRESSED_SHOWN).rows(),
    )
