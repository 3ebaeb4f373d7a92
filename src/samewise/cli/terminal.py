"""What is printed before there is a result: progress and errors."""

import re
import sys
import time

from samewise.schema.progress import COMPILING, WAITING

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 1.5


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


class ProgressLines:
    """Prints each stage on standard error, once a run has gone on for a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()

    def __call__(self, stage: str) -> None:
        if stage in (COMPILING, WAITING) or time.monotonic() - self._started > _QUIET_SECONDS:
            print(f"{stage}...", file=sys.stderr, flush=True)
