import gzip
import shutil

import openpyxl
import polars as pl
import pytest
import tomli_w

import samewise

PHONE = "(937) 555-0141"


@pytest.fixture
def folder(carriers, tmp_path):
    return shutil.copytree(carriers, tmp_path / "copy")


def portal(path, frame):
    renamed = frame.rename({"rescind_date": "oos_rescind_date"}, strict=False).rename(str.upper)
    renamed.write_csv(path.with_name(path.name.replace("-", "_").upper()), quote_style="always")


def typed_parquet(path, frame):
    numbers = pl.col("^(dot_number|inspection_id|insp_date)$").cast(pl.Float64)
    frame.with_columns(numbers).write_parquet(path.with_suffix(".parquet"))


def spreadsheet(path, frame):
    frame = frame.with_columns(
        pl.col("^oos_date$").str.to_date().dt.to_string("%m/%d/%Y"),
        pl.col("^dot_number$").str.zfill(9) + ".0 ",
    )
    path.write_text(f"Export\n\n{frame.write_csv(separator=';')}\n\n", encoding="utf-16")


def in_thousands(path, frame):
    frame.with_columns(
        pl.col("^dot_number$").str.replace(r"(.)(...)(...)", "$1,$2,$3.00")
    ).write_csv(path)


def over_two_sheets(path, frame):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for part in (frame[:2], frame[2:]):
        sheet = book.create_sheet()
        for row in [part.columns, *part.rows()]:
            sheet.append(row)
    book.save(path.with_suffix(".xlsx"))


def packed(path, frame):
    path.with_suffix(".csv.gz").write_bytes(gzip.compress(frame.write_csv().encode()))


@pytest.mark.parametrize(
    "save", [portal, typed_parquet, spreadsheet, in_thousands, over_two_sheets, packed]
)
def test_other_spellings_give_the_same_leads(folder, swept, save):
    for path in sorted(folder.iterdir()):
        frame = pl.read_csv(path, infer_schema=False)
        path.unlink()
        save(path, frame)
    assert samewise.successors(folder).pairs.equals(swept.pairs)


def test_the_summary_tells_what_was_joined_and_what_is_missing(folder):
    (folder / "crashes.csv").write_text(
        "crash_id,dot_number,report_date,fatalities\n1,9000101,20250401,1\n1,9000101,20250401,1\n2,,x,0\n3,00000000,,0\n4,5,,0\n"
    )
    (folder / "boc3-agents.csv").write_text("dot_number,co_name\n")
    (folder / "crashs.csv").write_text("a\n")
    found = samewise.successors(folder)
    summary, crashes = (
        found.summary,
        next(j for j in found.summary.joins if j.file == "crashes.csv"),
    )
    assert (crashes.rows, crashes.matched, crashes.without_id, crashes.unmatched) == (5, 2, 2, 1)
    assert crashes.unreadable_dates == {"report_date": 1}
    assert found.table["predecessor_record_crashes", "predecessor_record_fatalities"].row(0) == (
        1,
        1,
    )
    assert {"boc3-agents", "auth-history"} < set(summary.missing_tables)
    assert ("agent" in summary.signals_off, "vin" in summary.signals_off) == (True, False)
    assert (summary.unread_files, summary.shutdowns_lifted, summary.shutdowns_without_company) == (
        ["crashs.csv"],
        1,
        1,
    )
    assert summary.shutdowns_before == {"inspections": 0, "crashes": 1}
    assert found.unchecked["dot_number"].to_list() == ["9000999", "9000101"]


def test_units_without_inspections_switch_the_vehicles_off(folder):
    (folder / "inspections.csv").unlink()
    summary = samewise.successors(folder).summary
    assert ("vin" in summary.signals_off, "inspections-per-unit" in summary.missing_tables) == (
        True,
        True,
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("carriers.csv", None, "has no carriers.csv"),
        ("out-of-service-orders.csv", None, "no source of shutdowns"),
        ("out-of-service-orders.csv", "dot_number,oos_date,status\n", "no rows of orders"),
        ("out-of-service-orders.csv", "dot_number,status\n9000101,ACTIVE\n", "no column oos_date"),
        ("carriers.csv", "dot_number,legal_name\n", "no row with a dot_number"),
        ("carriers.parquet", "", "both carriers.csv and carriers.parquet"),
        (
            "boc3-agents.csv",
            "dot_number,co_name\nMC-1,A\n",
            "none of its 1 rows matches carriers on dot_number",
        ),
        (
            "inspections-per-unit.csv",
            "inspection_id,insp_unit_vehicle_id_number\n77,A1\n",
            "matches inspections on inspection_id",
        ),
        (
            "inspections-per-unit.csv",
            "inspection_id,vin\n1,A1\n",
            "no column insp_unit_vehicle_id_number",
        ),
        (
            "crashes.csv",
            'dot_number,report_date,a\n9000101,"1",b\n9000101,"1",b,c\n',
            "line 3: 4 cells",
        ),
        (
            "crashes.csv",
            "dot_number,report_date\n9000101,13/01/2025\n9000101,01/13/2025\n9000101,01/02/2025\n",
            "'01/02/2025' may be day first",
        ),
        (
            "crashes.csv",
            "dot_number,report_date\n" + "".join(f"9000101,week {n}\n" for n in range(5)),
            "most others are no dates",
        ),
    ],
)
def test_a_fault_is_named(folder, file, content, message):
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(samewise.InputError, match=message):
        samewise.successors(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "kyc"}, "no preset named 'kyc'"),
        ({"ignore": {"vim": ["A"]}}, "no value 'vim'"),
        ({"values": {"phone": {"remove": "("}}}, "no regular expression"),
        ({"tables": {"carriers": {"values": {"phone": ["add_date"]}}}}, "both a date and a value"),
        ({"days_after": -1}, "days_after"),
        ({"preset": "register"}, "no table 'companies'"),
        (
            {"methods": {"chance": {"signals": {"name": {"values": ["phone"]}}}}},
            "must be a company_name",
        ),
    ],
)
def test_faulty_settings_are_named(carriers, write, settings, message):
    with pytest.raises(samewise.SettingsError, match=message):
        samewise.successors(carriers, config=write(tomli_w.dumps(settings), "sweep.toml"))


@pytest.mark.parametrize("name", ["fmcsa", "classic"])
def test_a_printed_preset_is_the_preset(write, name):
    printed, named = (
        samewise.SweepSettings.of(write(samewise.preset(name), "p.toml")),
        samewise.SweepSettings.of(None, name),
    )
    assert printed.model_dump(exclude={"preset"}) == named.model_dump(exclude={"preset"})


def test_revocations_old_and_new_stand_in_for_orders(fleet):
    for dot in range(1, 6):
        fleet.carrier(dot, added="01-JAN-99", telephone=f"937555014{dot}")
        fleet.carrier(dot + 10, added="01-JUL-26", telephone=f"937555014{dot}")
    for dot, action in [(1, "REVOKED"), (2, "REVOKED"), (3, "DISCONTINUED REVOCATION")]:
        fleet.add(
            "auth-history",
            DOT_NUMBER=f"{dot:08}",
            ORIGINAL_ACTION_DESC="GRANTED",
            ORIG_SERVED_DATE="01/02/2000",
            DISP_ACTION_DESC=action,
            DISP_SERVED_DATE="05/01/2026",
        )
    for dot, status, reason in [(2, "Active", "Reinstated"), (4, "Inactive", "Revoked")]:
        fleet.add(
            "yu5v-wbh6",
            usdot_number=dot,
            op_auth_status=status,
            reason=reason,
            status_change_date="20260601",
        )
    fleet.add(
        "revocations",
        DOT_NUMBER="00000005",
        REVOCATION_TYPE="INVOLUNTARY REVOCATION",
        EFFECTIVE_DATE="06/26/2026",
    )
    for table, dot in [("boc3-agents", "00000001"), ("motus-boc3-agents", "11")]:
        fleet.add(table, USDOT_NUMBER=dot, COMPANY_NAME="A Agents")
    fleet.add("boc3-agents", USDOT_NUMBER="00000002", COMPANY_NAME="B Agents")
    leads = fleet.leads()
    assert set(leads) == {"1|11", "4|14", "5|15"}
    assert "filing-agent" in leads["1|11"]["matched_on"]
    for dot in (3, 4):
        fleet.order(dot, "2026-06-01")
    for select, expected in [("first", {3, 4}), ("either", {1, 3, 4, 5}), ("both", {4})]:
        assert set(fleet.leads(shutdowns={"select": select})) == {f"{n}|{n + 10}" for n in expected}


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("01-JUN-74", "1974-06-01"),
        ("1-Jun-31", "1931-06-01"),
        ("20240812 1530", "2024-08-12"),
        ("2022-07-09T00:00:00.000", "2022-07-09"),
        ("05/03/1981", "1981-05-03"),
        ("2024", None),
    ],
)
def test_dates(fleet, written, day):
    fleet.closed(1, added=written, telephone=PHONE)
    fleet.carrier(2, telephone=PHONE)
    assert fleet.leads()["1|2"]["predecessor"]["add_date"] == day
