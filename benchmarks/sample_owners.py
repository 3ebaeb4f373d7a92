"""Check the owners in the published BODS and FollowTheMoney samples: `sample_owners.py SAMPLES`.

The answers are model-labelled, from reading each file. "25-50" is a range, and "?" no sure share.
"""

import sys
import tempfile
from pathlib import Path

import samewise

MINE, PERSON = "Platinum Emerald and Plutonim Mining Limited", "Person 1"
ZAKHAROV = "Alexander Vyacheslavovich ZAKHAROV"
# The file, the company, the day, and its owners.
EXPECTED = [
    ("bods-package-annotations", "MONSOON HOLDINGS (NO.1) LIMITED", None, {}),
    ("bods-package-entity-owning-entity", "JENEX LIMITED", None, {}),
    ("bods-package-fi-soe", "Gasgrid Finland Oy", None, {}),
    (
        "bods-package-linking-annotations",
        "MARE POND PROPERTIES LIMITED",
        None,
        {"Mr Jeremy Hunt": "25-50"},
    ),
    ("bods-package", "Profitech Ltd", None, {"Jennifer Hewitson-Smith": "100"}),
    ("fermcat", "Fermcat Ltd", None, {"Patrick O'Donohue": "100"}),
    (
        "fermcat",
        "Fermcat Ltd",
        "2021-01-01",
        {"Patrick O'Donohue": "50", "Riyadh Byrne-Amin": "50"},
    ),
    (
        "fermcat",
        "Fermcat Ltd",
        "2021-06-01",
        {"Patrick O'Donohue": "50", "Declan Byrne-Amin": "50"},
    ),
    ("full-pep-declaration", MINE, None, {"Michael Hubbard": "25-50"}),
    ("indirect-ownership", "Company A", None, {PERSON: "30"}),
    ("joint-ownership", "CHRINON LTD", None, {"Natalie Coleman": "50", "Roberto Lopez": "50"}),
    ("levent", "Levent Trust", None, {"Andrew Anderson": "?", "Bella Buxton": "?", "unnamed": "?"}),
    ("listed-company-exempt-from-disclosure", "Listed Company OS-17", None, {}),
    ("mixed-direct-and-indirect-ownership", "Company A", None, {PERSON: "100"}),
    ("mixed-direct-and-indirect-ownership", "Company A", "2018-06-01", {PERSON: "50"}),
    ("multiple-indirect-ownership", "Company B", None, {PERSON: "60"}),
    ("multiple-tax-residencies", "Company A", None, {"Logan Morton": "100"}),
    ("mutilple-indirect-ownership-2", "Company A", None, {PERSON: "60"}),
    ("nomination", "Los Corazones de Plata", None, {"Silvia Teixeira Perez": "?"}),
    ("plc-entity-statement", "AstraZeneca PLC", None, {}),
    ("simple-pep-declaration", MINE, None, {"Michael Hubbard": "25-50"}),
    ("tecido", "Tecido Ltd", None, {}),
    ("tecido", "Tecido Ltd", "2020-01-01", {"Maria Esteves": "100"}),
    ("tecido", "Tecido Ltd", "2022-01-01", {"Maria Esteves": "40"}),
    ("tecido", "Tecido Ltd", "2023-01-01", {"Maria Esteves": "30"}),
    ("zala", "LLC CST", None, {ZAKHAROV: "51"}),
    ("zala", "LLC CST", "2020-01-01", {ZAKHAROV: "48-49"}),  # 48, 50 or 51; the others have 51
    ("zala", "Limited Liability Company Aeroscan", None, {}),
    ("zala", "Limited Liability Company Aeroscan", "2024-03-10", {ZAKHAROV: "100"}),
]


def owners(workspace, company, day):
    found = workspace.ubo(as_of=day)
    assert company in found.companies["company_name"]
    rows = found.shares.filter(company_name=company)["entity", "name", "share", "share_max"].rows()
    return {
        "unnamed" if name == entity else name: "-".join(dict.fromkeys([f"{low:g}", f"{high:g}"]))
        if low
        else "?"
        for entity, name, low, high in rows
    }


def main(samples, folder):
    files = sorted([*samples.glob("bods/*.json"), *samples.glob("ftm/*.jsonl")])
    right = 0
    with samewise.Workspace(folder / "all.db") as together:
        print("All in one workspace:", together.load(*files).entities)
    for file in files:
        with samewise.Workspace(folder / f"{file.stem}.db") as workspace:
            workspace.load(file)
            for name, company, day, expected in EXPECTED:
                if name == file.name.partition(".")[0]:
                    right += (found := owners(workspace, company, day)) == expected
                    if found != expected:
                        print(f"{name}, {company}, {day}: {found}, not {expected}")
    print(f"{len(files)} files; {right} of {len(EXPECTED)} answers are right")
    return right < len(EXPECTED)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(sys.argv[1]), Path(temporary)))
