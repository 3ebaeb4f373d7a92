import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from samewise.cli.main import app
from samewise.fields.registry import KINDS

ROOT = Path(__file__).parents[2]


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def run(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_resolve_prints_the_reading_and_a_summary(examples, tmp_path):
    printed = invoke("resolve", *examples, "-o", tmp_path)
    assert re.search(r"Geburtsdatum +birth date \(dmy\)", printed)
    summary, hint = printed.splitlines()[-2:]
    assert shlex.split(hint.partition(": ")[2]) == ["samewise", "serve", *map(str, examples)]
    summary = summary.partition(" Results are in")[0]
    assert summary == "17 records, 11 entities (the largest has 3), 2 pairs to review."
    assert summary in (ROOT / "README.md").read_text(encoding="utf-8")


def test_each_command_prints_text_and_json(examples, tmp_path):
    assert json.loads(invoke("resolve", *examples, "-o", tmp_path, "--json"))["entities"] == 11
    clusters = tmp_path / "clusters.csv"
    commands = {
        ("explain", "customers:7", "customers:8", *examples): ("reason", "numbered siblings"),
        ("profile", *examples): ("sources", "Leeds"),
        ("evaluate", clusters, clusters): ("pairwise", "1.0"),
    }
    for command, (key, expected) in commands.items():
        assert expected in invoke(*command)
        assert expected in str(json.loads(invoke(*command, "--json"))[key])


def test_cells_are_not_markup_or_control_codes(write):
    printed = invoke(
        "profile", write("name,[bold]x[/]\nTarn Ltd,[/red]\x1b[2J a\n" + "Voss Ltd,b\n" * 99)
    )
    assert "[bold]x[/]" in printed
    assert "[/red]" in printed
    assert "\x1b" not in printed


def test_an_error_is_one_line_without_a_traceback(write, tmp_path):
    path = write("id,name\n1,Ann\n2,Bo,x\n")
    done = run("-m", "samewise", "resolve", path, "-o", tmp_path / "out")
    assert (done.returncode, done.stderr) == (
        1,
        f"samewise: {path}, line 3: 3 cells where the header has 2\n",
    )
    assert not (tmp_path / "out").exists()


def test_without_a_writable_cache_it_compiles_and_says_so(examples, write):
    done = run("-m", "samewise", "profile", examples[0], SAMEWISE_CACHE_DIR=str(write("a file")))
    assert done.returncode == 0
    assert "Compiling" in done.stderr


def test_help_needs_no_heavy_import():
    code = (
        "import sys, samewise.cli.main; print({'polars', 'numba', 'pydantic'} & set(sys.modules))"
    )
    assert run("-c", code).stdout == "set()\n"


@pytest.mark.parametrize("command", get_command(app).commands)
def test_every_command_and_option_is_documented(command):
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+", invoke(command, "--help"))) - {"--help"}
    assert [word for word in (f"samewise {command}", *options) if word not in manual] == []


def test_every_kind_is_documented():
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert [kind for kind in KINDS if f"`{kind}`" not in manual] == []
