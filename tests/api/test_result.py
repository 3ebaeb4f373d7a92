import polars as pl
import pytest

import samewise

HOUSE = """
id,name,dob,address,city,phone
1,Tobias Renquist Sr,1953-07-21,3 Weir Close,Derby,212-555-0104
2,Tobias Renquist Jr,1984-02-09,3 Weir Close,Derby,212-555-0104
3,Tobias Renquist,,3 Weir Close,Derby,212-555-0104
4,Helen Carver,1970-05-06,9 Mint Street,York,
5,"CARVER, HELEN",1970-05-06,9 MINT ST,YORK,212-555-0190
6,Helen Carver,1970-05-06,41 Ash Road,Bath,
"""


@pytest.fixture
def house(frame):
    return {"h": frame(HOUSE)}


@pytest.fixture
def decide(write):
    def decisions(*rows):
        lines = [f"h,{left},h,{right},{word}" for left, right, word in rows]
        return write("\n".join(["left_source,left_id,right_source,right_id,decision", *lines]))

    return decisions


def test_golden_record_takes_the_commonest_original_and_keeps_the_address_together(house):
    helen = samewise.resolve(house).entities.filter(pl.col("records") == 3).drop("entity")
    assert helen.rows() == [
        ("person", 3, "Helen Carver", "1970-05-06", "9 Mint Street", "York", "212-555-0190")
    ]


@pytest.mark.parametrize(
    ("street", "postcode"), [("4 Ferry Lane", None), ("9 Mint Stret", "YO1 7HH"), ("", "YO1 7HH")]
)
def test_a_golden_street_never_gets_the_postcode_of_another(numbered, street, postcode):
    helen, header = "Helen Carver,1970-05-06,hc@post.example", "name,dob,email,address,postcode"
    rows = numbered(header, *[f"{helen},9 Mint Street"] * 2, f"{helen},{street},YO1 7HH")
    assert samewise.resolve(rows).entities["address", "postcode"].rows() == [
        ("9 Mint Street", postcode)
    ]


def test_records_keep_the_input_even_where_headers_clash(frame):
    records = samewise.resolve(frame("name,source,entity\n Tarn Ltd ,web,x")).records
    assert records.columns == ["source", "id", "entity", "name", "input_source", "input_entity"]
    assert records.drop("id").rows() == [("frame1", "e1", " Tarn Ltd ", "web", "x")]


def test_no_rows(frame, tmp_path):
    result = samewise.resolve(frame("id,name"))
    result.write(tmp_path)
    assert result.summary.records == 0
    assert (tmp_path / "clusters.csv").read_text() == "source,id,entity\n"


def test_rows_with_one_id_are_one_record_with_all_their_values(frame, letters):
    rows = frame("""
id,name,dob,email
1,Ann Smith,1970-05-06,
1,Ann Smith,,annsmith70@post.example
2,A. Smith,,annsmith70@post.example
""")
    result = samewise.resolve(rows)
    assert (letters(result), result.records.height) == ("a a", 3)
    assert result.summary.sources[0].rows_sharing_an_id == 1
    assert not result.summary.warnings


def test_one_id_with_plainly_different_names_is_warned_of(frame):
    rows = frame("id,name\n1,Ann Smith\n1,Boris Quill\n2,Paul Voss\n2,P. Voss")
    assert "1 record (frame1:1)" in samewise.resolve(rows).summary.warnings[0]


def test_identical_rows_without_ids_stay_separate_records(frame):
    first, second = samewise.resolve(frame("name\nJames Miller\nJames Miller")).clusters["id"]
    assert second == f"{first}-2"


def test_unusable_values_are_counted(frame):
    rows = frame("name,dob\nAnn Voss,1970-13-45\nBo Tarn,1970-05-06")
    assert samewise.resolve(rows).summary.sources[0].unusable == {"dob": 1}


def test_an_ambiguous_record_goes_to_review_against_both(house):
    review = samewise.resolve(house).review
    assert {frozenset(pair) for pair in review["left_id", "right_id"].rows()} == {
        frozenset("13"),
        frozenset("23"),
    }
    assert review["reason"].str.starts_with("one of them fits another entity").all()
    assert review.columns[-1] == "decision"
    assert review["decision"].is_null().all()


def test_related_groups(house):
    related = samewise.resolve(house).related
    assert related["relation"].to_list() == ["household"] * 3
    assert related["reason"][0] == "same address: 3 Weir Close; same phone: 212-555-0104"


def test_corporate_groups_and_shared_agents(crowd):
    names = crowd(200)["last_name"].unique().sort()[::4] + " Ltd"
    sites = ["tarn.com", "www.tarn.com", *[None] * (len(names) - 2)]
    rows = pl.DataFrame({"company": names, "address": "1 Agent Plaza", "website": sites})
    sizes = samewise.resolve(rows).related["relation"].value_counts().rows()
    assert dict(sizes) == {"corporate group": 2, "shared agent": len(names)}


@pytest.mark.parametrize(
    ("decisions", "expected"),
    [
        ([(3, 2, "same")], "a b b c c c"),
        ([(3, 2, "unsure")], "a b c d d d"),
        ([(1, 2, "Same ")], "a a a b b b"),
        ([(1, 4, "yes")], "a b c a a a"),
        ([(4, 6, "different"), (4, 5, "same")], "a b c d d e"),
    ],
)
def test_decisions_are_obeyed(house, decide, letters, decisions, expected):
    assert letters(samewise.resolve(house, decisions=decide(*decisions))) == expected


def test_a_decision_joins_a_person_to_a_company(frame, decide, letters):
    rows = {"h": frame("id,name\n1,Helen Carver\n2,Carver Tiles Ltd")}
    assert letters(samewise.resolve(rows, decisions=decide((1, 2, "same")))) == "a a"


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([(1, 2, "same"), (2, 3, "same"), (1, 3, "different")], "row 3 says that h:1 and h:3"),
        ([(1, 9, "same")], "no record h:9"),
        ([(1, 2, "perhaps")], "'perhaps' is no decision"),
    ],
)
def test_bad_decisions(house, decide, decisions, message):
    with pytest.raises(samewise.DecisionError, match=message):
        samewise.resolve(house, decisions=decide(*decisions))


def test_labelled_pairs_teach_the_weights(crowd, decide):
    brands = crowd(400)["last_name"].unique().sort().gather_every(3)
    names = [name for brand in brands for name in (brand, f"{brand} Bakehouse Quillon")]
    rows = {"h": pl.DataFrame({"id": range(len(names)), "company": names})}
    labels = decide(*((at, at + 1, "same") for at in range(2, len(names), 2)))
    before, after = (
        samewise.resolve(rows, decisions=d).explain("h:0", "h:1") for d in ((), labels)
    )
    assert after.probability > before.probability + 0.1


def test_link_keeps_a_source_free_of_duplicates(frame):
    a = frame("id,name,dob,email\n1,Ann Voss,1970-05-06,av@post.example\n2,Ann Voss,1970-05-06,")
    b = frame("id,name,dob,email\n3,Ann Voss,1970-05-06,av@post.example")
    assert samewise.resolve(a, b).summary.entities == 1
    linked = samewise.resolve(a, b, link=True)
    assert linked.explain("frame1:1", "frame2:3").outcome == "merge"
    assert "link rules that out" in linked.explain("frame1:1", "frame1:2").reason


def test_explain_a_merge(house):
    found = samewise.explain("h:5", "h:6", house)
    assert (found.outcome, found.left_entity) == ("merge", found.right_entity)
    assert [(m.left, m.right) for m in found.path] == [("h:5", "h:4"), ("h:4", "h:6")]
    family = next(field for field in found.fields if field.field == "name (family)")
    assert (family.left, family.left_cleaned, family.level) == (
        ["CARVER, HELEN"],
        ["carver"],
        "same",
    )
    assert family.bits > 5


@pytest.mark.parametrize(
    ("left", "right", "outcome", "reason"),
    [
        ("h:1", "h:2", "separate", "veto on birth_date: birth dates differ"),
        ("1", "3", "review", "fits another entity"),
        ("h:3", "h:6", "separate", "never compared"),
        ("h:3", "h:3", "merge", "one record"),
    ],
)
def test_explain_outcomes(house, left, right, outcome, reason):
    found = samewise.resolve(house).explain(left, right)
    assert found.outcome == outcome
    assert reason in found.reason


def test_explain_an_unknown_record(house):
    with pytest.raises(samewise.InputError, match="'h:9' is not one record"):
        samewise.resolve(house).explain("h:1", "h:9")


def test_same_brings_whole_entities_along(frame, write, letters):
    ann, otto = "Annika Vossberg,1971-03-04", "Ottokar Lindqvist,1958-11-23"
    rows = frame(f"id,name,dob\n1,{ann}\n2,{ann}\n3,{otto}\n4,{otto}")
    decided = write("left_source,left_id,right_source,right_id,decision\nframe1,2,frame1,3,same")
    result = samewise.resolve(rows, decisions=decided)
    assert letters(result) == "a a a a"
    assert [merge.by_decision for merge in result.explain("1", "4").path] == [False, True, False]


def test_the_most_trusted_source_gives_the_value(frame):
    rows = {
        s: frame(f"name,dob,city\nAnnika Vossberg,1971-03-04,{c}")
        for s, c in zip("abc", ["Leeds", "Leeds", "York"], strict=True)
    }
    settings = samewise.Settings(sources={"c": {"trust": 0.6}})
    assert samewise.resolve(rows).entities["city"].item() == "Leeds"
    assert samewise.resolve(rows, config=settings).entities["city"].item() == "York"


def test_of_swapped_names_the_golden_one_does_not_depend_on_the_order_of_rows(numbered):
    rest = "1980-01-02,ds@post.example"
    rows = numbered("first_name,last_name,dob,email", f"Dana,Shaw,{rest}", f"Shaw,Dana,{rest}")
    assert samewise.resolve(rows).entities.equals(samewise.resolve(rows.reverse()).entities)
