"""A policy: stated rules that decide matches, in place of learnt weights."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from samewise.schema.strict import Strict

Share = Annotated[float, Field(ge=0, le=1)]
Form = Literal[
    "cleaned",
    "text",
    "signs",
    "number",
    "country",
    "jurisdiction",
    "point",
    "sorted_parts",
    "first_and_last",
    "middle_initials",
]
Measure = Literal["jaro_winkler", "levenshtein", "trigram", "words", "overlap"]
AddressField = Literal["address", "city", "postcode", "region", "coordinates", "country"]

NAME_VALUE = "name"  # the value that tells whether the holders of another one are unrelated
KEY_PIECE = re.compile(r"\{([^{}:]+)(?::(\d{1,2}))?\}")


class Value(Strict):
    """What a rule compares: a field, how it is normalised, and when two agree."""

    fields: tuple[str, ...] = ()  # the first that a record has; by default the value's own name
    optional: bool = False
    aliases: bool = False
    prefer_headers: tuple[str, ...] = ()
    split: str = ""
    form: Form = "cleaned"
    piece: str | None = None
    remove: str = Field(default="", pattern=r"^[ -~]*$")
    suffixes: str | None = None  # the name of a word list, as is `ignore`
    ignore: str | None = None
    starts_with: str = ""
    compare: Literal["equal", "start", "first_words", "words"] = "equal"
    shortest_word: int = Field(default=1, ge=1, le=100)
    metres: float = Field(default=100, ge=1, le=1e6)
    measures: tuple[Measure, ...] = ()
    shared_from: int | None = Field(default=None, ge=2)
    shared_if_names_differ: bool = False
    unique: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether two agree only if they are equal."""
        return self.compare == "equal" and self.form != "point"

    @property
    def can_be_shared(self) -> bool:
        return bool(self.shared_from or self.shared_if_names_differ or self.unique)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.can_be_shared and not self.is_exact:
            raise ValueError("only a value that is compared as equal can be shared or unique")
        if "overlap" in self.measures and self.measures[1:]:
            raise ValueError("overlap compares whole lists, so it goes with no other measure")
        if (self.remove and self.form != "text") or (self.piece and self.form != "cleaned"):
            raise ValueError('remove needs form = "text", and piece needs form = "cleaned"')
        return self


class Rule(Strict):
    """Fires if all its conditions hold. Without `then`, it raises the score to its confidence."""

    name: str = Field(min_length=1)
    same: tuple[str, ...] = ()  # all of these
    different: tuple[str, ...] = ()  # any of these
    unless_different: tuple[str, ...] = ()
    neither: tuple[str, ...] = ()  # both lack all of these
    similar: str | None = None
    at_least: Share = 0
    at_most: Share = 1
    then: Literal["merge", "ask", "review", "apart"] | None = None
    confidence: Share | None = None
    is_key: bool = False

    @property
    def only_objects(self) -> bool:
        """Such a rule holds between whole entities too."""
        return not (self.same or self.similar or self.unless_different or self.neither)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not (self.same or self.similar or (self.different and self.then in ("apart", "review"))):
            raise ValueError(f"rule {self.name!r} needs `same` or `similar`")
        if self.then is None and self.confidence is None:
            raise ValueError(f"rule {self.name!r} needs `then` or `confidence`")
        if self.then == "apart" and not self.only_objects:
            raise ValueError(f"rule {self.name!r} is a veto, so `different` is its only condition")
        if bool(self.similar) != (self.at_least > 0) or self.at_least > self.at_most:
            raise ValueError(f"rule {self.name!r}: `similar` goes with 0 < at_least <= at_most")
        return self


class Part(Strict):
    """One term of the score: the mean similarity of those of its values that both sides have."""

    weight: float = Field(gt=0, le=1e6)
    values: tuple[str, ...] = Field(min_length=1)
    needs: str | None = None  # without this value on both sides, the part is missing
    required: bool = False  # without this part there is no score
    alone: Literal["merge", "review"] = "merge"  # if no other part agrees


class Band(Strict):
    name: str = Field(min_length=1)
    at_least: float = Field(gt=0, le=1)
    then: Literal["merge", "ask", "review", "keep"]


class Policy(Strict):
    """Without rules or parts, an entity type is resolved by learnt weights."""

    blocking: tuple[tuple[str, ...], ...] = ()  # each key is the first template that can be filled
    own_candidates: bool = True
    unless_different: tuple[str, ...] = ()  # no score merges two that differ in one of these
    torn: Literal["review", "best"] = "review"
    values: dict[str, Value] = {}
    rules: tuple[Rule, ...] = Field(default=(), max_length=200)
    parts: dict[str, Part] = {}
    bands: tuple[Band, ...] = Field(default=(), max_length=20)

    @property
    def decides(self) -> bool:
        return bool(self.rules or self.parts)

    def fields_of(self, value: str) -> tuple[str, ...]:
        return self.values[value].fields or (value,)

    @property
    def word_lists(self) -> set[str]:
        return {name for v in self.values.values() for name in (v.suffixes, v.ignore) if name}

    def _named_values(self) -> Iterator[str | None]:
        yield from self.unless_different
        for rule in self.rules:
            yield from (*rule.same, *rule.different, *rule.unless_different, *rule.neither)
            yield rule.similar
        for part in self.parts.values():
            yield from (*part.values, part.needs)
        for template in (template for key in self.blocking for template in key):
            yield from (name for name, _ in KEY_PIECE.findall(template))
        if any(v.shared_from or v.shared_if_names_differ for v in self.values.values()):
            yield NAME_VALUE

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for name in filter(None, self._named_values()):
            if name not in self.values:
                raise ValueError(f"{name!r} is not among its values ({', '.join(self.values)})")
        for template in (template for key in self.blocking for template in key):
            if not KEY_PIECE.search(template) or {"{", "}"} & set(KEY_PIECE.sub("", template)):
                raise ValueError(f"write a blocking key as in 'x:{{name:3}}', not {template!r}")
        if not all(self.blocking):
            raise ValueError("a blocking key needs a template")
        if not self.bands and (not self.rules or any(rule.then is None for rule in self.rules)):
            if self.decides:
                raise ValueError("a score needs bands")
            if self.values:
                raise ValueError("values need rules or parts that compare them")
        if any(high.at_least <= low.at_least for high, low in pairwise(self.bands)):
            raise ValueError("each band must start below the one before it")
        if len({rule.name for rule in self.rules}) < len(self.rules):
            raise ValueError("two rules have one name")
        return self


class Merit(Strict):
    """One reason to prefer an address."""

    columns: tuple[str, ...] = ()  # headers, as patterns
    order: tuple[str, ...] = ()  # how the best cells start; without it, the highest number wins
    has: tuple[AddressField, ...] = ()  # the more the better

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if bool(self.columns) == bool(self.has):
            raise ValueError("give either `columns` or `has`")
        return self


class Addresses(Policy):
    """Which addresses of one entity are one place, and which of them is the golden one."""

    of: str = "company"
    prefer: tuple[Merit, ...] = ()
