import shutil

import pytest

import samewise

from . import waiting_work
from .waiting_work import MARKUP, ODD_SOURCE


@pytest.fixture(scope="module")
def expect(peer):
    found = peer("playwright.sync_api").expect
    found.set_options(timeout=15_000)
    return found


@pytest.fixture(scope="module")
def stored(tmp_path_factory, browser):
    return waiting_work.saved(tmp_path_factory.mktemp("waiting") / "workspace.db")


@pytest.fixture
def workspace(stored, tmp_path):
    with samewise.Workspace(shutil.copy(stored, tmp_path), user="bea") as own:
        yield own


@pytest.fixture
def visit(page, served, workspace):
    """Opens a page as ada, and waits until it has loaded all that it wants."""
    address = served(workspace, user="ada")
    return lambda path: page.goto(address + path, wait_until="networkidle")


@pytest.fixture
def shows(page, expect):
    def check(name, status=None):
        expect(page.locator("#stage:not([aria-busy=true]) h2").first).to_contain_text(name)
        if status:
            expect(page.get_by_role("status")).to_contain_text(status)

    return check


@pytest.fixture
def held_writes(page):
    """Decisions wait in this list until the test lets them through."""
    held = []
    page.route("**/api/decisions", lambda route: held.append(route))
    return held


def answers(workspace):
    return [
        (event.who, event.detail.get("verdict", event.kind), event.why)
        for event in workspace.log()
        if event.kind in ("decide", "undo", "pick", "approve", "reject", "judge")
    ]


def test_the_queue_is_worked_through_by_keyboard(page, visit, shows, workspace):
    visit("/review")
    for control in page.locator(".pair, #answers button").all():
        box = control.bounding_box()
        assert box["y"] + box["height"] <= 768
    page.keyboard.press("w")
    page.keyboard.type("sounds sure")  # holds the keys of every answer
    page.keyboard.press("Enter")
    for key, following in zip("sdun", ["Corvane", "Zanwick", "Owen", "Owen"], strict=True):
        page.keyboard.press(key)
        shows(following)
    page.keyboard.press("n")
    shows("That was the last pair", "Saved")
    assert answers(workspace) == [
        ("ada", "same", "sounds sure"),
        ("ada", "different", None),
        ("ada", "unsure", None),
    ]
    assert len(workspace.show("firms:b1").records) == 4
    page.get_by_role("button", name="Start again").click()
    shows("Owen")


def test_slow_writes_go_in_order_and_undo_waits_its_turn(
    page, visit, shows, held_writes, workspace
):
    visit("/review")
    page.keyboard.press("s")
    shows("Corvane")
    page.keyboard.press("d")
    shows("Zanwick", "Saving")
    page.keyboard.press("z")
    page.keyboard.press("s")  # no pair is shown meanwhile
    page.wait_for_timeout(100)
    assert (len(held_writes), answers(workspace)) == (1, [])
    page.unroute("**/api/decisions")  # lets it through
    shows("Corvane", "Undid “different”")
    assert [kind for _, kind, _ in answers(workspace)] == ["same", "different", "undo"]


def test_undo_brings_back_ones_own_pair_even_after_a_reload(page, visit, shows, workspace):
    visit("/review")
    page.get_by_label("Note for the log").fill("by phone")
    page.get_by_role("button", name="Same").click()
    shows("Corvane", "Saved")
    workspace.decide("firms:a1", "firms:a2", "same")
    visit("/review")
    page.keyboard.press("z")
    shows("Ulmros", "Undid “same”")
    assert page.get_by_label("Note for the log").input_value() == "by phone"
    assert page.get_by_role("button", name="Undo").is_disabled()
    assert [len(workspace.show(own).records) for own in ("firms:b1", "firms:a1")] == [2, 2]


def test_a_held_key_or_a_double_click_answers_one_pair(page, visit, shows, workspace):
    visit("/review")
    for _ in range(5):
        page.keyboard.down("d")
    page.keyboard.up("d")
    shows("Corvane", "Saved")
    page.get_by_role("button", name="Unsure").dblclick()
    shows("Zanwick", "Saved “unsure”")
    for _ in range(5):
        page.keyboard.down("Enter")  # on that button
    shows("Owen", "Saved “unsure” for Zanwick")
    assert [kind for _, kind, _ in answers(workspace)] == ["different", "unsure", "unsure"]


def test_a_pair_that_an_unsaved_answer_settles_is_never_shown(page, visit, shows, held_writes):
    visit("/review?type=person")
    page.keyboard.press("s")
    page.get_by_text("Loading the next pair").wait_for()
    held_writes[0].continue_()
    shows("No pair fits", "Saved")


def test_the_second_of_two_operators_is_told_and_moves_on(page, visit, shows, expect, workspace):
    visit("/review")
    workspace.decide("firms:b1", "firms:b4", "different")
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("bea has already decided on this pair: diff")
    shows("Corvane", "Not saved")
    assert page.get_by_role("button", name="Undo").is_disabled()
    assert answers(workspace) == [("bea", "different", None)]


def test_a_loaded_pair_that_someone_settles_gives_way(page, visit, shows, expect, workspace):
    visit("/review")
    workspace.decide("firms:a1", "firms:a2", "same")
    page.keyboard.press("n")
    expect(page.locator("#messages")).to_contain_text("no longer wait for review")
    shows("Zanwick")


def test_new_weights_need_no_second_look_and_arrows_scroll(page, visit, shows, expect):
    visit("/review")
    page.locator(".pair .scroll").evaluate("fields => fields.style.maxHeight = '6rem'")
    page.keyboard.press("ArrowDown")
    assert page.locator(".pair .scroll").evaluate("fields => fields.scrollTop") > 0

    def reweigh(route):
        route.fulfill(body=route.fetch().text().replace("Score <b>", "Score <b>now "))

    page.route("**/review/pairs*", reweigh)
    page.keyboard.press("n")
    expect(page.locator(".score")).to_contain_text("now")
    shows("Corvane")
    expect(page.locator("#messages")).to_be_empty()


def test_a_failed_write_stays_in_sight_until_it_is_tried_again(
    page, visit, shows, expect, workspace
):
    visit("/review")
    refusal = {"status": 429, "json": {"detail": "too many changes are waiting"}}
    page.route("**/api/decisions", lambda route: route.fulfill(**refusal), times=1)
    page.get_by_label("Note for the log").fill("by phone")
    page.get_by_role("button", name="Same").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved: “same” for Ulmros")
    page.keyboard.press("d")
    expect(page.get_by_role("status")).to_contain_text("Saved “different”")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("status")).to_contain_text("Saved “same”")
    assert answers(workspace) == [("ada", "different", None), ("ada", "same", "by phone")]


def test_a_conflict_and_a_share_are_settled_and_undone(page, visit, expect, workspace):
    visit("/conflicts")
    page.get_by_role("button", name="Pick 01632 965999").click()
    expect(page.locator("#messages")).to_contain_text("Picked “01632 965999” as the phone")
    assert workspace.show("firms:c1").golden["phone"].record == "firms:c2"
    page.get_by_role("button", name="Pick 55").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("article")).to_have_count(1)
    page.keyboard.press("z")
    expect(page.get_by_role("article")).to_have_count(2)

    workspace.pick("firms:c1", "phone")
    page.get_by_role("button", name="Pick 01632 965999").click()
    expect(page.get_by_role("alert")).to_contain_text("bea has already picked")
    expect(page.get_by_role("article")).to_have_count(1)
    assert workspace.show("firms:c1").golden["phone"].record == "firms:c1"


def test_a_held_change_is_rejected_undone_and_approved(page, visit, expect, workspace):
    visit("/conflicts?show=held")
    for key in ("j", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("No change is held")).to_be_visible()
    page.keyboard.press("z")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#messages")).to_contain_text("Approved the change to the name")
    assert [kind for _, kind, _ in answers(workspace)] == ["reject", "undo", "approve"]
    assert workspace.show("firms:c1").golden["name"].value == "FENHOLM GLASS LIMITED"


def test_leads_are_filtered_judged_and_reopened(page, visit, expect, workspace):
    visit("/leads")
    leads = page.get_by_role("article")
    leads.last.get_by_label("Note").fill("the truck was sold")
    leads.first.get_by_role("button", name="Confirm").click()
    expect(leads).to_have_count(2)
    leads.last.get_by_role("button", name="Dismiss").click()
    expect(leads).to_have_count(1)
    page.get_by_label("With", exact=False).first.select_option("vin-overlap")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="Dismissed 1").click()
    expect(leads.get_by_label("Timeline")).to_contain_text("43 days after the shutdown")
    leads.get_by_role("button", name="Reopen").click()
    expect(page.get_by_text("No dismissed lead fits")).to_be_visible()
    assert answers(workspace) == [
        ("ada", "confirmed", None),
        ("ada", "dismissed", "the truck was sold"),
        ("ada", "open", None),
    ]


def test_markup_in_records_stays_text(page, visit, expect):
    def check(selector):
        expect(page.locator(selector)).to_contain_text(MARKUP)
        assert page.locator("main img, main i, #messages img").count() == 0

    visit("/review")
    page.get_by_label("Source").select_option(ODD_SOURCE)
    with page.expect_navigation(wait_until="networkidle"):
        page.get_by_role("button", name="Filter").click()
    check(".pair tbody")
    page.keyboard.press("d")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    check("#status")
    visit("/conflicts")
    page.get_by_role("button", name="968444").click()
    check("#messages")
    visit("/leads")
    check("main")
