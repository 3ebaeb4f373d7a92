"""Fill the templates. Text is escaped, and cut if it is long."""

import re
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from samewise.formats.table import counted
from samewise.schema.folders import cache_folder

_LONGEST_TEXT, _LONGEST_CELL = 600, 100
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than all else in a small report. A broken cache only costs that."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def _cut(text: str, limit: int = _LONGEST_CELL) -> Markup:
    shown = Markup.escape(_UNPRINTABLE.sub(" ", text[:limit]))
    if len(text) <= limit:
        return shown
    return shown + Markup("… ({})").format(counted(len(text) - limit, "more character"))


def _bounded(value: object) -> object:
    return _cut(value, _LONGEST_TEXT) if type(value) is str else value


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _signed(bits: float) -> str:
    return f"{bits:+.1f}".replace("-", "−") if round(bits, 1) else "0"


def _probability(value: float) -> str:
    if value < 0.0005:
        return "under 0.001"
    return "over 0.999" if value >= 0.9995 else f"{value:.3f}"


@cache
def _environment() -> jinja2.Environment:
    version = zlib.crc32(Path(__file__).read_bytes())  # the options below are compiled in
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        bytecode_cache=_CompiledTemplates(str(cache_folder() / "templates"), f"%s-{version:x}"),
        autoescape=True,
        finalize=_bounded,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "n": "{:,}".format,
        "counted": counted,
        "cut": _cut,
        "percent": _percent,
        "signed": _signed,
        "probability": _probability,
    }
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
