"""Make one carrier resemble another, in the ways that a link's traits name."""

import polars as pl
from polars import col, lit

from . import identity
from .dice import Dice, spaced
from .register import SERVICE_FIELDS, replace_rows, served


def take_over(rng, towns, carriers, links):
    """Rewrite each link's `other` carrier after its `source`."""
    dice, source = Dice(rng, len(links)), carriers[links["source"]]

    def has(trait):
        return links["traits"].list.contains(trait)

    def put(trait, **values):
        return [
            pl.when(has(trait)).then(value).otherwise(field).alias(field)
            for field, value in values.items()
        ]

    def copy(trait, *fields):
        return put(trait, **{field: source[field] for field in fields})

    stem = lit(source["stem"])
    similar_stem = dice.mix(
        (5, stem),
        (2, spaced(stem, dice.pick(["II", "2", "USA", "PLUS", "ONE", "BROTHERS"]))),
        (1, spaced(dice.pick(["NEW", "THE", "GO"]), stem)),
    )
    trade = dice.mix((1, source["trade"]), (1, dice.word("haulage")))
    form = dice.word("forms", 1.7)
    street = dice.rewrite(col("street"), "street_respellings")
    steps = [
        put("state", town=identity.town_in_state_of(source["town"], dice), mailing_town=None),
        copy("town", "town", "zip_draw") + put("town", mailing_town=None),
        copy("surname", "family"),
        copy("officer", "given", "family"),
        put("second_officer", second_officer=spaced(source["given"], source["family"])),
        # Names and contacts follow the owner and the town, so they are drawn again.
        [value.alias(field) for field, value in identity.names(dice, towns).items()],
        copy("same_name", "stem", "trade") + put("same_name", form=form),
        put("similar_name", stem=similar_stem, trade=trade, form=form),
        put("respelled_name", stem=dice.rewrite(stem, "respellings"), trade=trade, form=form),
        put("sound_alike_name", stem=dice.rewrite(stem, "sound_alikes"), trade=trade, form=form),
        [value.alias(field) for field, value in identity.contacts(dice, towns).items()],
        copy("street", "street"),
        copy("address", "house", "street", "unit"),
        put("respelled_street", street=street, unit=col("unit").str.replace(r"^\D+", "#")),
        put("other_unit", unit=identity.unit(dice)),
        put("mailing", mailing=source.select(identity.street_line()).to_series()),
        put("mailing", mailing_town=source["town"]),
        copy("phone", "phone"),
        put("phone_as_fax", fax=col("phone"), phone=identity.phone(dice, towns)),
        copy("email", "email"),
        copy("agent", "agent"),
        put("declared", prior_dot=source["dot"]),
        copy("service", "service"),
        [
            pl.when(served(field)).then(source[field]).otherwise(field).alias(field)
            for field in SERVICE_FIELDS
        ],
    ]
    others = carriers[links["other"]]
    for step in steps:
        others = others.with_columns(step)
    return replace_rows(carriers, others)
