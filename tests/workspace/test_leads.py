import shutil
from pathlib import Path

import pytest

import samewise

CARRIERS = Path(__file__).parents[2] / "examples/carriers"


def states(ws, **filters):
    return ws.leads(**filters).pairs["id", "verdict", "is_current"].rows()


def test_verdicts_outlast_later_sweeps(ws, tmp_path):
    folder = shutil.copytree(CARRIERS, tmp_path / "carriers")
    ws.keep_leads(found := samewise.successors(folder))
    assert (
        ws.leads().pairs.drop("verdict", "verdict_why", "is_current").to_dicts()
        == found.pairs.to_dicts()
    )
    ws.judge(9000101, "09000102", "dismissed")
    ws.judge(9000101, 9000102, "Confirm", why="one yard")
    dismissal = ws.judge(9000201, 9000202, "dismissed")

    (folder / "inspections.csv").unlink()
    listed = folder / "carriers.csv"
    listed.write_text(listed.read_text().replace("dispatch@", "", 1))
    ws.keep_leads(samewise.successors(folder))
    assert states(ws) == [
        ("9000101|9000102", "confirmed", True),
        ("9000201|9000202", "dismissed", False),
    ]

    assert ws.leads().table["verdict_why"].to_list() == ["one yard", None]

    ws.keep_leads(found)
    assert states(ws, verdict="dismissed") == [("9000201|9000202", "dismissed", True)]
    ws.undo(dismissal.event)
    assert len(states(ws, verdict="open")) == 2
    assert [e.why for e in ws.log() if e.kind == "judge"] == [None, "one yard", None]


def test_a_check_of_one_carrier_and_other_registers_leave_the_rest(ws, examples):
    ws.keep_leads(samewise.successors(CARRIERS))
    ws.keep_leads(samewise.successors(CARRIERS, dot=9000202))
    register = CARRIERS.with_name("register")
    ws.keep_leads(samewise.successors(register, config=register / "phoenix.toml"))
    assert ws.leads().table.height == 5
    assert ws.load(*examples).entities == {"created": 11}
    with pytest.raises(samewise.DecisionError, match="no lead from 1 to 2"):
        ws.judge(1, 2, "confirmed")
    with pytest.raises(samewise.InputError, match="whole sweep"):
        ws.keep_leads(ws.leads(limit=1))
