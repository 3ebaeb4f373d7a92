import polars as pl
import pytest

import samewise

PEOPLE = """
1,Margaret,Johnson,F,1961-10-17,12 Alder Close,Leeds,LS6 2QT,UK,+44 113 496 0142,mj@post.example
2,Thomas,Alvarez,M,1984-02-09,4 Ferry Lane,Bristol,BS1 4DJ,UK,+44 117 496 0177,ta@post.example
3,Helen,Nguyen,F,1972-12-30,88 Canal Road,Glasgow,G4 0DS,UK,+44 141 496 0105,hn@post.example
"""


def test_values_alone_are_enough(reading):
    header = ",".join(f"c{n}" for n in range(11))
    assert list(reading(header + PEOPLE).values()) == [
        "ignore", "person_name/given", "person_name/family", "gender", "birth_date", "address",
        "city", "postcode", "country", "phone", "email",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("csv", "expected"),
    [
        (
            "Vorname,Nachname,PLZ,Straße,Hausnummer\nIlse,Orlath,04109,Mühlenweg,3",
            "person_name/given person_name/family postcode address/street address/number",
        ),
        ("prénom,nom\nIlse,Orlath", "person_name/given person_name/family"),
        ("name,surname\nIlse,Orlath", "person_name/given person_name/family"),
        (
            "a,b,c,d\nAnn Voss,1961,10,17\nHelen Tarn,1984,2,9\nPaul Quill,1972,12,30",
            "person_name birth_date/year birth_date/month birth_date/day",
        ),
        (
            "a,b,c\nTarn Ltd,53.8012,-1.5490\nVoss Ltd,50.2632,-5.0510",
            "company_name coordinates/latitude coordinates/longitude",
        ),
        (
            "a,b,c\nTarn Ltd,www.tarn.com,linkedin.com/company/tarn",
            "company_name website linkedin",
        ),
        (
            "full name,passportNo,passport_country\nAnn Voss,K4471902,NL",
            "person_name document_number document_number/jurisdiction",
        ),
        ("name,company\nAnn Voss,Tarn Ltd\nHelen Quill,Orlath BV", "person_name employer"),
        ("company,director\nTarn Ltd,Ann Voss\nOrlath BV,Helen Quill", "company_name officer"),
        (
            "full_name,school_name,father_name\nAnn Voss,Weir Academy,Paul Voss\n"
            "Bo Tarn,Weir Academy,Jo Tarn\nAl Quill,Mill School,Ed Quill",
            "person_name text text",
        ),
        ("name\n林伟\n王芳\n李娜", "person_name"),
        (
            "company,state_owned,source_url\nTarn Ltd,Y,a.com\nVoss Ltd,N,a.com\nQ Ltd,Y,b.com",
            "company_name category text",
        ),
        ("name,aka\nTarn Ltd,Voss Mills", "company_name company_name"),
        ("name\nAnn Voss\nTarn Ltd\nHelen Quill\nOrlath BV", "any_name"),
        (
            "name,updated_at,status\nTarn Ltd,2024-01-05,open\nVoss Ltd,2024-01-06,open",
            "company_name ignore ignore",
        ),
    ],
)  # fmt: skip
def test_columns(reading, csv, expected):
    assert " ".join(reading(csv).values()) == expected


def test_date_order_is_decided_per_column(frame):
    def read(*dates):
        found = samewise.profile(frame("\n".join(["name,dob", *(f"Ann Voss,{d}" for d in dates)])))
        return found.settings.sources["frame1"].columns["dob"].order, found.warnings

    assert read("03/04/1978", "12/25/1980") == ("mdy", ())
    assert read("03/04/1978", "25/12/1980") == ("dmy", ())
    assert "day first or month first" in read("03/04/1978")[1][0]


def test_identifiers_under_other_headers_are_matched_by_their_values(frame):
    a = frame("company,company_number\nTarn Ltd,07730215\nVoss Ltd,04418827")
    b = frame("firma,x7\nLenswright,07730215\nOrlath BV,09120034")
    assert samewise.resolve(a, b).summary.entities == 3


def test_profile_counts(frame):
    rows = frame("name,city\nTarn Ltd,Leeds\nVoss Ltd,Leeds\nQuill Ltd,n/a\nOrlath Ltd,York")
    city = samewise.profile(rows).sources[0].columns[1]
    assert (city.fill_rate, city.distinct, city.placeholders) == (0.75, 2, {"n/a": 1})
    assert city.commonest == [("Leeds", 2), ("York", 1)]


def test_written_settings_read_back_to_the_same_result(examples, tmp_path):
    first = samewise.resolve(*examples)
    first.write(tmp_path)
    second = samewise.resolve(*examples, config=tmp_path / "settings.toml")
    assert second.settings == first.settings
    assert second.entities.equals(first.entities)


def test_settings_override_some_columns_and_the_rest_is_inferred(write):
    rows = write("key,name,dob\nx,Tobias Renquist,1984-02-09\ny,Tobias Renquist,1953-07-21\n")
    config = write('[sources.list]\nid = "key"\ncolumns.dob.kind = "ignore"\n', "settings.toml")
    assert samewise.resolve(rows).summary.entities == 2
    assert samewise.resolve(rows, config=config).clusters["id", "entity"].rows() == [
        ("x", "e1"),
        ("y", "e1"),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("link = ", "not valid TOML"),
        ("lnik = true", "lnik"),
        ("merge_probability = 2", "merge_probability"),
        ('sources.list.id = "key"', "'key' that list lacks"),
        ('sources.list.columns.name.kind = "ship"', "no kind 'ship'"),
        ('sources.list.columns.name = {kind = "city", part = "given"}', "no part 'given'"),
    ],
)
def test_bad_settings(write, settings, message):
    with pytest.raises(samewise.SettingsError, match=message):
        samewise.resolve(write("name\nAnn Voss\n"), config=write(settings, "settings.toml"))


def test_a_table_without_names_says_why_nothing_merged():
    summary = samewise.resolve(pl.DataFrame({"size": [1, 1, 2, 2]})).summary
    assert summary.entities == 4
    assert "No column names" in summary.warnings[0]


def test_a_name_column_that_is_set_may_be_empty(frame):
    settings = samewise.Settings(sources={"frame1": {"columns": {"who": {"kind": "any_name"}}}})
    assert samewise.resolve(frame("who,city\n,Leeds"), config=settings).entities.height == 1


@pytest.mark.parametrize("header", ["tier", "hall"])
def test_a_category_that_sounds_like_surnames_is_no_part_of_the_name(reading, header):
    found = reading(f"name,{header}\nUlmros,Gold\nUlmros,Silver\nKirdel,Gold")
    assert found == {"name": "company_name", header: "category"}


def test_a_given_name_still_pairs_with_an_unlabelled_surname(reading):
    found = reading("name,c2\nMaria,Smith\nJames,Miller\nMaria,Jones")
    assert found == {"name": "person_name/given", "c2": "person_name/family"}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("name\nRedesign B.V.\nUlmros S.p.A.", "company_name"),
        ("name,jurisdiction\nUlmros Robotics,NL\nBlue River,NL", "company_name"),
        ("name,jurisdiction\nMaria Keller,NL\nJames Miller,NL", "person_name"),
        ("name\nVossberg S.A.\nOkonkwo J.P.\nHalvorsen T.R.", "person_name"),
    ],
)
def test_dotted_legal_forms_and_a_jurisdiction_speak_for_companies(reading, text, kind):
    assert reading(text)["name"] == kind


def test_dates_are_no_addresses_whatever_their_header(reading):
    found = reading("name,address changed\nTarn Ltd,01/31/13\nVoss Ltd,08/31/13\nOrla BV,01/31/13")
    assert found["address changed"] != "address"
