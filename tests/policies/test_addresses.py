import math
import random

import polars as pl
import pytest

import samewise

HEADER = "company_name,address,city,postcode,country,latitude,longitude"
RANKED = "company_name,geocoder,address_type,address,geocode_confidence,city,postcode,region"


@pytest.fixture
def places(numbered):
    def of(*rows):
        table = samewise.resolve(numbered(HEADER, *rows), preset="kyc").addresses
        found, names = table.sort("id").select("entity", "place").rows(), {}
        return " ".join(names.setdefault(own, chr(97 + len(names))) for own in found)

    return of


def _north(metres):
    return f"{52 + math.degrees(metres / 6_371_000):.7f},4.5"


def _east_at_sixty(metres, start):
    return f"60.0,{(start + math.degrees(2 * metres / 6_371_000) + 180) % 360 - 180:.7f}"


def test_addresses_cluster_within_500_metres(places):
    for one, near, far in [
        (_north(0), _north(499.9), _north(-500.1)),
        (
            _east_at_sixty(0, 179.999),
            _east_at_sixty(499.9, 179.999),
            _east_at_sixty(-500.1, 179.999),
        ),
    ]:
        rows = (f"Ulmros,{n} Quay Road,,,,{at}" for n, at in enumerate((one, near, far), 1))
        assert places(*rows) == "a a b"
        assert places(f"Ulmros,1 Quay Road,,,,{one}", f"Ulmros,2 Quay Road,,,,{far}") == "a b"


def test_no_place_is_wider_and_an_address_joins_the_nearest(places):
    for middle, expected in ((300, "a a b"), (400, "a b b")):
        rows = (f"Ulmros,{n} Quay Road,,,,{_north(m)}" for n, m in enumerate((0, middle, 700), 1))
        assert places(*rows) == expected


def test_addresses_never_cluster_across_companies(places):
    rows = (f"{name},1 Quay Road,Leeds,,,{_north(0)}" for name in ("Ulmros", "Kirdel") * 2)
    assert places(*rows) == "a b a b"


def test_equal_addresses_are_one_place_without_coordinates(places):
    assert (
        places(
            "Ulmros,1 Quay Road,Leeds,LS1 4AB",
            "Ulmros,1 QUAY RD Suite 2,Leeds",
            "Ulmros,1 Quay Road,York",
            "Ulmros,2 Quay Road,Leeds,LS1 4AB",
            "Ulmros,2 Quay Road,Leeds,LS9 9ZZ",
            "Ulmros,,Leeds,LS1 4AB",
            "Ulmros,,leeds",
            "Ulmros,,Hull,HU1 1AA",
            "Ulmros,,Hull,HU2 2BB",
        )
        == "a a b c d e e f g"
    )


def test_each_member_keeps_its_unit(numbered):
    rows = numbered(
        "company_name,street,unit,city",
        "Ulmros,1 Quay Road,4,Leeds",
        "Ulmros,1 Quay Rd,Suite 7b,Leeds",
    )
    table = samewise.resolve(rows, preset="kyc").addresses.sort("id")
    assert table.select("place", "unit").rows() == [(1, "4"), (1, "7b")]


def test_the_blocking_key_falls_back_step_by_step(numbered):
    rows = numbered(
        HEADER,
        "Ulmros,1 Quay Rd,Leeds,LS1 4AB,GB,53.79974,-1.54921",
        "Ulmros,1 Quay Rd,Leeds,LS1 4AB,GB",
        "Ulmros,1 Quay Rd,Leeds,,GB",
        "Ulmros,1 Quay Rd,,,GB",
        "Ulmros,,Leeds,,GB",
    )
    assert samewise.resolve(rows, preset="kyc").addresses.sort("id")["key"].to_list() == [
        "53.800,-1.549",
        "ls14ab:leeds",
        "1 quay road:leeds",
        "1 quay road",
        "leeds:gb",
    ]


def test_the_golden_address_goes_by_each_merit_in_turn(numbered):
    """Each row beats the next on one merit, and loses on every later one."""
    rows = [
        "Google Maps,trading,,0.1,Leeds",
        "Nominatim,Registered Office,,0.2,York,YO1 7HH",
        "Nominatim,trading,3 Quay Road,0.3,Hull",
        "Nominatim,trading,,90%,Bath",
        "Nominatim,trading,,0.5,Ely,CB7 4DL",
        "Nominatim,trading,,0.5,Kingston upon Thames and Surbiton",
    ]
    frame = numbered(RANKED, *(f"Ulmros {n},{row}" for n in range(5) for row in rows[n:]))
    result = samewise.resolve(frame, preset="kyc")
    golden = result.entities.sort("name")
    assert golden["city"].to_list() == ["Leeds", "York", "Hull", "Bath", "Ely"]
    assert golden["address"].to_list() == [None, None, "3 Quay Road", None, None]
    assert sorted(result.addresses.filter("golden")["city"]) == sorted(golden["city"])


def test_policy_files_are_written_and_do_not_outlive_their_run(numbered, tmp_path):
    rows = numbered(HEADER, "Ulmros,1 Quay Road,Leeds")
    samewise.resolve(rows, preset="kyc").write(tmp_path)
    assert {"addresses.csv", "kept.csv"} <= {path.name for path in tmp_path.iterdir()}
    samewise.resolve(rows).write(tmp_path)
    assert not {"addresses.csv", "kept.csv"} & {path.name for path in tmp_path.iterdir()}
    (tmp_path / "addresses.csv").write_text("mine")
    samewise.resolve(rows).write(tmp_path)
    with pytest.raises(samewise.OutputError, match="no earlier result"):
        samewise.resolve(rows, preset="kyc").write(tmp_path)
    assert (tmp_path / "addresses.csv").read_text() == "mine"


@pytest.mark.parametrize("text", ["", "entity,place", "[ ]"])
def test_a_users_short_file_is_not_taken_for_an_earlier_result(numbered, tmp_path, text):
    (tmp_path / "addresses.csv").write_text(text)
    samewise.resolve(numbered(HEADER, "Ulmros,1 Quay Road,Leeds")).write(tmp_path)
    assert (tmp_path / "addresses.csv").read_text() == text


@pytest.mark.parametrize("street", ["1 Main St,Springfield,", ",Springfield,", ",,62701"])
def test_a_different_region_or_country_is_another_place(numbered, street):
    rows = (f"Ulmros,{street},{rest},nl" for rest in ("IL,US", "IL,US", "MA,US", "IL,CA"))
    header = "company_name,address,city,postcode,state,country,jurisdiction"
    table = samewise.resolve(numbered(header, *rows), preset="kyc").addresses
    assert sorted(table["place"].value_counts()["count"]) == [1, 1, 2]


def test_one_postcode_in_two_towns_is_two_places(places):
    assert places("Ulmros,,Leeds,LS1 4AB", "Ulmros,,York,LS1 4AB") == "a b"


def test_every_part_counts_towards_completeness(numbered):
    parts = {
        "city": "Ely",
        "postcode": "CB7",
        "region": "X",
        "country": "GB",
        "coordinates": "1.5 2.5",
    }
    rows = []
    for part, value in parts.items():
        cells = ",".join(value if other == part else "" for other in parts)
        rows += [
            f"Ulmros {part},1 Quay Rd,{cells}",
            f"Ulmros {part},100 Long Harbour Promenade West",
        ]
    result = samewise.resolve(
        numbered(f"company_name,address,{','.join(parts)}", *rows), preset="kyc"
    )
    assert set(result.entities["address"]) == {"1 Quay Rd"}


def test_many_addresses_of_one_company_make_few_and_narrow_places(numbered):
    rng = random.Random(0)
    rows = (f"Ulmros,{n} Quay Road,,,,{_north(rng.uniform(0, 1500))}" for n in range(600))
    table = samewise.resolve(numbered(HEADER, *rows), preset="kyc").addresses
    north = pl.col("coordinates").str.extract(r"^([\d.]+)").cast(pl.Float64).radians() * 6_371_000
    widths = table.group_by("place").agg(width=north.max() - north.min())["width"]
    assert len(widths) <= 8 and widths.max() <= 500


def test_a_column_of_junk_addresses_is_no_error(numbered):
    rows = numbered("company_name,address,city", "Ulmros,x,Leeds", "Ulmros,,Leeds")
    assert samewise.resolve(rows, preset="kyc").addresses.height == 2


def test_coordinates_with_an_exponent_are_read(places):
    assert places("Ulmros,1 Quay Rd,,,,5.147e1,5e-05", "Ulmros,2 Quay Rd,,,,51.47,0.0001") == "a a"
