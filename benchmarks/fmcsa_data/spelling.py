"""Spell values as the published files do, dirt included, and write the files."""

import polars as pl
from polars import col, lit

from . import identity
from .dice import Dice, settings, spaced

IMPOSSIBLE_DAYS = {
    "%d-%b-%y": "31-FEB-19",
    "%Y%m%d": "20250231",
    "%m/%d/%Y": "02/30/2011",
}


def day_text(day, pattern):
    return day.cast(pl.Date).dt.strftime(pattern).str.to_uppercase()


def dirty_day(dice, day, pattern):
    return dice.mix((9998, day_text(day, pattern)), (2, lit(IMPOSSIBLE_DAYS[pattern])))


def dot_text(dice):
    return col("dot").cast(pl.String) + dice.mix((99, lit("")), (1, lit(".0")))


def phone_text(dice, field):
    def spelled(template):
        return col(field).cast(pl.String).str.replace("(...)(...)(....)", template)

    formats = {"($1) $2-$3": 92, "$1$2$3": 4, "$1-$2-$3": 2.5, "1-$1-$2-$3": 1, "$1.$2.$3": 0.5}
    number = dice.mix(*((weight, spelled(template)) for template, weight in formats.items()))
    return number.fill_null(dice.maybe(0.03 if field != "phone" else 0.4, dice.word("no_phone")))


def vin_text(dice, vin):
    vin, position = lit(vin), dice.number(3, 17)
    dirty = dice.mix(
        (940, vin),
        (14, vin.str.head(position) + dice.digits(1, 10) + vin.str.slice(position + 1)),
        (4, vin.str.replace("0", "O")),
        (10, vin.str.tail(dice.number(4, 9))),
        (4, vin.str.head(16)),
        (3, vin.str.to_lowercase()),
        (10, dice.word("no_vin")),
        (15, lit(None, pl.String)),
    )
    return pl.when("certain").then(vin).otherwise(dirty)


def spell_carriers(rng, towns, carriers):
    """Turn the parts of names and addresses into the cells that several files share."""
    dice = Dice(rng, len(carriers))
    name = pl.concat_str(spaced("stem", "trade"), "form", ignore_nulls=True)
    accented = name.str.replace_many(
        ["EZ ", "JOSE ", "UNO", "CIA "], ["ÉZ ", "JOSÉ ", "UÑO", "CÍA "]
    )
    street = identity.street_line()
    broken = spaced("house", "street") + dice.pick([", ", "\n"], 2) + col("unit")

    def place(prefix, town):
        zip_code = identity.of_town(towns, "first_zip", town) + (
            col("zip_draw") % identity.of_town(towns, "zip_count", town)
        )
        zip_code = zip_code.clip(0, 99_950).cast(pl.String).str.zfill(5)
        plus_four = dice.maybe(0.3, "-" + dice.digits(1000, 9999))
        return {
            f"{prefix}_city": identity.of_town(towns, "city", town),
            f"{prefix}_state": identity.of_town(towns, "state", town),
            f"{prefix}_zip": pl.concat_str(zip_code, plus_four, ignore_nulls=True),
        }

    return carriers.with_columns(col("mailing_town").fill_null(col("town"))).select(
        *("dot", "docket", "added", "listed", "for_hire", "trucks", "agent", "prior_dot"),
        **place("phy", "town"),
        **place("mailing", "mailing_town"),
        legal_name=dice.mix((970, name), (28, accented), (2, name.str.replace(r"(\w+)", '"$1"'))),
        dba_name="dba",
        phy_street=dice.maybe(0.04, broken).fill_null(street),
        mailing_street=col("mailing").fill_null(street),
        telephone=phone_text(dice, "phone"),
        fax=phone_text(dice, "fax"),
        cell_phone=phone_text(dice, "cell"),
        email_address=dice.mix((97, col("email")), (3, col("email").str.to_lowercase())).fill_null(
            dice.maybe(0.02, dice.word("no_email"))
        ),
        company_officer_1=dice.maybe(
            0.9,
            spaced("given", dice.maybe(0.2, dice.frequent("given_names").str.head(1)), "family"),
        ),
        company_officer_2="second_officer",
    )


def cell(dice, rule):
    if rule.startswith("@"):
        return col(rule[1:])
    if ".." in rule:
        return dice.number(*map(int, rule.split("..")))
    return dice.pick(rule.replace("_", " ").split("|"), 1.5)


def write(rng, folder, name, chunks):
    """Write the chunks in the file's layout, adding its filler columns."""
    layout = settings("layouts")[name]
    columns = [column.partition("=") for column in layout["columns"].split()]
    api = layout["spelling"] == "api"
    with (folder / f"{name}.csv").open("wb") as file:
        for index, chunk in enumerate(chunks):
            dice = Dice(rng, len(chunk))
            for column, is_filler, rule in columns:
                if is_filler:
                    chunk = chunk.with_columns(cell(dice, rule).alias(column))
            chunk.select(
                col(column).cast(pl.String).alias(column if api else column.upper())
                for column, _, _ in columns
            ).write_csv(
                file, include_header=index == 0, quote_style="non_numeric" if api else "necessary"
            )
