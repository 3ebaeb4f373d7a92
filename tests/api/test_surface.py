import inspect

import pytest

import samewise


@pytest.mark.parametrize("name", [name for name in samewise.__all__ if "Error" not in name])
def test_tools_can_read_every_public_signature(name):
    """Annotations are evaluated when they are read, so a name that is not imported fails then."""
    own = getattr(samewise, name)
    methods = inspect.getmembers(own, inspect.isfunction) if inspect.isclass(own) else []
    functions = [own, *(method for label, method in methods if not label.startswith("_"))]
    assert all(inspect.signature(function).parameters for function in functions)
