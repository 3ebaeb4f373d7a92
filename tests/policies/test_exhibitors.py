import string
from pathlib import Path

import pytest

import samewise

FAIRS = sorted((Path(__file__).parents[2] / "examples" / "fairs").glob("*.csv"))
STRANGERS = ["Ulmros", "Vossberg", "Hollenby", "Tarnwick", "Kirdel", "Zanpol"]
PAGE = "linkedin.com/company/"


@pytest.fixture
def ladder(numbered):
    return lambda *rows, **options: samewise.resolve(
        numbered(*rows), preset="exhibitors", **options
    )


def test_each_rung_merges_what_the_others_would_not(ladder, letters):
    result = ladder(
        "name,country,website,linkedin,provider,provider_id",
        f"Ulmros,DE,https://WWW.ulmros.co.uk/en?x=1,{PAGE}one,apollo,1",
        f"Vossberg,FR,shop.ulmros.co.uk,{PAGE}two,apollo,2",
        "Hollenby,DE,a.com,https://de.linkedin.com/company/Hollenby/about/?trk=1,apollo,3",
        f"Tarnwick,FR,b.com,{PAGE}https://www.{PAGE}hollenby,apollo,4",
        f"Kirdel,DE,c.com,{PAGE}three,Apollo,ab-x",
        f"Zanpol,FR,d.com,{PAGE}four,apollo,AB-X",
        "Quillon GmbH,DE,e.com",
        "QUILLON",
    )
    assert letters(result) == "a a b b c c d d"
    rules = [result.explain(str(n), str(n + 1)).rule for n in (1, 3, 5, 7)]
    assert [rule[:6] for rule in rules] == ["rung 1", "rung 2", "rung 3", "rung 4"]


def test_the_first_rung_that_fires_is_named(ladder):
    result = ladder(
        "name,website,linkedin,apollo_id",
        *[f"Ulmros,ulmros.com,{PAGE}ulmros,7"] * 2,
        f"Ulmros,,{PAGE}ulmros,7",
        "Ulmros,,,7",
    )
    assert [result.explain("1", other).rule[:6] for other in "234"] == [
        "rung 1",
        "rung 2",
        "rung 3",
    ]


def test_an_id_matches_only_within_its_provider(numbered, letters):
    one = numbered(
        "name,Enrichment Provider,enrichment_id",
        "Ulmros,Apollo,77",
        "Vossberg,Clearbit,77",
        "Hollenby,,77",
        "Tarnwick,,77",
    )
    other = numbered("name,apollo_id,zoominfo_id", "Kirdel,77,", "Zanpol,,77")
    other = other.with_columns(id=other["id"] + "0")
    assert letters(samewise.resolve(one, other, preset="exhibitors")) == "a b c d a e"


def test_every_suffix_and_mark_is_removed(ladder, letters):
    suffixes = [
        "co",
        "ltd",
        "corp",
        "corporation",
        "inc",
        "gmbh",
        "sa",
        "kg",
        "kgaa",
        "llc",
        "plc",
        "pte",
        "sdn bhd",
        "pvt",
        "holdings",
        "group",
        "enterprise",
        "enterprises",
        "incorporated",
        "company",
        "S.A.",
        "GmbH & Co. KG",
        "Holdings Pte. Ltd.",
    ]
    names = [f"Ulmros Radar {suffix}" for suffix in [*suffixes, "Co.,Ltd.", "GmbH&Co.KG"]]
    names += [f"Ulm{mark}ros Radar" for mark in ".,'\"&/\\()"]
    names += ["ÙLMRÖS   RADÁR", " Ulmros & Radar", "Ulmros Radar,Inc."]
    result = ladder("name", *('"' + name.replace('"', '""') + '"' for name in names))
    assert set(letters(result).split()) == {"a"}


def test_nothing_else_is_removed(ladder):
    names = "Ulmros Radar", "Ulmros-Radar", "UlmrosRadar", "Ulmros Radar AG", "Ulmros Radar Limited"
    names += "Group Ulmros Radar", "Ulmros Group Radar", "Ulmros Radar Bhd", "Ulmros Radar S A"
    assert ladder("name", *names).summary.entities == len(names)


@pytest.mark.parametrize(
    ("column", "one", "two"),
    [("website", "a.com", "b.com"), ("linkedin", f"{PAGE}a", f"{PAGE}b"), ("apollo_id", "1", "2")],
)
def test_equal_names_that_conflict_go_to_review(ladder, letters, tasks, column, one, two):
    result = ladder(f"name,{column}", f"Ulmros,{one}", f"Ulmros,{two}", "Ulmros", "Ulmros Ltd")
    assert letters(result) == "a b c c"
    assert len(tasks(result.review)) == 3
    assert "conflicting identifiers" in result.explain("1", "2").reason
    assert "fits another entity" in result.explain("1", "3").reason


def test_names_never_merge_across_countries_even_by_a_chain(ladder, letters, tasks):
    result = ladder(
        "name,country",
        "Ulmros,Germany",
        "Ulmros,FR",
        "Ulmros",
        "Ulmros GmbH,DE",
        "Vossberg Propulsion,SE",
        "Vossberg Propulsions,NO",
    )
    assert letters(result) == "a b c a d e"
    assert all("3" in pair for pair in tasks(result.review))
    assert result.explain("5", "6").reason == "veto: names never merge across countries"


def test_one_name_in_many_countries_stays_whole_in_each(ladder):
    codes = ["DE", "FR", "GB", "US", "IT", "ES"] * 30
    result = ladder(
        "name,country,phone", *(f"Ulmros,{c},555 01{n:04}" for n, c in enumerate(codes))
    )
    assert result.entities["records"].to_list() == [30] * 6


@pytest.mark.parametrize(
    ("one", "two", "similarity", "rule"),
    [
        ("abcdefgh", "abcdefgh ijklm", 0.6, "similar"),
        (
            string.ascii_lowercase + " 0",
            string.ascii_lowercase + " 0 12 3456789 98765432",
            29 / 49,
            None,
        ),
        ("abcdefghijklmnop", "abcdefghijklmnop qr", 0.85, "similar"),
        ("abcdefghijklmnopq", "abcdefghijklmnopq rs", 18 / 21, "nearly"),
        (string.ascii_lowercase + " 0", string.ascii_lowercase + " 0 1234", 29 / 34, "nearly"),
        ("Ulmros-Radar", "Ulmros Radar", 1, "nearly"),
    ],
)
def test_the_bounds_of_rung_five(ladder, one, two, similarity, rule):
    result = ladder("name", one, two, llm_dry_run=True)
    found = result.explain("1", "2")
    assert found.policy.values[0].similarity == round(similarity, 4)
    assert (found.outcome, result.summary.llm.calls) == (("review", 1) if rule else ("separate", 0))
    assert found.rule.startswith(f"rung 5, {rule}") if rule else found.rule is None


def test_a_similar_name_is_found_without_a_shared_word_or_start(ladder, tasks):
    assert tasks(ladder("name", "Thalmarinewerftbau", "Talmarinewerftbau").review) == {"1-2"}


def test_what_says_nothing_matches_nothing(ladder):
    result = ladder(
        "name,website,linkedin,apollo_id,email",
        *["", "Holdings Ltd", "Group Inc", "N/A", "Unknown Ltd", "- Inc", "GmbH"] * 2,
        "Ulmros,facebook.com/ulmros,linkedin.com/in/ann,n/a,ann@agency.com",
        "Vossberg,facebook.com/vossberg,linkedin.com/in/ann,n/a,ann@agency.com",
        "Kirdel,n/a,linkedin.com/company/,0",
        "Zanpol,n/a,linkedin.com/company/,0",
        *(f"{name},{name}.1688.com,{PAGE}unavailable/,-1" for name in ("Hollenby", "Tarnwick")),
        *(
            f"{name},,,{id_}"
            for name, id_ in [("The Group", "pending"), ("Exhibitor", "error")] * 2
        ),
    )
    assert (result.summary.entities, result.summary.review_pairs) == (24, 0)


@pytest.mark.parametrize(
    ("column", "value"), [("website", "expo.com"), ("linkedin", f"{PAGE}expo")]
)
def test_a_value_that_six_unrelated_names_give_is_shared(ladder, column, value):
    def entities(names):
        return ladder(f"name,{column}", *(f"{name},{value}" for name in names)).summary.entities

    assert entities(STRANGERS[:5]) == 1
    assert entities(STRANGERS) == 6
    assert entities([*["Expo Ltd"] * 20, *STRANGERS]) == 7
    assert entities([f"{name} Expo" for name in STRANGERS]) == 6
    assert entities([f"Shanghai {name}" for name in STRANGERS]) == 6
    assert entities([f"Stand {n}" for n in range(6)]) == 6
    assert entities([f"{group} {name}" for name in STRANGERS for group in ("Expo", "Quil")]) == 1


def test_shared_values_are_reported_and_can_be_listed(ladder, letters):
    result = ladder("name,website", *(f"{name},expo.com" for name in STRANGERS))
    assert [(v.value, v.records) for v in result.summary.ignored_values] == [("expo.com", 6)]
    assert "many unrelated names" in result.explain("1", "2").policy.shared[0]
    listed = samewise.Settings(
        preset="exhibitors", words={"shared_sites": ["https://www.Expo.com/"]}
    )
    assert (
        letters(ladder("name,website", "Ulmros,expo.com", "Kirdel,expo.com", config=listed))
        == "a b"
    )


def test_a_contact_or_a_personal_looking_name_is_no_person(ladder, letters):
    result = ladder("first_name,last_name,company", "Ann,Voss,Ulmros Ltd", "Bo,Tarn,Ulmros")
    assert letters(result) == "a a"
    assert ladder("name", "John Deere", "Paul Smith", "Mary Kay").summary.companies == 3


def test_editions():
    found = samewise.editions(*FAIRS, preset="exhibitors", by="TIER")
    assert [(c.records, c.entities) for c in found.editions] == [(5, 4), (4, 4)]
    assert found.entities == 6
    assert [(c.value, c.entities) for c in found.by_column if c.edition == "fair_2025"] == [
        ("Gold", 1),
        ("Silver", 2),
        (None, 1),
    ]
    turnover = found.turnover
    assert [
        [m.name[:4] for m in own] for own in (turnover.new, turnover.returning, turnover.gone)
    ] == [
        ["Ulmr", "Voss"],
        ["Quil", "Tarn"],
        ["Holl", "Voss"],
    ]


def test_editions_name_what_they_cannot_find():
    result = samewise.resolve(*FAIRS, preset="exhibitors")
    assert result.editions(between=("fair_2026", "fair_2025")).turnover.new[0].name[:4] == "Holl"
    with pytest.raises(samewise.InputError, match="no source has a column 'hall'"):
        result.editions(by="hall")
    with pytest.raises(samewise.InputError, match="no edition 'x'"):
        result.editions(between=("x", "fair_2025"))


@pytest.mark.parametrize(
    "header",
    [
        "data_provider,provider_id",
        "Provider Name,provider_company_id",
        "enrichment_source,enrichment_company_id",
        "enriched_by,external_id",
        "source,provider_id",
    ],
)
def test_provider_ids_under_other_headers(ladder, letters, header):
    assert letters(ladder(f"name,{header}", "Ulmros,a,x1", "Kirdel,A,x1", "Zanpol,b,x1")) == "a a b"


def test_an_id_is_its_providers_whatever_the_source_and_nobodys_without_one(ladder, letters):
    assert (
        letters(ladder("name,source,provider,provider_id", "Ulmros,a,p,7", "Kirdel,b,p,7")) == "a a"
    )
    assert letters(ladder("name,external_id", "Ulmros,7", "Kirdel,7")) == "a b"
    for name in ("clearbit", "crunchbase", "zoominfo"):
        rows = "Ulmros,x7,,", f"Kirdel,,{name},x7"
        assert letters(ladder(f"name,{name}_id,provider,provider_id", *rows)) == "a a"


@pytest.mark.parametrize(
    "header", ["logo_url", "profile_url", "exhibitor_url,website", "url,domain", "url,homepage"]
)
def test_only_the_exhibitors_own_site_is_its_domain(ladder, letters, header):
    rows = (f"{name},https://expo.com/{name},{name}.com" for name in STRANGERS[:3])
    assert letters(ladder(f"name,{header}", *rows)) == "a b c"


def test_only_a_company_page_is_one(ladder, letters):
    rows = (f"{name},linkedin.com/in/ann" for name in STRANGERS[:2])
    assert letters(ladder("name,linkedin", *rows)) == "a b"


@pytest.mark.parametrize("header", ["country", "Country/Region", "Location"])
def test_countries_under_other_headers_and_spellings(ladder, letters, header):
    assert letters(ladder(f"name,{header}", "Ulmros,Germany", "Ulmros,France")) == "a b"
    assert letters(ladder("name,country", "Ulmros,Germany", "Ulmros,Chinese Taipei")) == "a b"


def test_names_that_only_sound_alike_are_not_equal(ladder, letters):
    assert letters(ladder("name", "深圳华信科技", "深圳华鑫科技", "深圳华信科技 Ltd")) == "a b a"
    assert letters(ladder("name", "深圳华信科技", "深圳华信 Ke Ji")) == "a a"
    assert letters(ladder("name", "SAS", "S.A.S. Inc")) == "a a"


def test_a_decision_that_parts_two_holders_makes_their_domain_shared(ladder, letters, write):
    decided = write(
        "left_source,left_id,right_source,right_id,decision\nframe1,1,frame1,2,different"
    )
    rows = (f"{name},expo.com" for name in STRANGERS[:4])
    assert letters(ladder("name,website", *rows, decisions=decided)) == "a b c d"


def test_a_group_keeps_the_domain_that_its_names_start_with(ladder):
    rows = (f"General Power {name},generalpower.com" for name in STRANGERS)
    assert ladder("name,website", *rows).summary.entities == 1
