"""Decorators that compile loops with Numba and keep the machine code between runs.

Compiled code never allocates: callers pass every buffer in. That lets Numba leave out reference
counting, which otherwise dominates both the compile time and the hot loops.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED_PACKAGES = ("arrays", "fields/compare", "engine/kernels")
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _cache_folder() -> Path | None:
    """A writable folder for this exact source. Numba alone misses edits to called functions."""
    digest = hashlib.sha256()
    for package in _COMPILED_PACKAGES:
        for path in sorted((Path(__file__).parents[1] / package).glob("*.py")):
            digest.update(path.read_bytes())
    root = os.environ.get("SAMEWISE_CACHE_DIR") or platformdirs.user_cache_dir("samewise")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, so threads run it in parallel."""
    folder = _cache_folder()
    host_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = host_setting


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled inside this block."""
    notify_once = cache(notify)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            notify_once()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
