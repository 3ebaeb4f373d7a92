import pytest
from hypothesis import given
from hypothesis import strategies as st

from samewise import SamewiseError, compare_names


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("person", "Robert Tannick", "Tannick, Bob"),
        ("person", "R. Tannick", "Robert J. Tannick"),
        ("person", "Tannick Ilsabet", "Ilsabet Tannick"),
        ("person", "Anna de Wierzba", "Anna Wierzba"),
        ("person", "Maria Quiroga Belmonte", "Maria Quiroga"),
        ("person", "Mohammed Qassab", "Muhammad Kassab"),
        ("person", "Сергей Иванович Тарнов", "Sergei Tarnov"),
        ("person", "林秀英", "Xiu Ying Lin"),
        ("person", "Roberttannick", "Robert Tannick"),
        ("company", "Tarn Elec Coop", "Tarn Electric Cooperative, Inc."),
        ("company", "Tarn Genertg Co", "Tarn Generating Company"),
        ("company", "Tarn Public Service of NH", "Tarn Public Service of New Hampshire"),
        ("company", "Brindle Wick Mills", "Brindlewick Mills"),
        ("company", "Tarnwick, University of", "University of Tarnwick"),
        ("company", "Tarn Pump Works (TPW)", "Tarn Pump Works"),
        ("company", "Voss LLC dba Tarnwick Bakery", "Tarnwick Bakery"),
        ("company", "ООО Тарнвик", "Tarnvik LLC"),
        ("company", "Tarnwick Holdings", "Tarnwick"),
        ("company", "TPW", "Tarn Pump Works"),
    ],
)
def test_same_name(kind, a, b):
    assert compare_names(a, b, kind) >= 0.7


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("person", "Wei Li", "Wei Lu"),
        ("person", "Jun Wang", "Jun Yang"),
        ("person", "林秀英", "林秀因"),
        ("person", "Mario Tannick", "Maria Tannick"),
        ("person", "Sergei Ivanovich Tarnov", "Sergei Petrovich Tarnov"),
        ("person", "Amos Tannick Jr", "Amos Tannick Sr"),
        ("person", "Tannick", "Amos Tannick"),
        ("person", "Unknown", "Unknown"),
        ("person", "", None),
        ("company", "Bank of Ningbo", "Bank of Beijing"),
        ("company", "Tarnwick GmbH", "Tarnwick GmbH & Co. KG"),
        ("company", "Tarnwick France", "Tarnwick"),
        ("company", "Tarnwick Austria", "Tarnwick Australia"),
        ("company", "Tarnwick Fund II", "Tarnwick Fund III"),
        ("company", "Tarnwick Center (Ainsley)", "Tarnwick Center (Broadmoor)"),
    ],
)
def test_different_name(kind, a, b):
    assert compare_names(a, b, kind) < 0.7


names = st.lists(
    st.sampled_from(["Ann", "A.", "Anne", "Voss", "Vos", "de", "II", "Ltd"]), max_size=4
)


@given(names, names, st.sampled_from(["person", "company"]))
def test_scores_are_symmetric_and_in_range(a, b, kind):
    a, b = " ".join(a), " ".join(b)
    assert 0 <= compare_names(a, b, kind) == compare_names(b, a, kind) <= 1


def test_unknown_kind():
    with pytest.raises(SamewiseError, match="vessel"):
        compare_names("a", "b", "vessel")
