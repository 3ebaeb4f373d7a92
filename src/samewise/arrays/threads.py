"""Run kernels and NumPy calls on every core."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Output = TypeVar("Output")


def each_in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Map `work` over `items`, keeping their order. POLARS_MAX_THREADS limits the threads."""
    items = list(items)
    if len(items) < 2 or pl.thread_pool_size() < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        yield from pool.map(work, items)


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    return list(each_in_parallel(work, items))


def both(first: Callable[[], Item], second: Callable[[], Output]) -> tuple[Item, Output]:
    """Run two things at once."""
    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(first)
        other = second()
        return started.result(), other


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`; one, if that is zero."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]
