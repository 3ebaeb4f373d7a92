import os
import random
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samewise


def tables(result):
    frames = result.clusters, result.entities, result.review, result.related
    return [frame.select(sorted(frame.columns)).sort(pl.all()).rows() for frame in frames]


def f1(result, rows):
    truth = rows.select("id", "entity", source=pl.lit("frame1"))
    return samewise.evaluate(result, truth).pairwise.f1


@settings(max_examples=12)
@given(st.integers(0, 999), st.booleans())
def test_row_and_file_order_do_not_matter(crowd, seed, link):
    rows = crowd(80, seed).drop("entity")
    a, b = rows.gather_every(2), rows.gather_every(2, 1).drop("id")
    shuffled = {"b": b.sample(fraction=1, shuffle=True, seed=seed), "a": a.reverse()}
    one, two = (samewise.resolve(sources, link=link) for sources in ({"a": a, "b": b}, shuffled))
    assert tables(one) == tables(two)


def test_threads_and_hash_seed_do_not_matter(crowd, tmp_path):
    crowd(9000).drop("entity").write_csv(tmp_path / "people.csv")
    outputs = []
    for threads in ("1", "4"):
        command = [sys.executable, "-m", "samewise", "resolve", "people.csv", "-o", threads]
        environment = os.environ | {"POLARS_MAX_THREADS": threads, "PYTHONHASHSEED": threads}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        outputs.append({path.name: path.read_bytes() for path in (tmp_path / threads).iterdir()})
    assert len(outputs[0]) == 7
    assert outputs[0] == outputs[1]


def test_households_with_typos_are_resolved_whatever_the_headers(crowd):
    rows = crowd(1500)
    named = rows.drop("entity")
    cryptic = named.rename({h: f"c{at}" for at, h in enumerate(named.columns) if at})
    assert f1(samewise.resolve(named), rows) > 0.97
    assert f1(samewise.resolve(cryptic), rows) > 0.97


def test_redundant_and_meaningless_columns_change_nothing(crowd, letters):
    rows = crowd(300).drop("entity")
    padded = rows.with_columns(
        row=pl.int_range(pl.len()),
        country=pl.lit("US"),
        loaded_at=pl.format("2024-01-0{} 10:00:00", pl.int_range(pl.len()) % 3 + 1),
        full_name=pl.format("{} {}", "first_name", "last_name"),
        x=pl.col("address").str.to_uppercase(),
    )
    assert letters(samewise.resolve(padded)) == letters(samewise.resolve(rows))


@pytest.mark.parametrize("name", ["Ottoline Brackenthwaite", "Quenby Optics Ltd", None])
def test_a_flood_of_one_name_or_of_blanks_forms_no_giant_entity(name):
    size = 100_000
    city = name and "Leeds"
    rows = pl.DataFrame({"id": range(size), "name": [name] * size, "city": [city] * size})
    result = samewise.resolve(rows)
    assert result.summary.largest_entity == 1
    assert result.candidates.height <= 10 * size


def test_thousands_of_full_copies_are_one_entity(crowd):
    rows = crowd(50).drop("id", "entity").drop_nulls()
    copies = pl.concat([rows, *[rows.head(1)] * 3000])
    assert samewise.resolve(copies).summary.largest_entity > 3000


def test_one_company_on_many_invoices_is_one_entity():
    suppliers = ["Quenby Optics Ltd", "QUENBY OPTICS", "Orlath Shipping BV"] * 150
    rows = pl.DataFrame({"supplier": suppliers, "amount": [n % 97 / 4 for n in range(450)]})
    assert sorted(samewise.resolve(rows).entities["records"]) == [150, 300]


def test_strangers_are_not_mass_merged_and_the_summary_says_why():
    rng = random.Random(0)
    surnames = [
        f"{a}{b}" for a in ("Bar", "Hol", "Kir", "Mar", "Ros") for b in ("ton", "ley", "by")
    ]
    employers = [f"{name} Optics Ltd" for name in surnames[:12]]
    rows = {"surname": rng.choices(surnames, k=400), "employer": rng.choices(employers, k=400)}
    summary = samewise.resolve(pl.DataFrame(rows)).summary
    assert summary.entities == 400
    assert "cannot tell" in summary.warnings[0]


def test_a_value_that_many_share_is_ignored_and_reported(crowd):
    names = [f"{name} Ltd" for name in crowd(60)["last_name"].unique().sort()[::3]]
    rows = [(name, "https://bigfair.com/list") for name in names] + [(names[0], "own-site.com")]
    result = samewise.resolve(pl.DataFrame(rows, schema=["company", "website"], orient="row"))
    assert result.summary.entities == len(names)
    assert [(v.field, v.value) for v in result.summary.ignored_values] == [
        ("website", "bigfair.com")
    ]


def test_a_veto_yields_only_where_the_data_proves_the_field_noisy(crowd):
    rng = random.Random(1)
    people = crowd(2400).drop_nulls().unique("last_name", keep="first", maintain_order=True)
    people = people.unique("phone", keep="first", maintain_order=True).drop("id", "entity")

    def merges_with_another_birth_date(noise):
        garbled = [
            f"{rng.randint(1900, 1930)}-03-17" if rng.random() < noise else
            born[:-1] + "1" if rng.random() < 0.1 else born
            for born in people["dob"]
        ]  # fmt: skip
        copies = people.with_columns(dob=pl.Series(["1921-04-19", *garbled[1:]]))
        result = samewise.resolve(
            {"a": people.with_row_index("id"), "b": copies.with_row_index("id")}
        )
        return result.explain("a:0", "b:0").outcome == "merge"

    assert not merges_with_another_birth_date(noise=0)
    assert merges_with_another_birth_date(noise=0.12)


def test_one_setting_trades_recall_for_precision(crowd):
    rows = crowd(600).drop("entity")
    counts = [
        samewise.resolve(rows, merge_probability=p).summary.entities for p in (0.8, 0.99, 0.9999)
    ]
    assert counts[0] < counts[1] < counts[2]
