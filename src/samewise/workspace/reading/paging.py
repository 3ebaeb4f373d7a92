"""One page of a long list."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Paged[Item]:
    items: list[Item]
    total: int
    page: int  # from 1
    last_page: int
    first: int  # the place of the first item in the whole list, from 1

    @property
    def last(self) -> int:
        return self.first + len(self.items) - 1


def paged[Item](
    total: int, page: int, size: int, read: Callable[[int, int], list[Item]]
) -> Paged[Item]:
    """`read` takes an offset and a limit. Lists shrink, so a page past the end is the last."""
    last_page = max(1, -(-total // size))
    page = min(max(page, 1), last_page)
    offset = (page - 1) * size
    return Paged(read(offset, size) if total else [], total, page, last_page, offset + 1)
