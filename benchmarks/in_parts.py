"""How far loading in parts strays from one run: `in_parts.py FILE...`, each with an id column."""

import sys
import tempfile
from pathlib import Path

import polars as pl

import samewise


def agreement(parts, expected):
    """Pairwise F1 against `expected`, and how many loads were refits."""
    with tempfile.TemporaryDirectory() as folder, samewise.Workspace(Path(folder, "w.db")) as ws:
        refits = sum(ws.load(part, source="rows").refitted for part in parts)
        return samewise.evaluate(ws.export().clusters, expected).pairwise.f1, refits


for file in sys.argv[1:]:
    rows = pl.read_csv(file, infer_schema=False).sample(fraction=1, shuffle=True, seed=1)
    expected, tenth = samewise.resolve({"rows": rows}).clusters, -(-rows.height // 10)
    tail = rows.height * 9 // 100  # just too little for a refit
    plans = {
        "ten parts": rows.iter_slices(tenth),
        "91%, then ten parts": [rows[:-tail], *rows[-tail:].iter_slices(-(-tail // 10))],
    }
    for name, parts in plans.items():
        f1, refits = agreement(parts, expected)
        print(f"{file}, {name}: F1 {f1:.4f}, {refits} refits")
