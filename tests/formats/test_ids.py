import datetime as dt
import hashlib
import re

import pytest

import samewise
from samewise import Dataset, InputError


@pytest.fixture
def dataset():
    return Dataset("nl_firms", "nl-firm")


def test_ids_are_opaque_of_fixed_length_and_never_change(dataset):
    digest = hashlib.sha256(b"8:nl_firms3:Ann0:2:42").hexdigest()
    assert dataset.make_id("Ann", None, 42) == f"nl-firm-{digest[:40]}"
    assert re.fullmatch(r"nl-firm-[0-9a-f]{40}", dataset.make_id("x" * 10_000))


def test_raw_values_and_their_places_count(dataset):
    parts = [
        ("12345",),
        ("123", "45"),
        ("12345 ",),
        ("1:2",),
        ("1", "2"),
        (None, "x"),
        ("x", None),
        ("X", None),
        (0,),
    ]
    assert len({dataset.make_id(*own) for own in parts}) == len(parts)
    assert dataset.make_id("1") != Dataset("other", "nl-firm").make_id("1")


@pytest.mark.parametrize(
    ("parts", "hashed"),
    [
        ((" 77\u00a0", None, "", "8\n"), "778"),
        ((2.71828, 30.0, 0, False), "2.718300False"),
        ((dt.date(2001, 2, 3), b" b"), "2001-02-03 b"),
    ],
)
def test_the_zavod_scheme_trims_and_joins(parts, hashed):
    zavod, digest = (
        Dataset("nl_firms", "NL firm", "zavod"),
        hashlib.sha1(f"nl_firms{hashed}".encode()),
    )
    assert zavod.make_id(*parts) == f"nl-firm-{digest.hexdigest()}"
    assert Dataset("b", scheme="zavod").make_id(
        *parts, prefix="nl-firm", hash_prefix="nl_firms"
    ) == zavod.make_id(*parts)


@pytest.mark.parametrize("scheme", ["samewise", "zavod"])
@pytest.mark.parametrize("parts", [(), (None, ""), (" \t",), (float("nan"),), (object(),)])
def test_a_record_with_no_usable_part_is_an_error(scheme, parts):
    dataset = Dataset("nl_firms", scheme=scheme)
    with pytest.raises(InputError):
        dataset.emit(dataset.make_id(*parts), name="Ann Voss")


def test_slugs(dataset):
    assert dataset.make_slug("KV-0815") == "nl-firm-kv-0815"
    assert dataset.make_slug("vessel", 7) == "nl-firm-vessel-7"
    assert (
        dataset.make_slug("X9", prefix="lei")
        == Dataset("other").make_slug("X9", prefix="lei")
        == "lei-x9"
    )


@pytest.mark.parametrize(
    "parts",
    [
        (),
        (None,),
        ("Ann Voss",),
        ("Müller",),
        ("a@b.org",),
        ("nl", "7"),
        ("person", "7", "8"),
        ("7" * 65,),
        ("-",),
        (True,),
    ],
)
def test_slugs_refuse_anything_but_one_identifier(dataset, parts):
    with pytest.raises(InputError, match="make_id"):
        dataset.make_slug(*parts)


@pytest.mark.parametrize("kind", ["sanction", "address", "position", "identification"])
def test_two_sub_entities_need_a_key(dataset, kind):
    make = getattr(dataset, f"make_{kind}_id")
    assert len({make("p1"), make("p2"), make("p1", key="b")}) == 3
    for _ in range(2):
        dataset.emit(make("p1"), note="first")
    with pytest.raises(InputError, match="give each a key"):
        dataset.emit(make("p1"), note="second")
    dataset.emit(make("p1", key="b"), note="second")
    with pytest.raises(InputError, match="never emitted"):
        samewise.resolve(dataset)
    dataset.emit("p1", name="Ann Voss")
    assert dataset.columns()[f"{kind}.note"] == ["first", "second", None]


def test_emitted_records_combine_and_positions_are_no_evidence(dataset, letters):
    dataset.emit("1", name="Annika Vossberg", email=["av@tarn.org", "anni@brook.net"])
    dataset.emit("1", dob="1971-03-04")
    dataset.emit("2", name="Annika Vossberg", email="anni@brook.net")
    dataset.emit("3", name="Piet Okonkwo")
    for owner in "13":
        dataset.emit(dataset.make_position_id(owner), name="Harbour Master Gordon Pike")
    result = samewise.resolve(dataset)
    assert letters(result) == "a a b"
    assert result.settings.sources["nl_firms"].columns["position.name"].kind == "ignore"


def test_only_a_global_id_joins_sources(frame):
    sources = {
        "a": frame("id,company\nlei-x9,Quillon Marine GmbH\nc-1,Tarnwick Optics Ltd"),
        "b": frame("id,company\nlei-x9,Hollenby Systems Inc\nc-1,Aardal Rigging AS"),
    }
    result = samewise.resolve(sources)
    assert result.entities["records"].to_list() == [2, 1, 1]
    assert "global id" in result.explain("a:lei-x9", "b:lei-x9").reason


def test_a_file_can_name_the_columns_of_its_id(frame, dataset):
    settings = samewise.Settings(
        sources={"nl_firms": {"id_from": {"columns": ["country", "kvk"], "prefix": "nl-firm"}}}
    )
    rows = frame("id,company,country,kvk\n1,Quillon BV,NL,481516\n2,Tarn BV,,")
    assert samewise.resolve({"nl_firms": rows[:1]}, config=settings).clusters[
        "id"
    ].item() == dataset.make_id("NL", 481516)
    with pytest.raises(InputError, match="row 2: nothing to make an id from"):
        samewise.resolve({"nl_firms": rows}, config=settings)
