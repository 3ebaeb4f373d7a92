import html
import re
import shutil

import pytest

import samewise
from samewise.server.pages.lead_timeline import timeline
from samewise.server.tokens import token
from samewise.workspace.reading.differences import differences
from samewise.workspace.reading.queue import read_conflicts

from . import waiting_work
from .waiting_work import EXAMPLES, MARKUP, ODD_SOURCE


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return waiting_work.saved(tmp_path_factory.mktemp("waiting") / "workspace.db")


@pytest.fixture
def workspace(stored, tmp_path):
    with samewise.Workspace(shutil.copy(stored, tmp_path), user="ada") as own:
        yield own


@pytest.fixture(scope="module")
def client(stored, client_of):
    """For tests that change nothing."""
    with samewise.Workspace(stored) as shared:
        yield client_of(shared)


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"</?(mark|bdi)>|(<[^>]*>)", gap, response.text)).split())


def gap(tag):
    return " " if tag[2] else ""


def attributes(response, name):
    return [html.unescape(own) for own in re.findall(f' data-{name}="([^"]*)"', response.text)]


def upcoming(client, **query):
    """The first word of each pair's names, and the pairs' keys."""
    response = client.get("/review/pairs", params=query)
    return [own.split()[0] for own in attributes(response, "names")], attributes(response, "key")


def leads_on(client, **query):
    return re.findall(r"Successor (\d+)", words(client.get("/leads", params=query)))


@pytest.mark.parametrize(
    ("value", "others", "marked"),
    [
        ("Tannick", ["Tannock"], "Tann[i]ck"),
        ("Fund II LP", ["Fund III LP"], "Fund II LP"),
        ("Fund III LP", ["Fund II LP"], "Fund II[I] LP"),
        ("12 Alder Close, Leeds", ["9 Mill Row, Leeds"], "[12 Alder Close], Leeds"),
        ("WIERZBA, Małgorzata", ["Malgorzata Wierzba"], "WIERZBA, Małgorzata"),
        ("Vessmark G.m.b.H.", ["Vessmark GmbH"], "Vessmark G.m.b.H."),
        ("Hafenstraße 41", ["Hafenstrasse 47"], "Hafenstraße [41]"),
        ("Bob Tannick", ["Ilse Moor", "Rob Tannick"], "[Bob] Tannick"),
        ("1/18/18", ["1/19/18"], "1/[18]/18"),
        ("11/12/73", ["12/11/73"], "[11/12]/73"),
        ("11/12/73", ["12/11/73", "11.12.73"], "11/12/73"),
        ("1978-03-24", ["24/03/1978"], "1978-03-24"),
        ("Leeds", [], "Leeds"),
        ("--", ["Leeds"], "--"),
    ],
)
def test_only_what_differs_from_the_closest_value_is_marked(value, others, marked):
    stretches = differences(value, others)
    assert "".join(f"[{text}]" if differs else text for text, differs in stretches) == marked


def test_a_long_value_is_shown_whole():
    value = "word and more " * 500
    assert "".join(part.text for part in differences(value, ["other " * 900])) == value


def test_of_equal_scores_the_pair_that_moves_more_records_is_first(client):
    assert upcoming(client)[0] == ["Ulmros", "Corvane", "Zanwick"]


def test_a_pair_shows_whole_entities_with_their_evidence(client):
    response = client.get("/review")
    text = words(response)
    assert "5 pairs waiting" in text
    assert "2 records · firms:b2, firms:b1" in text
    assert re.search(r"Name Ulmros Radar Ltd ×2 Ulmros Radar Ltd ×2 Same \+\d", text)
    assert re.search(r"City Derby ×2 York ×2 Different −\d", text)
    assert "Reason Only the name agrees" in text
    assert "<mark>Derby</mark>" in response.text


@pytest.mark.parametrize(
    ("query", "names", "count"),
    [
        ({"source": ODD_SOURCE}, ["Zanwick"], 1),
        ({"source": "none such"}, [], 0),
        ({"type": "person", "min_score": "", "max_score": ""}, ["Owen"], 2),
        ({"entity": f"{ODD_SOURCE}:/?2"}, ["Zanwick"], 1),
        ({"max_score": 0.6}, ["Owen"], 2),
        ({"min_score": 0.6, "reason": "NAME (number"}, ["Zanwick"], 1),
    ],
)
def test_filters_narrow_the_queue(client, query, names, count):
    response = client.get("/review", params=query)
    assert [own.split()[0] for own in attributes(response, "names")] == names
    assert re.search(rf"Review {count} pairs? waiting, of 5", words(response))


def test_a_pair_waits_while_an_answer_about_its_entity_is_unsaved(client):
    names, (key,) = upcoming(client, type="person")
    assert upcoming(client, type="person", saving=key) == ([], [])
    assert upcoming(client, type="person", skipped=key)[0] == names
    assert upcoming(client, first=key)[0] == ["Owen", "Ulmros", "Corvane"]


def test_a_pair_names_the_other_candidates(client):
    assert "Other candidates" not in words(client.get("/review"))
    text = words(client.get("/review?type=person"))
    assert {*re.findall(r"Owen Prideaux (\w+)\. (?:1 record|at 0\.50)", text)} == {"Sr", "Jr"}


def test_the_queue_follows_changes_from_elsewhere(workspace, client_of, frame):
    client = client_of(workspace)
    assert "Derby" in words(client.get("/review"))
    workspace.decide("firms:a1", "firms:a2", "different")
    assert upcoming(client)[0] == ["Ulmros", "Zanwick", "Owen"]
    row = "id,name,address,city,phone\nb1,Ulmros Radar Ltd,8 Signal Hill,Darby,01632 962111"
    workspace.load(frame(row), source="firms")
    assert "Darby" in words(client.get("/review"))


def test_the_llms_reasoning_is_shown(workspace, client_of, claude):
    client = client_of(workspace)
    assert "The LLM" not in words(client.get("/review"))
    claude.judge = lambda a, b: (True, 0.55)
    workspace.adjudicate()
    assert "The LLM same, 55% sure I read Ulmros Radar Ltd." in words(client.get("/review"))


def test_a_policy_shows_similarities_and_its_ruling(tmp_path, client_of):
    with samewise.Workspace(tmp_path / "kyc.db") as workspace:
        workspace.load(EXAMPLES / "kyc" / "companies.csv", preset="kyc")
        text = words(response := (client := client_of(workspace)).get("/review"))
        assert "2 merges" in words(client.get("/entity?ref=companies:1"))  # though 3 pairs fit
    assert "Ruling Rule: name key" in text
    assert "Different 0.00" in text
    assert "Name 1.00 at weight 0.4" in text
    assert "Redesign <mark>Holding BV</mark>" in response.text  # of a record that it did not see


@pytest.mark.parametrize(
    "path", ["/review?reason=number", "/conflicts", "/conflicts?show=held", "/leads"]
)
def test_text_is_escaped_and_readers_get_no_controls(path, client, stored, client_of, tmp_path):
    response = client.get(path)
    assert ODD_SOURCE in words(response) or MARKUP in words(response)
    assert not re.search("<img src=x|<i>|a <b>", response.text)
    assert re.search('data-post|id="same"', response.text)

    secret = token("eve", tmp_path / "tokens.toml")
    with samewise.Workspace(stored) as workspace:
        reader = client_of(workspace, tokens=tmp_path / "tokens.toml")
        response = reader.get(path, headers={"Authorization": f"Bearer {secret}"})
    assert "eve read only" in words(response)
    assert not re.search('data-post|id="(same|undo|note)', response.text)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/review?min_score=nan", 422),
        ("/review?max_score=2", 422),
        ("/review?reason=%5B%ED%A0%80", 200),
        ("/review/pairs?first=1-", 422),
        (f"/review/pairs?skipped=1-{'9' * 30}", 422),
        ("/review/pairs?type=none&saving=999999999-0.5-5", 200),
        (f"/conflicts?page={'9' * 30}", 200),
        ("/conflicts?show=all", 422),
        ("/conflicts?entity=nothing", 404),
        ("/review?entity=nothing", 404),
        ("/leads?page=-4&dot=%22%25", 200),
        ("/leads?having=luck", 422),
        (f"/leads?min_gap={'9' * 400}", 422),
    ],
)
def test_odd_addresses_get_a_page(client, path, status):
    response = client.get(path, headers={"Accept": "text/html"})
    assert (response.status_code, response.headers["content-type"][:9]) == (status, "text/html")


def test_an_error_page_is_worded_for_people(client):
    def text(path):
        return client.get(path, headers={"Accept": "text/html"}).text

    assert "The value of “max_score” should be" in text("/review?max_score=2")
    assert 'href="/review">Clear the filters' in text("/review?max_score=2")
    assert "No page has this address" in text("/nothing")


def test_an_entity_links_to_its_own_pairs_conflicts_and_held_changes(client):
    def follow(record, label):
        entity = client.get("/entity", params={"ref": record}).text
        return words(client.get(html.unescape(re.search(f'href="([^"]*)">{label}', entity)[1])))

    assert re.search("1 pair waiting, of 5 .*Only for Corvane", follow("firms:a2", "Review them"))
    assert "Conflicts 2 Held changes 1 Fenholm Glass Ltd Phone" in follow("firms:c1", "disputed")
    assert "Approve" in follow("firms:c1", "change held")
    assert "Conflicts 0 Held changes 0" in words(client.get("/conflicts?entity=firms:a1"))


def test_the_log_names_an_approval_and_offers_its_undo(workspace, client_of):
    client = client_of(workspace)
    event = workspace.approve(workspace.queue().mutations[0].mutation).event
    assert attributes(page := client.get("/log"), "undo") == [str(event)]
    assert "About FENHOLM GLASS LIMITED" in words(page)
    workspace.undo(event)
    assert attributes(page := client.get("/log"), "undo") == []
    assert "undone" in words(page)


def test_conflicts_list_every_claim_with_its_trust(client):
    response = client.get("/conflicts")
    text = words(response)
    assert f"01632 968444 used meanwhile {ODD_SOURCE} 0.90 3" in text
    assert "01632 964222 firms 0.50 c1" in text
    assert "n/a placeholder firms 0.50 c3" in text
    assert "Share in percent, held by Corvane Freight Ltd Used meanwhile: 40-55" in text
    assert len(attributes(response, "post")) == 3 + 2  # a placeholder cannot be picked


def test_pages_of_conflicts_run_on_into_the_shares(workspace):
    with workspace.snapshot() as catalog:
        pages = [[own.field for own in read_conflicts(catalog, at, 1)] for at in range(3)]
    assert pages == [["phone"], ["share"], []]


def test_a_held_change_shows_who_backs_each_value(client):
    text = words(client.get("/conflicts?show=held"))
    assert "Fenholm Glass Ltd now firms 0.50 c1" in text
    assert f"FENHOLM GLASS LIMITED proposed {ODD_SOURCE} 0.90" in text


@pytest.mark.parametrize(
    ("query", "successors"),
    [
        ({"min_score": "", "having": ""}, ["9000102", "9000103", "9000202"]),
        ({"min_score": 0.9}, ["9000102"]),
        ({"min_gap": 30, "max_gap": 40}, ["9000103"]),
        ({"having": "exact-identifier", "without": "name"}, ["9000103"]),
        ({"dot": "09000102"}, ["9000102", "9000103"]),
        ({"verdict": "dismissed"}, []),
    ],
)
def test_filters_narrow_the_leads(client, query, successors):
    assert leads_on(client, **query) == successors


def test_leads_are_paged(client, monkeypatch):
    monkeypatch.setattr("samewise.server.pages.leads._PAGE_SIZE", 2)
    assert 'href="/leads?min_gap=1&amp;page=2"' in client.get("/leads?min_gap=1").text
    assert leads_on(client, page=2) == leads_on(client, page=7) == ["9000202"]


def test_a_timeline_is_in_order_of_time(workspace):
    (lead,) = workspace.leads(having="vin-overlap").pairs.to_dicts()
    kinds = [moment.what for moment in timeline(lead)]
    assert kinds == ["started", "last_seen", "shutdown", "started", "first_seen"]
    lead["successor"]["entity_started"] = None
    assert len(timeline(lead)) == 4


def test_postgres_with_only_leads_follows_verdicts_and_sweeps(postgres, client_of):
    found = waiting_work.sweep()
    with samewise.Workspace(postgres(), user="ada") as workspace:
        workspace.keep_leads(found)
        client = client_of(workspace)
        assert "This workspace has no records" in words(client.get("/review"))
        assert "only successor leads" in words(client.get("/"))
        assert "No conflicts" in words(client.get("/conflicts"))
        workspace.judge(9000201, 9000202, "dismissed", why="the truck was sold")
        assert leads_on(client) == ["9000102", "9000103"]
        workspace.keep_leads(type(found)(found.pairs.head(1), found.summary))
        assert leads_on(client, verdict="all") == ["9000102", "9000202"]
        text = words(client.get("/leads?verdict=dismissed"))
    assert re.search("by ada, .*: the truck was sold the latest sweep did not find it", text)
