"""Turn the pairs that passed into result documents."""

import polars as pl

from samewise.schema.sweep import SweepSettings
from samewise.succession.chains import chains_of
from samewise.succession.register import Companies

LEAD_NOTICE = "A lead, not a finding. The score is confidence, not probability."


def _party(companies: Companies, rows: pl.Series, settings: SweepSettings) -> pl.DataFrame:
    """The `entity_` fields have the same names in every register."""
    return (
        companies.shown[rows]
        .cast(pl.String)
        .with_columns(
            entity_key=settings.id, entity_name=settings.name, entity_started=settings.started
        )
    )


def _ranked(pairs: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """Best first. A pair that two shutdowns of one company found counts once."""
    pairs = pairs.with_columns(id=ids.gather(pairs["left"]) + "|" + ids.gather(pairs["right"]))
    order = pairs.select("total_score", "id", "shutdown").with_row_index()
    order = order.sort(-pl.col("total_score"), "id", "shutdown").filter(
        pl.col("id").is_first_distinct()
    )
    return pairs[order["index"]]


def documents(
    found: pl.DataFrame, shutdowns: pl.DataFrame, records: pl.DataFrame, companies: Companies,
    settings: SweepSettings,
) -> pl.DataFrame:  # fmt: skip
    ids = companies.shown[settings.id]
    pairs = _ranked(found, ids)

    shutdown = shutdowns[pairs["shutdown"]].join(
        records, on="company", how="left", maintain_order="left"
    )
    predecessor = _party(companies, pairs["left"], settings).with_columns(
        shutdown_date=shutdown["date"].cast(pl.String),
        shutdown_reason=shutdown["reason"],
        record=shutdown.select(records.columns[1:]).to_struct(),
    )
    chains = pl.Series(chains_of(pairs), dtype=pl.List(pl.Int32))
    linked = chains.explode().drop_nulls().unique()
    named = pl.element().replace_strict(linked, ids.gather(linked), return_dtype=pl.String)
    return pairs.select(
        "id",
        predecessor=predecessor.to_struct(),
        successor=_party(companies, pairs["right"], settings).to_struct(),
        total_score="total_score",
        gap_days=pl.col("gap_days").fill_nan(None).cast(pl.Int64),
        matched_on="matched_on",
        signals_present="signals_present",
        signals="signals",
        chain=chains.list.eval(named) if len(linked) else chains.cast(pl.List(pl.String)),
        method=pl.lit(settings.method),
        notice=pl.lit(LEAD_NOTICE),
    )
