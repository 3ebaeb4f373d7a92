import json

import openpyxl
import pytest

import samewise
from samewise.formats.marks import mark_reader
from samewise.formats.reading import read_sources
from samewise.formats.relationships.shares import parse_share
from samewise.formats.relationships.understanding import understood
from samewise.schema.shares import share_text


@pytest.fixture
def stated(write):
    def read(text, name="holdings.csv"):
        (table,) = read_sources([write(text, name)])
        return understood(*table.relationships) if table.relationships else None

    return read


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        ("25", ["25", "25%", " 25 % ", "25.00", "25 percent", "1/4", "250e-1", "ca. 25%"]),
        ("25.5", ["25,5", "25,5 %", "25.5%", "25 1/2", "２５.５％"]),
        ("25-50", ["25-50", "25 – 50%", "25%-50%", "25 to 50", "between 25 and 50", "25..50"]),
        (
            ">25-50",
            [
                ">25-50",
                "more than 25% but not more than 50%",
                "> 25 ≤ 50",
                "ownership-of-shares-25-to-50-percent",
            ],
        ),
        ("25-<50", ["25-<50", "25% to less than 50%"]),
        (">50-100", [">50", "over 50%", "More than 50 %"]),
        ("75-100", ["75+", "≥75", "75% or more", "at least 75"]),
        ("0-<5", ["<5%", "under 5"]),
        (None, ["250", "-5", "50-25", "most", "1/0", "nan", "inf", "1,000.5", "25 50", ""]),
    ],
)
def test_shares(meaning, spellings):
    found = {text: (bounds := parse_share(text)) and share_text(*bounds) for text in spellings}
    assert found == dict.fromkeys(spellings, meaning)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("owner,asset,percentage\nann,acme,30", "ownership"),
        ("Asset;Owner;Percentage;Remarks\nacme;ann;30;x", "ownership"),
        ("Holdings 2024\n\nOWNER\tASSET\tPERCENTAGE\nann\tacme\t30", "ownership"),
        ("shareholder_id,company_id,Stake (%),shareholder_name\n1,2,30,Ann", "ownership"),
        ("parent,subsidiary\nc1,c2", "ownership"),
        ("director,organization,role,start_date\nann,acme,CEO,2020", "directorship"),
        ("person_id,company_id,role\n1,2,Managing Director", "directorship"),
        ("person_id,company_id,role\n1,2,Welder", "employment"),
        ("employee,employer\nstaff:1,firms:2", "employment"),
        ("from,to,type\np1,c2,DIRECTOR_OF", "directorship"),
        ("shareholder,company,percentage\nann,acme,60", "ownership"),
        ("director,company,date_of_appointment,nationality\nann,acme,2020,GB", "directorship"),
        (
            "owner_id,owner_name,company_id,company_name,percentage\n1,Ann Voss,2,Acme Ltd,6",
            "ownership",
        ),
        ("director_id,director_name,dob,company_id\n1,Ann Voss,1971-03-04,2", None),
        ("employee_id,employee_name,employer_id\n1,Ann Voss,2", None),
        ("company,parent\nQuillon,Ulmros", None),
        ("company,owner\nQuillon Marine Ltd,Annika Vossberg", None),
        ("company,director,role\nQuillon Marine Ltd,Annika Vossberg,CEO", None),
        ("employee_id,employer_id,name,dob\n1,2,Ann Voss,1971-03-04", None),
        ("company_id,parent_id,name,percentage\n1,2,Quillon Ltd,30", None),
        ("company_id,parent_id,company_name,ownership\n1,2,Quillon Ltd,30", None),
        ("id,company,owner_id,stake\n1,3M,2,30\n2,Quillon Ltd,1,4", None),
    ],
)
def test_tables_are_told_from_lists(stated, text, kind):
    found = stated(text)
    assert (found and found.frame["kind"].item()) == kind


def test_faults_are_reported_by_line(stated):
    text = "Title\n\nowner,asset,percentage,end,note\n\n"
    text += 'p,c,lots,,"a\nb"\n,,,,\np,,5,,\nq,c,n/a,31.2.2020,\n'
    found = stated(text)
    assert [warning.partition(".csv, ")[2] for warning in found.warnings] == [
        "line 5: the share 'lots' is no percentage from 0 to 100, and counts as unknown.",
        "line 8: left out, as it names no company.",
        "line 9: the end '31.2.2020' is no date, so the relationship counts as current.",
    ]
    assert found.frame["holder_ref", "low"].rows() == [("p", None), ("q", None)]
    lines = [json.dumps({"owner": "p", "asset": "c", "percentage": share}) for share in (5, "x")]
    assert "line 3: the share 'x'" in stated("\n\n".join(lines), "h.jsonl").warnings[0]


def test_a_sheet_of_relationships_names_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "name", "city"], *([n, "Ann Voss", "Kiel"] for n in range(9))]:
        book.active.append(row)
    sheet = book.create_sheet("Stakes")
    for row in [
        [],
        ["owner", "asset", "percentage"],
        ["p", "c", 0.25],
        [],
        ["q", "c", 0.75],
        ["r", "c", "x"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    found = understood(*read_sources([tmp_path / "book.xlsx"])[1].relationships)
    assert found.frame["low"].to_list() == [25, 75, None]
    assert "sheet 'Stakes', row 6: the share 'x'" in found.warnings[0]


def test_shares_that_could_be_fractions_raise_a_doubt(stated):
    assert "0.6 could mean 60%" in stated("owner,asset,percentage\np,c,0.6").doubt
    assert stated("owner,asset,percentage\np,c,0.5\nq,c,0.5\nr,c,99%").frame["low"].sum() == 100
    assert stated("owner,asset,percentage\np,c,0.6%").doubt is None
    assert stated("owner,asset,percentage\np,c,0.6\nq,c,40").frame["low"].to_list() == [0.6, 40]


@pytest.mark.parametrize(
    ("header", "cell", "column", "value"),
    [
        ("ownership_type", "Indirect", "is_indirect", True),
        ("direct", "false", "is_indirect", True),
        ("direct", "direct", "is_indirect", None),
        ("active", "no", "end", ""),
        ("role", "Former partner", "end", ""),
        ("disposed_on", "2020-01-31", "end", "2020-01-31"),
        ("source", "Register A", "provider", "Register A"),
    ],
)
def test_further_columns(stated, header, cell, column, value):
    assert stated(f"owner,asset,percentage,{header}\np,c,30,{cell}").frame[column].item() == value


def test_dates(stated):
    text = "owner,asset,start,end,status\na,c,2019,2020-02,\nb,c,03/25/2019,04/01/45,\n"
    text += "d,c,,9999-12-31,\ne,c,,,Ceased"
    assert stated(text).frame["start", "end"].rows() == [
        ("2019-01-01", "2020-02-29"), ("2019-03-25", "2045-04-01"), (None, None), (None, ""),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("header", "cell", "marks"),
    [
        ("Sanctioned", "Yes", "sanctioned"),
        ("sanctions_list", "EU 269/2014", "sanctioned"),
        ("is_pep", "TRUE", "pep"),
        ("topics", "crime; role.pep|sanction", "pep sanctioned"),
        ("sanctions_screening", "hit", "sanctioned"),
        *[
            ("sanctioned", no, "")
            for no in ("no", "False", "0", "N/A", "-", "Not listed", "нет", "Não", "否")
        ],
        ("topics", "sanction.linked", ""),
        ("sanctions_checked", "yes", ""),
        ("status", "not sanctioned", ""),
        ("sanctions_screening", "Confirmed match", "sanctioned"),
        ("sanctions_screening", "potential match", "possibly_sanctioned"),
        ("sanctioned_on", "2022-01-01", "sanctioned"),
        ("status", "Sanctioned (OFAC)", "sanctioned"),
        ("list", "EU sanctions", "sanctioned"),
        ("pep_status", "yes", "pep"),
        ("sanctions_status", "passed", ""),
        ("sanctions_result", "no match", ""),
        ("pep_risk", "Low", ""),
        ("sanctioned", "never", ""),
        ("not_sanctioned", "true", ""),
    ],
)
def test_marks(header, cell, marks):
    read = mark_reader(header)
    assert (read(cell) if read else set()) == set(marks.split())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id":"a","schema":"Person","properties":{}}\n{"id":"b"}', "line 2: a FollowTheMoney"),
        ('[{"statementID":"a","statementType":"personStatement"}]', "only 0.4"),
        ('[{"recordId":"a","recordType":"person","recordDetails":{"names":3}}]', "item 1: .*names"),
    ],
)
def test_broken_graph_files(write, content, message):
    with pytest.raises(samewise.InputError, match=message):
        samewise.resolve(write(content, "graph.json"))
