"""Decide which columns name a source's own entities, and whether those are people or companies."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samewise.arrays.words import HAS_DIGIT
from samewise.fields.company_name import has_legal_form, looks_corporate
from samewise.fields.kind import Sample
from samewise.fields.person_name import given_lean, looks_personal, share_listed
from samewise.fields.word_lists import read_groups
from samewise.formats.headers import header_words
from samewise.formats.inference.guess import NAME_KINDS, UNTYPED_KINDS, Guess
from samewise.formats.mapping import name_kind
from samewise.formats.row_types import could_be_personal
from samewise.schema.settings import ANY_NAME, BUILT_IN_TYPES, TYPE_COLUMN, EntityType

_PERSONAL_KINDS = ("birth_date", "gender")
_CORPORATE_KINDS = ("website", "register_number")
_REGISTRY_WORDS = {"jurisdiction", "incorporation", "lei"}


class NameMix(NamedTuple):
    """How many sampled names look like what."""

    total: int = 0
    corporate: int = 0
    personal: int = 0
    could_be_personal: int = 0

    @classmethod
    def of(cls, guesses: Sequence[Guess]) -> NameMix:
        return cls(*map(sum, zip(cls(), *map(cls._of_one, guesses), strict=True)))

    @classmethod
    def _of_one(cls, guess: Guess) -> NameMix:
        words = guess.sample.words
        corporate, formed = looks_corporate(words), has_legal_form(words) & ~looks_personal(words)
        if 2 * formed.sum() >= words.count:  # so many people's initials would not spell one
            corporate |= formed
        possible = could_be_personal(words) & ~corporate
        personal = looks_personal(words) & ~corporate
        return cls(words.count, int(corporate.sum()), int(personal.sum()), int(possible.sum()))


def _kind_by_values(mix: NameMix, others: list[Guess]) -> tuple[str, EntityType]:
    """The kind of a column of names, and the type of a name that shows no sign of either."""
    corporate, personal = (count / max(mix.total, 1) for count in (mix.corporate, mix.personal))
    kinds = {guess.kind for guess in others}
    about_people = bool(kinds.intersection(_PERSONAL_KINDS))
    is_registered = any(_REGISTRY_WORDS.intersection(header_words(g.header)) for g in others)
    about_companies = (
        is_registered or bool(kinds.intersection(_CORPORATE_KINDS))
    ) and not about_people
    unlisted_people = mix.could_be_personal > 0.85 * mix.total and not about_companies
    if any(g.kind == "register_number" and g.fill_rate > 0.9 for g in others) and not about_people:
        return "company_name", "company"
    if not (about_people or unlisted_people or personal >= (0.6 if about_companies else 0.25)):
        return "company_name", "company"
    if corporate < 0.02:
        return "person_name", "person"
    return ANY_NAME, "person" if personal > 2 * corporate else "company"


def _called(source: str) -> list[EntityType]:
    words, groups = set(header_words(source)), read_groups("entity_types")
    return [t for t in BUILT_IN_TYPES if not words.isdisjoint(groups[f"list of {t}"])]


def _kind_in_small_list(
    mix: NameMix, everywhere: NameMix, others: list[Guess], source: str
) -> tuple[str, EntityType]:
    """Too few names to judge alone, unless the list's own name or its legal forms tell."""
    called = _called(source)
    if called == ["person"]:
        return ANY_NAME if mix.corporate else "person_name", "person"
    has_only_companies = mix.corporate and not mix.personal
    if called == ["company"] or has_only_companies:
        return _kind_by_values(mix._replace(personal=0, could_be_personal=0), others)
    return _kind_by_values(everywhere, others)


def allow_for_people(guesses: list[Guess], source: str, has_people: bool) -> None:
    """Decide the type of each row of a list of companies that may hold their owners too.

    Beside a source that `has_people`, only a list in which no name is plainly a company's may.
    """
    for guess in guesses if _called(source) != ["company"] else ():
        if guess.kind == "company_name" and [hint.kind for hint in guess.hints[:1]] == [ANY_NAME]:
            mix = NameMix.of([guess])
            if (mix.personal or mix.could_be_personal) and not (has_people and mix.corporate):
                guess.become(ANY_NAME)


def _adopt_unrecognised(guesses: list[Guess]) -> None:
    """Names in a language that the word lists lack are found by their place in the table."""
    free = [g for g in guesses if g.kind in UNTYPED_KINDS and g.is_wordy and not g.by_header]
    names = [g for g in guesses if g.kind in NAME_KINDS]
    parts = {g.part for g in names}
    if len(parts) == 1 and parts <= {"given", "family"}:
        at = guesses.index(names[0])
        step = 1 if "given" in parts else -1
        beside = [guesses[i] for i in (at + step, at - step) if 0 <= i < len(guesses)]
        for guess in beside:
            if guess in free and guess.words_per_cell < 2.2 and guess.variety > 0.05:
                return guess.become("person_name", "family" if "given" in parts else "given")
    if any((g.by_header or g.part != "whole") and not g.is_about_another for g in names):
        return None
    varied = [g for g in free if g.variety > 0.3 and g.fill_rate > 0.5]
    leftmost = next((g for g in guesses if g in varied or g in names), None)
    if leftmost in varied and all(leftmost.cells.distinct > g.cells.distinct for g in names):
        after = guesses[guesses.index(leftmost) + 1 :][:1]
        if (
            after
            and after[0] in varied
            and max(leftmost.words_per_cell, after[0].words_per_cell) < 1.2
        ):
            leftmost.become("person_name", "given")
            return after[0].become("person_name", "family")
        leftmost.become(ANY_NAME)
    return None


def _find_middle_names(guesses: list[Guess]) -> None:
    """Initials or given names that directly follow the given names."""
    for given, guess in pairwise(guesses):
        is_unsure = not guess.by_header or guess.has_vague_header
        if given.part != "given" or not is_unsure or guess.words_per_cell > 1.3:
            continue
        words = guess.sample.words
        fits = (
            guess.sample.share_owning(words, (given_lean(words) > 1) & ~words.has(HAS_DIGIT)) > 0.6
        )
        has_family = any(g.part == "family" and g is not guess for g in guesses)
        if fits and has_family and guess.kind != "gender" and len(set(guess.sample.values)) > 5:
            guess.become("person_name", "middle")
            guess.by_header = given.by_header


def _shares_words(guess: Guess, others: list[Guess]) -> bool:
    """Whether a column is another form of the others, or is filled only where they are not."""
    filled = np.any([other.cells.codes >= 0 for other in others], axis=0)
    rows = guess.sample_rows[filled.take(guess.sample_rows)]
    if len(rows) < 0.5 * len(guess.sample_rows):
        return True
    own, *theirs = (Sample(g.cells.at(rows)).words for g in (guess, *others))
    their_words = np.concatenate([words.hash + words.owner for words in theirs])
    return len(set(own.owner[np.isin(own.hash + own.owner, their_words)])) > 0.6 * len(rows)


def _main_names(names: list[Guess]) -> list[Guess]:
    """The columns most surely the rows' own name: by their headers, or else by their variety."""
    if sure := [g for g in names if g.by_header and not (g.has_vague_header or g.hinted("alias"))]:
        missing = {"given", "family"} - {g.part for g in sure}
        halves = [g for g in names if g.part in missing] if len(missing) == 1 else []
        return sure + halves[:1]
    names = [g for g in names if g.has_vague_header] or names
    parts = [_fullest([g for g in names if g.part == part]) for part in {g.part for g in names}]
    whole = next((g for g in parts if g.part == "whole"), None)
    pieces = [g for g in parts if g is not whole]
    if whole and (
        len(pieces) < 2 and all(whole.cells.distinct >= g.cells.distinct for g in pieces)
    ):
        return [whole]
    return pieces


def _drop_other_parties(guesses: list[Guess]) -> None:
    """Names of directors, parents or employers are evidence about an entity, not its name."""
    names = [g for g in guesses if g.kind in NAME_KINDS]
    own = [g for g in names if not g.is_about_another]
    own = own or [g for g in names if g.variety > 0.5 and g.fill_rate > 0.5]
    main = _main_names(own)
    whole = (g for g in own if g.part == "whole" and g not in main)
    kept = main + [g for g in whole if g.hinted("alias") or _shares_words(g, main)]
    is_guessed = kept and not any(g.by_header for g in main)
    if is_guessed and np.any([g.cells.codes >= 0 for g in kept], axis=0).mean() < 0.5:
        kept = []
    for guess in names:
        if guess not in kept:
            guess.become_other_party()


def _fullest(guesses: list[Guess]) -> Guess:
    """The leftmost column that is nearly as varied as any."""
    most = max(guess.cells.distinct for guess in guesses)
    return next(guess for guess in guesses if guess.cells.distinct >= 0.6 * most)


def _complete_parts(names: list[Guess]) -> None:
    """Beside a surname column, a "name" of one word is the given name, and the reverse."""
    missing = {"given", "family"} - {g.part for g in names}
    short = [g for g in names if g.kind == ANY_NAME and g.by_header and g.words_per_cell < 1.7]
    if not any(g.by_header for g in names if g.part != "whole"):
        # "Gold" and "Silver" are surnames too, so then the name itself must look the part.
        lists = [f"{part}_names" for part in missing]
        short = [g for g in short if any(share_listed(g.sample, own) >= 0.5 for own in lists)]
    if len(missing) == 1 and short:
        short[0].become("person_name", missing.pop())
    if not {"given", "family", "whole"} & {g.part for g in names if g.kind != "company_name"}:
        for guess in names:
            if guess.part != "whole":
                guess.become_untyped()


def _filled_together(people: list[Guess], companies: list[Guess]) -> bool:
    a, b = (np.any([g.cells.codes >= 0 for g in side], axis=0) for side in (people, companies))
    return bool((a & b).sum() > 0.5 * min(a.sum(), b.sum()))


def _keep_one_side(guesses: list[Guess], people: list[Guess], companies: list[Guess]) -> None:
    """Rows that name both are people with an employer, or companies with a contact."""
    kinds = {g.kind for g in guesses}
    is_about_people = (
        bool(kinds.intersection(_PERSONAL_KINDS))
        or ("register_number" not in kinds and any(g.part != "whole" for g in people))
        or guesses.index(people[0]) < guesses.index(companies[0])
    )
    for guess in companies if is_about_people else people:
        guess.become_other_party()


def choose_name_columns(guesses: list[Guess]) -> None:
    """Leave name kinds only on the columns that name the rows' own entities."""
    for guess in guesses:
        if (
            guess.kind == ANY_NAME
            and guess.header.lower() == "title"
            and guess.words_per_cell < 1.3
        ):
            guess.become("person_name", "title")
    _adopt_unrecognised(guesses)
    _find_middle_names(guesses)
    _complete_parts([g for g in guesses if g.kind in NAME_KINDS and not g.is_about_another])
    _drop_other_parties(guesses)


def impose_type(guesses: list[Guess], entity_type: EntityType) -> None:
    """Make the names those of this type. Names of the other sort beside them are someone else's."""
    if any(guess.kind == TYPE_COLUMN for guess in guesses):
        return
    own, names = name_kind(entity_type), [guess for guess in guesses if guess.kind in NAME_KINDS]
    kinds = {guess.kind for guess in names if not guess.hinted("alias")}
    for guess in names:
        is_second = guess.kind == ANY_NAME and own in kinds and not guess.hinted("alias")
        if is_second or (guess.kind not in (own, ANY_NAME) and kinds & {own, ANY_NAME}):
            guess.become_other_party()
        elif guess.part == "whole":
            guess.become(own)


def settle_type(guesses: list[Guess], everywhere: NameMix, source: str) -> EntityType:
    """Give each name column its kind. Returns the type of rows that show no sign of their own.

    `everywhere` describes the names of all sources, for a source too small to judge alone.
    """
    has_type_column = any(g.kind == TYPE_COLUMN for g in guesses)
    undecided = [g for g in guesses if g.kind == ANY_NAME]
    default: EntityType | None = None
    for guess in sorted(undecided, key=lambda g: g.hinted("alias")):
        decided = [
            g for g in guesses if g.kind in NAME_KINDS and g is not guess and g not in undecided
        ]
        if guess.hinted("alias") and (decided or default):
            continue
        mix = NameMix.of([guess])
        kind, default = (
            _kind_by_values(mix, guesses)
            if mix.total >= 30
            else _kind_in_small_list(mix, everywhere, guesses, source)
        )
        guess.become(ANY_NAME if has_type_column else kind)
    people, companies = ([g for g in guesses if g.kind == k] for k in NAME_KINDS[1:])
    if people and companies and not has_type_column and _filled_together(people, companies):
        _keep_one_side(guesses, people, companies)
    filled = [
        max((g.cells.filled for g in guesses if g.kind == k), default=0) for k in NAME_KINDS[1:]
    ]
    if not any(filled):
        kinds = {g.kind for g in guesses if g.fill_rate > 0.5}
        about_people = kinds & {*_PERSONAL_KINDS, "email"} or not kinds & {
            *_CORPORATE_KINDS,
            "address",
        }
        return default or ("person" if about_people else "company")
    if not all(filled) and not has_type_column:
        for alias in (g for g in guesses if g.kind == ANY_NAME and g.hinted("alias")):
            alias.become(NAME_KINDS[1] if filled[0] else NAME_KINDS[2])
    return "person" if filled[0] >= filled[1] else "company"
