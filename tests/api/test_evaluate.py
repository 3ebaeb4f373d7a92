from dataclasses import astuple

import polars as pl
import pytest

import samewise


def labels(entities):
    rows = [("s", str(at), entity) for at, entity in enumerate(entities) if entity != "?"]
    return pl.DataFrame(rows, schema=["source", "id", "entity"], orient="row")


def test_pairwise_and_b_cubed():
    found = samewise.evaluate(labels("aaabc"), labels("xxyyz"))
    assert astuple(found.pairwise) == pytest.approx((1 / 3, 1 / 2, 0.4))
    assert astuple(found.b_cubed)[:2] == pytest.approx((11 / 15, 4 / 5))
    assert [(m.left, m.right, m.pairs) for m in found.false_merges] == [("s:0", "s:2", 2)]
    assert [(m.left, m.right, m.pairs) for m in found.misses] == [("s:2", "s:3", 1)]
    assert found.never_candidates is None


def test_unlabelled_records_are_left_out():
    assert samewise.evaluate(labels("aaabc"), labels("xx?y?")).pairwise.f1 == 1


def test_labelled_pairs(frame):
    truth = frame(
        "left_source,left_id,right_source,right_id,match\ns,0,s,1,1\ns,0,s,2,0\ns,3,s,4,1"
    )
    found = samewise.evaluate(labels("aaabc"), truth)
    assert (astuple(found.pairwise), found.b_cubed) == ((0.5, 0.5, 0.5), None)


def test_a_result_folder_is_explained(frame, tmp_path):
    rows = frame("id,name,entity\n0,Quenby Optics Ltd,=1\n1,Quenby Optics,\n2,Lenswright Inc,")
    samewise.resolve({"s": rows}).write(tmp_path)
    found = samewise.evaluate(tmp_path / "clusters.csv", labels("xxx"))
    assert (found.never_candidates, found.missed_never_candidates) == (2, 2)
    assert found.misses[0].explanation.reason.startswith("never compared")


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        (labels("xxxxxx"), "s:5, which is not in the clusters"),
        (pl.concat([labels("x"), labels("y")]), "in two entities"),
        (pl.DataFrame({"name": ["x"]}), "needs the columns"),
    ],
)
def test_bad_labels(truth, message):
    with pytest.raises(samewise.InputError, match=message):
        samewise.evaluate(labels("aaabc"), truth)
