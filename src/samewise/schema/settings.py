"""Settings: how each source's columns are read, and where the thresholds lie."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field, ValidationError, model_validator

from samewise.schema.errors import SettingsError
from samewise.schema.ownership import Listing, OwnershipRules
from samewise.schema.policy import Addresses, Policy
from samewise.schema.presets import NO_POLICY, over_preset, overlaid
from samewise.schema.strict import Strict

EntityType = str
BUILT_IN_TYPES = ("person", "company")
Preference = Literal["recency", "agreement", "completeness"]
IdScheme = Literal["samewise", "zavod"]

# Column kinds that are not kinds of value.
IGNORE = "ignore"
TYPE_COLUMN = "entity_type"
ANY_NAME = "any_name"


class Column(Strict):
    """What one column means."""

    kind: str
    field: str | None = None
    part: str = "whole"
    group: str | None = None
    order: Literal["dmy", "mdy"] | None = None
    scheme: str | None = None  # of every code in the column
    fallback: bool = False
    note: str | None = None

    @property
    def is_carried(self) -> bool:
        """Whether it is no evidence, but still gives entities a value."""
        return self.kind == IGNORE and bool(self.field)


class IdRecipe(Strict):
    """How to make each row's id from its cells. Name and prefix default to the source's name."""

    columns: tuple[str, ...] = Field(min_length=1)
    dataset: str | None = None
    prefix: str | None = None
    scheme: IdScheme = "samewise"


class FieldRule(Strict):
    """How one field's golden value is kept."""

    prefer: tuple[Preference, ...] | None = None
    significant: bool = False  # disagreement is a conflict
    hold: bool = False  # changes wait for approval


class Completeness(Strict):
    """What each thing that a company's record has counts towards its being the canonical one."""

    enrichment: float = 4
    domain: float = 3
    country: float = 1
    city: float = 1
    contacts: float = 0.5  # each
    industry: float = 1
    size: float = 1


class Source(Strict):
    """How one source is read. Whatever is left out is inferred; `id = ""` means no id column."""

    id: str | None = None
    type: EntityType | None = None
    id_from: IdRecipe | None = None
    global_prefixes: tuple[str, ...] = ()
    trust: float = Field(default=0.5, ge=0, le=1)
    listing: Listing | None = None  # what being in this source says of a record
    supplies: tuple[str, ...] = ()  # fields that every record should have
    references: dict[str, str] = {}  # columns of ids, with the source they point into or ""
    columns: dict[str, Column] = {}

    def under(self, other: Source) -> Source:
        """These settings, except where `other` sets something."""
        changes = {name: getattr(other, name) for name in other.model_fields_set}
        if "id_from" in changes and "id" not in changes:
            changes["id"] = None
        prefixes = tuple(sorted({*self.global_prefixes, *other.global_prefixes}))
        combined = {"columns": self.columns | other.columns, "global_prefixes": prefixes}
        return self.model_copy(update=changes | {n: own for n, own in combined.items() if own})

    @property
    def is_mixed(self) -> bool:
        """Whether each row's type is decided on its own."""
        kinds = {column.kind for column in self.columns.values()}
        return bool(kinds & {TYPE_COLUMN, ANY_NAME}) or {"person_name", "company_name"} <= kinds


class Llm(Strict):
    """How the LLM is asked. No setting turns it on."""

    model: str = Field(default="claude-sonnet-5-6", min_length=1)
    base_url: str | None = Field(default=None, pattern=r"^https?://[^\s/]+\S*$")
    confidence: float = Field(default=0.8, gt=0, le=1)
    budget: int = Field(default=500, ge=0)
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=60, gt=0, le=600)
    max_tokens: int = Field(default=2000, ge=1, le=100_000)

    def with_budget(self, budget: int | None) -> Llm:
        return self if budget is None else validated(Llm, dict(self) | {"budget": budget}, "llm")


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from error


def validated[Model: Strict](model: type[Model], content: dict[str, Any], origin: str) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = ([".".join(map(str, e["loc"])), e["msg"]] for e in error.errors())
        message = "; ".join(": ".join(filter(None, fault)) for fault in faults)
        raise SettingsError(f"{origin}: {message.replace('Value error, ', '')}") from error


class Settings(Strict):
    """Everything that can be set for a run. With `preset`, the rest changes that preset."""

    link: bool = False
    merge_probability: float = Field(default=0.8, gt=0, lt=1)
    review_probability: float = Field(default=0.1, gt=0, lt=1)
    global_prefixes: tuple[str, ...] = ("lei",)
    prefer: tuple[Preference, ...] = ("agreement", "completeness")
    fields: dict[str, FieldRule] = {}
    canonical: Completeness = Completeness()
    type: EntityType | None = None  # of every source that has none of its own
    columns: dict[str, Column] = {}  # by a pattern of headers, for every source
    words: dict[str, tuple[str, ...]] = {}
    types: dict[EntityType, Policy] = {}
    addresses: Addresses | None = None
    llm: Llm = Llm()
    ownership: OwnershipRules = OwnershipRules()
    sources: dict[str, Source] = {}

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, content: Any) -> Any:
        if not (isinstance(content, dict) and "preset" in content):
            return content
        return over_preset(content["preset"], {k: v for k, v in content.items() if k != "preset"})

    @property
    def entity_types(self) -> tuple[EntityType, ...]:
        named = {*self.types, *(source.type for source in self.sources.values() if source.type)}
        return (*BUILT_IN_TYPES, *sorted(named - {*BUILT_IN_TYPES}))

    def policy_for(self, entity_type: EntityType) -> Policy | None:
        """None if its weights are learnt."""
        policy = self.types.get(entity_type)
        return policy if policy and policy.decides else None

    @property
    def policies(self) -> list[Policy]:
        return [*self.types.values(), *filter(None, [self.addresses])]

    @property
    def policy_settings(self) -> dict[str, Any]:
        """All that a preset states."""
        return {name: getattr(self, name) for name in NO_POLICY}

    @property
    def ruled_fields(self) -> set[str]:
        """The fields that some policy compares."""
        return {field for p in self.policies for value in p.values for field in p.fields_of(value)}

    def check_names(self) -> None:
        """Raise if a type or word list is named but not declared. Part of a whole may do that."""
        declared = dict.fromkeys([*BUILT_IN_TYPES, *self.types])
        named = [self.type, self.addresses and self.addresses.of]
        for name in filter(None, [*named, *(source.type for source in self.sources.values())]):
            if name not in declared:
                raise SettingsError(
                    f"there is no type {name!r}; use {', '.join(declared)}, or add [types.{name}]"
                )
        for name in sorted({n for p in self.policies for n in p.word_lists} - self.words.keys()):
            raise SettingsError(f"there is no word list {name!r} under [words]")

    def rule_for(self, field: str) -> FieldRule:
        return self.fields.get(field, FieldRule())

    @property
    def global_id_starts(self) -> tuple[str, ...]:
        """An id that starts with one of these names the same thing in every source."""
        of_sources = (p for source in self.sources.values() for p in source.global_prefixes)
        return tuple(sorted({f"{prefix}-" for prefix in (*self.global_prefixes, *of_sources)}))

    @classmethod
    def of(cls, config: str | Path | Settings | None, preset: str | None = None) -> Settings:
        chosen = {} if preset is None else {"preset": preset}
        if not isinstance(config, Settings):
            return validated(cls, (read_toml(config) if config else {}) | chosen, str(config))
        if not chosen:
            return config
        return validated(cls, config.model_dump(exclude_unset=True) | chosen, "settings")

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Load a settings.toml."""
        return validated(cls, read_toml(path), str(path))

    def changed(self, changes: dict[str, object]) -> Self:
        return validated(type(self), {**dict(self), **changes}, "settings")

    def with_tables_of(self, later: Settings) -> Self:
        """Takes on each key that `later` sets under [llm] or [ownership]."""
        earlier, changes = (
            own.model_dump(include={"llm", "ownership"}, exclude_unset=True)
            for own in (self, later)
        )
        return self.changed(overlaid(earlier, changes))

    def ownership_with(self, **changes: object) -> OwnershipRules:
        given = {name: value for name, value in changes.items() if value is not None}
        return self.changed({"ownership": dict(self.ownership) | given}).ownership

    def to_toml(self) -> str:
        """The text of a settings.toml that reads back as these settings."""
        sparse = {"columns", "words", "types", "addresses", "llm", "ownership", "sources"}
        content = self.model_dump(exclude=sparse, exclude_none=True)
        content |= self.model_dump(include=sparse, exclude_defaults=True)
        heading = "# How samewise read the sources. Edit this file and pass it back as --config.\n"
        return heading + tomli_w.dumps(content)
