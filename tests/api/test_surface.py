import inspect
import re
from pathlib import Path

import pytest

import samewise


@pytest.mark.parametrize("name", [name for name in samewise.__all__ if "Error" not in name])
def test_tools_can_read_every_public_signature(name):
    """Annotations are evaluated when they are read, so a name that is not imported fails then."""
    own = getattr(samewise, name)
    methods = inspect.getmembers(own, inspect.isfunction) if inspect.isclass(own) else []
    functions = [own, *(method for label, method in methods if not label.startswith("_"))]
    assert all(inspect.signature(function).parameters for function in functions)


def test_code_that_runs_in_threads_imports_no_library_late():
    """Two threads that enter one package by different modules can deadlock."""
    root = Path(samewise.__file__).parent
    indented = re.compile(r"^ +(?:from|import) (?!samewise)[\w.]+(?: import .*)?$", re.MULTILINE)
    late = [
        f"{path.name}: {found}"
        for package in ("arrays", "engine", "fields", "formats", "golden", "ownership", "pipeline")
        for path in (root / package).rglob("*.py")
        for found in indented.findall(path.read_text("utf-8"))
    ]
    assert late == []
