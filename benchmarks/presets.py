"""Score the default and each preset on labelled sets.

python benchmarks/presets.py KIT exhibitors forbes_companies
"""

import argparse
import sys
import tempfile
import tomllib
from pathlib import Path

import samewise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path)
    parser.add_argument("sets", nargs="+")
    args = parser.parse_args()
    sys.path.insert(0, str(args.kit / "tools"))
    from accuracy import sources
    from score import score

    goals = tomllib.loads((args.kit / "targets.toml").read_text())
    for name in args.sets:
        folder, figures = args.kit / "data" / name, []
        for preset in ("default", "kyc", "exhibitors"):
            result = samewise.resolve(*sources(folder), preset=preset)
            with tempfile.NamedTemporaryFile(suffix=".csv") as file:
                result.clusters.write_csv(file.name)
                found = score(folder, Path(file.name), goals[name].get("across", False))
            figures.append(
                "{2:.3f} ({0:.3f}, {1:.3f}); ".format(*found) + f"{result.review.height:,}"
            )
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
