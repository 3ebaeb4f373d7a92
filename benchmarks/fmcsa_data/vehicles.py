"""Who drives which vehicle when, and the days on which an officer writes it down.

A carrier has one slot per truck. A slot holds the carrier's own vehicle, except during a spell,
when it holds one that other carriers have too.
"""

import numpy as np
import polars as pl
from polars import col

from .dice import FIRST_SIGHTING, TODAY, Dice, scaled, words

SIGHTINGS, PASSAGES, RENTAL_TRAILERS, LESSORS = 5_933_000, 110_000, 90_000, 60
SLOTS, SHARED, LEASE_DAYS = 2**16, 2**50, 75
VIN_LETTERS = np.frombuffer(b"0123456789ABCDEFGHJKLMNPRSTUVWXYZ", np.uint8)
VIN_VALUES = np.zeros(128, np.int16)
VIN_VALUES[VIN_LETTERS] = [int(digit) for digit in "012345678912345678123457923456789"]
VIN_WEIGHTS = np.array([8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2], np.int16)


def operations(rng, story):
    """Give each carrier its days on the road and its share of the sightings."""
    dice = Dice(rng, len(story.carriers))
    closed = story.shutdowns.filter(col("rescinded").is_null())
    last = np.full(dice.size, TODAY)
    # A few drive on after the order.
    overrun = rng.integers(0, 90, len(closed)) * (rng.random(len(closed)) < 0.05)
    last[closed["source"].to_numpy()] = np.minimum(closed["shutdown"].to_numpy() + overrun, TODAY)
    inspected = pl.when("for_hire").then(dice.chance(0.75)).otherwise(dice.chance(0.3))
    rate = (inspected & (col("listed") | dice.chance(0.04))) * col("trucks")
    days = (col("last") - col("first") + 1).clip(0)
    return story.carriers.with_columns(first=col("added").clip(FIRST_SIGHTING), last=last).select(
        "carrier",
        "trucks",
        "first",
        "last",
        weight=rate * days * (1 + col("for_hire")) * pl.Series(rng.lognormal(0, 0.8, dice.size)),
    )


def appoint_lessors(rng, story):
    """Turn some large fleets with no part in the story into lessors."""
    count = scaled(LESSORS, story.scale) + 1
    fleets = story.carriers.filter(story.free).sort("trucks", maintain_order=True).tail(3 * count)
    lessors = fleets[rng.permutation(len(fleets))[:count]]
    return lessors.with_columns(trade=Dice(rng, count).word("lessors"))


def passages(rng, story, fleets):
    """List the trucks that leave a `source` on `day` for an `other`."""
    has = col("traits").list.contains
    links = pl.concat([story.planted, story.lookalikes.with_columns(lineage="other")])
    trucks = fleets["trucks"][links["source"]]
    moved = Dice(rng, len(links)).between((trucks + 1) // 2, trucks).clip(2, 8).clip(0, trucks)
    linked = (
        links.with_columns(slot=pl.int_ranges(pl.when(has("fleet")).then(moved).otherwise(1)))
        .filter(has("truck") | has("fleet"))
        .explode("slot")
        .select(
            "source",
            "other",
            "slot",
            day="shutdown",
            leased=has("leased"),
            vehicle=SHARED + col("lineage") * 8 + col("slot"),
        )
    )
    dice = Dice(rng, scaled(PASSAGES, story.scale))
    weight = fleets["weight"].to_numpy() ** 0.7
    sources = fleets[dice.weighted(weight)]
    unlinked = sources.select(
        source="carrier",
        other=dice.weighted(weight),
        slot=dice.between(0, col("trucks") - 1),
        day=dice.between(col("first"), col("last")),
        leased=dice.chance(0.4),
        vehicle=2 * SHARED + 8 * pl.int_range(pl.len()),
    )
    return pl.concat([linked, unlinked])


def spells(rng, moves, fleets, lessors):
    dice, day = Dice(rng, len(moves)), col("day")
    held = pl.when("leased").then(LEASE_DAYS).otherwise(720)
    arrival = pl.max_horizontal(day + dice.number(1, 20), fleets["first"][moves["other"]])
    moves = moves.with_columns(
        arrival=arrival, lessor=lessors["carrier"].gather(dice.rank(len(lessors)))
    )
    arrival, leases = col("arrival"), moves.filter("leased")

    def spell(rows, carrier, first, last):
        return rows.select("vehicle", "slot", carrier=carrier, start=first, end=last)

    # Half the lessors never drive under their own number.
    returned = leases.filter(col("lessor") % 2 == 0, Dice(rng, len(leases)).chance(0.7))
    parts = [
        spell(moves, "source", day - held, day),
        spell(moves, "other", arrival, arrival + held),
        spell(returned, "lessor", day + 1, arrival),
    ]
    popularity, weight = rng.random(len(leases)) ** 2, fleets["weight"].to_numpy() ** 0.7
    for turn in (-5, -4, -3, -2, 1, 2, 3, 4):
        rented = leases.filter(rng.random(len(leases)) < popularity + 0.1)
        start = (day if turn < 0 else arrival) + turn * LEASE_DAYS
        renter = Dice(rng, len(rented)).weighted(weight)
        parts.append(spell(rented, renter, start + 1, start + LEASE_DAYS - 1))
    every = pl.concat(parts)
    fleet = fleets[every["carrier"]]
    return every.with_columns(
        col("slot") % fleet["trucks"],
        start=pl.max_horizontal("start", fleet["first"]),
        end=pl.min_horizontal("end", fleet["last"]),
    ).filter(col("start") <= col("end"))


def make_sightings(rng, story, lessors):
    """List inspections and crashes by day. Each spell has one `certain` sighting, kept clean."""
    fleets = operations(rng, story)
    shared = spells(rng, passages(rng, story, fleets), fleets, lessors)
    day = Dice(rng, len(shared)).between(col("start"), col("end"))
    certain = shared.select("carrier", "slot", "vehicle", day=day, certain=True)
    dice = Dice(rng, scaled(SIGHTINGS, story.scale) - len(certain))
    chance = fleets[dice.weighted(fleets["weight"].to_numpy())].select(
        "carrier",
        slot=dice.between(0, col("trucks") - 1),
        day=dice.between(col("first"), col("last")),
        row=pl.int_range(pl.len()),
    )
    borrowed = (
        chance.join(shared, on=["carrier", "slot"])
        .filter(col("day").is_between("start", "end"))
        .group_by("row")
        .agg(col("vehicle").min())
    )
    own = col("carrier") * SLOTS + col("slot")
    chance = chance.join(borrowed, on="row", how="left", maintain_order="left").select(
        "carrier", "slot", col("vehicle").fill_null(own), "day", certain=False
    )
    sightings = pl.concat([certain, chance])
    dice = Dice(rng, len(sightings))
    rental = 3 * SHARED + dice.number(0, scaled(RENTAL_TRAILERS, story.scale))
    sightings = sightings.with_columns(
        trailer=4 * SHARED + dice.mix((94, own), (6, rental)), crash=dice.chance(333 / 5933)
    )
    return sightings[rng.permutation(dice.size)].sort("day", maintain_order=True)


def scramble(numbers):
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        numbers = numbers.astype(np.uint64) * np.uint64(multiplier)
        numbers ^= numbers >> np.uint64(31)
    return (numbers >> np.uint64(1)).astype(np.int64)


def identify(vehicles, makers):
    """Give each vehicle's VIN and make. Fleet mates get consecutive serial numbers."""
    codes, makes = zip(*(maker.split() for maker in words(makers)), strict=True)
    batch, place = np.divmod(vehicles.to_numpy(), 4)
    batch = scramble(batch)
    maker, model = batch % len(codes), scramble(batch % (60 * len(codes)) + 1)
    serial = (batch >> 32) % 999_990 + place
    vin = np.empty((len(batch), 17), np.uint8)
    vin[:, :3] = np.frombuffer("".join(codes).encode(), np.uint8).reshape(-1, 3)[maker]
    for position in range(3, 8):
        vin[:, position] = VIN_LETTERS[(model >> 6 * position) % 33]
    vin[:, 9] = np.frombuffer(b"56789ABCDEFGHJKLMNPR", np.uint8)[(batch >> 16) % 20]
    vin[:, 10] = VIN_LETTERS[10 + (batch >> 24) % 8]
    for position in range(6):
        vin[:, 16 - position] = VIN_LETTERS[serial // 10**position % 10]
    vin[:, 8] = ord("0")
    vin[:, 8] = np.frombuffer(b"0123456789X", np.uint8)[VIN_VALUES[vin] @ VIN_WEIGHTS % 11]
    return pl.Series(vin.view("S17").ravel()).cast(pl.String), pl.Series(makes).gather(maker)
