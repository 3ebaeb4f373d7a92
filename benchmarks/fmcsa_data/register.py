"""The population of carriers, with the buildings and filing services that they share."""

import numpy as np
import polars as pl
from polars import col

from . import identity
from .dice import CHUNK_ROWS, FIRST_REGISTRATION, TODAY, Dice, scaled, spaced

LISTED, INACTIVE, AGENTS = 2_090_000, 2_410_000, 89
SERVICE_FIELDS = ("phone", "email", "mailing", "mailing_town")


def make_carriers(rng, towns, scale):
    """Make all carriers in order of registration. `carrier` is the row, and never changes."""
    listed, inactive = scaled(LISTED, scale), scaled(INACTIVE, scale)
    years = np.concatenate([rng.exponential(10, listed), rng.gamma(2.5, 7, inactive)])
    added = np.maximum(TODAY - (years * 365).astype(np.int64), FIRST_REGISTRATION)
    dice = Dice(rng, len(added))
    trucks = np.minimum(1 + 1.7 * rng.pareto(1.35, len(added)), 20 + 600 * years)
    dot_numbers = np.sort(rng.choice(max(4_700_000, len(added)), len(added), replace=False))
    carriers = (
        pl.DataFrame({"added": added, "listed": np.arange(len(added)) < listed, "trucks": trucks})
        .with_columns(for_hire=dice.chance(0.29 + 0.38 * np.exp(-years / 8)))
        .sort(dice.number(0, 10**6) + col("added") * 10**6, maintain_order=True)
        .with_columns(
            col("trucks").cast(pl.Int64),
            carrier=pl.int_range(pl.len()),
            dot=dot_numbers + 1000,
            docket=pl.when("for_hire").then(col("for_hire").cum_sum().cast(pl.Int64) + 100_000),
        )
    )
    chunks = [describe(rng, towns, chunk) for chunk in carriers.iter_slices(CHUNK_ROWS)]
    carriers = pl.concat(chunks, rechunk=True)
    return join_services(rng, towns, move_into_buildings(rng, towns, carriers, scale), scale)


def describe(rng, towns, carriers):
    dice = Dice(rng, len(carriers))
    elsewhere = identity.address(dice)
    mailing = dice.mix(
        (2, spaced(dice.word("boxes", 2.5), dice.digits(100, 3000).cast(pl.Int64) - 99)),
        (1, spaced(elsewhere["house"], elsewhere["street"], elsewhere["unit"])),
    )
    return (
        carriers.with_columns(
            **identity.person(dice),
            **identity.address(dice),
            town=dice.weighted(towns["weight"].to_numpy()),
            mailing=dice.maybe(0.22, mailing),
            second_officer=dice.maybe(0.2, spaced(*identity.person(dice).values())),
            agent=dice.rank(AGENTS, 1.2),
            prior_dot=pl.lit(None, pl.Int64),
            tenant=False,
            service=pl.lit(None, pl.String),
        )
        .with_columns(
            **identity.names(dice, towns),
            mailing_town=pl.when(col("mailing").is_not_null()).then(
                dice.maybe(0.35, identity.town_in_state_of(col("town"), dice))
            ),
        )
        .with_columns(**identity.contacts(dice, towns))
    )


def replace_rows(carriers, changed):
    rows = np.arange(len(carriers))
    rows[changed["carrier"].to_numpy()] = len(carriers) + np.arange(len(changed))
    return pl.concat([carriers, changed.select(carriers.columns)])[rows]


def draw_groups(rng, carriers, count, smallest, largest):
    """Draw members for groups of heavy-tailed size. Give them, and the group of each."""
    sizes = np.minimum(smallest * (1 + rng.pareto(1.05, count)), min(largest, len(carriers) / 100))
    group = np.repeat(np.arange(count), sizes.astype(np.int64))
    # Young for-hire carriers are the likeliest to rent a desk or pay someone to file.
    weight = (1 + 4 * carriers["for_hire"].to_numpy()) * np.linspace(0.2, 1, len(carriers)) ** 2
    return carriers[rng.choice(len(carriers), len(group), False, weight / weight.sum())], group


def move_into_buildings(rng, towns, carriers, scale):
    tenants, building = draw_groups(rng, carriers, scaled(18_000, scale), 2, 400)
    dice, first_tenant = Dice(rng, len(tenants)), np.searchsorted(building, building)
    truck_yard = pl.Series(building % 3 == 0)
    tenants = tenants.with_columns(
        col("town", "house", "street", "zip_draw").gather(first_tenant),
        unit=pl.when(~truck_yard).then(dice.maybe(0.85, identity.unit(dice))),
        tenant=True,
    )
    return replace_rows(carriers, tenants.with_columns(**identity.contacts(dice, towns)))


def join_services(rng, towns, carriers, scale):
    """`service` names the fields in which a client gives its filing service's details."""
    count = scaled(7_000, scale)
    clients, service = draw_groups(rng, carriers, count, 3, 700)
    dice = Dice(rng, count)
    offices = describe(rng, towns, carriers[rng.choice(len(carriers), count)]).with_columns(
        phone=identity.phone(dice, towns),
        email=identity.email(dice),
        mailing=identity.street_line(),
        mailing_town="town",
        service=dice.pick(["email", "email phone", "phone", "mailing", "email phone mailing"]),
    )[service]
    clients = clients.with_columns(offices["service"], agent=offices["agent"]).with_columns(
        pl.when(served(field)).then(offices[field]).otherwise(field).alias(field)
        for field in SERVICE_FIELDS
    )
    return replace_rows(carriers, clients)


def served(field):
    return col("service").str.contains(field.removesuffix("_town")).fill_null(False)
