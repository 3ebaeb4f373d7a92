"""Turn the pairs that passed into result documents."""

import polars as pl

from samewise.schema.sweep import SweepSettings
from samewise.successors.chains import chains_of
from samewise.successors.register import Companies
from samewise.successors.searching import Results

_PAIR = ["batch", "pair"]
_SIGNAL = [*_PAIR, "signal_name"]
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


def _signals(results: Results, pairs: pl.DataFrame, settings: SweepSettings) -> pl.DataFrame:
    """For each pair its signals, the strongest first."""
    types = {name: signal.type for name, signal in settings.signals.items()}
    values = results.values.group_by(_SIGNAL).agg(values=pl.struct(pl.exclude(_SIGNAL)))
    fired = pl.col("score") > 0
    return (
        results.signals.join(pairs, on=_PAIR, how="semi")
        .join(values, on=_SIGNAL, how="left")
        .with_columns(
            pl.col("weight", "score").round(6),
            signal_type=pl.col("signal_name").replace_strict(types, return_dtype=pl.String),
            contribution=(pl.col("weight") * pl.col("score")).round(6),
            values=pl.col("values").fill_null([]),
        )
        .sort("contribution", "signal_name", descending=[True, False])
        .group_by(_PAIR)
        .agg(
            matched_on=pl.col("signal_type").filter(fired).unique().sort(),
            signals_present=pl.len().cast(pl.Int64),
            signals=pl.struct(
                "signal_type", "signal_name", "weight", "score", "contribution", "values"
            ),
        )
    )


def _ranked(results: Results, ids: pl.Series) -> pl.DataFrame:
    """Best first. A pair that two shutdowns of one company found counts once."""
    return (
        results.pairs.with_columns(
            id=ids.gather(results.pairs["left"]) + "|" + ids.gather(results.pairs["right"])
        )
        .sort("total_score", "id", "shutdown", descending=[True, False, False])
        .unique(["left", "right"], keep="first", maintain_order=True)
    )


def documents(
    results: Results, shutdowns: pl.DataFrame, records: pl.DataFrame, companies: Companies,
    settings: SweepSettings,
) -> pl.DataFrame:  # fmt: skip
    ids = companies.shown[settings.id]
    pairs = _ranked(results, ids)
    pairs = pairs.join(
        _signals(results, pairs, settings), on=_PAIR, how="left", maintain_order="left"
    )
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
