from pathlib import Path

import polars as pl
import pytest

import samewise
from samewise import OutputError
from samewise.api.leads import RESULT_STARTS
from samewise.formats.output import check_destination, check_replaceable
from samewise.report import rendering

PAIR = {"id": ["1", "2"], "name": "Annika Vossberg", "dob": "1971-03-04"}


@pytest.fixture(scope="module")
def result():
    return samewise.resolve(pl.DataFrame(PAIR))


def test_more_rows_make_it_no_larger(crowd, report):
    small, large = (report(samewise.resolve(crowd(n).drop("entity"))) for n in (500, 2000))
    assert len(large.html) < 1.1 * len(small.html) < 100_000
    assert "more merges not shown" in large["merges"]


def test_many_sources_are_cut(report):
    page = report(samewise.resolve({f"list{n}": pl.DataFrame(PAIR) for n in range(27)}))
    assert "2 more sources not shown" in page["sources"]
    assert "17 more sources not shown" in page["read"]
    assert len(page.html) < 50_000


def test_many_columns_and_long_cells_are_cut(report):
    notes = {f"c{n}": ["n/a", "n/a", f"w{n}", f"w{n}"] for n in range(40)}
    name = "Quenby Optics Ltd " + "x" * 900_000
    rows = pl.DataFrame({"company": ["Tarn Ltd", "Ulmros Ltd", name, name], **notes})
    columns = {"company": {"kind": "company_name"}, "c*": {"kind": "text"}}
    page = report(samewise.resolve(rows, config=samewise.Settings(columns=columns)))
    assert "11 more columns not shown" in page["read"]
    assert "20 more values not shown" in page["ignored"]
    assert "more fields not shown" in page["fields"]
    assert "more fields not shown" in page.pairs("merges")[0]
    assert "x… (899,918 more characters)" in page.pairs("merges")[0]
    assert len(page.html) < 60_000


@pytest.mark.parametrize("preset", [None, "kyc"])
def test_row_and_file_order_do_not_matter(crowd, report, monkeypatch, preset):
    monkeypatch.setattr("samewise.report.outcomes._MOST_SAMPLED", 100)
    rows = crowd(250)
    a = rows.gather_every(2).with_columns(id="entity").drop("entity")  # some share an id
    b = rows.gather_every(2, 1).drop("id", "entity")
    one = report(samewise.resolve({"a": a, "b": b}, preset=preset))
    two = report(samewise.resolve({"b": b.reverse(), "a": a.reverse()}, preset=preset))
    assert "from a sample of 100" in one["scores"]
    assert one.html == two.html


@pytest.mark.parametrize("start", [b"<h1>Mine</h1>", RESULT_STARTS["report.html"]])
def test_no_other_report_is_replaced(result, write, start):
    own = write(start, "report.html")
    with pytest.raises(OutputError, match="no earlier result"):
        check_destination(own.parent, [])  # as the command does, before any work
    with pytest.raises(OutputError, match="no earlier result"):
        result.write(own.parent)
    assert {path: path.read_bytes() for path in own.parent.iterdir()} == {own: start}


def test_it_replaces_itself_and_a_sweep_does_not(result, tmp_path):
    result.write(tmp_path)
    result.write(tmp_path)
    with pytest.raises(OutputError, match=r"report\.html is no earlier result"):
        check_replaceable(tmp_path, RESULT_STARTS)


def test_no_file_is_written_without_it(result, tmp_path, monkeypatch):
    real_open = Path.open

    def full_disk(path, *arguments, **options):
        if path.name == "report.html":
            raise OSError(28, "No space left on device")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        result.write(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_cache_that_cannot_be_used_changes_nothing(result, write, monkeypatch):
    expected = result._repr_html_()
    monkeypatch.setenv("SAMEWISE_CACHE_DIR", str(write("not a folder")))
    monkeypatch.setattr(rendering, "_environment", rendering._environment.__wrapped__)
    assert result._repr_html_() == expected
