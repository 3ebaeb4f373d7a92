import re
from pathlib import Path

import polars as pl
import pytest

import samewise

EXAMPLES = Path(__file__).parents[2] / "examples"
HOUSE = """
id,name,dob,address,city,phone
1,Tobias Renquist Sr,1953-07-21,3 Weir Close,Derby,212-555-0104
2,Tobias Renquist Jr,1984-02-09,3 Weir Close,Derby,212-555-0104
3,Tobias Renquist,,3 Weir Close,Derby,212-555-0104
4,Helen Carver,1970-05-06,9 Mint Street,York,n/a
5,"CARVER, HELEN",1970-05-06,9 MINT ST,YORK,212-555-0190
6,Ottokar Lindqvist,1958-13-45,41 Ash Road,Bath,
"""


def references(pair):
    return re.findall(r"(\S+:\S+) e\d+, \d+ record", pair)


def test_what_was_read_and_found(frame, report):
    page = report(samewise.resolve({"h": frame(HOUSE)}))
    assert "6 records, 5 entities" in page["top"]
    assert "People | weights learnt from the data | 6 | 5 | 2" in page["top"]
    assert "\n1 | 4\n2 | 1\n" in page["sizes"]
    assert "phone | n/a | 1 | placeholder" in page["ignored"]
    assert "dob | birth date" in page["read"]
    assert "could not be used: 1 in dob" in page["read"]
    assert re.search(
        r"birth date \| 67% \| −\S+ \| \+\S+ \| 100% \| birth dates differ", page["fields"]
    )
    assert "It merges from 0.8, and goes to review from 0.1" in page["scores"]
    (merge,) = page.pairs("merges")
    assert all(
        text in merge for text in ("CARVER, HELEN", "9 Mint Street", "carver | carver | same")
    )
    *reviews, vetoed = page.pairs("apart")
    assert [pair.count("fits another entity") for pair in reviews] == [1, 1]
    assert sorted(references(vetoed)) == ["h:1", "h:2"]
    assert re.search(r"\nbirth date \| \S+ \| \S+ \| veto", vetoed)


def test_overlap_and_pairs_agree_with_the_result(crowd, report):
    rows = crowd(400).drop("entity")
    result = samewise.resolve({name: rows.gather_every(3, at) for at, name in enumerate("abc")})
    page = report(result)
    held = {s: set(result.clusters.filter(source=s)["entity"]) for s in "abc"}
    a, b, c = held.values()
    assert f"\n1 | a | · | {len(a & b)} | {len(a & c)}\n" in page["sources"]
    assert f"| {len(a & (b | c))} (" in page["sources"]
    assert f"Merged {rows.height - result.entities.height} pairs" in page["scores"]
    scores = []
    for pair in page.pairs("merges") + page.pairs("apart"):
        found = result.explain(*references(pair))
        heading = {"merge": "Merged", "review": "To review", "separate": "Apart"}[found.outcome]
        assert pair.strip().startswith(heading)
        for field in (field for field in found.fields if field.bits):
            assert f"{field.bits:+.1f}".replace("-", "−") in pair
        if found.outcome == "merge":
            scores.append(found.path[0].probability)
        else:
            assert found.reason.lower() in pair.lower()
    merged = result.candidates.filter("merged").drop("merged").rows()[::10]
    paths = (result.explain(f"{s}:{i}", f"{t}:{j}").path for s, i, t, j in merged)
    assert scores == sorted(scores)
    assert scores[0] <= min(merge.probability for path in paths for merge in path)


def test_people_and_companies_are_reported_apart(examples, report):
    page = report(samewise.resolve(*examples))
    people, companies = page["fields"].split("Companies")
    assert "name (given)" in people
    assert "name (legal form)" in companies
    assert "name (given)" not in companies


def test_link(frame, report):
    rows = frame("id,name,dob\n1,Annika Vossberg,1970-05-06\n2,Annika Vossberg,1970-05-06")
    page = report(samewise.resolve(rows, link=True))
    assert "declared free of duplicates" in page["top"]
    assert "link rules that out" in page.pairs("apart")[0]


def test_decided_merges_are_not_called_weak(frame, write, report):
    decisions = "left_source,left_id,right_source,right_id,decision\nh,1,h,6,same\nh,4,h,5,no"
    page = report(samewise.resolve({"h": frame(HOUSE)}, decisions=write(decisions)))
    assert "2 decisions given" in page["top"]
    assert not any("h:6" in pair for pair in page.pairs("merges"))
    assert any("A decision keeps them apart" in p and "h:4" in p for p in page.pairs("apart"))


def test_relationships(frame, report):
    companies = frame("id,name,city\nc1,Quenby Optics Ltd,Leeds\nc2,Quenby Optics Ltd,Leeds")
    page = report(samewise.resolve(companies, frame("owner_id,company_id,percentage\nc1,c2,100")))
    assert "1 relationship read" in page["top"]
    (pair,) = page.pairs("apart")
    assert "One owns, directs or employs the other" in pair
    assert "\nparent companies | " in pair


@pytest.mark.parametrize(("same", "section"), [(True, "merges"), (False, "apart")])
def test_the_llms_verdicts(claude, frame, report, same, section):
    claude.judge = lambda a, b: (same, 0.9)
    rows = frame("name\nQuenby Optical Works\nQuenby Optical Work")
    page = report(samewise.resolve(rows, config=claude.settings("exhibitors"), llm=True))
    assert f"Same: {same:d}. Different: {not same:d}." in page["top"]
    (pair,) = page.pairs(section)
    assert f"says {'same' if same else 'different'}, with confidence 0.90. I read Quenby" in pair


def test_kyc_has_rules_and_bands_instead_of_bits(frame, report):
    page = report(samewise.resolve({"h": frame(HOUSE)}, preset="kyc"))
    assert "equal name | scores at least 0.96 | 1 |" in page["fields"]
    assert "needs review | review, or the LLM | 0.6" in page["fields"]
    assert "strong candidate" in page["scores"]
    assert "Rule: equal name; band: merge" in page.pairs("merges")[0]
    assert any("Veto: birth dates differ" in p and "| veto" in p for p in page.pairs("apart"))
    assert not re.search("bits|probability", page.html, re.IGNORECASE)


def test_the_lowest_rung_is_the_weakest_merge(report):
    page = report(samewise.resolve(*sorted(EXAMPLES.glob("fairs/*.csv")), preset="exhibitors"))
    rungs = [re.search(r"rung (\d)", pair)[1] for pair in page.pairs("merges")]
    assert rungs == sorted(rungs, reverse=True)
    assert len(set(rungs)) > 1
    assert "Rules alone decide" in page["scores"]


@pytest.mark.parametrize("preset", [None, "kyc"])
def test_one_row(frame, report, preset):
    page = report(samewise.resolve(frame("name\nTarn Ltd"), preset=preset))
    assert "1 record, 1 entity" in page["top"]
    assert "No duplicates were found" in page["sizes"]
    assert "Nothing was merged" in page["merges"]


def test_no_rows_and_nothing_to_compare(frame, report):
    assert "0 records, 0 entities" in report(samewise.resolve(frame("id,name")))["top"]
    blank = samewise.resolve(pl.DataFrame({"id": [1, 2], "name": ["n/a", None]}))
    page = report(blank)
    assert blank.summary.warnings[0] in page["top"]
    assert "No column gave a value" in page["fields"]


def test_text_stays_text(report):
    name, header = "<script>Ромашка</script> 北京 & شركة Ltd", "<img src=x>"
    rows = pl.DataFrame({"id": ["<i>", "<u>"], "company": name, header: ["<s>\0", "<s>\u202e"]})
    result = samewise.resolve({"<em>": rows})
    page = report(result)
    assert f"name | {name} | {name} | same" in page.pairs("merges")[0]
    assert header in page["read"]
    assert not page.tags & {"script", "img", "link", "i", "u", "s", "em"}
    assert not re.search(r"url\(|@import|href=\"[^#]|[\0\u202e]", page.html)
    assert "<script" not in result._repr_html_()


def test_display_in_a_notebook(examples, parsed):
    result = samewise.resolve(*examples)
    assert repr(result) == "<Result: 17 records from 2 sources, 11 entities, 2 pairs to review>"
    page = parsed(result._repr_html_())
    assert "2 pairs to review" in page["top"]
    assert "\ncustomers | 10 | 10 |" in page["top"]
    assert not page.tags & {"html", "body", "script"}
    style = re.sub(r"/\*.*?\*/", "", re.search("<style>(.*)</style>", page.html, re.DOTALL)[1])
    assert re.fullmatch(r"\s*(\.samewise)+ \{([^{}]|\{[^{}]*\})*\}\s*", style)
