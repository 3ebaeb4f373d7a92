"""Choose among result documents."""

from collections.abc import Iterable, Sequence

import polars as pl

from samewise.schema.errors import InputError
from samewise.succession.ids import plain_id, plain_ids
from samewise.succession.leads import SIDES


def involves(company: str) -> pl.Expr:
    keys = (
        pl.col(side).struct.field("entity_key").map_batches(plain_ids, pl.String) for side in SIDES
    )
    return pl.any_horizontal(key == plain_id(company) for key in keys)


def _has_any(signals: str, known: Iterable[str]) -> pl.Expr:
    """`signals` has commas between types. "name" stands for every type that starts "name-"."""
    known, wanted = sorted(set(known)), []
    for name in (own.strip().lower() for own in signals.split(",")):
        if not (types := [own for own in known if name in (own, own.partition("-")[0])]):
            raise InputError(f"there is no signal {name!r}; use {', '.join(known)}")
        wanted += types
    return pl.col("matched_on").list.eval(pl.element().is_in(wanted)).list.any()


def conditions(
    known: Sequence[str], min_score: float | None, min_gap: int | None, max_gap: int | None,
    having: str | Sequence[str], without: str | Sequence[str],
) -> list[pl.Expr]:  # fmt: skip
    """A bound on the gap leaves out the pairs whose gap is unknown."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"a score runs from 0 to 1, so {min_score:g} cannot be the least")
    having, without = ([own] if isinstance(own, str) else own for own in (having, without))
    gap = pl.col("gap_days").cast(pl.Float64)
    bounds = (pl.col("total_score").ge, min_score), (gap.ge, min_gap), (gap.le, max_gap)
    return [
        *(test(float(bound)) for test, bound in bounds if bound is not None),
        *(_has_any(own, known) for own in having),
        *(~_has_any(own, known) for own in without),
    ]
