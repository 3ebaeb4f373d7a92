"""Follow leads from one company to the next: A to B to C."""

import polars as pl

_MIN_SCORE = 0.5  # of the leads that a chain is followed along
_MOST_STEPS = 20  # each way


def _walk(steps: dict[int, int], start: int, other: int) -> list[int]:
    path = [start]
    while len(path) <= _MOST_STEPS and (step := steps.get(path[-1], other)) not in (other, *path):
        path.append(step)
    return path


def chains_of(pairs: pl.DataFrame) -> list[list[int]]:
    """For pairs that come best first: each with the best leads before and after it, if any."""
    firm = pairs.filter(pl.col("total_score") >= _MIN_SCORE).reverse()
    after = dict(firm.select("left", "right").iter_rows())
    before = dict(firm.select("right", "left").iter_rows())
    chains = []
    for left, right, score in pairs.select("left", "right", "total_score").iter_rows():
        chain: list[int] = []
        if score >= _MIN_SCORE and (left in before or right in after):
            chain = _walk(before, left, right)[::-1] + _walk(after, right, left)
            chain = list(dict.fromkeys(chain))
        chains.append(chain if len(chain) > 2 else [])
    return chains
