"""A first guess at one column, from its header and its values alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samewise.arrays.types import Longs
from samewise.arrays.words import UNBROKEN, Words
from samewise.fields.kind import Sample
from samewise.fields.lexicon import lexicon
from samewise.fields.person_name import given_lean, share_listed
from samewise.fields.registry import KINDS
from samewise.formats.columns import Cells, Sheet
from samewise.formats.headers import Hint, field_name, hints_in
from samewise.schema.settings import ANY_NAME, BUILT_IN_TYPES, IGNORE, TYPE_COLUMN, Column

NAME_KINDS = (ANY_NAME, "person_name", "company_name")
IDENTIFIER_KINDS = ("register_number", "unique_number", "document_number", "identifier")
UNTYPED_KINDS = ("category", "text")
EMPTY = "empty"

_UNMISTAKABLE = (("linkedin", 0.6), ("email", 0.6), ("website", 0.7))
_BY_SHAPE = (("gender", 0.8), ("coordinates", 0.8), ("date", 0.7), ("phone", 0.7))


@dataclass(eq=False)
class Guess:
    """What a column is taken for so far."""

    header: str
    cells: Cells
    sample_rows: Longs
    sample: Sample
    kind: str = "category"
    part: str = "whole"
    field: str | None = None
    group: str | None = None
    by_header: bool = False
    rest: str = ""  # the header's words beyond those that gave the kind
    weakly: bool = False  # the header only hinted
    fallback: bool = False
    note: str | None = None

    @cached_property
    def hints(self) -> list[Hint]:
        return hints_in(self.header)

    def hinted(self, kind: str) -> bool:
        return any(hint.kind == kind for hint in self.hints)

    @cached_property
    def words_per_cell(self) -> float:
        return len(self.sample.words) / max(len(self.sample.values), 1)

    @cached_property
    def is_wordy(self) -> bool:
        return (
            self.sample.share(lambda t: sum(map(str.isalpha, t)) > 2 * sum(map(str.isdigit, t)) + 1)
            > 0.7
        )

    @cached_property
    def whole_numbers(self) -> list[int]:
        """The sample's values in order, if nearly all are whole numbers."""
        numbers = [
            int(v) for v in (v.removesuffix(".0") for v in self.sample.values) if v.isdigit()
        ]
        return sorted(numbers) if len(numbers) >= 0.9 * len(self.sample.values) else []

    @property
    def variety(self) -> float:
        return len(set(self.sample.values)) / max(len(self.sample.values), 1)

    @property
    def fill_rate(self) -> float:
        return self.cells.filled / max(len(self.cells.codes), 1)

    def become(self, kind: str, part: str = "whole", field: str | None = None) -> None:
        self.kind, self.part, self.field = kind, part, field

    def become_untyped(self) -> None:
        self.become("text" if self.words_per_cell > 1.3 and self.is_wordy else "category")

    @property
    def is_about_another(self) -> bool:
        return any(map(self.hinted, ("relation", "employed_by", "led_by")))

    @property
    def has_vague_header(self) -> bool:
        """As "school_name" or "vendor_group", which may name anything."""
        return self.by_header and self.kind in NAME_KINDS and self.weakly and bool(self.rest)

    def become_other_party(self) -> None:
        """For a column of names that are not those of the rows' own entities."""
        if self.hinted("employed_by") or (
            self.kind == "company_name" and not (self.is_about_another or self.has_vague_header)
        ):
            self.become("employer", field="employer")
        elif self.hinted("led_by") and self.part == "whole":
            self.become("officer", field="officer")
        else:
            self.become_untyped()

    def ignore(self, why: str, *, keep_in_output: bool = False) -> None:
        self.become(IGNORE, field=field_name(self.header) if keep_in_output else None)
        self.note, self.fallback, self.group = why, False, None

    def column(self) -> Column:
        field = self.field
        if field is None and self.kind in KINDS and KINDS[self.kind].field is None:
            field = field_name(self.header)
        return Column(
            kind=self.kind, part=self.part, field=field, group=self.group,
            fallback=self.fallback, note=self.note,
        )  # fmt: skip


def _says_type(sample: Sample) -> bool:
    words = Words.split(sample.texts, UNBROKEN)
    plain, body = (
        lexicon("entity_types", *heads).holds(words) for heads in (BUILT_IN_TYPES, ["body"])
    )
    return bool(plain.any()) and sample.share_owning(words, plain | body) >= 0.8


def _fits(hint: Hint, guess: Guess) -> bool:
    sample = guess.sample
    if hint.kind == TYPE_COLUMN:
        return _says_type(sample)
    if hint.kind == "birth_date" and hint.part != "whole":
        return (
            sample.share_matching(r"\d{1,4}(\.0)?" + r"|[a-z]{3,10}" * (hint.part == "month"))
            >= 0.5
        )
    if hint.part == "unit" and hint.weak and hint.rest:
        return False
    if hint.kind == "identifier":
        return _looks_like_identifier(guess)
    kind = KINDS.get("company_name" if hint.kind == ANY_NAME else hint.kind)
    return kind is not None and kind.accepts(sample) >= (0.5 if hint.weak else 0.3)


def _qualifies_identifier(guess: Guess) -> bool:
    """Headers such as passport_country and id_type."""
    owner = next((hint for hint in guess.hints if hint.kind in IDENTIFIER_KINDS), None)
    part = next((p for p in ("jurisdiction", "scheme") if guess.hinted(f"{p}_of")), None)
    if owner is None or part is None or guess.sample.share_matching(r".*\d{4}.*") > 0.5:
        return False
    guess.become(owner.kind, part, owner.field)
    return True


def _names_countries(guess: Guess) -> bool:
    """As under "Country/Region" and "Location". Short codes could be states."""
    if not any(map(guess.hinted, ("region", "address"))):
        return False
    country, region = (KINDS[kind].recognises(guess.sample) for kind in ("country", "region"))
    return country >= 0.9 and max(region, guess.sample.share_matching(r"...?")) < 0.5


def _by_header(guess: Guess) -> bool:
    if _qualifies_identifier(guess):
        return True
    if {"given", "family"} <= {hint.part for hint in guess.hints} and guess.words_per_cell > 1.5:
        guess.become("person_name")
        return True
    for hint in guess.hints:
        if hint.kind == "other" and not _says_type(guess.sample):
            guess.become_untyped()
            return True
        if (hint.weak or hint.kind == "region") and _names_countries(guess):
            guess.become("country")
            return True
        if _fits(hint, guess):
            guess.become(hint.kind, hint.part, hint.field)
            guess.rest, guess.weakly = hint.rest, hint.weak
            return True
    if any(map(guess.hinted, ("alias", "employed_by", "led_by"))) and guess.is_wordy:
        guess.become(ANY_NAME)
        return True
    return False


def _looks_like_identifier(guess: Guess) -> bool:
    """Varied codes, as opposed to amounts, which tend to be round."""
    sample = guess.sample
    codes = KINDS["identifier"].recognises(sample) >= 0.7 and guess.variety > 0.2
    return codes and sample.share_matching(r"\d+00") < 0.3


def _by_words(guess: Guess) -> None:
    sample = guess.sample
    share = {k: KINDS[k].recognises(sample) for k in ("company_name", "person_name", "city")}
    given = sample.share_owning(
        sample.words, (given_lean(sample.words) > 1) & sample.words.is_first
    )
    short = guess.words_per_cell < 1.5
    if share["city"] >= 0.3 and share["city"] > max(
        given, 0.6 * share_listed(sample, "family_names")
    ):
        guess.become("city")
    elif share["company_name"] >= 0.25 or (share["person_name"] >= 0.4 and not short):
        guess.become(ANY_NAME)
    elif short and given >= 0.45:
        guess.become("person_name", "given")
    elif short and share_listed(sample, "family_names") >= 0.4 and guess.variety > 0.05:
        guess.become("person_name", "family")
    else:
        guess.become_untyped()


def _by_values(guess: Guess) -> None:
    sample = guess.sample
    for kind, enough in _BY_SHAPE:
        if KINDS[kind].recognises(sample) >= enough:
            return guess.become(kind)
    country, region = (KINDS[kind].recognises(sample) for kind in ("country", "region"))
    if max(country, region) >= 0.75:
        return guess.become("country" if country >= region else "region")
    numbers = np.array(guess.whole_numbers)
    are_years = len(numbers) and np.mean((numbers > 1700) & (numbers < 2100)) > 0.9
    if _says_type(sample):
        guess.become(TYPE_COLUMN)
    elif (
        KINDS["postcode"].recognises(sample) >= 0.8
        and not are_years
        and sample.share_matching(r"\d+00") < 0.5
    ):
        guess.become("postcode")
    elif KINDS["address"].recognises(sample) >= 0.45:
        guess.become("address")
    elif _looks_like_identifier(guess):
        guess.become("identifier")
    elif guess.is_wordy:
        _by_words(guess)
    return None


def _is_row_number(guess: Guess) -> bool:
    numbers, cells = guess.whole_numbers, guess.cells
    if not numbers or cells.distinct < len(cells.codes):
        return False
    counts_up = numbers[-1] - numbers[0] < 1.5 * cells.distinct and cells.distinct > 1
    named = any(hint.kind in KINDS and not hint.weak for hint in guess.hints)
    return guess.hinted("row_number") or (counts_up and not named)


def _is_load_time(guess: Guess) -> bool:
    if guess.hinted("load_time"):
        return guess.sample.share_matching(r".*\d.*") > 0.5
    has_time = guess.sample.share_matching(r"[\w/.-]{6,11}[t ](?!00:00)\d\d?:\d\d.*") > 0.5
    return has_time and not guess.hinted("birth_date")


def guess_column(sheet: Sheet, header: str) -> Guess:
    cells = sheet.columns[header]
    rows = sheet.sample_rows(header)
    sample = Sample(cells.at(rows))
    guess = Guess(header, cells, rows, sample)
    plain = next((k for k, enough in _UNMISTAKABLE if KINDS[k].recognises(sample) >= enough), None)
    if not cells.filled:
        guess.ignore(EMPTY)
    elif _is_row_number(guess):
        guess.ignore("row number")
    elif sample.share_matching(r"true|false|yes|no|[ynx]") > 0.95:
        guess.by_header = True
    elif _is_load_time(guess):
        guess.ignore("load timestamp")
    elif plain and not any(hint.kind in NAME_KINDS and not hint.rest for hint in guess.hints):
        guess.become(plain)
    elif _by_header(guess):
        guess.by_header = True
    else:
        _by_values(guess)
    is_borrowed = guess.is_about_another or (guess.kind == "website" and guess.hinted("other"))
    if guess.kind in (*IDENTIFIER_KINDS, "website") and is_borrowed:
        guess.become_untyped()  # a parent's number is shared by all its children
    return guess
