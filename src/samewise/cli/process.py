"""Settings for a process that runs one command and exits. The library leaves its host alone."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def tune_for_one_run(*, keep_freed_memory: bool) -> None:
    """Call before Polars is imported. Fresh pages cost more than most of the work done on them."""
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    os.environ.setdefault("POLARS_THP", "1")
    decay = -1 if keep_freed_memory else 1000
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"dirty_decay_ms:{decay},narenas:1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.system() == "Linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)  # or each thread would keep what it has freed for itself
        if keep_freed_memory:
            mallopt(_M_MMAP_MAX, 0)
            mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
