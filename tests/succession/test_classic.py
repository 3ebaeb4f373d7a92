import math
import sys

import pytest

import samewise

VIN = "1FUJGLDR5CX123456"


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr("samewise.succession.measures.phonetics.cache_folder", lambda: tmp_path)


def scores(lead):
    return {own["signal_name"]: own["score"] for own in lead["signals"]}


def test_the_eight_signals_by_hand(fleet):
    fleet.closed(
        1,
        "SMITH BAKER TRUCKING LLC",
        phy_street="100 MAIN ST STE 4",
        phy_state="OH",
        telephone="(937) 555-0141",
        vins=[VIN],
    )
    fleet.carrier(
        2,
        "OTHER",
        dba_name="SMYTH EXPRESS L.L.C.",
        added="2025-05-13",
        phy_street="200 Main Street",
        phy_state="OH",
        fax="9375550141",
        vins=["3AKJHHDR7KX654321"],
    )
    for dot, agent in [(1, "A Agents"), (2, " a agents"), (3, "B"), (4, "B"), (5, "B"), (6, "")]:
        fleet.add("boc3-agents", dot_number=f"{dot:08}", co_name=agent)
    for dot in range(3, 7):
        fleet.carrier(dot)
    lead = fleet.leads("classic")["1|2"]
    weights = {own["signal_name"]: own["weight"] for own in lead["signals"]}
    assert weights == {
        "double-metaphone": 0.22,
        "address": 0.2,
        "beider-morse": 0.13,
        "identifier": 0.12,
        "name-token": 0.1,
        "vin": 0.08,
        "timing": 0.05,
        "agent": 0.04,
    }
    expected = {
        "double-metaphone": (1 + 2 / 3) / 2,  # SM0, XMT and PKR against SM0 and XMT
        "address": 0.7 * 2 / 3,
        "identifier": 1,
        "name-token": (1 / 3 + 1 / 6) / 2,
        "vin": 0,
        "timing": 1 - 73 / 365,
        "agent": math.log(5 / 2) / math.log(5),
    }
    found = scores(lead)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert 0 < found["beider-morse"] < 1
    assert lead["total_score"] == pytest.approx(
        sum(weights[n] * found[n] for n in weights) / 0.94, abs=1e-5
    )
    assert lead["matched_on"] == [
        "address",
        "exact-identifier",
        "filing-agent",
        "name-phonetic",
        "name-token",
        "temporal",
    ]


def test_the_total_is_over_the_signals_present(fleet):
    fleet.closed(
        1, "THE TRUCKING CO", phy_street="P.O. Box 12", phy_state="OH", telephone="9375550141"
    )
    fleet.carrier(2, "ZELENKO", added="2024-12-01", mailing_street="PO BOX 12", phy_state="TX")
    lead = fleet.leads("classic")["1|2"]
    assert scores(lead) == {"address": 1, "timing": 0.25, "name-token": 0}
    assert lead["total_score"] == pytest.approx((0.2 + 0.05 * 0.25) / 0.35, abs=1e-6)


def test_the_gates(fleet):
    long_ago = "01-JAN-99"
    fleet.closed(1, "ZELENKO", vins=[VIN], phy_street="1 ELM ST", telephone="9375550141")
    fleet.carrier(2, "ZELENKO", added=long_ago)  # three signals, but one source
    fleet.carrier(3, "ZELENKO")
    fleet.carrier(4, "HERON", added=long_ago, vins=[VIN], phy_street="9 OAK AVE")
    fleet.carrier(5, "HERON", phy_street="9 OAK AVE", telephone="9375550141")  # under 0.35
    fleet.carrier(6, "HERON")  # timing alone
    leads = fleet.leads("classic")
    assert list(leads) == ["1|3", "1|4"]
    assert (leads["1|4"]["matched_on"], leads["1|4"]["total_score"] < 0.35) == (
        ["vin-overlap"],
        True,
    )


def test_it_ignores_rescinding_and_dates_by_the_latest_order(fleet):
    fleet.carrier(1, "ZELENKO", added="01-JAN-99")
    fleet.order(1, "2021-01-01", rescind_date="2021-02-01")
    fleet.order(1, "2025-03-01", "INACTIVE")
    fleet.carrier(2, "ZELENKO")
    assert fleet.leads("classic")["1|2"]["gap_days"] == 31


def test_a_search_keeps_the_candidates_that_share_most(fleet):
    fleet.closed(1, "EAGLE ZELENKO", vins=[VIN])
    for dot in range(2, 42):
        fleet.carrier(dot, "EAGLE")
    fleet.carrier(51, "HERON", added="01-DEC-25", vins=[VIN])
    fleet.carrier(50, "EAGLE ZELENKO", added="01-DEC-25")
    found = fleet.sweep("classic", methods={"classic": {"candidates": 4}})
    assert (len(found), found.summary.searches_cut_short) == (4, 1)
    assert {"1|50", "1|51"} < set(found.pairs["id"])


def test_beider_morse_is_cached_and_bounded(fleet, monkeypatch):
    fleet.closed(1, f"SCHMIDT {'X' * 30} {'AEIOU' * 8}")
    fleet.carrier(2, f"SMITH {'X' * 30} {'AEIOU' * 8}")
    assert scores(fleet.leads("classic")["1|2"])["beider-morse"] == 1
    monkeypatch.delattr("abydos.phonetic.BeiderMorse._phonetic")
    assert scores(fleet.leads("classic")["1|2"])["beider-morse"] == 1


def test_only_classic_needs_the_extra(carriers, monkeypatch):
    monkeypatch.setitem(sys.modules, "abydos", None)
    with pytest.raises(samewise.SettingsError, match=r"pip install '\.\[classic\]'"):
        samewise.successors(carriers, preset="classic")
    assert len(samewise.successors(carriers)) == 3
