"""Random columns, and the word lists, settings and calendar they are drawn from."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

HERE = Path(__file__).parent
FREQUENCIES = HERE.parents[1] / "src/samewise/fields/data"
# Days count from 1970, as Polars dates do.
FIRST_REGISTRATION, CUTOFF, AUTHORITY_FREEZE, TODAY = (
    (date.fromisoformat(day) - date(1970, 1, 1)).days
    for day in ("1974-06-01", "2020-01-01", "2026-05-14", "2026-09-30")
)
FIRST_SIGHTING = TODAY - 719
CHUNK_ROWS = 250_000


@cache
def settings(name):
    return tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))


def words(name):
    return settings("words")[name].replace("\n", "").split("|")


@cache
def frequencies(name):
    table = pl.read_csv(FREQUENCIES / f"{name}.csv")
    return table["word"].str.to_uppercase(), np.exp2(-table["bits"].to_numpy())


def scaled(count, scale):
    return max(1, round(count * scale))


def spaced(*parts):
    return pl.concat_str(parts, separator=" ", ignore_nulls=True)


class Dice:
    """Draws columns of one length."""

    def __init__(self, rng, size):
        self.rng, self.size = rng, size

    def chance(self, probability):
        return pl.Series(self.rng.random(self.size) < probability)

    def maybe(self, probability, value):
        return pl.when(self.chance(probability)).then(value)

    def number(self, low, high):
        return pl.Series(self.rng.integers(low, high, self.size))

    def digits(self, low, high):
        """Draw numbers as text, with short ones as likely as long ones."""
        drawn = np.exp(self.rng.uniform(np.log(low), np.log(high), self.size))
        return pl.Series(drawn.astype(np.int64)).cast(pl.String)

    def between(self, first, last):
        fraction = pl.Series(self.rng.random(self.size))
        return first + ((last - first + 1) * fraction).cast(pl.Int64)

    def weighted(self, weights):
        totals = np.cumsum(weights, dtype=float)
        return np.searchsorted(totals, self.rng.random(self.size) * totals[-1], side="right")

    def rank(self, count, skew=1.0):
        return self.weighted(np.arange(1.0, count + 1) ** -skew)

    def pick(self, values, skew=1.0):
        choices = pl.Series([value or None for value in values], dtype=pl.String)
        return choices.gather(self.rank(len(values), skew))

    def word(self, name, skew=1.0):
        return self.pick(words(name), skew)

    def frequent(self, name, power=1.0):
        """Draw from one of samewise's frequency tables; a power below 1 flattens it."""
        values, weights = frequencies(name)
        return values.gather(self.weighted(weights**power))

    def mix(self, *options):
        """Give each row one of the (weight, value) options."""
        chosen = self.weighted([weight for weight, _ in options])
        return pl.coalesce(
            pl.when(pl.Series(chosen == index)).then(value)
            for index, (_, value) in enumerate(options)
        )

    def rewrite(self, text, rules):
        """Apply one of the named rules that fit, if any does."""
        return pl.coalesce(
            *(
                pl.when(self.chance(probability), text.str.contains(pattern)).then(
                    text.str.replace(pattern, replacement)
                )
                for probability in (0.3, 1)
                for pattern, replacement in settings("words")[rules]
            ),
            text,
        )


def in_chunks(rng, rows):
    for chunk in rows.iter_slices(CHUNK_ROWS):
        yield Dice(rng, len(chunk)), chunk
