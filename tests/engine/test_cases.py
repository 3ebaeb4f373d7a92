import tomllib
from pathlib import Path

import polars as pl
import pytest

import samewise

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_case(name, frame, letters):
    rows = frame(CASES[name]["csv"]).with_columns(id=pl.int_range(pl.len()))
    for order in (rows, rows.reverse()):
        assert letters(samewise.resolve(order)) == CASES[name]["want"]
