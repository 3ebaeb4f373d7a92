import random
import string
from contextlib import closing
from itertools import combinations
from pathlib import Path

import polars as pl
import psycopg
import pytest
import sqlalchemy as sa

import samewise
from samewise.workspace.store import tables
from samewise.workspace.store.database import Database

EXAMPLES = Path(__file__).parents[2] / "examples"
FIRMS = "name,country,website"
SIMILAR = "Vossberg Propulsion,SE", "Vossberg Propulsions,SE"


def _word(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=9)).title()


@pytest.fixture
def fair(ws, numbered):
    """Large enough that small loads cause no refit."""

    def start(config):
        rng = random.Random(0)
        rows = (f"{name} Ltd,GB,{name}.com" for name in (_word(rng) for _ in range(420)))
        ws.load(numbered(FIRMS, *rows, "Ulm,FR"), source="others", config=config)
        return ws

    return start


def _stored(db, table):
    with closing(Database(db)) as database, database.reading() as connection:
        return connection.execute(sa.select(table)).all()


def test_the_database_allows_one_entity_for_each_domain(db, ws, numbered):
    ws.load(
        numbered(FIRMS, "Ulmros,DE,ulmros.com", "Kirdel,FR,www.ulmros.com"),
        source="a",
        preset="exhibitors",
    )
    assert ws.log()[-1].why == "rule: rung 1, same domain"
    (row,) = _stored(db, tables.unique_values)
    assert (row.text, ws.show("a:2").entity[-2:]) == ("ulmros.com", f"-{row.entity}")
    with (
        pytest.raises(samewise.WorkspaceError, match=r"(?i)unique"),
        closing(Database(db)) as database,
        database.writing(print) as connection,
    ):
        connection.execute(sa.insert(tables.unique_values), row._asdict() | {"entity": 99})


def test_a_split_marks_the_domain_as_shared_until_it_is_undone(db, fair, numbered):
    ws = fair(samewise.Settings(preset="exhibitors"))
    rows = numbered(
        FIRMS, *(f"{name},DE,expo.com" for name in ("Ulmros", "Kirdel", "Zanpol", "Ulmros"))
    )
    assert not ws.load(rows[:2], source="a").refitted
    split = ws.decide("a:1", "a:2", "different")
    assert "expo.com is now marked as shared" in split.warnings[0]
    ws.load(rows.filter(pl.col("id") != "2"), source="a", replace=True, confirm=True)
    ws.erase("others:1")
    assert ws.show("a:1").records == ["a:1", "a:4"]
    assert "marked as shared" in ws.explain("a:1", "a:3").policy.shared[0]
    ws.undo(split.event)
    assert len(ws.show("a:1").records) == 3


def test_erasing_the_last_holder_erases_the_domain(db, ws, numbered):
    rows = numbered(FIRMS, "Ulmros,DE,expo.com", "Kirdel,DE,expo.com", "Zanpol,DE,zanpol.com")
    ws.load(rows, source="a", preset="exhibitors")
    ws.decide("a:1", "a:2", "different")
    ws.erase("a:1", "a:3")
    assert [(row.text, row.entity) for row in _stored(db, tables.unique_values)] == [
        ("expo.com", None)
    ]
    ws.erase("a:2")
    assert _stored(db, tables.unique_values) == []


def _open_pairs(ws, table):
    """Each task as the records of its two entities."""
    export = ws.export()
    members = export.clusters.with_columns(ref=pl.format("{}:{}", "source", "id"))
    members = members.with_columns(all=pl.col("ref").sort().str.join().over("entity"))
    of = dict(members.select("ref", "all").rows())
    return {
        frozenset((of[f"{r[0]}:{r[1]}"], of[f"{r[2]}:{r[3]}"]))
        for r in getattr(export, table).rows()
    }


@pytest.mark.parametrize("preset", ["exhibitors", "kyc"])
def test_small_loads_end_as_a_rebuild_does(preset, seed, tmp_path, numbered, groups):
    rng = random.Random(seed)
    names = [f"{stem} Radar{end}" for stem in ("Ulmros", "Kirdel") for end in ("", "s", " Ltd")]
    names += ["Zanpol", "Vossberg", "Hollenby", "Tarnwick", "Quillon"]
    choices = (
        names,
        ["", "DE", "DE", "FR"],
        ["", "", "expo.com", "expo.com", "b.com"],
        ["", "", "34281907", "55120983"],
    )
    header, rows = FIRMS + ",registration_number", {}
    others = (
        f"{name} Ltd,GB,{name}.com,{rng.randrange(10**8)}"
        for name in (_word(rng) for _ in range(900))
    )
    with samewise.Workspace(tmp_path / "fair.db") as ws:
        ws.load(numbered(header, *others, "Ulm,FR"), source="others", preset=preset)
        for _ in range(5):
            rows |= {rng.randrange(16): ",".join(map(rng.choice, choices)) for _ in range(5)}
            rows.pop(rng.randrange(16), None)
            frame = numbered(header, *rows.values()).with_columns(
                id=pl.Series(list(map(str, rows)))
            )
            report = ws.load(frame, source="a", replace=True, confirm=True)
        assert not report.refitted
        found = groups(ws), _open_pairs(ws, "review")
        ws.rebuild()
        assert found == (groups(ws), _open_pairs(ws, "review"))
        entities = frame.join(ws.export().clusters.filter(source="a"), on="id")
    by_name_only = entities.filter(
        (pl.col("website") == "").all().over("entity"), pl.col("country") != ""
    )
    assert (by_name_only.group_by("entity").agg(pl.col("country").n_unique())["country"] == 1).all()


def test_a_workspace_keeps_its_policy_until_it_is_given_another(ws, groups):
    companies = EXAMPLES / "kyc" / "companies.csv"
    ws.load(companies, preset="kyc")
    ws.rebuild()
    result, export = samewise.resolve(companies, preset="kyc"), ws.export()
    assert groups(ws) == groups(result)
    assert (
        export.addresses.drop("entity")
        .sort("id")
        .equals(result.addresses.drop("entity").sort("id"))
    )
    assert ws.show("companies:1").golden["address"].value == "Kalverkade 12, Unit 7"
    assert ws.explain("companies:1", "companies:3").rule == "equal name"
    ws.rebuild(preset="default")
    assert ws.explain("companies:1", "companies:3").policy is None


def test_kept_candidates_are_exported_but_not_queued(ws, numbered):
    ws.load(
        numbered("company_name,jurisdiction", "Redesign,nl", "Redwood Harbour Works,nl"),
        source="a",
        preset="kyc",
    )
    assert (ws.queue().tasks, ws.export().kept.height, ws.export().summary.review_pairs) == (
        [],
        1,
        0,
    )


def test_added_types_and_editions(ws):
    ws.load(EXAMPLES / "vessels" / "fleet.csv", config=EXAMPLES / "vessels" / "vessels.toml")
    assert (ws.show("fleet:2").type, ws.show("fleet:2").golden["name"].value) == (
        "vessel",
        "Quillon Star",
    )
    assert [(count.edition, count.entities) for count in ws.editions().editions] == [("fleet", 4)]


@pytest.mark.parametrize("preset", ["exhibitors", "default"])
def test_a_verdict_is_logged_lasts_and_can_be_undone(fair, claude, numbered, preset):
    ws = fair(claude.settings(preset, model="m1"))
    second = SIMILAR[1] if preset == "exhibitors" else "Vossberg Propulsion Sonar,SE"
    ws.load(numbered(FIRMS, SIMILAR[0], second), source="a")
    before = [ws.show(record).entity for record in ("a:1", "a:2")]
    assert (ws.adjudicate(dry_run=True).llm.calls, claude.requests) == (1, [])
    report = ws.adjudicate()
    assert report.entities == {"merged": 1}
    (verdict,) = (event for event in ws.log(report.event) if event.kind == "verdict")
    assert verdict.detail == {
        "same": True, "confidence": 0.9, "reasoning": "I read Vossberg Propulsion.", "model": "m1",
        "prompt_version": "1",
    }  # fmt: skip
    ws.rebuild()
    assert ws.explain("a:1", "a:2").verdicts[0].event == verdict.event
    ws.undo(verdict.event)
    assert [ws.show(record).entity for record in ("a:1", "a:2")] == before
    assert (ws.adjudicate().event, len(ws.queue().tasks), len(claude.requests)) == (None, 1, 1)


def test_a_verdict_yields_to_a_decision_a_change_and_an_erasure(db, ws, claude, numbered):
    rows = numbered(FIRMS, *SIMILAR, "Ulmros Radarworks,DE", "Ulmros Radarwork,DE")
    ws.load(rows, source="a", config=claude.settings("exhibitors"))
    assert ws.adjudicate().llm.same == 2
    ws.decide("a:1", "a:2", "different")
    ws.load(numbered(FIRMS, *SIMILAR, "Ulmros Radarworks,DE", "Ulmros Radarworkz,DE"), source="a")
    assert ws.export().summary.entities == 4
    ws.erase("a:1")
    assert "Vossberg" not in str([ws.log(), _stored(db, tables.verdicts)])


def test_a_decision_made_while_the_llm_thinks_stands(db, ws, claude, numbered):
    def judge(a, b):
        with samewise.Workspace(db) as other:
            other.decide("a:1", "a:2", "different")
        return True, 1.0

    ws.load(numbered(FIRMS, *SIMILAR), source="a", config=claude.settings("exhibitors"))
    claude.judge = judge
    assert ws.adjudicate().llm.same == 1
    assert ws.show("a:1").records == ["a:1"]


def test_trigram_similarity_is_that_of_pg_trgm(postgres, numbered):
    rng = random.Random(1)
    names = list({"x" + "".join(rng.choices("aab1 -_+", k=rng.randint(1, 14))) for _ in range(14)})
    result = samewise.resolve(numbered("name", *names), preset="exhibitors")
    with psycopg.connect(postgres()) as server:
        server.execute("CREATE EXTENSION pg_trgm")
        for (a, one), (b, two) in combinations(enumerate(names, 1), 2):
            (expected,) = server.execute("SELECT similarity(%s, %s)", [one, two]).fetchone()
            found = result.explain(str(a), str(b)).policy.values[0].similarity
            assert found == pytest.approx(expected, abs=1e-4)


def test_a_verdict_and_its_undo_outlast_a_change_that_the_llm_does_not_see(ws, claude, numbered):
    def load(tier):
        ws.load(numbered("name,country,tier", f"{SIMILAR[0]},{tier}", SIMILAR[1]), source="a")

    ws.load(numbered("name,country", *SIMILAR), source="a", config=claude.settings("exhibitors"))
    report = ws.adjudicate()
    load("gold")
    assert ws.show("a:1").records == ["a:1", "a:2"]
    ws.undo(report.event)
    load("silver")
    assert (ws.adjudicate().event, ws.show("a:1").records) == (None, ["a:1"])


def test_another_model_is_asked_what_the_first_was_unsure_of(ws, claude, numbered):
    claude.judge = lambda a, b: (True, 0.5)
    ws.load(numbered(FIRMS, *SIMILAR), source="a", config=claude.settings("exhibitors"))
    assert [ws.adjudicate().event is None for _ in range(2)] == [False, True]
    ws.rebuild(preset="exhibitors", config=samewise.Settings(llm={"model": "another"}))
    assert ws.export().settings.llm.base_url == claude.url
    ws.adjudicate()
    assert [request["model"] == "another" for request in claude.requests] == [False, True]


def test_a_load_does_not_put_a_preset_over_its_edited_copy_unasked(ws):
    edited = samewise.Settings(
        preset="kyc", types={"person": {"parts": {"name": {"alone": "merge"}}}}
    )
    ws.load(companies := EXAMPLES / "kyc" / "companies.csv", config=edited)
    with pytest.raises(samewise.ConfirmationError, match="edited policy"):
        ws.load(companies, preset="kyc")
    assert ws.load(companies, preset="kyc", confirm=True).refitted
    assert ws.load(companies, preset="kyc").event is None


def test_a_workspace_whose_first_load_failed_exports_nothing(ws, examples):
    with pytest.raises(samewise.SettingsError):
        ws.load(*examples, config=samewise.Settings(type="ship"))
    export = ws.export()
    assert [table.height for table in (export.entities, export.redirects, export.kept)] == [0, 0, 0]
