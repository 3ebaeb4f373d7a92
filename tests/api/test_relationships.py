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
