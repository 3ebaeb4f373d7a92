"""Decide who is shut down, who comes back, and who only seems to."""

import numpy as np
import polars as pl
from polars import col

from .dice import CUTOFF, FIRST_SIGHTING, TODAY, Dice, scaled, settings, words
from .traits import take_over

SHUTDOWNS, LONGEST_CHAIN = 47_600, 4
GAPS = {"window": (-180, 365), "before": (-7000, -730), "after": (366, 1800)}
NEEDS = {
    "phone": col("phone").is_not_null() & col("service").is_null(),
    "email": col("email").is_not_null() & col("service").is_null(),
    "on_the_road": (col("shutdown") > FIRST_SIGHTING + 10) & (col("shutdown") < TODAY - 20),
    "several_trucks": col("trucks") > 1,
    "long_name": col("stem").str.contains("[A-Z]{5}"),
    "common_name": col("stem").is_in(words("stock")) | (pl.len().over("stem") > 2),
    "tenant": col("tenant"),
    "client": col("service").is_not_null(),
    "rescinded": col("rescinded").is_not_null(),
}


class Story:
    """Gives roles to carriers already in the register, so that dates and numbers betray none."""

    def __init__(self, rng, towns, carriers, scale):
        self.rng, self.towns, self.carriers, self.scale = rng, towns, carriers, scale
        # A client or tenant may be shut down, but taking over another's details would evict it.
        self.unattached = (~carriers["tenant"] & carriers["service"].is_null()).to_numpy()
        self.relate_background()
        haulier = carriers["for_hire"] | Dice(rng, len(carriers)).chance(0.2)
        self.free = (carriers["listed"] & haulier).to_numpy(writable=True)
        self.shutdowns = self.shut_down_first()
        self.planted = self.plant()
        self.lookalikes = pl.concat(
            self.link(kind, spec, self.shutdowns, scaled(spec["count"], scale))
            for kind, spec in settings("kinds")["lookalike"].items()
        )
        self.apply(self.lookalikes)

    def apply(self, links):
        self.carriers = take_over(self.rng, self.towns, self.carriers, links)

    def draw_traits(self, spec, count):
        dice = Dice(self.rng, count)
        drawn = [dice.maybe(chance, pl.lit(trait)) for trait, chance in spec["traits"].items()]
        return pl.concat_list(drawn).list.drop_nulls()

    def relate_background(self):
        for spec in settings("kinds")["background"].values():
            count = scaled(spec["count"], self.scale)
            source, other = self.rng.choice(np.flatnonzero(self.unattached), (2, count), False)
            links = pl.DataFrame({"source": source, "other": other})
            self.apply(links.with_columns(traits=self.draw_traits(spec, count)))

    def cast(self, wanted, available):
        """Give each row an `other`: a carrier with no role yet, registered near `day`."""
        pool = self.carriers.select("carrier", "added").filter(self.free & available)
        wanted = wanted.sort("day", maintain_order=True)
        order = np.arange(len(wanted))
        nearest = np.searchsorted(pool["added"].to_numpy(), wanted["day"].to_numpy())
        # Any place within the day will do, and rows that want the same place queue behind it.
        after = np.searchsorted(pool["added"].to_numpy(), wanted["day"].to_numpy(), "right")
        places = np.sort(self.rng.integers(nearest, np.maximum(after, nearest + 1)))
        places = np.maximum.accumulate(places - order) + order
        found = pool[places[places < len(pool)]].rename({"carrier": "other"})
        self.free[found["other"].to_numpy()] = False
        return wanted.head(len(found)).hstack(found).drop("day")

    def shut_down_first(self):
        dice = Dice(self.rng, scaled(SHUTDOWNS, self.scale))
        shutdown = CUTOFF + ((TODAY - CUTOFF) * self.rng.random(dice.size) ** 0.7).astype(np.int64)
        age = dice.mix((78, dice.number(90, 600)), (22, dice.number(300, 6000)))
        wanted = pl.DataFrame({"shutdown": shutdown}).with_columns(day=col("shutdown") - age)
        shutdowns = self.cast(wanted, True)
        dice = Dice(self.rng, len(shutdowns))
        lifted = pl.min_horizontal(col("shutdown") + dice.number(3, 120), TODAY)
        return shutdowns.select(
            "shutdown", source="other", rescinded=dice.maybe(0.06, lifted), lineage="other"
        )

    def link(self, kind, spec, shutdowns, count):
        needs = spec.get("needs", [])
        described = shutdowns.hstack(self.carriers[shutdowns["source"]])
        eligible = described.filter(
            NEEDS["rescinded"] == ("rescinded" in needs), *(NEEDS[need] for need in needs)
        ).select(shutdowns.columns)
        chosen = eligible[self.rng.permutation(len(eligible))[:count]]
        dice = Dice(self.rng, len(chosen))
        earliest, latest = GAPS[window := spec.get("gap", "window")]
        first = col("shutdown") + earliest
        if window == "window":
            first = pl.max_horizontal(first, self.carriers["added"][chosen["source"]] + 14)
        last = pl.min_horizontal(col("shutdown") + latest, TODAY - 10)
        # Innocent gaps are flat; successors bunch after the shutdown.
        soon = (col("shutdown") + dice.digits(1, 200).cast(pl.Int64)).clip(first, last)
        bunched = 0.4 if kind in settings("kinds")["planted"] else 0
        day = dice.mix((bunched, soon), (1 - bunched, dice.between(first, last)))
        wanted = chosen.with_columns(
            kind=pl.lit(kind), traits=self.draw_traits(spec, len(chosen)), day=day
        )
        links = self.cast(wanted.filter(first <= last), self.unattached)
        return links.filter((col("added") - col("shutdown")).is_between(earliest, latest))

    def plant(self):
        """Plant successors, shut some down in turn, and plant theirs."""
        kinds, generations = settings("kinds")["planted"], []
        total = sum(spec["count"] for spec in kinds.values())
        waiting, count = self.shutdowns, total * self.scale
        for _ in range(LONGEST_CHAIN - 1):
            generation = []
            for kind, spec in kinds.items():
                share = int(count * spec["count"] / total + self.rng.random())
                generation.append(self.link(kind, spec, waiting, share))
                waiting = waiting.filter(~col("source").is_in(generation[-1]["source"].implode()))
            generations.append(links := pl.concat(generation))
            self.apply(links)
            dice = Dice(self.rng, len(links))
            waiting = links.select(
                shutdown=pl.max_horizontal("added", "shutdown") + dice.number(90, 600),
                source="other",
                rescinded=pl.lit(None, pl.Int64),
                lineage="lineage",
            ).filter(dice.chance(0.2), col("shutdown") <= TODAY)
            self.shutdowns = pl.concat([self.shutdowns, waiting])
            count = 0.7 * len(waiting)
        return pl.concat(generations)
