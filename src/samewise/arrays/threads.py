"""Run kernels and NumPy calls on every core, and never on more threads than that.

Extra threads would only fight over the GIL. So a caller works through its own items, and takes on
a helper whenever a core is free, which may be in the middle of a nested call.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

import polars as pl


class _Cores:
    """Counts the cores that nobody is using. POLARS_MAX_THREADS limits them."""

    def __init__(self) -> None:
        self._spare, self._lock = pl.thread_pool_size() - 1, threading.Lock()

    def add(self, count: int) -> None:
        with self._lock:
            self._spare += count

    def claim(self) -> bool:
        with self._lock:
            is_free = self._spare > 0
            self._spare -= is_free
            return is_free


_CORES = _Cores()
_IS_ALONE = ContextVar("is_alone", default=False)


class _Map:
    def __init__(self, work: Callable[[Any], Any], items: Iterable[Any]) -> None:
        self._work, self._waiting = work, deque(enumerate(items))
        self._helpers: list[threading.Thread] = []
        self._results: list[Any] = [None] * len(self._waiting)
        self._errors: dict[int, BaseException] = {}

    def _drain(self) -> None:
        while not self._errors:
            try:
                at, item = self._waiting.popleft()
            except IndexError:
                return
            try:
                if self._waiting and _CORES.claim():
                    helper = threading.Thread(target=self._help)
                    helper.start()
                    self._helpers.append(helper)
                self._results[at] = self._work(item)
            except BaseException as error:
                self._errors[at] = error

    def _help(self) -> None:
        self._drain()
        _CORES.add(1)

    def run(self) -> list[Any]:
        self._drain()
        while self._helpers:
            _CORES.add(1)  # ours, while we wait
            try:
                self._helpers.pop().join()
            finally:
                _CORES.add(-1)
        if self._errors:
            raise self._errors[min(self._errors)]
        return self._results


def in_parallel[Item, Output](
    work: Callable[[Item], Output], items: Iterable[Item]
) -> list[Output]:
    """Map `work` over `items`, keeping their order. The earliest item's error is raised."""
    return list(map(work, items)) if _IS_ALONE.get() else _Map(work, items).run()


def alone[Item, Output](work: Callable[[Item], Output]) -> Callable[[Item], Output]:
    """The same work without helpers. For small jobs, starting a thread costs more than it saves."""

    def run(item: Item) -> Output:
        earlier = _IS_ALONE.set(True)
        try:
            return work(item)
        finally:
            _IS_ALONE.reset(earlier)

    return run


def both[Item, Output](
    first: Callable[[], Item], second: Callable[[], Output]
) -> tuple[Item, Output]:
    """Run two things at once. The caller's thread takes the first."""
    tasks: list[Callable[[], Any]] = [first, second]
    one, two = in_parallel(lambda task: task(), tasks)
    return one, two


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`; one, if that is zero."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]
