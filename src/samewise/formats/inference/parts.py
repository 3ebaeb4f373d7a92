"""Find the columns that make up one value together: dates, coordinates, addresses, identifiers."""

import datetime as dt
from collections import Counter
from itertools import pairwise, permutations

from samewise.fields.date import years_of
from samewise.fields.registry import KINDS
from samewise.formats.headers import field_name, header_words
from samewise.formats.inference.guess import IDENTIFIER_KINDS, UNTYPED_KINDS, Guess
from samewise.schema.settings import EntityType

_DATE_PARTS = ("day", "month", "year")


def _fits_date_part(guess: Guess, part: str) -> bool:
    numbers = guess.whole_numbers
    if not numbers or guess.kind not in (*UNTYPED_KINDS, "date"):
        return False
    low, high = numbers[len(numbers) // 10], numbers[len(numbers) * 9 // 10]
    if part in header_words(guess.header):
        return True
    if part == "year":
        return low > 1500 and high <= dt.date.today().year
    return 7 <= high <= 12 if part == "month" else 12 < high <= 31


def _join_date_parts(guesses: list[Guess]) -> None:
    for trio in zip(guesses, guesses[1:], guesses[2:], strict=False):
        for order in permutations(_DATE_PARTS):
            if all(map(_fits_date_part, trio, order, strict=True)):
                for guess, part in zip(trio, order, strict=True):
                    guess.become("date", part, field_name(trio[order.index("year")].header))
                break
    parts = {g.part: g for g in guesses if g.kind == "birth_date"}
    if "month" in parts and "whole" in parts and parts["whole"].whole_numbers[-1:] < [32]:
        parts["whole"].become("birth_date", "day")


def _join_coordinates(guesses: list[Guess]) -> None:
    def is_degrees(guess: Guess, limit: int) -> bool:
        fits = guess.sample.share_matching(r"-?\d{1,3}\.\d{3,}") > 0.8
        whole = [
            abs(int(v.partition(".")[0]))
            for v in guess.sample.values
            if v.partition(".")[0].lstrip("-").isdigit()
        ]
        return fits and not guess.by_header and 1 < max(whole) <= limit

    for a, b in pairwise(guesses):
        for north, east in ((a, b), (b, a)):
            if (
                "coordinates" not in (a.kind, b.kind)
                and is_degrees(north, 90)
                and is_degrees(east, 180)
            ):
                north.become("coordinates", "latitude")
                east.become("coordinates", "longitude")


def _join_address(guesses: list[Guess]) -> None:
    for number, street in pairwise(guesses):
        lacks_number = street.kind == "address" and street.sample.share_matching(r".*\d.*") < 0.3
        if (
            lacks_number
            and number.kind == "category"
            and number.sample.share_matching(r"\d{1,5}\w?") > 0.8
        ):
            number.become("address", "number")
    for number, street in pairwise(guesses):
        are_free = (
            number.kind == "category" and street.kind in UNTYPED_KINDS and not street.by_header
        )
        numbers = number.whole_numbers if are_free and not number.by_header else []
        are_house_numbers = (
            numbers and numbers[0] < 30 and 120 < numbers[-1] < 10_000 and number.variety < 0.9
        )
        if are_house_numbers and street.is_wordy and not any(g.kind == "address" for g in guesses):
            number.become("address", "number")
            street.become("address", "street")
    lines = [g for g in guesses if g.kind == "address"]
    if any(g.part != "whole" for g in lines) and not any(g.part == "street" for g in lines):
        for guess in lines:
            if guess.part == "whole":
                guess.become("address", "street")
    if not any(g.part in ("whole", "street") for g in lines):
        for guess in lines:
            guess.become_untyped()


def _attach_qualifiers(guesses: list[Guess]) -> None:
    """A scheme or jurisdiction belongs to the number with the most similar header."""
    numbers = [g for g in guesses if g.kind in IDENTIFIER_KINDS and g.part == "whole"]
    for guess in guesses:
        if guess.kind in IDENTIFIER_KINDS and guess.part != "whole":
            words = set(header_words(guess.header))
            owners = [
                g for g in numbers if g.field == guess.field and words & set(header_words(g.header))
            ]
            if owners:
                guess.become(owners[0].kind, guess.part, owners[0].column().field)
            elif KINDS["country"].recognises(guess.sample) > 0.7:
                guess.become("country")
            else:
                guess.become_untyped()


def _keep_one_postcode(guesses: list[Guess]) -> None:
    """Any number of four or five digits looks like one, so without a header only one column is."""
    found = sorted((g for g in guesses if g.kind == "postcode"), key=lambda g: not g.by_header)
    for guess in found[1:]:
        if not guess.by_header and guess.whole_numbers:
            guess.become_untyped()


def join_parts(guesses: list[Guess]) -> None:
    _keep_one_postcode(guesses)
    _join_date_parts(guesses)
    _join_coordinates(guesses)
    _join_address(guesses)
    _attach_qualifiers(guesses)


def settle_birth_dates(guesses: list[Guess], entity_type: EntityType) -> None:
    """Among people, the first unlabelled date that is long ago or spans decades is a birth date."""
    for guess in guesses:
        if guess.kind == "birth_date" and guess.is_about_another:
            guess.become("date")
    if entity_type != "person" or any(g.kind == "birth_date" for g in guesses):
        return
    this_year = dt.date.today().year
    for guess in guesses:
        if (
            guess.kind == "date"
            and guess.part in ("whole", "year")
            and not (guess.by_header and guess.rest)
        ):
            years = years_of(guess.sample)
            named_otherwise = any(hint.kind == "date" and not hint.weak for hint in guess.hints)
            if years and years[len(years) // 2] < this_year - 12 and not named_otherwise:
                pieces = [
                    g
                    for g in guesses
                    if g.kind == "date" and guess.field and g.field == guess.field
                ]
                for piece in pieces or [guess]:
                    piece.become("birth_date", piece.part)
                return


def group_parts(guesses: list[Guess]) -> None:
    """Where a part comes twice (mailing and physical street), the headers sort them."""
    pieces = [g for g in guesses if g.part != "whole" and g.kind not in IDENTIFIER_KINDS]
    for kind in {g.kind for g in pieces}:
        own = [g for g in pieces if g.kind == kind]
        uses = Counter((g.field, g.part) for g in own)
        rests = Counter(g.rest for g in own)
        if max(uses.values()) > 1:
            for guess in own:
                if kind == "person_name" and guess.rest[-1:].isdigit():
                    continue  # a second given name or surname
                starts_own_value = (
                    guess.part == "street"
                    or guess.hinted("alias")
                    or "maiden" in guess.header.lower()
                )
                shares_words = guess.rest and not guess.rest.isdigit() and rests[guess.rest] > 1
                if shares_words or (starts_own_value and uses[guess.field, guess.part] > 1):
                    guess.group = guess.rest or field_name(guess.header)
