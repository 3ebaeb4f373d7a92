"""Time `samewise resolve` beside another command, in alternating runs.

python benchmarks/side_by_side.py people.csv "splink_baseline.py {input} {output}"
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds and peak GiB of one whole process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024**2


def resolve_command(source: Path, out: Path) -> list[str]:
    return [sys.executable, "-m", "samewise", "resolve", str(source), "-o", str(out)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("baseline", help="a command with {input} and {output} in it")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        places = {"input": args.input, "output": Path(folder, "baseline.csv")}
        commands = {
            "samewise": resolve_command(args.input, Path(folder, "out")),
            "baseline": [word.format(**places) for word in shlex.split(args.baseline)],
        }
        rounds = [[measure(c) for c in commands.values()] for _ in range(args.runs + 1)][1:]
    medians = []
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, memory = zip(*runs, strict=True)
        medians.append(statistics.median(seconds))
        print(
            f"{name}: {medians[-1]:.1f} s ({min(seconds):.1f} to {max(seconds):.1f}), "
            f"{max(memory):.1f} GiB"
        )
    print(f"samewise is {medians[1] / medians[0]:.2f} times as fast")


if __name__ == "__main__":
    main()
