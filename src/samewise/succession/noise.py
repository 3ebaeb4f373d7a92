"""Values that identify nobody: those declared so, those that are none, and those of too many."""

import numpy as np
import polars as pl

from samewise.arrays.types import Longs, Mask
from samewise.engine.search import Lists
from samewise.schema.sweep import SweepSettings
from samewise.succession.claims import Claims
from samewise.succession.cleaning import Cleaned

_DECLARED = "on the ignore list"


def _unusable(claims: Claims, cleaned: Cleaned, ignored: tuple[str, ...]) -> pl.DataFrame:
    """The spellings that cleaning left nothing of."""
    count = len(claims.spellings)
    spelling, piece = cleaned.codes.places(np.arange(count))
    is_unusable = ~cleaned.is_generic[:count]
    is_unusable[spelling[cleaned.codes.items.take(piece) >= 0]] = False
    own = np.flatnonzero(is_unusable.take(claims.spelling))
    holders = Lists.of(claims.spelling.take(own), claims.company.take(own), count).sizes()
    chosen = np.flatnonzero(is_unusable & (holders > 0))
    is_declared = pl.col("value").str.to_lowercase().is_in([text.lower() for text in ignored])
    why = (
        pl.when(is_declared)
        .then(pl.lit(_DECLARED))
        .otherwise(pl.lit("a placeholder, or not valid"))
    )
    found = {"value": claims.spellings.gather(chosen), "holders": holders.take(chosen)}
    return pl.DataFrame(found).with_columns(why=why)


def find_noise(
    name: str, claims: Claims, cleaned: Cleaned, holders: Longs, settings: SweepSettings
) -> tuple[Mask, pl.DataFrame]:
    """Which codes are noise, and a table of all that is left out.

    `cleaned` holds the claims' spellings, and then those of the ignore list.
    """
    limit, count = settings.values[name].max_holders, len(claims.spellings)
    declared = cleaned.codes.items[cleaned.codes.starts[count] :]
    is_declared = np.bincount(declared[declared >= 0], minlength=len(holders)) > 0
    is_noise = is_declared | (holders > (limit or np.inf))
    spelling, piece = cleaned.codes.places(np.arange(count))
    code = cleaned.codes.items.take(piece)
    listed = np.append(is_noise & (holders > 0), False).take(code)
    spelling, code = spelling[listed], code[listed]
    too_common = f"more than {limit} have it"
    usable = pl.DataFrame(
        {
            "code": code,
            "value": claims.spellings.gather(spelling),
            "holders": holders.take(code),
            "why": pl.Series(
                np.where(is_declared.take(code), _DECLARED, too_common), dtype=pl.String
            ),
        }
    )
    usable = usable.sort("value").unique("code", keep="first").drop("code")
    found = pl.concat([usable, _unusable(claims, cleaned, settings.ignore.get(name, ()))])
    return is_noise, found.select(pl.lit(name).alias("field"), pl.all())
