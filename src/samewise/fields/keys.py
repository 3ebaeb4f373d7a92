"""Keys that bring records together for comparison. A slot lists those that suit its values."""

from typing import NamedTuple

ALL_WORDS = 0  # but fillers, in any order
FIRST_WORD = 1
RARE_WORDS = 2  # each of the `size` rarest words among those that something else has too
FIRST_LETTERS = 3  # the first `size`, spaces aside
LAST_LETTERS = 4  # the last `size` of the first word


class Key(NamedTuple):
    method: int
    size: int = 1
    strong: bool = False  # worth following even when many records share it
    small_jobs_only: bool = False
