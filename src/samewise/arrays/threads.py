"""Run kernels and NumPy calls on every core."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Output = TypeVar("Output")


_worker = threading.local()


def _set_crowded(is_crowded: bool) -> None:
    _worker.is_crowded = is_crowded


def each_in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Map `work` over `items`, keeping their order. POLARS_MAX_THREADS limits the threads.

    Inside a map that already fills the cores, more threads would only fight over the GIL.
    """
    items, cores = list(items), pl.thread_pool_size()
    if min(len(items), cores) < 2 or getattr(_worker, "is_crowded", False):
        yield from map(work, items)
        return
    with ThreadPoolExecutor(
        cores, initializer=_set_crowded, initargs=(len(items) >= cores,)
    ) as pool:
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
