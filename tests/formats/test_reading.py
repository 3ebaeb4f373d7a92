import datetime as dt
import gzip
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest

from samewise import InputError
from samewise.formats.readers import delimited
from samewise.formats.reading import read_sources
from samewise.schema.limits import MAX_CELL_BYTES, MAX_COLUMNS

HEADER = ("id", "name", "note")
ROWS = [("007", "Zoë Müller", 'says "hi", twice\nover'), ("008", "José Tarn", None)]
CSV = 'id,name,note\n007,Zoë Müller,"says ""hi"", twice\nover"\n008,José Tarn,\n'


def read(source):
    (table,) = read_sources([source])
    return table


def separated(delimiter):
    return CSV.replace(",", delimiter).replace(f"{delimiter} twice", ", twice")


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.rstrip(),
        *map(separated, ";\t|"),
        "sep=;\n" + separated(";"),
        CSV.replace("note\n", "note\r\n").replace('"\n008', '"\r008'),
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        gzip.compress(CSV.encode(), mtime=0),
        "Customer list\nExported,2024-01-05\n\n" + CSV,
        "Customer list,,\n,,\n" + CSV,
        CSV.replace("\n008", "\n\n,,\n   \n008") + "\n\n",
        CSV.replace("note\n", "note,\n").replace("Tarn,", "Tarn,,"),
    ],
)
def test_files_as_people_save_them(write, content):
    frame = read(write(content)).frame
    assert (tuple(frame.columns), frame.rows()) == (HEADER, ROWS)


def test_rows_may_cross_block_boundaries(write, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(delimited, "_parse_strictly", None)
    assert read(write(CSV + CSV.partition("\n")[2] * 9)).frame.rows() == ROWS * 10


def test_an_accent_after_megabytes_of_ascii(write):
    content = ("id,name\n" + "1,Ann Voss\n" * 200_000 + "2,José\n").encode("cp1252")
    assert read(write(content)).frame["name"][-1] == "José"


def test_a_quote_inside_a_cell_is_text(write):
    frame = read(write('id,name\n1,5" Pipes\n2,Voss\n3,3" Pipes\n')).frame
    assert frame["name"].to_list() == ['5" Pipes', "Voss", '3" Pipes']


def test_what_is_not_a_row_is_noted(write):
    assert read(write("Title\n" + CSV + "\n")).notes == (
        "skipped 1 row above the header",
        "skipped 1 blank row",
    )


@pytest.mark.parametrize(
    "rows", ["x,x@post.example\ny,", "Ann Voss\nBo Tarn", "Tarn Ltd\nVoss", "x,Leeds\ny,Leeds"]
)
def test_a_first_row_of_data_is_kept(write, rows):
    assert read(write(rows)).frame.height == 2


def test_repeated_and_blank_headers(write):
    assert read(write("name,name,,^x$\na,b,c,d\n")).frame.columns == [
        "name",
        "name_2",
        "column_3",
        "^x$_",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV + "009,Ann,x,y\n", r"a.csv, line 5: 4 cells where the header has 3"),
        ("a.csv", CSV + "009,Ann\n", r"line 5: 2 cells"),
        ("a.csv", "id,name\n" + "1,a\n" * 500 + "2\n3,b,c\n", r"line 502: 1 cell "),
        ("a.csv", CSV + '009,"Ann,x\n010,Bo,y\n', r"line 5: a quoted cell is not closed"),
        ("a.csv", "", "is empty"),
        ("a.csv", bytes(range(256)) * 9, "is not text"),
        ("a.csv", "name\né\n".encode() + b"ab\n" * 500_000 + b"\xe9\n", "line 500,003: not valid"),
        ("a.csv", ",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)), "the limit is 2,000"),
        ("a.csv", "id,name\n1," + "x" * (MAX_CELL_BYTES + 1), "limit of 1,000,000"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-9], "damaged gzip"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook"),
        ("a.parquet", b"PAR1 cut short", "not a readable Parquet"),
        ("a.jsonl", '{"a": 1}\n\n{"a": \n', "line 3: invalid JSON"),
        ("a.jsonl", '{"a": 1}\n7\n', "line 2: expected a JSON object"),
        ("a.jsonl", '{"a":' * 5000 + "1" + "}" * 5000, "nested more than"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content, name))


def test_missing_file_and_wrong_object(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not list"):
        read([1, 2])


def test_parquet_json_lines_and_frames(write, tmp_path):
    frame = pl.DataFrame(ROWS, schema=HEADER, orient="row")
    frame.write_parquet(tmp_path / "a.parquet")
    lines = write("\n".join(map(json.dumps, frame.to_dicts())), "a.jsonl")
    for source in (
        tmp_path / "a.parquet",
        lines,
        frame,
        frame.lazy(),
        frame.to_pandas(),
        frame.to_arrow(),
    ):
        assert read(source).frame.rows() == ROWS


def test_typed_cells_become_plain_text(write):
    typed = {"zip": [2110.0, None], "born": [dt.datetime(1978, 3, 24), None], "mixed": [1, "a"]}
    assert read(pd.DataFrame(typed)).frame.rows() == [
        ("2110", "1978-03-24", "1"),
        (None, None, "a"),
    ]
    nested = {"n": 12345678901234567890123, "home": {"city": "Leeds"}, "phones": ["1", "2"]}
    assert read(write(json.dumps(nested), "a.jsonl")).frame.to_dicts() == [
        {"n": "12345678901234567890123", "home.city": "Leeds", "phones": "1 | 2"}
    ]


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for title in ("North", "South"):
        sheet = book.create_sheet(title)
        for row in (["Customers"], [], ["id", "name", "dob"], ["007", 42, dt.date(1978, 3, 24)]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    north, south = read_sources([tmp_path / "book.xlsx"])
    assert (north.name, south.name) == ("book/North", "book/South")
    assert south.frame.rows() == [("007", "42", "1978-03-24")]
    assert "skipped sheet 'Sheet'" in north.notes[-1]


def test_files_of_one_name_stay_apart(write):
    paths = [write(CSV, name) for name in ("2023/list.csv", "2024/list.csv", "other.csv.gz")]
    assert [table.name for table in read_sources(paths)] == ["2023/list", "2024/list", "other"]
    with pytest.raises(InputError, match="given twice"):
        read_sources(paths + paths[:1])
