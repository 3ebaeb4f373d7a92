"""Time `samewise successors`, and score its leads: `successors.py FOLDER [--classic] [--runs N]`.

FOLDER comes from `python -m fmcsa_data`. Runs alternate with a process that only has Polars read
each file as text. A lead is false unless both carriers are in one planted chain.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import polars as pl
from side_by_side import measure

TOP = 1_000
JUST_READ = """
import pathlib, sys, polars
for path in pathlib.Path(sys.argv[1]).glob("*.csv"):
    polars.read_csv(path, infer_schema=False)
"""


def report_leads(folder: Path, out: Path) -> None:
    planted = pl.read_csv(folder / "truth/planted.csv", infer_schema=False)
    family = {
        dot: own["family"]
        for own in planted.to_dicts()
        for dot in (own["predecessor"], own["successor"])
    }
    columns = ["predecessor_dot_number", "successor_dot_number"]
    leads = pl.read_csv(out / "pairs.csv", columns=columns, infer_schema=False).rows()
    is_false = [a not in family or family[a] != family.get(b) for a, b in leads]
    rank = {pair: at for at, pair in enumerate(leads)}
    ranks = pl.Series(
        "rank", [rank.get(pair) for pair in planted["predecessor", "successor"].rows()]
    )
    summary = json.loads((out / "summary.json").read_text())
    print(
        f"  {len(leads):,} leads for {summary['predecessors']:,} predecessors; "
        f"{summary['searches_cut_short']:,} of {summary['searches']:,} searches cut short\n"
        f"  false: {sum(is_false[:TOP]):,} of the first {TOP:,}, and {sum(is_false):,} in all\n"
        f"  found {ranks.count() / len(ranks):.1%} of {len(ranks):,} planted pairs, "
        f"and {(ranks < 5 * TOP).sum() / len(ranks):.1%} among the first {5 * TOP:,} leads"
    )
    by_kind = planted.with_columns(ranks).group_by("kind").agg(pl.col("rank").count() / pl.len())
    print("  " + ", ".join(f"{kind} {share:.1%}" for kind, share in by_kind.sort("kind").rows()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--classic", action="store_true")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        sweep = [sys.executable, "-m", "samewise", "successors", str(args.folder), "-o", out]
        sweep += ["--preset", "classic"] * args.classic
        read = [sys.executable, "-c", JUST_READ, str(args.folder)]
        readings, sweeps = zip(
            *((measure(read), measure(sweep)) for _ in range(args.runs)), strict=True
        )
        seconds, memory = zip(*sweeps, strict=True)
        median, reading = statistics.median(seconds), statistics.median(s for s, _ in readings)
        print(
            f"{median:.0f} s ({min(seconds):.0f} to {max(seconds):.0f}), {max(memory):.1f} GiB: "
            f"{median / reading:.1f} times the {reading:.1f} s of just reading"
        )
        report_leads(args.folder, Path(out))


if __name__ == "__main__":
    main()
