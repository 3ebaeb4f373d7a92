"""Start a command: one core reads its files while another loads the engine."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from samewise.arrays.threads import both
from samewise.formats.reading import read_sources
from samewise.formats.table import Table
from samewise.schema.progress import COMPILING, Progress


@contextmanager
def started(
    inputs: Sequence[Any], progress: Progress, module: str = "samewise.api.result"
) -> Iterator[list[Table]]:
    """Gives the sources' tables. Inside the block, `progress` is told if kernels need compiling."""

    def load_engine() -> None:
        from samewise.arrays.compiled import on_first_compile
        from samewise.arrays.texts import Texts

        stack.enter_context(on_first_compile(lambda: progress(COMPILING)))
        import_module(module)
        Texts.of([]).hashes()  # Numba finishes loading on its first call

    progress("Reading")
    with ExitStack() as stack:
        yield both(load_engine, lambda: read_sources(inputs))[1]
