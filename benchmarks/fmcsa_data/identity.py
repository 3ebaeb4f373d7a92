"""Towns, and the names, addresses and contacts of carriers."""

import numpy as np
import polars as pl
from polars import col, lit

from .dice import Dice, spaced, words

TOWNS_PER_STATE = 500


def make_towns(rng):
    """List the towns state by state, the largest first."""
    dice, rank, states = Dice(rng, TOWNS_PER_STATE), np.arange(TOWNS_PER_STATE), []
    for line in words("states"):
        state, share, zip_prefix, largest = line.split(" ", 3)
        invented = pl.concat_str(
            dice.maybe(0.1, dice.word("town_starts")),
            dice.frequent("family_names", 0.7),
            dice.word("town_ends", 1.5),
            ignore_nulls=True,
        )
        names = [*largest.split(","), *pl.select(invented).to_series()]
        area_codes = rng.integers(201, 990, 1 + int(share) // 5)
        towns = {
            "city": names[:TOWNS_PER_STATE],
            "state": state,
            "weight": int(share) / (rank + 1.5),
            "first_zip": int(zip_prefix) * 100 + dice.number(1, 300 + 40 * int(share)),
            "zip_count": 1 + int(share) // (2 * rank + 2),
            "area_code": rng.choice(area_codes, TOWNS_PER_STATE),
        }
        states.append(pl.DataFrame(towns))
    return pl.concat(states)


def town_in_state_of(town, dice):
    return town - town % TOWNS_PER_STATE + pl.Series(dice.rank(TOWNS_PER_STATE))


def of_town(towns, field, town="town"):
    return lit(towns[field]).gather(col(town))


def unit(dice):
    return dice.word("units") + dice.digits(1, 900)


def address(dice):
    number = dice.digits(4, 200)
    ordinal = (number + "TH").str.replace_many(["1TH", "2TH", "3TH"], ["1ST", "2ND", "3RD"])
    name = dice.mix(
        (28, dice.word("streets", 0.8)),
        (40, dice.frequent("family_names", 0.6)),
        (12, dice.word("stock", 0.3) + dice.word("street_ends", 0.5)),
        (8, dice.frequent("given_names", 0.5) + dice.word("street_ends", 0.5)),
        (12, ordinal.str.replace(r"(1\d)\D+", "${1}TH")),
    )
    street = spaced(dice.maybe(0.25, dice.word("directions")), name, dice.word("suffixes"))
    return {
        "house": dice.mix((2, dice.number(1, 1000).cast(pl.String)), (3, dice.digits(500, 25000))),
        "street": dice.mix((9, street), (1, spaced(dice.word("routes"), dice.digits(2, 900)))),
        "unit": dice.maybe(0.16, unit(dice)),
        "zip_draw": dice.number(0, 1000),
    }


def street_line():
    return spaced("house", "street", "unit")


def person(dice):
    return {"given": dice.frequent("given_names"), "family": dice.frequent("family_names")}


def names(dice, towns):
    """Name carriers after their owner, their town or nothing. The stem is the telling part."""
    given, family = col("given"), col("family")

    def letter():
        return dice.frequent("given_names").str.head(1)

    def stock():
        return dice.word("stock", 0.5)

    def syllable():
        return dice.word("syllables", 0.5)

    def trade():
        haulage = dice.word("haulage", 1.1)
        return pl.when("for_hire").then(haulage).otherwise(dice.word("trades", 0.6))

    stem = dice.mix(
        (10, family),
        (7, dice.frequent("family_names", 0.3)),
        (6, spaced(given, family)),
        (4, spaced(given.str.head(1), family)),
        (3, given + dice.pick(["S", "'S"])),
        (7, given.str.head(1) + dice.pick([" & ", "&", " AND ", " "], 1.5) + letter()),
        (9, pl.concat_str(letter(), dice.maybe(0.8, letter()), letter(), ignore_nulls=True)),
        (1.5, stock()),
        (12, spaced(stock(), stock())),
        (10, spaced(dice.frequent("company_words", 0.1), dice.maybe(0.5, stock()))),
        (7, spaced(of_town(towns, "city"), dice.maybe(0.4, stock()))),
        (5, spaced(dice.frequent("family_names", 0.3), stock())),
        (14, pl.concat_str(syllable(), dice.maybe(0.6, syllable()), syllable(), ignore_nulls=True)),
    )
    proprietor = dice.chance(0.19)
    personal = spaced(given, dice.maybe(0.45, letter()), family, dice.maybe(0.03, lit("JR")))
    has_dba = pl.when(proprietor).then(dice.chance(0.6)).otherwise(dice.chance(0.14))
    dba_stem = dice.mix((3, stem), (1, spaced(letter(), "family")), (1, spaced(stock(), stock())))
    return {
        "stem": pl.when(proprietor).then(personal).otherwise(stem),
        "trade": pl.when(~proprietor).then(trade()),
        "form": pl.when(~proprietor).then(dice.word("forms", 1.7)),
        "dba": pl.when(has_dba).then(spaced(dba_stem, trade())),
    }


def phone(dice, towns):
    # People keep their mobile number when they move.
    area_code = dice.mix((85, of_town(towns, "area_code")), (15, dice.number(201, 990)))
    return area_code * 10**7 + dice.number(2 * 10**6, 10**7)


def email(dice):
    company = spaced("stem", "trade").str.replace_all("[^A-Z0-9]", "")
    owner = dice.mix((2, col("given")), (1, col("given").str.head(1))) + col("family")
    host = "@" + dice.word("hosts", 1.7)
    mailbox = dice.mix((1, col("given")), (1, dice.word("mailboxes")))
    # Only one carrier can own an address, so short names take a number.
    plain = company.str.len_chars() > 20
    label = pl.when(plain).then(company).otherwise(company + dice.digits(10, 99999))
    return dice.mix(
        (4, label + host),
        (3, owner + dice.digits(10, 99999) + host),
        (3, mailbox + "@" + label + ".COM"),
    )


def contacts(dice, towns):
    return {
        "phone": dice.maybe(0.97, phone(dice, towns)),
        "fax": dice.maybe(0.2, phone(dice, towns)),
        "cell": dice.maybe(0.35, phone(dice, towns)),
        "email": dice.maybe(0.8, email(dice)),
    }
