import csv
import json

import pytest
from typer.testing import CliRunner

import samewise
from samewise.cli.main import app

BEST, BY_EMAIL, BY_VEHICLE = "9000101|9000102", "9000102|9000103", "9000201|9000202"


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def out(swept, tmp_path_factory):
    swept.write(folder := tmp_path_factory.mktemp("out"))
    return folder


def test_saved_results_are_the_sweeps(swept, out):
    assert samewise.leads(out).pairs.to_dicts() == swept.pairs.to_dicts()
    assert samewise.leads(out).table.rows() == swept.table.rows()
    assert json.loads((out / "summary.json").read_text())["predecessors"] == 4
    assert "confidence, not probability" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"min_score": 0.9}, {BEST}),
        ({"min_gap": 37, "max_gap": 43}, {BY_VEHICLE}),
        ({"having": "vin-overlap,address"}, {BEST, BY_VEHICLE}),
        ({"having": ["exact-identifier", "name"]}, {BEST}),
        ({"without": ["name", "vin"]}, {BY_EMAIL}),
        ({"having": "officer"}, set()),
        ({"dot": "09000103"}, {BY_EMAIL}),
        ({"limit": 1}, {BEST}),
    ],
)
def test_filters(out, filters, expected):
    assert set(samewise.leads(out, **filters).pairs["id"]) == expected


def test_faults_in_filters_and_saved_files_are_named(out, write):
    for place, filters, message in [
        (out, {"having": "vim"}, "no signal 'vim'"),
        (out, {"min_score": 70}, "from 0 to 1"),
        (out / "pairs.csv", {}, "holds no results"),
        (write('{"id": 1}\n', "pairs.jsonl"), {}, "holds no results"),
        (out / "nothing", {}, "No such file"),
    ]:
        with pytest.raises(samewise.InputError, match=message):
            samewise.leads(place, **filters)


def test_nothing_but_an_earlier_result_is_replaced(swept, carriers, out, write):
    swept.write(out)
    for some in (swept.filter(limit=1), samewise.successors(carriers, dot=9000202)):
        with pytest.raises(samewise.OutputError, match="whole sweep"):
            some.write(out)
    own = write("<h1>Mine</h1>", "report.html")
    with pytest.raises(samewise.OutputError, match="no earlier result"):
        swept.write(own.parent)
    assert [path.name for path in own.parent.iterdir()] == ["report.html"]


@pytest.mark.parametrize("preset", [None, "classic"])
def test_a_sweep_without_leads_writes_empty_results(fleet, tmp_path, preset):
    fleet.carrier(1)
    fleet.order(1, status="INACTIVE")
    found = fleet.sweep(preset)
    found.write(tmp_path / "out")
    assert "nothing to search for" in found.summary.warnings[0]
    assert "Leads: 0." in invoke(
        "leads", tmp_path / "out", "--with", "vin", "-o", tmp_path / "some"
    )


@pytest.mark.parametrize(
    "rewrite", [str, lambda line: json.dumps(json.loads(line), sort_keys=True)]
)
def test_saved_results_read_back_whatever_their_text_and_layout(fleet, tmp_path, rewrite):
    fleet.closed(1, 'PEÑA 運輸 ","signals_present":"\n', telephone="9375550141")
    fleet.carrier(2, "PEÑA\u2028\\", telephone="9375550141")
    (found := fleet.sweep()).write(tmp_path / "out")
    saved = tmp_path / "out/pairs.jsonl"
    saved.write_text(rewrite(saved.read_text(encoding="utf-8")) + "\n\n", encoding="utf-8")
    assert samewise.leads(saved, min_score=0.5).pairs.to_dicts() == found.pairs.to_dicts() != []


def test_cells_stay_text(fleet, tmp_path):
    fleet.closed(1, '=HYPERLINK("x")', telephone="9375550141")
    fleet.carrier(2, "<script>alert(1)</script>\x1b[2J", telephone="9375550141")
    assert "\x1b" not in invoke("successors", fleet.write(), "-o", tmp_path / "out")
    assert "<script" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    with (tmp_path / "out/pairs.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["predecessor_legal_name"].startswith("'=")


def test_the_commands(carriers, tmp_path):
    db = tmp_path / "leads.db"
    printed = invoke("successors", carriers, "-o", tmp_path / "out", "--db", db)
    assert "Shut down: 4 of 9. Leads: 3." in printed
    assert "not findings" in printed
    assert (
        json.loads(invoke("successors", carriers, "--dot", 9000202, "--json"))["pairs"][0]["id"]
        == BY_VEHICLE
    )
    chosen = invoke(
        "leads", tmp_path / "out", "--with", "vin-overlap", "--min-score", 0.7, "--json"
    )
    assert [own["id"] for own in json.loads(chosen)] == [BY_VEHICLE]
    invoke("judge", 9000201, 9000202, "dismissed", "--db", db)
    assert "dismissed" in invoke("leads", "--db", db, "--verdict", "dismissed")
