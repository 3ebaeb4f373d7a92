import csv
import io
import random
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

import samewise

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

GIVEN = [
    "Amara",
    "Boris",
    "Celia",
    "Dmitri",
    "Edith",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jonas",
    "Katya",
    "Lionel",
    "Maren",
    "Nils",
]
SYLLABLES = [
    "bar",
    "cor",
    "del",
    "fen",
    "gal",
    "hol",
    "kir",
    "lom",
    "mar",
    "nes",
    "pol",
    "quil",
    "ros",
    "tav",
    "ulm",
    "ver",
    "wick",
    "zan",
]


@pytest.fixture
def examples():
    return sorted((Path(__file__).parents[1] / "examples").glob("*.csv"))


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="list.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def frame():
    def parse(text):
        header, *rows = csv.reader(io.StringIO(text.strip()))
        return pl.DataFrame(rows, schema=dict.fromkeys(header, pl.String), orient="row")

    return parse


@pytest.fixture
def letters():
    """A result's entities as letters, in order of numeric id: "a a b"."""

    def as_letters(result):
        found = sorted(result.clusters.select("id", "entity").rows(), key=lambda row: int(row[0]))
        names = {}
        return " ".join(names.setdefault(entity, chr(97 + len(names))) for _, entity in found)

    return as_letters


@pytest.fixture
def reading(frame):
    """How each column of a CSV text is read: "kind", or "kind/part"."""

    def read(text):
        columns = samewise.profile(frame(text)).settings.sources["frame1"].columns
        return {h: c.kind + (f"/{c.part}" if c.part != "whole" else "") for h, c in columns.items()}

    return read


@pytest.fixture(scope="session")
def crowd():
    """Invented people with typos, gaps and households. `entity` holds the truth."""

    def make(size, seed=0):
        rng = random.Random(seed)

        def word():
            return "".join(rng.choices(SYLLABLES, k=3)).title()

        def slip(text):
            at = rng.randrange(1, len(text) - 1)
            return text[:at] + text[at + 1 :] if rng.random() < 0.15 else text

        rows = []
        for person in range(size):
            if person % 3 != 1:
                family, street = word(), f"{rng.randint(1, 200)} {word()} Road"
                phone = f"(415) {rng.randint(200, 999)}-{rng.randint(1000, 9999)}"
            given = GIVEN[person % len(GIVEN)]
            born = f"{rng.randint(1940, 2000)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            for _ in range(rng.choice([1, 1, 2, 3])):
                details = [value if rng.random() < 0.8 else None for value in (born, street, phone)]
                rows.append((str(len(rows)), slip(given), slip(family), *details, str(person)))
        columns = "id", "first_name", "last_name", "dob", "address", "phone", "entity"
        return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")

    return make
