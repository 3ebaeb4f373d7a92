import pytest

import samewise


@pytest.fixture
def lists(frame):
    return {
        "people": frame(
            "id,first_name,last_name\np1,Maria,Keller\np2,Maria,Keller\np3,Maria,Keller"
        ),
        "firms": frame("id,company\nc1,Quillon Tarnwick Marine Ltd\nc2,Ulmros Optics Ltd"),
    }


def test_a_shared_company_is_evidence(lists, frame, tmp_path):
    assert samewise.resolve(lists).summary.entities == 5
    holdings = frame("owner,asset,percentage\np1,c1,30\npeople:p2,c1,10-20\np3,c2,5\np9,c2,5")
    result = samewise.resolve(lists | {"holdings": holdings})
    assert result.explain("p1", "p2").outcome == "merge"
    assert result.explain("p1", "p3").outcome != "merge"
    evidence = {field.field: field for field in result.explain("p1", "p2").fields}
    assert evidence["related_companies"].left == ["Quillon Tarnwick Marine Ltd"]
    assert "related_companies" not in result.entities.columns
    assert "holdings, row 4: there is no record 'p9'." in result.summary.warnings
    result.write(tmp_path)
    assert (tmp_path / "relationships.csv").read_text().count("owner") == 4
    assert result.relationships["target_entity"].n_unique() == 3


def test_other_companies_are_no_evidence_against(lists, frame):
    holdings = {"holdings": frame("owner,asset,percentage\np1,c1,30\np2,c2,30")}
    last = samewise.resolve(lists | holdings).explain("p1", "p2").fields[-1]
    assert (last.field, last.level, last.bits) == ("related_companies", "different", 0)


def test_kyc_scores_them_as_relationships(lists, frame):
    holdings = frame("director,company,role\np1,c1,CEO\np2,c1,CEO")
    seen = samewise.resolve(lists | {"board": holdings}, preset="kyc").explain("p1", "p2").policy
    assert {part.part: part.similarity for part in seen.parts}["relationships"] == 1


@pytest.mark.parametrize("preset", [None, "kyc"])
def test_a_company_does_not_merge_with_its_owner(frame, preset):
    firms = {
        "firms": frame(
            "id,company,country,phone\n"
            + "\n".join(f"c{n},Quillon Ltd,GB,+44 113 496 0777" for n in (1, 2))
        )
    }
    assert samewise.resolve(firms, preset=preset).summary.entities == 1
    result = samewise.resolve(
        firms | {"h": frame("owner,asset,percentage\nc1,c2,100")}, preset=preset
    )
    assert (result.summary.entities, result.review.height) == (2, 0)
    assert "one owns" in result.explain("c1", "c2").reason


def test_relationships_alone_cannot_be_resolved(frame):
    with pytest.raises(samewise.InputError, match="only relationships"):
        samewise.resolve(frame("owner,asset,percentage\np,c,30"))


LIMITED = [
    f"c{n},{word} Ltd" for n, word in enumerate(["Target", "Ulmros", "Kirdel", "Zanpol", "Fenwick"])
]


@pytest.mark.parametrize(
    "lists",
    [
        {
            "a": [
                "id,name,birth_date",
                "p,Alice Smith,1970-01-02",
                "q,Bob Jones,1961-05-06",
                "r,Carol White,",
            ],
            "b": ["id,name", LIMITED[0], "h,Holdco A"],
        },
        {
            "people": ["id,name", "p,Alice Smith"],
            "companies": ["id,name", *LIMITED, "h,John Lewis"],
        },
        {
            "owners": ["id,name", "p,Thabo Nkosi"],
            "companies": ["id,name", *LIMITED, "h,Blue Ocean"],
        },
        {"entities": ["id,name", "p,Chidi Okafor", *LIMITED, "h,Holdco A"]},
        {"entities": ["id,name", "p,Alice Smith", *LIMITED, "h,Holdco A"]},
        {"entities": ["id,name", "p,Alice Smith", "q,Bob Jones", "c0,Thomas Cook", "h,Holdco Ltd"]},
        {
            "all": [
                "id,name,type",
                "p,Alice Smith,person",
                "c0,Target,company",
                "h,Anna Voss,Foundation",
            ]
        },
    ],
)
def test_owners_and_companies_get_their_types(frame, lists):
    sources = {name: frame("\n".join(rows)) for name, rows in lists.items()}
    result = samewise.resolve(
        sources | {"holdings": frame("owner,asset,percentage\np,c0,40\nh,c0,60")}
    )
    types = dict(result.clusters.join(result.entities, on="entity")["id", "type"].rows())
    assert [types[id_] for id_ in ("p", "h", "c0")] == ["person", "company", "company"]


def test_a_company_does_not_merge_with_its_grandparent(frame):
    firms = frame(
        "id,company,address\nc1,Quillon Ltd,4 Quay Road\nc2,Ulmros Ltd,\nc3,Quillon Ltd,4 Quay Road"
    )
    holdings = frame("owner,asset,percentage\nc2,c1,60\nc3,c2,100")
    assert samewise.resolve(firms).summary.entities == 2
    assert samewise.resolve(firms, holdings).summary.entities == 3


def test_ftm_fragments_in_two_files_combine(write):
    person = '{"id":"%s","schema":"Person","properties":{"name":["%s"]}}\n'
    first = write(
        person % ("p1", "James Miller")
        + person % ("p2", "Ann Voss")
        + person % ("p3", "Piet Holl"),
        "a.jsonl",
    )
    sanction = '{"id":"s","schema":"Sanction","properties":{"entity":["p3"]}}'
    second = write(
        person % ("p1", "James Miller") + person % ("p2", "Bo Lind") + sanction, "b.jsonl"
    )
    result = samewise.resolve(first, second)
    assert dict(result.clusters.group_by("id").n_unique()["id", "entity"].rows()) == {
        "p1": 1,
        "p2": 2,
        "p3": 1,
    }
    assert set(result.entities["type"]) == {"person"}


@pytest.mark.parametrize("preset", [None, "kyc"])
def test_the_same_numbers_in_another_order_are_another_company(numbered, letters, preset):
    names = "Quillon 1-2", "Quillon 2-1", "Quillon 1-10", "Quillon 11-0", "Quillon 1-2"
    firms = numbered("company,country", *(f"{name} Ltd,GB" for name in names))
    assert letters(samewise.resolve(firms, preset=preset)) == "a b c d a"
