"""Settings for a process that runs one command. The library leaves its host alone."""

import ctypes
import gc
import os
import platform
import threading
import time
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_SECONDS_BETWEEN_TRIMS = 10


def _from_glibc(name: str) -> Any:
    return getattr(ctypes.CDLL(None), name, None) if platform.system() == "Linux" else None


def tune_for_one_run(*, keep_freed_memory: bool) -> None:
    """Call before Polars is imported. Fresh pages cost more than most of the work done on them."""
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    os.environ.setdefault("POLARS_THP", "1")
    decay = -1 if keep_freed_memory else 1000
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:{decay},narenas:1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if keep_freed_memory and (mallopt := _from_glibc("mallopt")):
        share_one_heap()
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def share_one_heap() -> None:
    """Call before threads start, or each keeps what it has freed for itself."""
    if mallopt := _from_glibc("mallopt"):
        mallopt(_M_ARENA_MAX, 1)


def return_freed_memory_regularly() -> None:
    """For a server. What a large request has freed would otherwise stay with the process."""

    def trim_forever() -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_TRIMS)
            trim(0)

    if trim := _from_glibc("malloc_trim"):
        threading.Thread(target=trim_forever, daemon=True).start()
