import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samewise import clean_record
from samewise.fields.word_lists import read_groups
from samewise.schema.settings import Column, Source


def clean(kind, value, **options):
    entity_type = "person" if kind in ("person_name", "birth_date", "email") else "company"
    source = Source(type=entity_type, columns={"c": Column(kind=kind, field="f", **options)})
    cleaned = clean_record({"c": value}, source)
    return {label.removeprefix("f").strip(" ()"): " | ".join(v) for label, v in cleaned.items()}


@pytest.mark.parametrize(
    ("name", "given_names", "family", "generation"),
    [
        ("Dr. Ann B. Voss, PhD", "ann b", "voss", None),
        ("Voss, Ann", "ann", "voss", None),
        ("Voss Jr., Mr. Amos", "amos", "voss", "jr"),
        ("Amos Voss III", "amos", "voss", "iii"),
        ("Junior Alvarez", "junior", "alvarez", None),
        ("Peter Lord", "peter", "lord", None),
        ("Ludwig van der Tarn", "ludwig", "van der tarn", None),
        ("Ann Tarn-Voss", "ann", "tarn voss", None),
        ("Smith John", "john", "smith", None),
        ("Ann Voss, 2nd Countess of Tarn", "ann", "voss", None),
        ("Søren Yıldız", "soren", "yildiz", None),
        ("Michał Weiß", "michal", "weiss", None),
        ("Séan O'Tarn", "sean", "otarn", None),
        ("Анна Тарнова", "anna", "tarnova", None),
        ("林秀英", "xiuying", "lin", None),
        ("Na Tarn", "na", "tarn", None),
    ],
)
def test_person_names(name, given_names, family, generation):
    cleaned = clean("person_name", name)
    assert (cleaned["given"], cleaned["family"]) == (given_names, family)
    assert cleaned.get("generation") == generation


@pytest.mark.parametrize(
    ("name", "proper", "form"),
    [
        ("The Tarn Mfg. Co., Ltd.", "tarn manufacturing", "ltd"),
        ("Tarn L. L. C.", "tarn", "llc"),
        ("ООО Тарн", "tarn", "ooo"),
        ("Tarn GmbH & Co. KG", "tarn", "kg"),
        ("Tarn Sp. z o.o.", "tarn", "spzoo"),
        ("Limited", "limited", None),
        ("Tarn U.S.A.", "tarn usa", None),
        ("Tarn Fund I L.P.", "tarn fund 1", "lp"),
        ("S A Tarn Haulage", "sa tarn haulage", None),
        ("A.B.C. Tarn Fund IV", "abc tarn fund 4", None),
        ("Tarn Inc d/b/a Voss Bakery", "tarn | voss bakery", "inc"),
        ("Tarn (formerly Voss Mills)", "tarn | voss mills", None),
        ("Dept. of Physics, Tarn University, 12 College Road, Leeds, UK", "tarn university", None),
        ("Voss, Tarn & Partners", "voss tarn partners", None),
    ],
)
def test_company_names(name, proper, form):
    cleaned = clean("company_name", name)
    assert (cleaned[""], cleaned.get("legal form")) == (proper, form)


def test_every_spelling_of_a_legal_form_is_recognised():
    forms = {
        form: spellings for form, spellings in read_groups("legal_forms").items() if form != "co"
    }
    assert len(forms) >= 65
    for form, spellings in forms.items():
        for spelling in spellings:
            assert clean("company_name", f"Tarnwick {spelling}") == {
                "": "tarnwick",
                "legal form": form,
            }


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("birth_date", "1978-03-24T00:00:00Z", "19780324"),
        ("birth_date", "19780324", "19780324"),
        ("birth_date", "24031978", "19780324"),
        ("birth_date", "3/24/1978", "19780324"),
        ("birth_date", "24-MAR-78", "19780324"),
        ("birth_date", "March 24th, 1978", "19780324"),
        ("birth_date", "24. März 1978", "19780324"),
        ("birth_date", "28573", "19780324"),
        ("birth_date", "1978-03", "197803"),
        ("birth_date", "1978-00-00", "1978"),
        ("birth_date", "1978.0", "1978"),
        ("birth_date", "1978-03-24; 1979-01-02", "19780324 | 19790102"),
        ("birth_date", "1978-02-30", None),
        ("birth_date", "1900-01-01", None),
        ("birth_date", str(dt.date.today() + dt.timedelta(2)), None),
        ("birth_date", "9" * 5000, None),
        ("address", "12 N. Alder Ave., Apt 4B", "12 north alder avenue"),
        ("postcode", "02110-1234", "2110"),
        ("postcode", "ls6 2qt", "ls62qt"),
        ("country", "Vereinigtes Königreich", "gb"),
        ("country", "US-DE", "us"),
        ("country", "Atlantis", None),
        ("region", "New York", "ny"),
        ("phone", "+44 (113) 496-0142 ext. 7", "441134960142"),
        ("phone", "(000) 000-0000", None),
        ("phone", "4.4113E+11", None),
        ("email", "Ann <Ann.Voss@Post.Example>", "ann.voss@post.example"),
        ("email", "noemail@post.example", None),
        ("website", "HTTPS://shop.Tarn.co.uk:8080/a?b", "tarn.co.uk"),
        ("website", "https://fair.example.org/list/www.Tarn.de/en", "tarn.de"),
        ("website", "https://tarn.de/work?from=/www.fair.org", "tarn.de"),
        ("website", "tarn.github.io", "tarn.github.io"),
        ("website", "mailto:ann@tarn.de", "tarn.de"),
        ("website", "https://de-de.facebook.com/tarn", None),
        ("website", "ann@yahoo.co.uk", None),
        ("website", "10.0.0.1", None),
        ("website", "co.uk", None),
        ("linkedin", "uk.linkedin.com/company/Tarn-Mills/about", "company/tarn-mills"),
        ("register_number", "HRB 0040817", "hrb0040817"),
        ("register_number", "00481516.0", "481516"),
        ("register_number", "999-99-9999", None),
        ("coordinates", "0, 0", None),
        ("coordinates", "95.1, 10.2", None),
        ("city", "N/A", None),
    ],
)
def test_values(kind, value, expected):
    assert clean(kind, value).get("") == expected


def test_the_unit_is_kept_apart_from_the_street():
    assert clean("address", "9 Mint St #300") == {"": "9 mint street", "unit": "300"}


def test_order_decides_only_ambiguous_dates():
    assert clean("birth_date", "03/04/1978", order="mdy")[""] == "19780304"
    assert clean("birth_date", "03/04/1978", order="dmy")[""] == "19780403"
    assert clean("birth_date", "24/03/1978", order="mdy")[""] == "19780324"


def test_a_two_digit_birth_year_is_never_in_the_future():
    next_year = dt.date.today().year + 1
    assert clean("birth_date", f"1-Jan-{next_year % 100:02}")[""] == f"{next_year - 100}0101"


def phrases(*vocabulary):
    return st.lists(st.sampled_from(vocabulary), min_size=1, max_size=4).map(" ".join)


MESSY = {
    "address": phrases("12", "4b", "N.", "St", "Ave", "Álder", "O'Neil", "first", ","),
    "city": phrases("St.", "Łódź", "Ft", "Upon-Tyne", "N"),
    "country": st.sampled_from(["UK", "Norge", "U.S.A.", "DEU", "xx"]),
    "phone": st.text("0123456789 ()-+x", max_size=18),
    "postcode": st.text("0123456789ab -", max_size=11),
    "email": st.emails(),
    "website": st.from_regex(
        r"(https://)?(www\.)?([a-c]{1,4}\.){1,3}(com|co\.uk)(/x)?", fullmatch=True
    ),
    "identifier": st.text("0123456789AB- ", max_size=12),
    "birth_date": st.dates().flatmap(lambda d: st.sampled_from([str(d), f"{d:%d %b %Y}"])),
}


@pytest.mark.parametrize("kind", MESSY)
@given(data=st.data())
def test_cleaning_is_idempotent(kind, data):
    once = clean(kind, data.draw(MESSY[kind])).get("")
    assert clean(kind, once).get("") == once


@given(
    phrases("Tarn", "Ølsen", "Mfg", "&", "Intl.", "III", "of"), st.sampled_from(["Ltd", "G.m.b.H."])
)
def test_cleaning_a_company_name_is_idempotent(name, form):
    once = clean("company_name", f"Voss {name} {form}")
    assert clean("company_name", f"{once['']} {once['legal form']}") == once


@given(phrases("Dr.", "Ann", "J.", "Zoë"), phrases("van", "Tarn-Voss", "O'Quill"))
def test_cleaning_a_personal_name_is_idempotent(given_names, family):
    once = clean("person_name", f"Maria {given_names} {family}")
    assert clean("person_name", f"{once['family']}, {once['given']}") == once


@pytest.mark.parametrize("kind", [*MESSY, "person_name", "company_name", "coordinates", "linkedin"])
@given(text=st.text(max_size=30))
def test_any_text_cleans_to_ascii_or_nothing(kind, text):
    assert all(value.isascii() and value for value in clean(kind, text).values())


def test_a_record_of_a_mixed_source_is_cleaned_as_its_own_type():
    source = Source(type="company", columns={"name": Column(kind="any_name")})
    assert clean_record({"name": "Dr. Ann Voß"}, source)["name (family)"] == ["voss"]
    assert clean_record({"name": "Ann Voß Ltd"}, source)["name"] == ["ann voss"]
