import random
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

OWNS, MAYBE = "ownership", "possibly ownership"
HOLDER, STAKE = "control of a holder", "stake in a controller"


def owners(found):
    return {
        name: (share, basis) for name, share, basis in found.shares["name", "share", "basis"].rows()
    }


def flags(found):
    return set(found.flags["flag"])


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ("P A 50, A T 50", {"P": (25, OWNS)}),
        ("P A 30, A T 50, P B 20, B T 50", {"P": (25, OWNS)}),
        ("P T 24.99999", {}),
        ("P A 60, A T 30", {"P": (18, HOLDER)}),
        ("P A 30, A T 60", {"P": (18, STAKE)}),
        ("P A 50, A T 30", {}),
        ("P A 30, A T 50", {}),
        ("P A 60, A T 24", {}),
        ("P A 24, A T 60", {}),
        ("P A 51, P B 51, A T 10, B T 10, P T 5", {"P": (15.2, HOLDER)}),
        ("P A 51, A B 51, B T 51", {"P": (13.2651, "control")}),
        ("P A 60, P B 20, A B 31, B T 30", {"P": (11.58, HOLDER)}),
        ("P A 50, A B 50, B C 60, C T 60", {"P": (9, STAKE)}),
        ("P T 20, T S 100, S T 30", {"P": (28.571429, OWNS)}),
        ("P T 20, T T 30", {"P": (28.571429, OWNS)}),
        ("P T 0.0001, T T 99.9999", {"P": (100, OWNS)}),
        ("P T 20, T S 100, S T 100", {"P": (100, OWNS)}),
        ("P T 25-50, Q T 10-25, R T <25", {"P": (25, OWNS), "Q": (10, MAYBE)}),
        ("P A >50, A T 30", {"P": (15, HOLDER)}),
        ("P A 50-75, A T 30", {"P": (15, "possibly control of a holder")}),
        ("P T, Q T 60", {"P": (None, MAYBE), "Q": (60, OWNS)}),
        ("P T, Q T 80", {"Q": (80, OWNS)}),
        ("P A 100, A T 30, P T 30 indirect", {"P": (30, OWNS)}),
        ("P A 50, A T 30, P T 15 indirect", {}),
        ("P A, A T 60, P T 30 indirect, P T 10", {"P": (40, OWNS)}),
        ("P A 50 indirect, P B 50 indirect, A T 30, B T 30", {"P": (30, OWNS)}),
        ("P A 100, A T 40 indirect", {"P": (40, OWNS)}),
        ("P A 30 indirect, A T 60", {"P": (18, STAKE)}),
        (
            "P T 10, P T 40 votes, Q T 90",
            {"P": (40, "ownership of votes or profits"), "Q": (90, OWNS)},
        ),
        ("P A 30, P A 30 votes, A T 50", {}),
        ("P A control, A T 30", {"P": (None, HOLDER)}),
        ("P T 10, P T", {"P": (10, MAYBE)}),
        ("P T 100, Q P 1", {"P": (100, OWNS)}),
        ("P A 100, A T 20-40, P T 10 indirect", {"P": (20, MAYBE)}),
        ("P T control", {"P": (None, "control")}),
        ("P T other declared, Q T other, R T 10 declared", {"P": (None, "declaration")}),
        ("P T 10, Q T directs", {"Q": (None, "director")}),
        ("P T 30, Q T directs", {"P": (30, OWNS)}),
        ("P T 10-30, Q T directs", {"P": (10, MAYBE), "Q": (None, "director")}),
    ],
)
def test_owners(ubo, graph, expected):
    assert owners(ubo(graph)) == expected


@pytest.mark.parametrize(
    ("graph", "bounds", "is_disputed"),
    [
        ("P T 30, P' T' 30 source=b", (30, 30), False),
        ("P T 30, P' T' 30", (30, 30), False),
        ("P T 30, P T 30", (30, 30), False),
        ("P T 30, P T 30, Q T 40", (60, 60), False),
        ("P T 15, P' T 15", (30, 30), False),
        ("P T 15, P' T 15 elsewhere", (15, 15), False),
        ("P T 15, P' T 12 elsewhere", (27, 27), False),
        ("P T 20 since=2019-01-01, P T 20 since=2020-01-01", (20, 20), False),
        ("P T 60, P' T 60", (60, 60), False),
        ("P T 25-50, P T 30 source=b, P T source=c", (30, 30), False),
        ("P T 33.3, P T 33.33 source=b", (33.33, 33.33), False),
        ("P T 20, P T 30 source=b", (20, 30), True),
        ("P T 40, P T 30 source=b trust=0.9", (30, 30), True),
        ("P T 70 since=2019-01-01, P T 60 since=2022-01-01", (60, 60), True),
    ],
)
def test_statements_about_one_holding(ubo, graph, bounds, is_disputed):
    found = ubo(graph)
    assert found.holdings.filter(owner="P")["share", "share_max"].rows() == [bounds]
    assert ("disputed_share" in flags(found)) == is_disputed


@pytest.mark.parametrize(
    ("graph", "flag", "evidence"),
    [
        ("P T 60", "unexplained", "T: 40% of it has no known holder"),
        ("P T 60, A T 40", "unexplained", "A (40%): it has no known owner"),
        ("P T 70, Q T 50", "over_100", "T: its holdings add up to 120%"),
        ("P T", "unknown_share", "T: no percentage is known for P"),
        ("T S 100, S T 100", "self_owned", "T: it is in a group that wholly owns itself"),
        ("P T 70, T S 100, S T 30", "cycle", "S: it is in a cycle of holdings"),
        (
            "P T 10 declared",
            "declared_owner",
            "P: is declared a beneficial owner, but passes no test",
        ),
        ("P T 15, P' T 15", "several_lines", "T: a has several lines for P: 15%, 15%"),
        ("P T 10", "no_owner", "T: no person is known to hold 25% or to control it"),
        (
            "P T 20, P T 30 source=b",
            "disputed_share",
            "T: conflict over the shares of P: 20% by a:0, 30% by b:1",
        ),
    ],
)
def test_flags_give_their_evidence(ubo, graph, flag, evidence):
    assert evidence in ubo(graph).flags.filter(flag=flag)["evidence"].to_list()


def test_a_whole_structure_raises_no_flag(ubo):
    found = ubo("P A 33.3, Q A 33.3, R A 33.3, A T 100")
    assert found.companies["score", "flags"].rows() == [(0, [])]


def test_the_score_counts_each_flag_once(ubo):
    found = ubo("A T 30, B T 30, T S 100, S T 10")
    assert found.companies["score", "flags"].rows() == [(45, ["cycle", "no_owner", "unexplained"])]


def test_a_cut_chain_is_reported(ubo):
    chain = ",".join(f"C{n + 1} C{n} 100" for n in range(10)) + ",P C10 100"
    assert owners(ubo(chain, "C1")) == owners(ubo(chain, "C0", depth=11)) == {"P": (100, OWNS)}
    cut = ubo(chain, "C0")
    assert (owners(cut), flags(cut)) == ({}, {"depth", "no_owner"})
    assert cut.flags.filter(flag="depth")["entity", "share"].rows() == [("C10", 100)]


def test_paths_come_strongest_first_with_their_sources(ubo):
    found = ubo("P A 20, A T 50, P B 80 source=b, P B 80, B T 40, P T 1, T A 10", paths=2)
    (paths,) = found.owners["paths"].to_list()
    assert [path["share"] for path in paths] == [32, 10]
    steps = [(link["owner"], link["asset"], link["sources"]) for link in paths[0]["links"]]
    assert steps == [("P", "B", ["a", "b"]), ("B", "T", ["a"])]
    assert (
        found.owner_table["paths"][0]
        == "P -(80%; a, b)-> B -(40%; a)-> T | P -(20%; a)-> A -(50%; a)-> T"
    )


def test_a_dense_graph_is_solved_without_listing_its_paths(ubo):
    layers = [[f"C{layer}x{at}" for at in range(10)] for layer in range(10)] + [["P"]]
    lines = [
        f"{holder} {company} {1 if holder in own else 91 / len(above)}"
        for own, above in pairwise(layers)
        for company in own
        for holder in own + above
        if holder != company
    ]
    found = ubo(",".join(lines), "C0x0")
    assert owners(found) == {"P": (100, OWNS)}
    assert len(found.owners["paths"][0]) == 25


@pytest.mark.parametrize("leak", [1, 0.0001])
def test_a_cycle_too_large_to_solve_at_once(ubo, leak):
    ring = [
        f"C{(n + 1) % 400} C{n} {100 - leak}, P C{n} {leak * 0.3}, Q C{n} {leak * 0.7}"
        for n in range(400)
    ]
    assert owners(ubo(",".join(ring), "C0", depth=500)) == {"P": (30, OWNS), "Q": (70, OWNS)}


def test_more_owners_than_there_was_room_for(ubo):
    found = ubo(",".join(f"P{n} T 0.005" for n in range(20_000)), threshold=0)
    assert found.owners["paths"].list.len().sum() == 20_000


def exact_shares(holdings, companies, people):
    """Each person's share of each company, by Gauss-Jordan elimination on fractions."""
    rows = [
        [
            (company == other) - holdings.get((other, company), 0) + Fraction(0)
            for other in companies
        ]
        + [holdings.get((person, company), Fraction(0)) for person in people]
        for company in companies
    ]
    for at in range(len(rows)):
        rows[at] = [cell / rows[at][at] for cell in rows[at]]
        rows = [
            row if n == at else [a - row[at] * b for a, b in zip(row, rows[at], strict=True)]
            for n, row in enumerate(rows)
        ]
    return {
        (person, company): share
        for company, row in zip(companies, rows, strict=True)
        for person, share in zip(people, row[len(companies) :], strict=True)
    }


def controlled_by(holder, holdings, companies):
    group = {holder}
    while more := {
        c
        for c in set(companies) - group
        if sum(holdings.get((h, c), 0) for h in group) > Fraction(1, 2)
    }:
        group |= more
    return group


def expected_basis(person, company, holdings, shares, companies, threshold):
    group = controlled_by(person, holdings, companies)
    controllers = (
        c for c in companies if c != company and company in controlled_by(c, holdings, companies)
    )
    tests = {
        OWNS: shares[person, company] >= threshold,
        "control": company in group,
        HOLDER: sum(holdings.get((h, company), 0) for h in group) >= threshold,
        STAKE: any(shares[person, c] >= threshold for c in controllers),
    }
    return next((basis for basis, passes in tests.items() if passes), None)


@settings(max_examples=100)
@given(st.integers(0, 10**6), st.sampled_from([10, 25]))
def test_random_graphs_agree_with_exact_fractions(ubo, seed, threshold):
    rng = random.Random(seed)
    companies, people = [f"C{n}" for n in range(rng.randint(1, 9))], ["P", "Q", "R"]
    holdings = {}
    for company in companies:
        left, step = 100, rng.choice([1, 5, 10, 25])
        # A little of each always leaves the companies, so that there is a solution.
        for holder in rng.sample(companies + people, rng.randint(1, 4)):
            share = rng.randrange(step, 100, step)
            if share < left or (share == left and holder in people):
                holdings[holder, company], left = Fraction(share, 100), left - share
    shares = exact_shares(holdings, companies, people)
    expected = {
        pair: (pytest.approx(float(share * 100), abs=1e-6), basis)
        for pair, share in shares.items()
        if (basis := expected_basis(*pair, holdings, shares, companies, Fraction(threshold, 100)))
    }
    found = ubo(",".join(f"{h} {c} {s * 100}" for (h, c), s in holdings.items()), None, threshold)
    rows = found.owners["name", "company", "share", "basis", "paths"].rows()
    assert {(name, company): (share, basis) for name, company, share, basis, _ in rows} == expected
    for name, company, share, _, paths in rows:
        assert (paths[0]["links"][0]["owner"], paths[0]["links"][-1]["asset"]) == (name, company)
        assert sum(path["share"] for path in paths) <= share + 1e-4
