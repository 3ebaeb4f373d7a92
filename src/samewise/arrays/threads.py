"""Run kernels and NumPy calls on every core."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Output = TypeVar("Output")


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """Map `work` over `items`, keeping their order. POLARS_MAX_THREADS limits the threads."""
    items = list(items)
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, items))


def both(first: Callable[[], Item], second: Callable[[], Output]) -> tuple[Item, Output]:
    """Run two things at once."""
    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(first)
        other = second()
        return started.result(), other


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`; one, if that is zero."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]
