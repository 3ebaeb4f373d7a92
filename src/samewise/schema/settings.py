"""Settings: how each source's columns are read, and where the thresholds lie."""

import tomllib
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from samewise.schema.errors import SettingsError

EntityType = Literal["person", "company"]
ENTITY_TYPES: tuple[EntityType, ...] = ("person", "company")
Preference = Literal["recency", "agreement", "completeness"]
IdScheme = Literal["samewise", "zavod"]

# Column kinds that are not kinds of value.
IGNORE = "ignore"
TYPE_COLUMN = "entity_type"
ANY_NAME = "any_name"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Column(_Strict):
    """What one column means."""

    kind: str
    field: str | None = None
    part: str = "whole"
    group: str | None = None
    order: Literal["dmy", "mdy"] | None = None
    fallback: bool = False
    note: str | None = None

    @property
    def is_carried(self) -> bool:
        """Whether it is no evidence, but still gives entities a value."""
        return self.kind == IGNORE and bool(self.field)


class IdRecipe(_Strict):
    """How to make each row's id from its cells. Name and prefix default to the source's name."""

    columns: tuple[str, ...] = Field(min_length=1)
    dataset: str | None = None
    prefix: str | None = None
    scheme: IdScheme = "samewise"


class FieldRule(_Strict):
    """How one field's golden value is kept."""

    prefer: tuple[Preference, ...] | None = None
    significant: bool = False  # disagreement is a conflict
    hold: bool = False  # changes wait for approval


class Completeness(_Strict):
    """What each thing that a company's record has counts towards its being the canonical one."""

    enrichment: float = 4
    domain: float = 3
    country: float = 1
    city: float = 1
    contacts: float = 0.5  # each
    industry: float = 1
    size: float = 1


class Source(_Strict):
    """How one source is read. Whatever is left out is inferred; `id = ""` means no id column."""

    id: str | None = None
    type: EntityType | None = None
    id_from: IdRecipe | None = None
    global_prefixes: tuple[str, ...] = ()
    trust: float = Field(default=0.5, ge=0, le=1)
    supplies: tuple[str, ...] = ()  # fields that every record should have
    references: dict[str, str] = {}  # columns of ids, with the source they point into or ""
    columns: dict[str, Column] = {}

    def under(self, other: "Source") -> "Source":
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


class Settings(_Strict):
    """Everything that can be set for a run."""

    link: bool = False
    merge_probability: float = Field(default=0.8, gt=0, lt=1)
    review_probability: float = Field(default=0.1, gt=0, lt=1)
    global_prefixes: tuple[str, ...] = ("lei",)
    prefer: tuple[Preference, ...] = ("agreement", "completeness")
    fields: dict[str, FieldRule] = {}
    canonical: Completeness = Completeness()
    sources: dict[str, Source] = {}

    def rule_for(self, field: str) -> FieldRule:
        return self.fields.get(field, FieldRule())

    @property
    def global_id_starts(self) -> tuple[str, ...]:
        """An id that starts with one of these names the same thing in every source."""
        of_sources = (p for source in self.sources.values() for p in source.global_prefixes)
        return tuple(sorted({f"{prefix}-" for prefix in (*self.global_prefixes, *of_sources)}))

    @classmethod
    def of(cls, config: "str | Path | Settings | None") -> "Settings":
        return config if isinstance(config, Settings) else cls.read(config) if config else cls()

    @classmethod
    def _checked(cls, content: dict[str, object], origin: str) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise SettingsError(f"{origin}: {'; '.join(faults)}") from error

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Load a settings.toml."""
        try:
            return cls._checked(
                tomllib.loads(Path(path).read_text(encoding="utf-8-sig")), str(path)
            )
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from error
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise SettingsError(f"{path} is not valid TOML: {error}") from error

    def changed(self, changes: dict[str, object]) -> Self:
        return self._checked({**dict(self), **changes}, "settings")

    def to_toml(self) -> str:
        """The text of a settings.toml that reads back as these settings."""
        content = self.model_dump(exclude={"sources"}, exclude_none=True)
        content["sources"] = {
            name: source.model_dump(exclude_defaults=True) for name, source in self.sources.items()
        }
        heading = "# How samewise read the sources. Edit this file and pass it back as --config.\n"
        return heading + tomli_w.dumps(content)
