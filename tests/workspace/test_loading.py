import polars as pl
import pytest

import samewise

FAIR = """
row,company,country,website,phone
1,Quillon Marine GmbH,DE,quillon-marine.de,+49 40 7712 0931
2,Tarnwick Optics Ltd,GB,tarnwick.co.uk,+44 20 7946 0321
3,Belcastro Avionica SpA,IT,belcastro.it,+39 06 5521 8870
4,Hollenby Systems Inc,US,hollenby.com,+1 415 555 2671
"""


def counts(report):
    return {k: n for k, n in vars(report.sources[0]).items() if isinstance(n, int) and n}


def renumbered(rows, column):
    return rows.with_columns(pl.int_range(1, pl.len() + 1).cast(pl.String).alias(column))


def test_a_load_adds_and_updates_and_with_replace_removes(ws, bystanders):
    ws.load(bystanders[:-2], source="a")
    changed = bystanders[1:].with_columns(
        phone=pl.when(id="5").then(pl.lit("020 7946 0321")).otherwise("phone")
    )
    unchanged = bystanders.height - 4
    report = ws.load(changed, source="a")
    assert counts(report) == {"added": 2, "updated": 1, "unchanged": unchanged}
    assert not report.refitted
    assert counts(ws.load(changed, source="a", replace=True)) == {
        "removed": 1,
        "unchanged": unchanged + 3,
    }
    assert ws.export().records.drop("source", "entity").equals(changed)


def test_export_gives_what_resolve_gives(ws, examples, groups, tmp_path):
    ws.load(*examples)
    export, result = ws.export(tmp_path / "out"), samewise.resolve(*examples)
    assert groups(export) == groups(result)
    assert export.records.drop("entity").equals(
        result.records.drop("entity").select(pl.all().replace("", None))
    )
    shared = result.entities.columns[1:]
    assert (
        export.entities.select(shared)
        .sort(shared)
        .equals(result.entities.select(shared).sort(shared))
    )
    assert sorted(export.review["reason"]) == sorted(result.review["reason"])
    assert sorted(export.related["reason"]) == sorted(result.related["reason"])
    assert samewise.Settings.read(tmp_path / "out/settings.toml").sources == result.settings.sources


def test_small_loads_agree_with_one_run(ws, crowd, groups):
    rows = crowd(1500).drop("entity").sample(fraction=1, shuffle=True, seed=1)
    ws.load(rows[:-200], source="a")
    assert not any(ws.load(part, source="a").refitted for part in rows[-200:].iter_slices(25))
    expected = groups(samewise.resolve({"a": rows}))
    assert len(groups(ws) & expected) > 0.995 * len(expected)
    ws.rebuild()
    assert groups(ws) == expected


def test_weights_refit_once_a_tenth_has_changed(ws, bystanders):
    ws.load(bystanders[:300], source="a")
    parts = bystanders[300:348].iter_slices(12)
    assert [ws.load(part, source="a").refitted for part in parts] == [False, False, True, False]


def test_a_value_that_becomes_too_common_stops_counting(ws, crowd, people, ids):
    ws.load(crowd(600).drop("entity"), source="crowd")
    ws.load(people("1,John,Smith,,desk@tarn.org", "2,John,Smith,,desk@tarn.org"), source="a")
    assert ids(ws)["a:1"] == ids(ws)["a:2"]
    others = crowd(40, seed=5).unique("entity", keep="first", maintain_order=True)
    others = others.select("id", "first_name", "last_name", email=pl.lit("desk@tarn.org"))
    assert not any(ws.load(part, source="b").refitted for part in others[:15].iter_slices(5))
    assert ids(ws)["a:1"] != ids(ws)["a:2"]
    assert not ws.load(others[:1], source="b", replace=True, confirm=True).refitted
    assert ids(ws)["a:1"] == ids(ws)["a:2"]


def test_a_column_that_was_constant_counts_once_it_varies(ws, frame, crowd, ids):
    names = crowd(400).select("id", company=pl.format("{} Ltd", "last_name"), country=pl.lit("GB"))
    ws.load(pl.concat([names, frame("id,company,country\nx,Quillon Marine,GB")]), source="a")
    ws.load(frame("id,company,country\ny,Quillon Marine,JP"), source="a")
    assert ids(ws)["a:x"] != ids(ws)["a:y"]


@pytest.mark.parametrize("counter", ["row", "id", "no"])
@pytest.mark.parametrize("replace", [False, True])
def test_scraped_rows_keep_their_ids_and_decisions(ws, frame, counter, replace):
    first = frame(FAIR).rename({"row": counter})
    ws.load(first, source="fair")

    def entities():
        return dict(ws.export().records.select("website", "entity").rows())

    ws.decide(entities()["tarnwick.co.uk"], entities()["hollenby.com"], "same")
    before = entities()
    new = frame("company,country,website,phone\nAardal Rigging AS,NO,aardal.no,+47 22 81 43 07")
    later = pl.concat([new, first.reverse()], how="diagonal").with_columns(
        pl.col("phone").replace("+44 20 7946 0321", "+44 161 496 0777"),
        pl.col("company").replace("Quillon Marine GmbH", "Quilon Marine GmbH"),
    )
    ws.load(renumbered(later, counter), source="fair", replace=replace)
    assert ws.export().clusters.height == 5
    assert before.items() <= entities().items()
    assert ws.load(renumbered(later, counter), source="fair", replace=replace).event is None


def test_a_branch_that_opens_is_not_one_that_closed(ws, frame):
    rows = [
        f"Brewline Coffee,{n} {street} Road"
        for n, street in enumerate(["Ash", "Elm", "Oak", "Fir", "Yew", "Bay", "Fig"], 11)
    ]
    ws.load(frame("\n".join(["company,address", *rows[:6]])), source="shops")
    report = ws.load(frame("\n".join(["company,address", *rows[1:]])), source="shops", replace=True)
    assert counts(report) == {"added": 1, "removed": 1, "unchanged": 5}


def test_parts_of_a_list_without_ids_add_up(ws, bystanders):
    rows = (
        bystanders.drop("id").unique(maintain_order=True).sample(fraction=1, shuffle=True, seed=2)
    )
    for part in rows.iter_slices(100):
        ws.load(part, source="a")
    assert ws.export().clusters.height == rows.height


def test_respelt_headers_are_the_same_columns(ws, frame):
    ws.load(frame(FAIR), source="fair")
    assert ws.load(frame(FAIR).rename(str.upper), source="fair").event is None


def test_ids_reused_for_other_things_stop_the_load(ws, frame, people):
    ws.load(people("7,Annika,Vossberg", "9,Ottokar,Lindqvist"), source="export")
    log, other = ws.log(), frame(FAIR)[:2].with_columns(id=pl.Series(["7", "9"]))
    with pytest.raises(
        samewise.ConfirmationError, match=r"plainly different things in this file: 2 of 2"
    ):
        ws.load(other, source="export")
    assert ws.log() == log
    assert ws.load(other, source="export", confirm=True).entities == {"created": 2, "removed": 2}


def test_a_dated_copy_needs_its_source_named(ws, write):
    ws.load(write(FAIR.strip(), "fair_0101.csv"))
    later = write(FAIR.strip(), "fair_0102.csv")
    with pytest.raises(samewise.ConfirmationError, match="--source fair_0101"):
        ws.load(later)
    assert ws.load(later, source="fair_0101").event is None
    assert counts(ws.load(later, confirm=True)) == {"added": 4}


@pytest.mark.parametrize("kept", [0, 1])
def test_replace_stops_before_removing_most_of_a_source(ws, frame, kept, tmp_path):
    ws.load(frame(FAIR), source="fair")
    with pytest.raises(samewise.ConfirmationError, match=f"would remove {4 - kept} of the 4"):
        ws.load(frame(FAIR)[:kept], source="fair", replace=True)
    ws.load(frame(FAIR)[:kept], source="fair", replace=True, confirm=True)
    assert ws.export(tmp_path / "out").entities.height == kept


def test_a_dry_run_reports_what_the_load_then_does(either, frame, people):
    either.load(people("1,Annika,Vossberg,1971-03-04"), source="a")
    log, rows = either.log(), people("2,Annika,Vossberg,1971-03-04", "3,Ottokar,Lindqvist")
    dry = either.load(rows, source="a", dry_run=True)
    assert (dry.event, either.log()) == (None, log)
    real = either.load(rows, source="a")
    assert (dry.sources, dry.entities) == (real.sources, {"created": 1, "updated": 1})


def test_a_dry_run_creates_no_workspace(ws, frame):
    assert ws.load(frame(FAIR), source="fair", dry_run=True).entities == {"created": 4}
    with pytest.raises(samewise.WorkspaceError, match="no workspace"):
        ws.log()


def test_any_text_is_kept_as_it_is(ws):
    odd = [
        'a"b\\',
        "x'); DROP TABLE t;--",
        "line\nbreak\r",
        "nul\0",
        "\\.",
        "=1+1",
        "東レ \u2028 😀",
    ]
    rows = pl.DataFrame(
        {"id": [f"{t.replace(chr(0), '').strip()}%" for t in odd], "name": odd, 'n"o\\te': odd}
    )
    ws.load(rows, source="a:b")
    assert ws.export().records.drop("source", "entity").equals(rows)
    assert ws.show(f"a:b:{rows['id'][1]}").golden["name"].value == odd[1]
    assert ws.load(rows, source="a:b").event is None
    assert ws.rebuild().entities == {}


def test_rows_with_one_id_are_one_record(ws, people):
    rows = people(
        "1,Annika,Vossberg,,av@tarn.org", "2,Piet,Okonkwo", "1,Annika,Vossberg,,annika@brook.net"
    )
    assert counts(ws.load(rows, source="a")) == {"added": 2}
    assert {c.value for c in ws.show("a:1").claims if c.field == "email"} == {
        "av@tarn.org",
        "annika@brook.net",
    }
    assert ws.load(rows.reverse(), source="a").event is None


def test_what_cannot_be_stored_is_refused(ws, people):
    with pytest.raises(samewise.InputError, match="name the source"):
        ws.load(people("1,Annika,Vossberg"))
    with pytest.raises(samewise.InputError, match="row 1: a workspace takes ids of at most"):
        ws.load(people(f"{'7' * 1001},Annika,Vossberg"), source="a")


def test_settings_are_kept_and_a_change_resolves_again(ws, people, ids, write):
    rows = people("1,Annika,Vossberg,1971-03-04", "2,Annika,Vossberg,1971-03-04")
    linking = write("link = true", "link.toml")
    ws.load(rows, source="a", config=linking)
    assert ws.load(rows, source="a", config=linking).event is None
    ws.rebuild()
    assert ids(ws)["a:1"] != ids(ws)["a:2"]
    assert ws.load(rows, source="a", config=samewise.Settings(link=False)).entities == {"merged": 1}


def test_references_follow_their_entities(either, frame):
    staff = frame(
        "id,first_name,last_name,employer_id\n1,Annika,Vossberg,2\n2,Piet,Okonkwo,firms:9"
    )
    either.load(staff, source="staff")
    assert either.show("staff:1").relationships[0].target_entity is None
    firms = frame(FAIR).rename({"row": "id"}).with_columns(parent_id=pl.Series(["", "4", "", ""]))
    either.load(firms, source="firms")
    either.decide("firms:1", "firms:2", "same")
    survivor = either.show("firms:1").entity
    assert either.export().relationships.select(
        "record", "role", "target", "target_entity"
    ).rows() == [
        ("staff:1", "employer", "firms:2", survivor),
        ("staff:2", "employer", "firms:9", None),
        ("firms:2", "parent", "firms:4", either.show("firms:4").entity),
    ]
    assert {r.record for r in either.show(survivor).relationships} == {"staff:1", "firms:2"}


def test_explain_uses_the_workspace(either, people):
    either.load(people("1,Annika,Vossberg,1971-03-04", "2,Annika,Vossberg,1971-03-04"), source="a")
    found = either.explain("a:1", "a:2")
    assert (found.outcome, found.left_entity) == ("merge", either.show("a:1").entity)
    either.decide("a:1", "a:2", "different")
    assert "a decision keeps" in either.explain("a:1", "a:2").reason


NAMES = "Annika Vossberg", "Tom Hale", "Ida Marsh", "Ugo Benn"


def numbered(*names, **more):
    return renumbered(pl.DataFrame({"name": names}).with_columns(**more), "id")


def test_one_shifted_row_is_enough_to_show_row_numbers(ws):
    ws.load(numbered(*NAMES), source="a")
    ugo = ws.show("a:4").entity
    ws.load(numbered(*NAMES[:2], NAMES[3]), source="a", replace=True)
    assert ws.show(ugo).records == ["a:3"]


@pytest.mark.parametrize("header", ["crawl_date", "date", "page"])
def test_namesakes_pair_although_a_column_changes_daily(ws, header, ids):
    def scraped(day):
        return pl.DataFrame(
            {"name": [*NAMES, "John Smith", "John Smith"], header: f"2026-03-0{day}"}
        )

    ws.load(scraped(1), source="a")
    before = ids(ws)
    report = ws.load(scraped(2), source="a")
    assert (ids(ws), report.event is None) == (before, header == "crawl_date")
    assert set(ws.export().records[header]) == {"2026-03-02"}


def test_a_name_alone_does_not_pair_rows_that_differ_in_all_else(ws, frame):
    rows = "name,address,city,phone\nIda Marsh,,York,\nJohn Smith,"
    ws.load(frame(f"{rows}9 Carr St,Leeds,0113 496 0142"), source="a")
    report = ws.load(frame(f"{rows}77 Ocean Dr,Miami,305 555 2671"), source="a", replace=True)
    assert report.entities == {"created": 1, "removed": 1}


def test_a_derived_id_can_be_used_to_correct_its_row(ws, frame):
    ws.load(frame(FAIR), source="fair")
    row = (
        ws.export()
        .records.drop("source", "entity")[:1]
        .with_columns(phone=pl.lit("+49 40 5590 318"))
    )
    assert counts(ws.load(row, source="fair")) == {"updated": 1}


@pytest.mark.parametrize(
    ("kept", "message"), [(["id"], "plainly different"), (["id", "phone"], "lacks columns")]
)
def test_a_file_that_would_blank_its_records_stops(ws, bystanders, kept, message):
    ws.load(bystanders, source="a")
    with pytest.raises(samewise.ConfirmationError, match=message):
        ws.load(bystanders.select(kept), source="a")


def test_a_copy_is_noticed_under_other_headers(ws, bystanders):
    ws.load(bystanders, source="a")
    copy = bystanders.rename({"dob": "born"}).with_columns(batch=pl.lit("b7"))
    assert "would stop" in ws.load(copy, source="b", dry_run=True).warnings[1]


def test_a_reference_waits_for_its_source_and_then_keeps_its_target(either, frame):
    either.load(
        frame("id,first_name,last_name,employer_id\n1,Annika,Vossberg,firms:x\n2,Piet,Okonkwo,x"),
        source="staff",
    )
    either.load(frame("id,company\nx,Quillon Marine GmbH"), source="firms")
    either.load(frame("id,company\nx,Tarnwick Optics Ltd"), source="others")
    either.rekey("firms:x", "y")
    either.load(frame("id,company\ny,Quillon Marine GmbH"), source="firms", replace=True)
    for _ in range(2):
        assert (
            either.export().relationships["target_entity"].to_list()
            == [either.show("firms:y").entity] * 2
        )
        either.rebuild()


def test_a_later_file_must_have_the_id_column_that_was_set(ws, frame):
    ws.load(frame(FAIR), source="a", config=samewise.Settings(sources={"a": {"id": "website"}}))
    with pytest.raises(samewise.SettingsError, match="'website' that a lacks"):
        ws.load(frame(FAIR).drop("website"), source="a")
