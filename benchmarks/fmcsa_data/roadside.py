"""The rows of the inspection, unit and crash files. Every function yields them in chunks."""

import polars as pl
from polars import col, lit

from .dice import TODAY, Dice, in_chunks, spaced
from .spelling import day_text, dirty_day, dot_text, vin_text
from .vehicles import identify, scramble

FIRST_INSPECTION_ID, FIRST_UNIT_ID, FIRST_CRASH_ID = 80_000_000, 200_000_000, 4_000_000


def reports(rng, register, sightings, first_id):
    """Add what inspections and crashes have in common."""
    numbered = sightings.with_columns(report_id=first_id + pl.int_range(pl.len()))
    for dice, chunk in in_chunks(rng, numbered):
        chunk = chunk.hstack(register[chunk["carrier"]])
        changed = (col("day") + dice.number(0, 30)).clip(upper_bound=TODAY)
        time = (dice.number(0, 24) * 100 + dice.number(0, 60)).cast(pl.String).str.zfill(4)
        yield (
            dice,
            chunk.with_columns(
                state=dice.mix((1, col("phy_state")), (1, col("phy_state").reverse())),
                change_date=spaced(day_text(changed, "%Y%m%d"), time),
            ),
        )


def with_vehicle(dice, rows, vehicles, makers):
    vin, make = identify(vehicles, makers)
    # A plate belongs to the pair, since a new keeper registers the vehicle again.
    plate = scramble((vehicles + rows["dot"] * 7919).to_numpy()) % 9_000_000 + 1_000_000
    return rows.with_columns(vin=vin_text(dice, vin), insp_unit_make=make, insp_unit_license=plate)


def inspections(rng, register, sightings):
    for dice, chunk in reports(rng, register, sightings, FIRST_INSPECTION_ID):
        yield chunk.with_columns(
            inspection_id="report_id",
            dot_number=pl.when(col("certain") | dice.chance(0.99)).then(dot_text(dice)),
            docket_number=dice.maybe(0.5, col("docket")),
            insp_date=dirty_day(dice, col("day"), "%Y%m%d"),
        )


def units(rng, register, sightings):
    next_id = FIRST_UNIT_ID
    for dice, chunk in reports(rng, register, sightings, FIRST_INSPECTION_ID):
        chunk = chunk.select(
            "report_id", "dot", "vehicle", "trailer", "certain", "change_date", state="phy_state"
        )
        trucks = with_vehicle(dice, chunk, chunk["vehicle"], "truck_makers")
        parts = [trucks.with_columns(insp_unit_number=1, insp_unit_type_id=dice.pick(["11", "10"]))]
        towing = chunk.with_columns(certain=False)
        for number, share in ((2, 0.7), (3, 0.02)):
            towing = towing.filter(rng.random(len(towing)) < share)
            trailers = towing["trailer"] + (number - 2) * 2**40
            towed = with_vehicle(Dice(rng, len(towing)), towing, trailers, "trailer_makers")
            parts.append(towed.with_columns(insp_unit_number=number, insp_unit_type_id=lit("9")))
        rows = pl.concat(parts).sort("report_id", "insp_unit_number")
        yield rows.with_columns(
            inspection_id="report_id", insp_unit_id=next_id + pl.int_range(pl.len())
        )
        next_id += len(rows)


def crashes(rng, register, sightings):
    for dice, chunk in reports(rng, register, sightings, FIRST_CRASH_ID):
        yield with_vehicle(dice, chunk, chunk["vehicle"], "truck_makers").with_columns(
            crash_id="report_id",
            dot_number=pl.when(col("certain") | dice.chance(0.795)).then(dot_text(dice)),
            report_date=dirty_day(dice, col("day"), "%Y%m%d"),
        )
