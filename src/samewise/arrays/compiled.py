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
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.types import unliteral  # type: ignore[attr-defined]
from numba.extending import intrinsic

from samewise.schema.folders import cache_folder

# Compiled functions, and the constants that they read.
_SOURCES = (
    "arrays/*.py",
    "fields/compare/*.py",
    "engine/kernels/*.py",
    "ownership/kernels/*.py",
    "fields/kind.py",
    "fields/keys.py",
)
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _cache_folder() -> Path | None:
    """A writable folder for this exact source. Numba alone misses edits to called functions."""
    digest = hashlib.sha256()
    for pattern in _SOURCES:
        for path in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(path.read_bytes())
    folder = cache_folder() / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, so threads run it in parallel."""
    folder = _cache_folder()
    host_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = host_setting


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    dispatcher = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    template_for = dispatcher.get_call_template

    def without_constants(types: Any, named: Any) -> Any:
        """Left alone, Numba compiles the function again for each constant passed to it."""
        return template_for(tuple(map(unliteral, types)), named)

    dispatcher.get_call_template = without_constants
    return cast(Function, dispatcher)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that is compiled as part of its callers.

    Numba compiles everything a helper calls once more for that helper, so each layer above the
    comparisons would otherwise add about a second to the first run.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def _prefetch(_: Any, array_type: Any, index_type: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array_type)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        read, keep_cached, as_data = map(cgutils.int32_t, (0, 3, 1))
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(hint, [address, read, keep_cached, as_data])
        return context.get_dummy_value()

    return numba.void(array_type, index_type), emit


# prefetch(array, index) asks the processor to load an element. Any index is harmless.
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)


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
