from pathlib import Path

import pytest

import samewise

ROOT = Path(__file__).parents[2]
VESSELS = ROOT / "examples" / "vessels"
RULE = '[types.company.values]\nname = {}\n[[types.company.rules]]\nname = "r"\n'
BANDS = """preset = "kyc"
types.company.bands = [
  { name = "a", at_least = 0.7, then = "merge" }, { name = "b", at_least = 0.8, then = "ask" },
]"""


def test_the_manuals_vessels(letters):
    config = VESSELS / "vessels.toml"
    assert config.read_text() in (ROOT / "docs" / "policies.md").read_text("utf-8")
    result = samewise.resolve(VESSELS / "fleet.csv", config=config)
    assert letters(result) == "a a a b c d"
    assert set(result.entities["type"]) == {"vessel"}
    assert [result.explain(a, b).rule for a, b in ("12", "13", "45", "16")] == [
        "same IMO number",
        "same name and flag",
        "IMO numbers differ",
        "same name, perhaps reflagged",
    ]


def test_an_added_type_can_share_a_list_and_learn_its_weights(numbered, letters):
    rows = numbered(
        "kind,name",
        "Vessel,Quillon Star",
        "vessel,QUILLON STAR",
        "Company,Quillon Star",
        "Person,Ann Voss",
    )
    config = samewise.Settings(types={"vessel": {}}, columns={"kind": {"kind": "entity_type"}})
    result = samewise.resolve(rows, config=config)
    assert letters(result) == "a a b c"
    assert result.explain("1", "3").reason == "never compared: one is a company and one a vessel"


@pytest.mark.parametrize("name", ["kyc", "exhibitors"])
def test_a_copy_and_the_written_settings_do_what_the_preset_does(name, examples, write, tmp_path):
    result = samewise.resolve(*examples, preset=name)
    result.write(tmp_path / "out")
    for config in (write(samewise.preset(name), "copy.toml"), tmp_path / "out" / "settings.toml"):
        again = samewise.resolve(*examples, config=config)
        assert again.clusters.equals(result.clusters) and again.review.equals(result.review)


def test_a_value_that_no_column_gives_is_a_warning(numbered):
    result = samewise.resolve(
        numbered("name,flag", "Quillon Star,PA"), config=VESSELS / "vessels.toml"
    )
    assert ["compare imo, but no column" in warning for warning in result.summary.warnings] == [
        True
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preset = "kcy"', "no preset named 'kcy'"),
        ('type = "ship"', r"add \[types.ship\]"),
        (RULE + 'same = ["nmae"]\nthen = "merge"', "'nmae' is not among its values"),
        (RULE + 'then = "merge"', "needs `same` or `similar`"),
        (RULE + 'same = ["name"]', "needs `then` or `confidence`"),
        (RULE + 'same = ["name"]\nconfidence = 0.9', "a score needs bands"),
        (RULE + 'similar = "name"\nthen = "merge"', "at_least"),
        (RULE + 'same = ["name"]\nthen = "apart"', "is a veto"),
        ('preset = "kyc"\n[types.company]\nblocking = [["{name"]]', "write a blocking key as"),
        ('preset = "kyc"\n[types.company.values.name]\nsuffixes = "x"', "no word list 'x'"),
        ('preset = "kyc"\n[types.company.values.name]\npiece = "x"', "is no piece 'x'"),
        ('[types.person.parts.name]\nalone = "merge"', "weight: Field required"),
        ('preset = "kyc"\n[addresses]\nprefer = [{has = ["adress"]}]', "prefer.0.has"),
        (BANDS, "each band must start below"),
        ('[llm]\nbase_url = "file:///x"', "base_url"),
    ],
)
def test_faulty_settings_name_their_fault(examples, write, text, message):
    with pytest.raises(samewise.SettingsError, match=message):
        samewise.resolve(*examples, config=write(text, "own.toml"))


def test_a_type_that_nothing_has_is_a_warning(examples):
    result = samewise.resolve(*examples, config=samewise.Settings(types={"compnay": {}}))
    assert any("'compnay' that no source is of" in warning for warning in result.summary.warnings)


def test_a_dummy_number_is_none_as_text_either(numbered):
    rows = (f"{imo},Quillon {n}" for n, imo in enumerate(["IMO 0", "9999999", "IMO N/A"] * 2))
    result = samewise.resolve(numbered("imo,name", *rows), config=VESSELS / "vessels.toml")
    assert result.summary.entities == 6
