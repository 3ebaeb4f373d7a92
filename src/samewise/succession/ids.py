"""A company's id, however an export has spelled it."""

import numpy as np
import polars as pl

from samewise.arrays.texts import Texts
from samewise.arrays.threads import in_parallel, slices
from samewise.arrays.types import Longs

_IDS_PER_BATCH = 200_000
_IN_THOUSANDS = r"^\d{1,3}([,.\s]\d{3})+$"


def plain_ids(cells: pl.Series) -> pl.Series:
    """In upper case, without padding, decimals and thousands marks. Zero is no id."""
    if len(odd := cells.str.contains(r"[^0-9A-Z]").arg_true()):
        own = cells.gather(odd).str.normalize("NFKC").str.strip_chars().str.to_uppercase()
        own = own.str.replace(r"[.,](0{1,2}|0{4,})$", "")
        own = own.str.replace_all(r"\D", "").zip_with(own.str.contains(_IN_THOUSANDS), own)
        cells = cells.clone().scatter(odd, own)
    return cells.str.strip_chars_start("0").replace("", None)


def plain_id(text: str) -> str:
    return plain_ids(pl.Series([text]))[0] or ""


def id_hashes(ids: pl.Series) -> Longs:
    """0 for none."""

    def hashed(span: slice) -> Longs:
        texts = Texts.of_series(plain_ids(ids[span]))
        return np.where(texts.sizes, texts.hashes(), 0)

    return np.concatenate(in_parallel(hashed, slices(len(ids), _IDS_PER_BATCH)))
