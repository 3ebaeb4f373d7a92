"""How long jobs say what they are doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(stage: str) -> None:
    pass


COMPILING = "Compiling for this machine. This happens once, and takes under half a minute"
WAITING = "Waiting for another writer"
