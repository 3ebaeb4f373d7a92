import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from samewise.cli.main import app

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In an empty folder that has the examples."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def run_line(line, status=0):
        done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert done.exit_code == status
        return json.loads(done.stdout) if "--json" in line else done.output

    return run_line


@pytest.fixture
def loaded(run):
    assert "Entities: 11 created" in run("load examples/customers.csv examples/partners.csv")
    return run


def test_a_day_with_a_workspace(loaded):
    assert "Nothing changed" in loaded("load examples/partners.csv --replace")
    assert re.search(r"customers:4 +partners:P-03", loaded("queue"))
    before = loaded("show partners:P-03 --json")
    assert before["records"] == ["partners:P-03"]
    decision = loaded("decide customers:4 partners:P-03 same --user ann --why '[b]phoned' --json")
    assert f"{before['entity']} was merged into" in loaded(f"show {before['entity']}")
    assert re.search(r"ann +decide .*\[b\]phoned", loaded("log"))
    assert "a decision" in loaded("explain customers:4 partners:P-03 --db samewise.db")
    assert "1 split" in loaded(f"undo {decision['event']}")
    assert loaded("show partners:P-03 --json")["entity"] == before["entity"]
    assert loaded("export -o out --json") == {"records": 17, "entities": 11, "review_pairs": 2}
    review = Path("out/review.csv")
    review.write_text(review.read_text().replace(",\n", ",different\n"))
    assert "Logged as event" in loaded("decide --file out/review.csv")
    assert "Logged as event" in loaded("rekey customers:2 c2")
    assert "1 removed" in loaded("erase customers:c2")
    assert "No entity changed" in loaded("rebuild")
    assert "Pairs to review: 0" in loaded("export -o out")


def test_conflicts_and_held_changes(loaded, write):
    write("[fields]\ncity = { significant = true }\nname = { hold = true }", "s.toml")
    write("id,name,date_of_birth,city\n1,Robert James Tannick,1978-03-24,York", "bank.csv")
    write("[sources.bank]\ntrust = 0.9", "bank.toml")
    loaded("rebuild --config s.toml")
    assert "dry run" in loaded("load bank.csv --config bank.toml --dry-run")
    loaded("load bank.csv --config bank.toml")
    assert re.search(r"city +York +bank:1 +0.90 +disputed", loaded("show bank:1"))
    assert "Robert James Tannick" in loaded("queue")
    loaded("pick customers:1 city")
    mutation = loaded("queue --json")["mutations"][0]["mutation"]
    loaded(f"undo {loaded(f'reject {mutation} --json')['event']}")
    loaded(f"approve {mutation}")
    golden = loaded("show bank:1 --json")["golden"]
    assert (golden["name"]["value"], golden["city"]["value"]) == ("Robert James Tannick", "Leeds")


def test_the_feed_comes_whole_or_in_pages(loaded):
    events = loaded("log --json")
    assert [event["event"] for event in events] == list(range(1, 13))
    assert loaded("log --after 3 --limit 2 --json") == events[3:5]
    assert loaded("log --after 12 --json") == []


@pytest.mark.parametrize("line", ["decide a:1 b:1", "decide", "explain a:1 b:1 a.csv --db w.db"])
def test_wrong_usage(run, line):
    assert "Invalid value" in run(line, status=2)


@pytest.mark.parametrize("page", ["workspace.md", "ids.md"])
def test_the_manuals_python_runs(run, page):
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )
    exec(code, {})
    assert run(f"log --db {next(Path().glob('*.db'))} --json")[0]["kind"] == "load"


def test_the_commands_in_the_manual_of_policies_run(run):
    page = (ROOT / "docs" / "policies.md").read_text("utf-8")
    printed = [
        run(line) for line in re.findall(r"^    samewise (.*?)(?: >.*)?$", page, re.MULTILINE)
    ]
    for expected in (
        "Why: rule: equal name",
        "blocking by nl:red",
        "[types.person]",
        "New in fair_2026: 2",
    ):
        assert expected in "".join(printed)
    assert run("editions --db fairs.db --json")["entities"] == 4
    found = run("explain companies:1 companies:2 examples/kyc/companies.csv --preset kyc --json")
    assert (found["rule"], found["policy"]["score"]) == (found["path"][0]["rule"], 0.99)
    assert run("preset exhibitors --json")["type"] == "company"


def test_the_llm_from_the_command_line(run, claude):
    fairs = "examples/fairs/fair_2025.csv examples/fairs/fair_2026.csv --preset exhibitors"
    assert "Calls to make: 1." in run(f"resolve {fairs} -o out --llm-dry-run")
    assert "Not asked: 1." in run(f"resolve {fairs} -o out --llm --llm-budget 0")
    assert "same, confidence 0.90. I read" in run(f"explain fair_2025:5 fair_2026:3 {fairs} --llm")
    run(f"load {fairs}")
    assert "Same: 1." in run("adjudicate")
    assert "reasoning I read" in run("log")
    assert run("adjudicate --json")["llm"]["calls"] == 0
    assert run("explain fair_2025:5 fair_2026:3 --json")["verdicts"][0]["answer"]["same"]
