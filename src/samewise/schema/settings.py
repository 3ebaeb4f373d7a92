"""Settings: how each source's columns are read, and where the thresholds lie."""

import tomllib
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from samewise.schema.errors import SettingsError

EntityType = Literal["person", "company"]
ENTITY_TYPES: tuple[EntityType, ...] = ("person", "company")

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


class Source(_Strict):
    """How one source is read. Whatever is left out is inferred; `id = ""` means no id column."""

    id: str | None = None
    type: EntityType | None = None
    columns: dict[str, Column] = {}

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
    sources: dict[str, Source] = {}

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
        content = self.model_dump(exclude={"sources"})
        content["sources"] = {
            name: source.model_dump(exclude_defaults=True) for name, source in self.sources.items()
        }
        heading = "# How samewise read the sources. Edit this file and pass it back as --config.\n"
        return heading + tomli_w.dumps(content)
