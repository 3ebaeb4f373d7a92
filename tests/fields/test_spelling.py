import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from samewise.fields.compare.spelling import slips

words = st.text("abc", max_size=7)


@numba.njit
def compiled_slips(text, split):
    return slips(text, 0, split, split, len(text) - split)


@settings(max_examples=1500)
@given(words, words)
def test_slips_are_the_edit_distance_up_to_three(a, b):
    text = np.frombuffer(bytearray((a + b).encode()), np.uint8)
    assert compiled_slips(text, len(a)) == min(OSA.distance(a, b), 3)
