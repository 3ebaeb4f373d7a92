import datetime as dt
import math
import random

import pytest

import samewise

VIN, OTHER_VIN = "1FUJGLDR5CX123456", "3AKJHHDR7KX654321"
PHONE = "(937) 555-0141"
EVERY_PAIR = {"methods": {"chance": {"min_score": 0}}}


def at(street, city="DAYTON", state="OH", zip_code="45402"):
    return {"phy_street": street, "phy_city": city, "phy_state": state, "phy_zip": zip_code}


def signal(lead, name):
    return next(own for own in lead["signals"] if own["signal_name"] == name)


def test_the_example_gives_a_chain_and_a_vehicle_but_no_namesake(swept):
    leads = {own["id"]: own for own in swept.pairs.to_dicts()}
    assert set(leads) == {"9000101|9000102", "9000102|9000103", "9000201|9000202"}
    best = swept.pairs.row(0, named=True)
    assert best["matched_on"] == [
        "address",
        "exact-identifier",
        "locality",
        "name-phonetic",
        "name-token",
        "temporal",
    ]
    assert (best["gap_days"], best["chain"]) == (23, ["9000101", "9000102", "9000103"])
    assert best["predecessor"]["record"] == {
        "orders": 1,
        "inspections": 1,
        "violations": 6,
        "out_of_service_violations": 2,
    }
    assert "not a finding" in best["notice"]
    bits = sum(own["contribution"] for own in best["signals"])
    assert best["total_score"] == pytest.approx(1 / (1 + 2 ** ((20 - bits) / 4)), abs=1e-6)
    assert all(
        math.isclose(own["weight"] * own["score"], own["contribution"], abs_tol=1e-4)
        for own in best["signals"]
    )


def test_a_rare_vehicle_rises_and_a_common_name_sinks(fleet):
    fleet.closed(1, "SMITH TRUCKING LLC", vins=[VIN], **at("1 ELM ST"))
    fleet.carrier(2, "BLUE HERON INC", vins=[VIN.lower()])
    fleet.carrier(3, "SMITH TRUCKING LLC", **at("9 OAK AVE", "AKRON", zip_code="44301"))
    leads = fleet.leads()
    assert list(leads) == ["1|2"]
    assert leads["1|2"]["total_score"] > 0.7
    assert leads["1|2"]["matched_on"] == ["temporal", "vin-overlap"]
    value = signal(leads["1|2"], "vin")["values"][0]
    assert (
        value["predecessor"],
        value["predecessor_last_seen"],
        value["successor_first_seen"],
    ) == (VIN, "2025-01-01", "2025-06-01")


def test_a_name_counts_for_less_the_more_carriers_have_it(fleet):
    fleet.closed(1, "QUORVATH HAULING")
    fleet.carrier(2, "QUORVATH LOGISTICS")
    alone = fleet.leads(**EVERY_PAIR)["1|2"]["total_score"]
    for dot in range(10, 60):
        fleet.carrier(dot, f"QUORVATH {dot}", added="01-JAN-99")
    assert fleet.leads(**EVERY_PAIR)["1|2"]["total_score"] < alone / 2


def test_neighbours_named_after_their_town_are_no_lead(fleet):
    fleet.closed(1, "QUORVATH TOWING", **at("1 ELM ST", "QUORVATH"))
    fleet.carrier(2, "QUORVATH TOWING EXPRESS", **at("9 OAK AVE", "QUORVATH"))
    fleet.closed(3, "ZELENKO TOWING", **at("2 ELM ST", "QUORVATH"))
    fleet.carrier(4, "ZELENKO TOWING EXPRESS", **at("8 OAK AVE", "QUORVATH"))
    assert list(fleet.leads()) == ["3|4"]


@pytest.mark.parametrize(
    ("other", "is_lead"),
    [
        (at("410 Quarry Road"), True),
        (at("410 QUARY RD.", zip_code="45402-1234"), True),
        (at("410 QUARRY RD", city="", zip_code="45402"), True),
        (
            at("9 OAK AVE", "AKRON", zip_code="44301")
            | {"mailing_street": "410 QUARRY RD", "mailing_zip": "45402"},
            True,
        ),
        (at("420 QUARRY RD"), False),
        (at("410 ELM ST"), False),
        (at("410 QUARRY RD", "AKRON", zip_code="44301"), False),
        (at("410 QUARRY RD", "DAYTON", "KY", "41074"), False),
    ],
)
def test_an_address_needs_its_house_number_and_town(fleet, other, is_lead):
    fleet.closed(1, **at("410 QUARRY RD"))
    fleet.carrier(2, **other)
    assert (
        any("address" in own["matched_on"] for own in fleet.leads(**EVERY_PAIR).values()) == is_lead
    )
    assert bool(fleet.leads()) == is_lead


def test_another_suite_is_no_lead_by_itself(fleet):
    fleet.closed(1, **at("410 QUARRY RD STE 2"))
    fleet.carrier(2, **at("410 QUARRY RD #2"))
    fleet.carrier(3, **at("410 QUARRY RD STE 7"))
    assert list(fleet.leads()) == ["1|2"]


def test_a_filing_services_details_count_about_once(fleet):
    service = {"telephone": PHONE, "email_address": "a@permits.example", **at("5 PLAZA DR")}
    fleet.closed(1, **service)
    for dot in range(2, 16):
        fleet.carrier(dot, **service)
    assert max(own["total_score"] for own in fleet.leads(**EVERY_PAIR).values()) < 0.5


def test_timing_is_a_window_that_settings_can_move(fleet):
    fleet.closed(1, telephone=PHONE)
    for dot, gap in enumerate((-181, -180, 0, 365, 366), 2):
        fleet.carrier(dot, added=dt.date(2025, 3, 1) + dt.timedelta(gap), fax="+1 937 555 0141")
    fleet.carrier(9, added="31-FEB-25", telephone=PHONE)

    def gaps(**settings):
        return {own["gap_days"] for own in fleet.leads(**EVERY_PAIR, **settings).values()}

    assert gaps() == {-180, 0, 365, None}
    assert gaps(days_before=0, days_after=400) == {0, 365, 366, None}


def test_a_successor_is_not_older_than_its_predecessor(fleet):
    fleet.closed(1, added="01-JAN-25", telephone=PHONE)
    fleet.carrier(2, added="01-DEC-24", telephone=PHONE)
    assert not fleet.leads()


@pytest.mark.parametrize(
    ("orders", "shutdown"),
    [
        ([{"rescind_date": "2025-03-20"}], None),
        ([{"rescind_date": "#N/A"}], "2025-03-01"),
        ([{"status": "INACTIVE"}, {"date": "2019-05-05"}], None),
        ([{"status": " Active. "}], "2025-03-01"),
        ([{}, {"date": "2026-09-09"}], "2025-03-01"),
        ([{"date": "2021-01-01"}, {"status": "INACTIVE"}], "2025-03-01"),
        ([{"date": "2021-01-01"}, {"rescind_date": "2025-03-20"}], None),
    ],
)
def test_which_orders_count(fleet, orders, shutdown):
    fleet.carrier(1, added="01-JUN-74", telephone=PHONE)
    fleet.carrier(2, telephone=PHONE)
    for order in orders:
        fleet.order(1, **order)
    assert [own["predecessor"]["shutdown_date"] for own in fleet.leads().values()] == [
        shutdown
    ] * bool(shutdown)


def test_a_vehicle_from_a_leasing_fleet_is_suspect(fleet):
    vins = [f"1XKYD49X0EX0000{n:02}" for n in range(30)]
    for dot, vin in ((10, VIN), (20, OTHER_VIN), (30, vins[0])):
        fleet.closed(dot, vins=[vin])
        fleet.carrier(dot + 1, vins=[vin])
    fleet.carrier(2, "ACME TRUCK LEASING", added="01-JAN-99", vins=[OTHER_VIN])
    fleet.carrier(3, added="01-JAN-99", vins=vins)
    for dot, vin in enumerate(vins[1:], 100):
        fleet.carrier(dot, added="01-JAN-99", vins=[vin])
    leads = fleet.leads(**EVERY_PAIR)
    assert leads["10|11"]["total_score"] > 0.7
    for leased in (leads["20|21"], leads["30|31"]):
        assert leased["total_score"] < 0.5
        assert "leasing" in signal(leased, "vin")["values"][0]["note"]


def test_a_vehicle_that_the_successor_had_first_counts_for_less(fleet):
    fleet.closed(1, vins=[VIN], seen="20250220")
    fleet.carrier(2, added="01-DEC-24", vins=[VIN], seen="20241210")
    assert fleet.leads(**EVERY_PAIR)["1|2"]["total_score"] < 0.6


def test_the_census_adds_officers_inactive_carriers_and_declared_forerunners(fleet):
    fleet.carrier(2)
    for dot in (1, 7, 8):
        fleet.order(dot)
    for dot, added, officer, earlier in [
        (1, "20150601", "DRAXLER, BENEDIKT", "0"),
        (2, "20250401", "BENEDIKT J DRAXLER", "2"),
        (3, "20250401", "MARIA DRAXLER", ""),
        (4, "20250401", "", "1"),
        (5, "20250401", "", ""),
        (6, "20250401", "", "777"),
        (7, "20150601", "", "5"),
        (8, "20150601", "", "777"),
    ]:
        cells = {"COMPANY_OFFICER_2": officer, "PRIOR_REVOKE_DOT_NUMBER": earlier}
        fleet.add("census", DOT_NUMBER=dot, LEGAL_NAME=f"{dot} INC", ADD_DATE=added, **cells)
    found = {id_: own["matched_on"] for id_, own in fleet.leads().items()}
    assert found == {"1|4": ["earlier-id", "temporal"], "1|2": ["officer", "temporal"]}


@pytest.mark.parametrize(
    ("before", "after", "is_lead"),
    [
        ("OLEG ZELENKO", "Oleg Zelenko, President", True),
        ("OLEG ZELENKO - OWNER", "ZELENKO OLEG", True),
        ("MANAGING MEMBER", "MANAGING MEMBER", False),
        ("JOHN SMITH", "JOHN SMITH", False),
    ],
)
def test_officers(fleet, before, after, is_lead):
    fleet.closed(1, company_officer_1=before)
    fleet.carrier(2, company_officer_1=after)
    assert bool(fleet.leads()) == is_lead


@pytest.mark.parametrize(
    ("before", "after", "state", "is_lead"),
    [
        ("QUORVATH HAULING LLC", "QUORVATH HAULING INC", "TX", True),
        ("JOSE GARCIA", "JOSE GARCIA", "TX", False),
        ("E AND M DISTRIBUTING", "D AND L DISTRIBUTING", "OH", False),
    ],
)
def test_a_name_alone_must_be_rare(fleet, before, after, state, is_lead):
    fleet.closed(1, before, **at("1 ELM ST"))
    fleet.carrier(2, after, **at("9 OAK AVE", "PARIS", state, "75460"))
    assert bool(fleet.leads()) == is_lead


@pytest.mark.parametrize(
    "cells",
    [
        {"vins": ["12345678901234567"]},
        {"vins": ["UNKNOWN0000000001"]},
        {"telephone": "(937) 999-9999"},
        at("HWY 20 W"),
        at("RURAL ROUTE 1"),
    ],
)
def test_a_value_that_names_nothing_is_no_lead_even_if_rare(fleet, cells):
    fleet.closed(1, **cells)
    fleet.carrier(2, **cells)
    assert not fleet.leads()


def test_chains_and_the_check_of_one_carrier(fleet):
    fleet.closed(1, telephone=PHONE)
    fleet.carrier(2, telephone=PHONE, vins=[VIN])
    fleet.order(2, "2026-06-01")
    fleet.carrier(3, added="01-JUL-26", vins=[VIN], seen="20260801")
    fleet.closed(8, email_address="a@b.example")
    fleet.carrier(9, email_address="A@B.EXAMPLE")
    leads = fleet.leads()
    assert {id_: own["chain"] for id_, own in leads.items()} == {
        "1|2": ["1", "2", "3"],
        "2|3": ["1", "2", "3"],
        "8|9": [],
    }
    assert fleet.sweep(dot="0002").pairs.to_dicts() == [leads["2|3"], leads["1|2"]]
    assert "only as a successor" in fleet.sweep(dot=3).summary.warnings[0]
    with pytest.raises(samewise.InputError, match="no dot_number '77'"):
        fleet.sweep(dot=77)


def test_the_rarest_evidence_is_retrieved_first_and_a_cut_is_counted(fleet):
    fleet.closed(1, "EAGLE EXPRESS", vins=[VIN])
    for dot in range(2, 30):
        fleet.carrier(dot, "EAGLE EXPRESS")
    fleet.carrier(99, added="01-DEC-25", vins=[VIN], seen="20260101")
    found = fleet.sweep(methods={"chance": {"candidates": 3}})
    assert (found.pairs["id"].to_list(), found.summary.searches_cut_short) == (["1|99"], 1)
    assert fleet.sweep().summary.searches_cut_short == 0


def test_noise_is_counted_on_cleaned_values_and_reported(fleet):
    spellings = [PHONE, "937.555.0141", "1-937-555-0141"]
    fleet.closed(
        1,
        telephone=PHONE,
        fax="(000) 000-0000",
        email_address="x1@b.example",
        vins=[VIN, OTHER_VIN, "unknown", "9" * 17],
    )
    for dot in range(2, 22):
        vins = [VIN] * (dot <= 6) + [OTHER_VIN] * (dot <= 5) + ["unknown", "9" * 17] * (dot == 21)
        fleet.carrier(dot, vins=vins, **{"fax" if dot % 2 else "telephone": spellings[dot % 3]})
    fleet.carrier(30, fax="(000) 000-0000", email_address="X1@b.example")
    found = fleet.sweep(ignore={"email": ["x1@B.example"]}, **EVERY_PAIR)
    assert set(found.pairs["id"]) == {"1|2", "1|3", "1|4", "1|5"}
    assert set(found.suppressed.rows()) == {
        ("phone", PHONE, 21, "more than 20 have it"),
        ("vin", VIN, 6, "more than 5 have it"),
        ("phone", "(000) 000-0000", 2, "on the ignore list"),
        ("email", "X1@b.example", 2, "on the ignore list"),
        ("vin", "unknown", 2, "on the ignore list"),
        ("vin", "9" * 17, 2, "a placeholder, or not valid"),
    }


def test_the_order_of_rows_does_not_count(fleet):
    rng = random.Random(3)
    for dot in range(1, 120):
        cells = at(f"{rng.randint(1, 30)} ELM ST") | {
            "telephone": f"937555{rng.randint(1000, 1060)}"
        }
        cells["vins"] = [f"1XKYD49X0EX000{rng.randint(100, 300)}" for _ in range(3)]
        name = f"{rng.choice(['ZELENKO', 'ZELENCO', 'EAGLE'])} {rng.choice(['STAR', 'BROS', ''])}"
        (fleet.closed if dot % 4 == 0 else fleet.carrier)(dot, name, **cells)
    before = fleet.sweep(methods={"chance": {"candidates": 20}})
    for rows in fleet.tables.values():
        rng.shuffle(rows)
    after = fleet.sweep(methods={"chance": {"candidates": 20}})
    assert len(before) > 50
    assert before.pairs.equals(after.pairs)


def test_a_company_register_needs_only_settings(carriers):
    folder = carriers.with_name("register")
    found = samewise.successors(folder, config=folder / "phoenix.toml")
    assert found.pairs["id"].to_list() == ["09900001|09900002", "09900005|09900006"]
    assert found.table["predecessor_company_number", "gap_days"].row(0) == ("09900001", -41)
