"""The rows of the carrier, census, order, authority and agent files, yielded in chunks."""

import numpy as np
import polars as pl
from polars import col, lit

from . import identity
from .dice import AUTHORITY_FREEZE, CUTOFF, TODAY, Dice, in_chunks, scaled, spaced
from .register import AGENTS
from .spelling import day_text, dirty_day, dot_text

ORDERS, AUTHORITY_EVENTS, FILINGS = 395_000, 4_900_000, 1_900_000
REFUSED_AUDIT = "New Entrant Revoked - Refusal of Audit/No Contact"
AUTHORITIES = [
    "MOTOR PROPERTY COMMON CARRIER",
    "MOTOR PROPERTY CONTRACT CARRIER",
    "PROPERTY BROKER",
]


def carriers(rng, register):
    for dice, chunk in in_chunks(rng, register.filter("listed")):
        updated = dice.between(col("added").clip(TODAY - 2500), TODAY)
        yield chunk.with_columns(
            dot_number="dot",
            add_date=dirty_day(dice, col("added"), "%d-%b-%y"),
            mcs150_date=dice.maybe(0.93, day_text(updated, "%d-%b-%y")),
            nbr_power_unit=dice.maybe(0.97, col("trucks")),
            authorized_for_hire="for_hire",
            private_only=~col("for_hire"),
        )


def census(rng, register):
    for dice, chunk in in_chunks(rng, register):
        uninformative = dice.maybe(0.03, dice.mix((3, lit(0)), (1, col("dot"))))
        yield chunk.with_columns(
            dot_number="dot",
            add_date=dirty_day(dice, col("added"), "%Y%m%d"),
            status_code=pl.when("listed").then(lit("A")).otherwise(lit("I")),
            dun_bradstreet_no=dice.maybe(
                0.3, dice.mix((1, lit(0)), (1, dice.number(10**7, 10**9)))
            ),
            prior_revoke_dot_number=col("prior_dot").fill_null(uninformative),
        )


def orders(rng, register, shutdowns, scale):
    """No order follows a predecessor's shutdown, and no other carrier becomes a predecessor."""
    dice, day, added = Dice(rng, len(shutdowns)), col("day"), col("added")
    shut = register[shutdowns["source"]].with_columns(
        day=shutdowns["shutdown"], rescinded=shutdowns["rescinded"], active=True
    )
    earlier = dice.between(added, day - 1)
    shut = shut.with_columns(earlier=earlier, repeated=dice.chance(0.15))
    # For some, the order that still stands is not the latest one.
    shut = shut.with_columns(active=~(col("repeated") & dice.chance(0.2) & (earlier >= CUTOFF)))
    repeats = shut.filter("repeated").with_columns(
        day="earlier", active=~col("active"), rescinded=pl.when("active").then("day")
    )
    eligible = register["added"].to_numpy() < TODAY - 120
    eligible[shutdowns["source"].to_numpy()] = False
    weight = eligible * np.linspace(0.05, 1, len(register)) ** 2
    weight *= np.where(register["listed"], 0.15, 1) * np.where(register["for_hire"], 2, 1)
    count = scaled(ORDERS, scale) - len(shut) - len(repeats)
    chosen = Dice(rng, count).weighted(weight)
    # The repeated draws give old standing orders a recent lifted one to sit beside.
    chosen[: count // 12] = chosen[count - count // 12 :]
    dice = Dice(rng, count)
    new_entrant = pl.min_horizontal(added + dice.number(90, 600), TODAY)
    rest = (
        register[chosen]
        .with_columns(day=dice.mix((7, new_entrant), (3, dice.between(added + 90, TODAY))))
        .with_columns(active=dice.chance(0.8) & (~col("listed") | (day < CUTOFF)))
        .with_columns(
            rescinded=pl.when(pl.when("active").then(dice.chance(0.04)).otherwise(dice.chance(0.9)))
            .then(day + dice.number(3, 200))
            .clip(upper_bound=TODAY)
        )
    )
    every = pl.concat([shut, repeats, rest], how="diagonal")
    every = every.unique(["dot", "day"], keep="first", maintain_order=True).sort("dot", "day")
    for dice, chunk in in_chunks(rng, every):
        refused = pl.when(day - added < 620).then(dice.chance(0.93)).otherwise(dice.chance(0.35))
        yield chunk.with_columns(
            dot_number=dot_text(dice),
            oos_date=day_text(day, "%Y-%m-%d"),
            oos_reason=pl.when(refused).then(lit(REFUSED_AUDIT)).otherwise(dice.word("reasons")),
            status=pl.when("active").then(lit("ACTIVE")).otherwise(lit("INACTIVE")),
            rescind_date=day_text(col("rescinded"), "%Y-%m-%d"),
        )


def docket_holders(register):
    return register.filter(
        col("docket").is_not_null(), col("added") < AUTHORITY_FREEZE - 30
    ).select(
        "added",
        "agent",
        "shutdown",
        dot_number=col("dot").cast(pl.String).str.zfill(8),
        docket_number="MC" + col("docket").cast(pl.String),
    )


def without_dot(rng, holders, count):
    """Make dockets of brokers and forwarders, which need no DOT number."""
    return holders[rng.choice(len(holders), count)].with_columns(
        dot_number=lit("00000000"), docket_number=pl.format("FF{}", 1000 + pl.int_range(pl.len()))
    )


def authority(rng, register, scale):
    holders, unnumbered = docket_holders(register), scaled(247_029, scale)
    repeats = scaled(AUTHORITY_EVENTS - 10_510, scale) - unnumbered - len(holders)
    troubled = Dice(rng, repeats).weighted(rng.exponential(1, len(holders)) ** 1.5)
    events = pl.concat([holders, holders[troubled], without_dot(rng, holders, unnumbered)])
    events = events.sort("docket_number", maintain_order=True)
    events = events.with_columns(first=col("docket_number").is_first_distinct())
    for dice, chunk in in_chunks(rng, events):
        granted = col("added") + dice.number(15, 30)
        last = pl.min_horizontal("shutdown", AUTHORITY_FREEZE).clip(granted)
        served = pl.when("first").then(granted).otherwise(dice.between(granted, last))
        later = dice.pick(["INVOLUNTARY REVOCATION", "REINSTATED", "GRANTED"], 1.5)
        decided = (col("shutdown") + dice.number(0, 60)).fill_null(served + dice.number(20, 1500))
        chunk = chunk.with_columns(
            original_action_desc=pl.when("first").then(lit("GRANTED")).otherwise(later),
            served=served,
            decided=pl.when(dice.chance(0.8), decided <= AUTHORITY_FREEZE).then(decided),
        )
        outcome = (
            pl.when(col("original_action_desc") == "INVOLUNTARY REVOCATION")
            .then(lit("DISCONTINUED REVOCATION"))
            .otherwise(dice.pick(["REVOKED", "DISMISSED", "WITHDRAWN"], 2))
        )
        chunk = chunk.with_columns(
            sub_number=dice.pick(["0", "1", "2"], 4),
            op_auth_type=dice.pick(AUTHORITIES, 2),
            orig_served_date=dirty_day(dice, col("served"), "%m/%d/%Y"),
            disp_action_desc=pl.when(col("decided").is_not_null()).then(outcome),
            disp_decided_date=dice.maybe(0.6, day_text(col("decided"), "%m/%d/%Y")),
            disp_served_date=day_text(col("decided"), "%m/%d/%Y"),
        )
        yield chunk[np.repeat(np.arange(dice.size), 1 + (rng.random(dice.size) < 0.00215))]


def agents(rng, towns, register, scale):
    dice = Dice(rng, AGENTS)
    office = identity.address(dice)
    offices = towns[dice.weighted(towns["weight"].to_numpy())].select(
        "city",
        co_name=spaced(dice.frequent("family_names", 0), dice.word("agents"))
        + dice.pick([" INC", " LLC", ", INC."]),
        attn_to_or_title=spaced(*identity.person(dice).values()),
        street_po=spaced(office["house"], office["street"], office["unit"]),
        state_code="state",
        zip_code=col("first_zip").clip(0, 99_950).cast(pl.String).str.zfill(5),
    )
    holders, unnumbered = docket_holders(register), scaled(159_141, scale)
    filed = np.sort(rng.permutation(len(holders))[: scaled(FILINGS, scale) - unnumbered])
    filings = pl.concat([holders[filed], without_dot(rng, holders, unnumbered)])
    for dice, chunk in in_chunks(rng, filings):
        chunk = chunk.hstack(offices[chunk["agent"]])
        yield chunk.with_columns(co_name=dice.maybe(0.77, col("co_name")))
