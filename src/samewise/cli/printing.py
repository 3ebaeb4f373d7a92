"""Print lines, tables and JSON. Users' text is never read as markup or control codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samewise.cli.terminal import printable

_PIPE_WIDTH = 160


def _console() -> Console:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    return Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, highlight=False)


def say(text: str, style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def say_lines(lines: Iterable[str]) -> None:
    """Much faster than a table, for long lists."""
    _console().file.writelines(f"{printable(line)}\n" for line in lines)


def print_table(headers: list[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for header in headers:
        table.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    _console().print(table)


def print_section(
    title: str, headers: list[str], rows: Sequence[Sequence[str]], total: int
) -> None:
    """`rows` are the first of `total`. Without any, nothing is printed."""
    if rows:
        say("")
        say(title if len(rows) >= total else f"{title} ({len(rows):,} of {total:,})", "bold")
        print_table(headers, rows)


def short(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def print_json(result: Any) -> None:
    print(json.dumps(asdict(result), indent=2, default=lambda model: model.model_dump()))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", "yellow")
