import math

import pytest
from rapidfuzz.distance import JaroWinkler, Levenshtein

import samewise

COMPANY = "company_name,jurisdiction,registration_number,directors,parent_company"
PERSON = "full_name,dob,nationality,companies,roles"


@pytest.fixture
def kyc(numbered):
    return lambda *rows, **options: samewise.resolve(numbered(*rows), preset="kyc", **options)


def test_keys(kyc):
    result = kyc(COMPANY, "Redesign B.V.,nl,34281907", "Re Design,,34281907", "Ulmros Ltd,gb")
    found, third = result.explain("1", "2").policy, result.explain("3", "1").policy.left_keys
    assert (found.left_keys.blocking, found.right_keys.blocking) == (["nl:red"], [":red"])
    confidences = [keys.confidence for keys in (found.left_keys, found.right_keys, third)]
    assert confidences == [0.99, 0.95, 0.70]
    keys = kyc(PERSON, "Dr Zoe Vossberg", "Zoe Al").explain("1", "2").policy
    assert (keys.left_keys.blocking, keys.right_keys.blocking) == (["person:vos"], ["person:alz"])
    assert keys.left_keys.confidence == 0.70


def test_a_constant_jurisdiction_is_still_read(kyc):
    result = kyc("company_name,country", *(f"Redesign {n},NL" for n in range(25)))
    assert result.explain("1", "2").policy.left_keys.blocking == ["nl:red"]


@pytest.mark.parametrize(
    ("header", "rows", "entity_type"),
    [
        (COMPANY, ["Redesign Marine Works,nl", "Rdesign Marine Works,nl"], "company"),
        (PERSON, ["Annika Vossberg,1971-03-04", "Anika Vossberg,1971-03-04"], "person"),
    ],
)
def test_the_engines_candidates_catch_a_typo_in_the_key(kyc, tasks, header, rows, entity_type):
    assert tasks(kyc(header, *rows).review) == {"1-2"}
    only_keys = samewise.Settings(preset="kyc", types={entity_type: {"own_candidates": False}})
    assert kyc(header, *rows, config=only_keys).candidates.is_empty()


def test_the_blocking_key_alone_brings_records_together(kyc):
    only_keys = samewise.Settings(preset="kyc", types={"company": {"own_candidates": False}})
    result = kyc(
        COMPANY, "Redesign,nl", "Redwing,nl", "Redwing Two,be", "Regal,nl", config=only_keys
    )
    assert result.candidates.height == 1
    assert result.explain("1", "2").compared


def test_the_registration_number_comes_first(kyc, letters):
    result = kyc(
        COMPANY,
        "Ulmros Trading BV,nl,34281907",
        "Ulmros Holdings,NL,3428 1907",
        "Ulmross,,34281907",
        "International Radar Works,gb,08841276",
        "IRW Ltd,gb,8841276",
        "International Radar,de,08841276",
    )
    assert letters(result) == "a a a b b c"
    found = [result.explain("1", other) for other in "23"]
    assert {own.policy.band for own in found} == {None}
    assert [(own.rule, own.probability) for own in found] == [
        ("registration number and jurisdiction", 0.99),
        ("registration number", 0.95),
    ]


def test_a_number_without_a_jurisdiction_bridges_none(kyc, letters):
    result = kyc(COMPANY, "Ulmros A,nl,34281907", "Ulmros B,,34281907", "Ulmros C,de,34281907")
    assert letters(result) == "a b c"


def test_a_contested_number_falls_back_to_the_name(kyc, letters):
    result = kyc(
        COMPANY,
        "Ulmros Shipping,nl,34281907",
        ",nl,34281907",
        "Kirdel Shipping,nl,34281907",
        "Ulmros Shipping BV,nl,34281907",
        "Ulmros Trading,nl,34281907",
    )
    assert letters(result) == "a b c a d"
    found = result.explain("1", "4")
    assert (found.rule, found.policy.left_keys.confidence) == ("equal name", 0.70)


def _name_similarity(one, two, trigrams, words):
    by_letters = JaroWinkler.similarity(one, two) + Levenshtein.normalized_similarity(one, two)
    return (by_letters + trigrams + words) / 4


def test_a_companys_score_is_the_weighted_mean_of_the_parts_that_both_have(kyc):
    result = kyc(
        COMPANY,
        "Ulmros Radar,nl,34281907,Ann Voss;Bo Tarn,Quillon|Kirdel|York|Bath",
        "Ulmros Sonar,nl,55120983,Ann Voss;Cy Holl,Quillon|Zanpol|Ely|Hull",
        "Ulmros Sonar",
    )
    name = _name_similarity("ulmros radar", "ulmros sonar", trigrams=8 / 18, words=1 / 2)
    whole = 0.40 * name + 0.30 * 0 + 0.15 * 1 + 0.15 * (1 / 2 + 1 / 4) / 2
    assert result.explain("1", "2").probability == math.floor(whole * 10_000) / 10_000
    assert result.explain("1", "3").probability == math.floor(name * 10_000) / 10_000


def test_a_persons_score(kyc):
    result = kyc(
        PERSON,
        "Ann Maria Voss,1971-03-04,NL,Ulmros;Kirdel,director;clerk;cook",
        "Anna Voss,1971,DE,Ulmros;Zanpol,director;owner;pilot",
        "Anna Voss,,,,director",
    )
    name = _name_similarity("ann voss", "anna voss", trigrams=8 / 11, words=1 / 2)
    whole = 0.40 * name + 0.30 * 0.5 + 0.15 * 0 + 0.15 * (1 / 2 + 1 / 3) / 2
    assert result.explain("1", "2").probability == math.floor(whole * 10_000) / 10_000
    assert result.explain("1", "3").probability == math.floor(name * 10_000) / 10_000


def _lists(shared, size):
    return [
        ";".join(f"Ulmros {n}" for n in range(start, start + size)) for start in (0, size - shared)
    ]


@pytest.mark.parametrize(
    ("one", "two", "overlap", "band", "outcome"),
    [
        ("Ann Voss,1971-03-04,NL", "Ann Maria Voss,1971-03-04,NL", (2, 3), "merge", "merge"),
        (
            "Ann Voss,1971-03-04,NL",
            "Ann Maria Voss,1971-03-04,NL",
            (33, 50),
            "strong candidate",
            "review",
        ),
        ("Ann Voss,,NL", "Ann Maria Voss,,NL", (1, 15), "strong candidate", "review"),
        ("Ann Voss,,NL", "Ann Maria Voss,,NL", (3, 50), "needs review", "review"),
        ("Ann Voss,,NL", "Ann Maria Voss,,DE", (2, 15), "needs review", "review"),
        ("Ann Voss,,NL", "Ann Maria Voss,,DE", (6, 46), "candidate", "separate"),
        ("Ab Cdefghij,1971-03-04,NL", "Klmnopqr Tu,1971-03-04,DE", (2, 3), "candidate", "separate"),
        ("Ab Cdefghij,1971-03-04,NL", "Klmnopqr Tu,1971-03-04,DE", (33, 50), None, "separate"),
    ],
)
def test_each_band_starts_exactly_at_its_bound(kyc, one, two, overlap, band, outcome):
    result = kyc(
        PERSON, *(f"{row},{own}" for row, own in zip((one, two), _lists(*overlap), strict=True))
    )
    found = result.explain("1", "2")
    assert (found.policy.band, found.outcome) == (band, outcome)
    assert (result.review.height, result.kept.height) == (outcome == "review", band == "candidate")


def test_companies_have_the_same_bands():
    types = samewise.Settings(preset="kyc").types
    assert types["company"].bands == types["person"].bands


def test_both_review_bands_are_open_to_the_llm(kyc):
    rows = "Ulmros Radar,nl", "Ulmros Radars,nl", "Kirdel Optics,nl", "Kirdel Marine,nl"
    result = kyc(COMPANY, *rows, llm_dry_run=True)
    assert [reason.split(": ")[1] for reason in result.review["reason"]] == [
        "strong candidate",
        "needs review",
    ]
    assert result.summary.llm.calls == 2


def test_an_equal_name_is_raised(kyc):
    company = kyc(COMPANY, "Ulmros BV,nl,,Ann Voss", "ULMROS,nl,,Bo Tarn").explain("1", "2")
    person = kyc(PERSON, "Ann Voss,1971-03-04,NL", '"Voss, Ann",1971-03-04,DE').explain("1", "2")
    for found in (company, person):
        assert (found.outcome, found.rule, found.probability) == ("merge", "equal name", 0.96)


def test_an_equal_name_is_not_raised_across_jurisdictions_or_numbers(kyc, letters):
    result = kyc(
        COMPANY + ",country",
        "Ulmros,nl",
        "Ulmros,de",
        "Ulmros",
        "Kirdel,us_de,,,,US",
        "Kirdel,US-NY,,,,US",
        "Zanpol,nl,34281907",
        "Zanpol,nl,55120983",
        "Zanpol,nl",
        "Vossberg,US",
        "Vossberg,us_de",
    )
    assert letters(result) == "a b c d e f g h i i"
    found = [result.explain(a, b) for a, b in ("12", "45", "67")]
    assert {(own.outcome, own.rule) for own in found} == {("review", "name key")}
    assert [own.probability for own in found] == [0.7272, 0.7272, 0.70]
    rows = (f"Ann Voss,1971-03-04,{place}" for place in ("US-DE", "US-NY", "es", "ES-M"))
    people = kyc("full_name,dob,jurisdiction", *rows)
    assert (people.explain("1", "2").rule, letters(people)) == ("name key", "a b c c")


@pytest.mark.parametrize(
    ("column", "one", "two"),
    [
        ("jurisdiction", "nl", "de"),
        ("registration_number", "34281907", "55120983"),
        ("lei", "529900T8BM49AURSDO55", "5493001KJTIIGC8Y1R12"),
    ],
)
def test_no_chain_of_high_scores_crosses_them_either(kyc, letters, column, one, two):
    long = "Ulmros Radar and Sonar Works of the Lower Tarnwick Valley North East Coast Harbour Quay"
    rows = f"{long} Yard,{one}", f"{long} Yards,", f"{long} Yardz,{two}"
    assert letters(kyc(f"company_name,{column}", *rows[:2])) == "a a"
    assert letters(kyc(f"company_name,{column}", *rows)) == "a b c"


def test_an_empty_name_matches_nothing(kyc):
    result = kyc(COMPANY, *["Ltd,nl,,Ann Voss", ",nl,,Ann Voss", "Unknown BV,nl,,Ann Voss"] * 2)
    assert (result.summary.entities, result.summary.review_pairs) == (6, 0)
    result = kyc(PERSON, "Bo Tarn", *[",1971-03-04,NL", "Unknown,1971-03-04,NL"] * 2)
    assert (result.summary.entities, result.summary.review_pairs) == (5, 0)


def test_a_person_matched_on_name_alone_goes_to_review(kyc, letters, write):
    rows = (
        "Ann Voss",
        "Ann Voss,1971-03-04",
        "Bo Tarn,,,Ulmros,director",
        "Bo Tarn,,,Kirdel,director",
    )
    result = kyc(PERSON, *rows)
    assert (letters(result), result.review.height) == ("a b c d", 2)
    assert result.explain("1", "2").reason.endswith("they match on name alone")
    assert 'set alone = "merge"' in samewise.preset("kyc")
    merging = write('[types.person.parts.name]\nalone = "merge"', "own.toml")
    assert letters(kyc(PERSON, *rows, config=merging)) == "a a b b"


@pytest.mark.parametrize(
    ("one", "two", "outcome"),
    [
        ("Ann Voss", "Ann Maria Voss", "merge"),
        ("Ann M. Voss", "Ann Maria Voss", "merge"),
        ("Ann Mo Voss", "Ann Maria Voss", "merge"),
        ("Ann Mia Voss", "Ann Maria Voss", "review"),
        ("Ann M. Voss", "Ann R. Voss", "separate"),
        ("Ann M. Voss", "Ann Rita Voss", "separate"),
        ("Ann R. Voss", "Ann Maria Rita Voss", "merge"),
        ("Piet Voss Jr", "Piet Voss Sr", "review"),
        ("张伟", "张薇", "review"),
        ("张伟", "Wei 张", "merge"),
        ("Voss", "Voss", "review"),
        ("Ann Voss", "Voss Ann", "merge"),
    ],
)
def test_the_rules_for_names(kyc, one, two, outcome):
    result = kyc(PERSON, f"{one},1971-03-04,NL", f"{two},1971-03-04,NL")
    assert result.explain("1", "2").outcome == outcome


def test_different_birth_dates_veto_even_through_a_chain(kyc, letters):
    dates = "1971-03-04", "4 March 1971", "1971-03-05", "1971", ""
    result = kyc(PERSON, *(f"Ann Voss,{date},NL,Ulmros" for date in dates))
    assert letters(result).split()[:3] == ["a", "a", "b"]
    assert {"a", "b"}.isdisjoint(letters(result).split()[3:])
    assert result.explain("1", "3").reason == "veto: birth dates differ"


def test_an_unreadable_date_vetoes_nothing(kyc, letters):
    assert letters(kyc(PERSON, "Ann Voss,1971-03-04,NL", "Ann Voss,31/31/19xx,NL")) == "a a"


def test_a_decision_outranks_the_rules(kyc, letters, write):
    header = "left_source,left_id,right_source,right_id,decision\n"
    decided = write(header + "frame1,1,frame1,2,same\nframe1,3,frame1,4,different")
    rows = "Ann Voss,1971-03-04", "Ann Voss,1980-01-02", *["Bo Tarn,1990-05-06"] * 2
    assert letters(kyc(PERSON, *rows, decisions=decided)) == "a a b c"


@pytest.mark.parametrize(
    ("header", "one", "two"),
    [
        ("country,country_of_incorporation", "NL,GB", "NL,IE"),
        ("country,Incorporation Country", "NL,GB", "NL,IE"),
        ("country,incorporation_jurisdiction", "NL,GB", "NL,IE"),
        ("country,jurisdiction_code", "NL,GB", "NL,IE"),
        ("country,state_of_incorporation", "US,DE", "US,NY"),
        ("country,incorporation_state", "US,DE", "US,NY"),
        ("jurisdiction", "ES-M", "ES-MA"),
        ("jurisdiction", "DE", "Delaware"),
        ("registry_id", "12345678", "87654321"),
        ("registry_number", "11111111", "22222222"),
        ("business_number", "34281907", "55120983"),
        ("lei", "529900T8BM49AURSDO55", "5493001KJTIIGC8Y1R12"),
    ],
)
def test_what_keeps_equal_names_apart(kyc, header, one, two):
    result = kyc(f"company_name,{header}", f"Ulmros Ltd,{one}", f"Ulmros Ltd,{two}")
    assert (result.explain("1", "2").rule, result.summary.entities) == ("name key", 2)


def test_a_states_register_is_its_own_and_an_lei_is_everyones(kyc, letters):
    header = "company_name,country,state_of_incorporation,registration_number"
    rows = "Ulmros One,US,DE,34281907", "Ulmros Two,US,NY,34281907", "Ulmros Six,,TX,34281907"
    assert letters(kyc(header, *rows)) == "a b c"
    one, two = "529900T8BM49AURSDO55", "5493001KJTIIGC8Y1R12"
    result = kyc(
        "company_name,lei",
        f"Ulmros One,{one}",
        f"Ulmros Two,{one}",
        f"Kirdel,{two}",
        f"Zanpol,{two}",
    )
    assert letters(result) == "a a b c"
    assert result.explain("1", "2").policy.parts[1].similarity == 1
    assert result.explain("1", "2").policy.left_keys.confidence == 0.99


def test_which_names_are_plainly_different(kyc):
    kin = [
        "Acme Trading/Acme Holdings",
        "Alpha Trading/Alpha Holding",
        "Acme/Amce",
        "Redesign/Re Design Studio",
        "Northern Steel/Nothern Steel",
        "Global Shipping/Global Shipping Services",
        "John Lewis/John Lewis",
    ]
    different = [
        "Global Shipping/Global Bakery",
        "Bank of Ningbo/Bank of Beijing",
        "Stichting Alpha/Stichting Zeta",
        "Northern Bakery/Great Northern Steel",
        "Delta Foods/Delia Motors",
    ]
    rows = (
        f"{name},nl,{34281907 + n * 971}"
        for n, pair in enumerate(kin + different)
        for name in pair.split("/")
    )
    result = kyc(COMPANY, *rows)
    by_number = [not result.explain(str(n), str(n + 1)).policy.shared for n in range(1, 24, 2)]
    assert by_number == [True] * len(kin) + [False] * len(different)


def test_only_zeros_or_nines_are_no_number(kyc, letters):
    rows = (
        f"Ulmros {word},nl,{number}"
        for number in ("00000000", "99999999")
        for word in (f"Radar {number}", f"Sonar {number}")
    )
    assert letters(kyc(COMPANY, *rows)) == "a b c d"


def test_a_personal_looking_name_with_a_register_number_is_a_companys(kyc):
    result = kyc("name,jurisdiction,registration_number", *["John Lewis,gb,233462"] * 2)
    assert result.entities["type"].to_list() == ["company"]


@pytest.mark.parametrize(("one", "two"), [("II", "III"), ("华信", "华鑫")])
def test_a_high_score_does_not_merge_siblings_or_homophones(kyc, one, two):
    long = (
        "Ulmros Real Estate Investment Partners of the Lower Tarnwick Valley North East Coast Fund"
    )
    found = kyc(COMPANY, f"{long} {one},lu", f"{long} {two},lu").explain("1", "2")
    assert (found.policy.band, found.outcome) == ("merge", "review")


def test_a_nationality_is_compared_even_if_it_names_no_country(kyc, letters):
    rows = "Ann Voss,,British", "Ann Voss,,british", "Bo Tarn,,NL", "Bo Tarn,,Netherlands"
    assert letters(kyc(PERSON, *rows)) == "a a b b"


def test_a_decision_carries_no_other_record_past_a_veto(kyc, letters, write):
    decided = write("left_source,left_id,right_source,right_id,decision\nframe1,1,frame1,2,same")
    rows = "Ann Voss,,NL", "Ann Tarn,,NL", "Ann Voss,1950-02-03,NL", "Ann Tarn,1980-04-05,NL"
    assert letters(kyc(PERSON, *rows, decisions=decided)) == "a a b c"
    rows = "Ann Voss,1950-02-03", "Ann Tarn,1980-04-05"
    assert letters(kyc(PERSON, *rows, *rows, decisions=decided)) == "a a a a"


@pytest.mark.parametrize("header", ["role", "position"])
def test_roles_under_other_headers(kyc, header):
    result = kyc(f"full_name,dob,companies,{header}", *["Ann Voss,1971-03-04,Ulmros,director"] * 2)
    assert "roles" in [found.value for found in result.explain("1", "2").policy.values]


def test_a_legal_form_in_signs_is_no_difference(kyc):
    found = kyc(COMPANY, "华信技术,cn", "华信技术有限公司,cn").explain("1", "2")
    assert {own.value: own.agreement for own in found.policy.values}["signs"] == "compatible"


def test_the_plainest_list_of_companies(kyc):
    result = kyc("name,jurisdiction,risk", "Redesign B.V.,NL,High", "Redesign B.V.,NL,Low")
    found = result.explain("1", "2")
    assert (found.outcome, found.policy.left_keys.blocking) == ("merge", ["nl:red"])
