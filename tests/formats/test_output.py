import csv
from pathlib import Path

import polars as pl
import pytest

import samewise
from samewise import OutputError


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=HYPERLINK(A1)", "'=HYPERLINK(A1)"),
        ("+cmd|' /c calc'!A0", "'+cmd|' /c calc'!A0"),
        ("-2+3+cmd|x", "'-2+3+cmd|x"),
        ("@SUM(1)", "'@SUM(1)"),
        (" =1", "' =1"),
        ("\tx", "'\tx"),
        ("+44 (113) 496-0142", "+44 (113) 496-0142"),
        ("-1.549", "-1.549"),
    ],
)
def test_formulas_stay_text_and_numbers_stay_as_they_are(tmp_path, cell, written):
    samewise.resolve(pl.DataFrame({"name": ["Tarn Ltd"], "=note": [cell]})).write(tmp_path)
    assert rows_of(tmp_path / "records.csv")[0]["'=note"] == written


def test_ids_read_back(tmp_path):
    ids = ["-k2x", "@ann", "+441134960142", "007", "=A1()"]
    result = samewise.resolve(pl.DataFrame({"id": ids, "name": "Tarn Ltd"}))
    result.write(tmp_path)
    assert [row["id"] for row in rows_of(tmp_path / "clusters.csv")] == [*ids[:4], "'=A1()"]
    assert samewise.evaluate(tmp_path / "clusters.csv", result.clusters).pairwise.f1 == 1


def test_an_input_is_never_overwritten(write, tmp_path):
    path = write("name\nTarn Ltd\n", "records.csv")
    with pytest.raises(OutputError, match="is an input"):
        samewise.resolve(path).write(tmp_path)
    assert contents(tmp_path) == {"records.csv": b"name\nTarn Ltd\n"}


def test_decisions_in_the_output_folder_are_not_lost(examples, tmp_path):
    result = samewise.resolve(*examples)
    result.write(tmp_path)
    result.write(tmp_path)
    result.review.with_columns(decision=pl.lit("different")).write_csv(tmp_path / "review.csv")
    with pytest.raises(OutputError, match="holds decisions"):
        result.write(tmp_path)


def test_a_failed_write_leaves_no_folder(examples, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(pl.DataFrame, "write_csv", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        samewise.resolve(*examples).write(tmp_path / "out")
    assert contents(tmp_path) == {}


def test_a_failed_swap_puts_the_old_results_back(examples, tmp_path, monkeypatch):
    samewise.resolve(examples[0]).write(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before, replace, calls = contents(tmp_path), Path.replace, iter(range(99))

    def fail_once(origin, target):
        if next(calls) == 8:
            raise PermissionError(13, "Permission denied")
        return replace(origin, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    with pytest.raises(OutputError, match="Permission denied"):
        samewise.resolve(*examples).write(tmp_path)
    assert contents(tmp_path) == before
