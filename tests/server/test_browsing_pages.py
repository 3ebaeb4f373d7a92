import html
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import samewise
from samewise.server.pages.ownership_drawing import draw
from samewise.server.pages.rendering import TEMPLATES
from samewise.server.tokens import token
from samewise.workspace.browsing.ownership import Holding, Party, Structure

GROUP = sorted((Path(__file__).parents[2] / "examples/group").glob("*.csv"))
SOURCE = "c<i>rm"
ODD = f'{SOURCE}:a/b?c#d "e"'
CONTACTS = [
    ("1", "Zoe Quillfeather", "1971-03-04", "zq@harbour.example", "(415) 555-0142", None),
    ("2", "Zoe Quillfeather", "1971-03-04", "zq@harbour.example", None, None),
    ('a/b?c#d "e"', "Zoe Quilfeather", "1971-03-04", None, "4155550142", "<script>x</script>"),
    ("4", "Bram Quillfeather", "1940-01-02", None, "415 555 0142", None),
    ("5", "Omar Vexley", "1999-09-09", None, None, None),
    *(
        (f"n{at}", f"Ida {start}ondrel", f"19{50 + at}-03-{at + 13}", "to@desk.example", None, None)
        for at, start in enumerate(re.findall("..", "BaCeDiFoGuHaJeKiLoMuNaPeRiSo"))
    ),
]


def contacts(rows):
    return pl.DataFrame(rows, ["id", "name", "dob", "email", "phone", "notes"], orient="row")


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    with samewise.Workspace(path := tmp_path_factory.mktemp("pages") / "a.db", user="ann") as ws:
        ws.load(*GROUP, {SOURCE: contacts(CONTACTS)})
    return path


@pytest.fixture(scope="module")
def client(file, client_of):
    with samewise.Workspace(file) as workspace:
        yield client_of(workspace)


@pytest.fixture
def changed(file, tmp_path):
    with samewise.Workspace(shutil.copy(file, tmp_path), user="bea") as workspace:
        yield workspace


def text(response, section=None):
    """What a reader sees of the page, or of the section with this id."""
    assert response.status_code == 200
    markup = response.text
    if section:
        markup = re.search(rf'id="{section}">(.*?)</section>', markup, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("</t", " </t"))).split())


def entity_page(client, reference, **more):
    address = client.get("/entity", params={"ref": reference}).url
    return client.get(address.copy_merge_params(more))


def test_the_overview_counts_and_names_what_is_ignored(client):
    page = client.get("/")
    assert "28records" in text(page)
    assert "21 people, 4 companies" in text(page)
    assert "dob Birth date" in text(page, "sources")
    assert "desk example Email 14 too many" in re.sub("[@.]", " ", text(page, "ignored"))
    assert "ann Loaded companies (4 added)" in text(page, "latest")


def test_search_pages_and_says_when_nothing_matches(client):
    assert "Zoe Quillfeather person 1971-03-04" in text(client.get("/search?q=quillf+zoe"))
    assert "Nothing matches" in text(client.get("/search?q=quillf&type=company"))
    assert "Omar Vexley" in text(client.get("/search?q=vex&page=99"))
    assert "Search 25 entities" in text(client.get("/search"))


def test_search_says_who_is_listed(client):
    assert "Lionel Zanpol sanctioned person" in text(client.get("/search?q=zanpol"))


@pytest.mark.parametrize(
    ("template", "value", "shown"),
    [
        ("x", "a\u2069\u202e<b", "a&lt;b"),
        ("x | e", "an id\u202e", "an id\u202e"),
        ("x | label", "TAX_ID", "Tax ID"),
        ("x | label", "registrationNumber.scheme", "Registration number scheme"),
        ("x | label", "IBAN", "IBAN"),
        ("x | truncate(8)", "4 Wolfeschlegel", "4 Wolfe…"),
    ],
)
def test_how_text_is_printed(template, value, shown):
    assert TEMPLATES.from_string(f"{{{{ {template} }}}}").render(x=value) == shown


def test_an_entity_shows_its_sources_merges_and_neighbours(client):
    page = entity_page(client, ODD)
    assert "<script>x" not in page.text
    assert "<i>" not in page.text
    assert re.search(rf"Email zq@harbour.example {SOURCE}:[12] 0.50", text(page, "golden"))
    weakest, other, _ = text(page, "assembly").split("likely")
    assert f"{ODD} weakest" in weakest
    assert f"{SOURCE}:1 and {SOURCE}:2" in other
    assert text(page, "records").index(ODD) < text(page, "records").index(f"{SOURCE}:1")
    assert "<script>x</script>" in text(page, "claims")
    assert "Bram Quillfeather Household Same phone" in text(page, "neighbours")


def test_ownership_above_a_company_and_below_a_person(client):
    page = entity_page(client, "c1")
    assert "Annika Vossberg 28.89% Ownership" in text(page, "owners")
    assert "sanctioned 100 Lionel Zanpol (8.89%)" in text(page, "risks")
    assert "Owner of Kirdel Treasury Ltd 100% shares" in text(page, "ties")
    assert (page.text.count('class="party'), page.text.count('class="arrow cycle"')) == (8, 1)
    held = text(entity_page(client, "p4"), "ownership")
    assert "Lionel Zanpol sanctioned 20% Tarnwick Holdings Ltd holdings" in held
    assert "Tarnwick Holdings Ltd 40% Quillon Marine Ltd" in held


def test_a_large_tangle_is_drawn_in_part_without_overlaps():
    keys = [f"k{at}" for at in range(400)]
    links = [Holding(key, "k0", "0.2%", 0.2, []) for key in keys]  # k0 holds itself too
    links += [Holding(a, b, "1%", 0.1, []) for a in keys[:9] for b in keys[1:9] if a != b]
    parties = {key: Party(key, key, key, "company") for key in keys}
    drawing = draw(Structure("k0", parties, links, [], {}, {"k399": ["sanctioned"]}, None))
    boxes = {box.party.key: box for box in drawing.boxes}
    assert "k399" in boxes
    assert len(boxes) < 20
    drawn = sum(" in k0:" in arrow.title for arrow in drawing.arrows)
    assert boxes["k0"].more_owners == len(keys) - drawn
    assert boxes["k0"].y == max(box.y for box in drawing.boxes)
    for a, b in zip(drawing.boxes, drawing.boxes[1:], strict=False):
        assert a.y < b.y or a.x + a.width < b.x


def test_redirects_tombstones_past_claims_and_the_log(changed, client_of, tmp_path):
    client = client_of(changed)
    assert "25entities" in text(client.get("/"))
    ids = {changed.show(f"{SOURCE}:{id_}").entity for id_ in ("4", "5")}
    event = changed.decide(f"{SOURCE}:4", f"{SOURCE}:5", "same", why="<b>A call</b>").event
    (retired,) = ids - {changed.show(f"{SOURCE}:4").entity}
    assert client.get(f"/entity/{retired}", follow_redirects=False).status_code == 307
    page = client.get(f"/entity/{retired}")
    assert f"{retired} was merged into this entity" in text(page)
    assert "are the same Undo bea" in text(page, "assembly")
    assert "<b>A call</b>" in text(page, "history")
    assert "24entities" in text(client.get("/"))
    bearer = {"Authorization": f"Bearer {token('cy', tmp_path / 'tokens.toml')}"}
    readable = client_of(changed, tokens=tmp_path / "tokens.toml").get(page.url, headers=bearer)
    assert "are the same" in text(readable)
    assert "data-split" in page.text
    assert not re.search("data-split|data-undo", readable.text)

    changed.undo(event)
    assert "merged into" not in text(client.get(f"/entity/{retired}"))
    moved = ("4", "Bram Quillfeather", "1940-01-02", None, "212 555 0100", None)
    changed.load(contacts([*CONTACTS[:3], moved, *CONTACTS[5:]]), source=SOURCE, replace=True)
    assert "415 555 0142 past" in text(entity_page(client, f"{SOURCE}:4"), "claims")
    removed = text(entity_page(client, f"{SOURCE}:5"))
    assert re.search("Omar Vexley person removed .*its last record was removed", removed)

    def listed(query):
        return re.findall(r'<td class="num"><a href="/log\?event=(\d+)', client.get(query).text)

    log = changed.log()
    actions = [str(e.event) for e in reversed(log) if e.event == e.cause]
    assert listed("/log") == actions
    assert listed(f"/log?before={actions[1]}") == actions[2:]
    assert listed("/log?who=ann") == ["1"]
    assert listed("/log?who=ann&kind=merged") == []
    assert listed("/log?who=bea&kind=merged") == [str(event + 1)]
    assert listed(f"/log?event={event}") == [str(event + 1), str(event)]
    assert (
        listed(f"/log?entity={retired}")
        == [str(e.event) for e in changed.log(entity=retired)][::-1]
    )
    assert "sameAbout Bram Quillfeather<b>A call</b> 1 effect undone" in text(client.get("/log"))


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/entity/nothing", 404),
        ("/entity/a%2Fb", 404),
        ("/entity?ref=%ED%A0%80", 404),
        ("/entity/c1?records=99999999999999999999&ties=-1", 200),
        ("/search?q=%ED%A0%80&type=%25&page=99999999999999999999", 200),
        (f"/search?q={'a' * 3000}", 422),
        ("/log?who=x&kind=y", 200),
        ("/log?entity=nothing", 404),
        ("/log?before=0&event=2147483647", 200),
        ("/log?before=99999999999999999999", 422),
    ],
    ids=range(10),
)
def test_odd_addresses(client, address, status):
    assert client.get(address).status_code == status
