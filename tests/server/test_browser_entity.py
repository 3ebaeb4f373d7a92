import re
from pathlib import Path

import polars as pl
import pytest

import samewise

GROUP = sorted((Path(__file__).parents[2] / "examples/group").glob("*.csv"))
MARKUP = '<img src=x onerror="document.title=1"> & Sons Ltd'
ODD_ID = "<b>7</b>/?#\"'"


@pytest.fixture
def workspace(browser, tmp_path):
    with samewise.Workspace(tmp_path / "group.db") as opened:
        odd = {"id": [ODD_ID, "8"], "company": [MARKUP] * 2, "company_number": ["05550123"] * 2}
        held = {"owner": ["odd:8"], "asset": ["c3"], "percentage": ["60"]}
        opened.load(*GROUP, {"odd": pl.DataFrame(odd), "held": pl.DataFrame(held)})
        yield opened


@pytest.fixture
def expect(peer):
    return peer("playwright.sync_api").expect


@pytest.fixture
def site(workspace, served):
    return served(workspace)


def test_from_a_search_to_a_split_and_back_by_keyboard(page, site, workspace, expect):
    entity = workspace.show("people:p1").entity
    page.goto(site)
    page.keyboard.press("/")
    page.keyboard.type("vossb anik\n")
    page.get_by_role("link", name="Annika Vossberg").press("Enter")
    expect(page.locator("#entity-id")).to_have_text(entity)

    page.get_by_role("button", name="Split off people:p3").press("Enter")
    page.keyboard.press("Escape")
    assert len(workspace.show(entity).records) == 2
    page.get_by_role("button", name="Split off people:p3").press("Enter")
    page.keyboard.type("Her cousin\n")
    expect(page.locator("#assembly")).to_contain_text("Split off people:p3")
    expect(page.locator("#records")).not_to_contain_text("people:p3")
    assert workspace.show(entity).records == ["people:p1"]
    assert [e.why for e in workspace.log() if e.kind == "decide"] == ["Her cousin"]

    expect(page.locator("#messages").get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#records")).to_contain_text("people:p3")
    assert workspace.show("people:p3").entity == entity


def test_a_retired_id_leads_on_until_its_merge_is_undone(page, site, workspace, expect):
    ids = {workspace.show(record).entity for record in ("people:p2", "people:p5")}
    workspace.decide("people:p2", "people:p5", "same")
    (retired,) = ids - {survivor := workspace.show("people:p2").entity}
    page.goto(f"{site}/entity/{retired}")
    expect(page.locator("#entity-id")).to_have_text(survivor)
    expect(page.get_by_role("status")).to_contain_text(f"{retired} was merged")

    page.get_by_role("button", name="Split off people:p5").click()
    page.get_by_role("dialog").get_by_role("button", name="Split off").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("are the same")
    page.get_by_role("button", name="Cancel").click()
    page.locator("#assembly").get_by_role("button", name="Undo").click()
    expect(page.locator("#assembly")).to_contain_text("It has one record")
    page.goto(f"{site}/entity/{retired}")
    expect(page.locator("#entity-id")).to_have_text(retired)


def test_the_graph_has_owners_above_and_links_to_them(page, site, expect):
    page.goto(f"{site}/entity?ref=c1")
    names = "Lionel Zanpol", "Tarnwick Holdings", "Quillon Marine"
    boxes = [page.locator(".party", has_text=name) for name in names]
    tops = [box.bounding_box()["y"] for box in boxes]
    assert tops[0] < tops[1] < tops[2]
    expect(boxes[0]).to_contain_text("sanctioned")
    expect(page.locator(".share text", has_text="45%")).to_be_visible()
    boxes[1].press("Enter")
    expect(page.locator("h1")).to_have_text("Tarnwick Holdings Ltd")
    assert boxes[2].bounding_box()["y"] > boxes[1].bounding_box()["y"]


def test_markup_in_records_stays_text(page, site, workspace, expect):
    for address in ("/entity?ref=c1", "/log?kind=all", "/search?q=<img+onerror"):
        page.goto(site + address)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("link", name=MARKUP).click()
    expect(page).to_have_title(re.compile(re.escape(MARKUP)))
    page.get_by_role("button", name=f"Split off odd:{ODD_ID}").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"odd:{ODD_ID}")
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#messages")).to_contain_text(f"odd:{ODD_ID} was split off")
    expect(page.locator("#assembly q")).to_have_text(MARKUP)
    page.locator("#assembly").get_by_role("link", name=ODD_ID).click()
    expect(page.locator("#entity-id")).to_have_text(workspace.show(f"odd:{ODD_ID}").entity)
    expect(page.locator("main img, main b")).to_have_count(0)
