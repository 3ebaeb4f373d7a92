"""Settings for the successor sweep: the tables of a register, and how its pairs are scored."""

import datetime as dt
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from samewise.schema.errors import SettingsError
from samewise.schema.presets import over_sweep_preset
from samewise.schema.settings import Llm, read_toml, validated
from samewise.schema.strict import Strict

DateOrder = Literal["dmy", "mdy"]
ValueKind = Literal[
    "company_name", "person_name", "address", "phone", "email", "identifier", "text", "company_id"
]
Measure = Literal[
    "alike", "sound", "site", "locality", "unique", "declared", "asset", "timing", "rare",
    "overlap", "street", "equal",
]  # fmt: skip
Patterns = dict[str, tuple[str, ...]]  # for each column, those of which one must match
Encoder = Literal["double-metaphone", "beider-morse"]

_KINDS_MEASURED = {
    "alike": ("company_name", "person_name"),
    "sound": ("company_name",),
    "site": ("address",),
    "declared": ("company_id",),
    "overlap": ("text", "company_name"),
    "street": ("text",),
}


class Event(Strict):
    """The rows of a table that tell of something, and their date."""

    date: str
    where: Patterns = {}
    source: str = "closures"


class Closing(Event):
    standing: Patterns = {}  # only such a row makes its company a predecessor
    reason: str | None = None
    lifted: str | None = None  # the date on which this was taken back


class SweepTable(Strict):
    """The files that have the table's name, or one of `files`."""

    files: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = {}  # the columns of each
    key: str | None = None  # names a row
    through: str | None = None  # a table whose key stands here in place of the company's id
    date: str | None = None
    closes: Closing | None = None
    reopens: Event | None = None
    in_record: bool = False  # its rows are counted for each predecessor
    totals: dict[str, str] = {}  # and these columns are added up


class Place(Strict):
    """The columns that go with a column of streets."""

    city: str | None = None
    region: str | None = None
    postcode: str | None = None


class SweepValue(Strict):
    kind: ValueKind
    remove: str | None = None  # a regular expression for what is cut out before cleaning
    max_holders: int | None = Field(default=None, ge=1)
    last_characters: int | None = Field(default=None, ge=1)
    min_length: int = 0
    full_length: int = 0  # a shorter value proves less
    drops_common_words: bool = False


class Signal(Strict):
    type: str  # as `matched_on` lists it
    measure: Measure
    weight: float = Field(ge=0, le=1000)
    values: tuple[str, ...] = ()
    source: str  # signals of one source are not independent
    identity: bool = True
    waives: bool = False  # it lifts `min_score` and `min_sources`
    encoder: Encoder | None = None


class Method(Strict):
    combine: Literal["chance", "average"]
    search: Literal["rarest-first", "most-shared"]
    candidates: int = Field(default=500, ge=1, le=10_000)
    within_window: bool = True
    min_score: float = Field(ge=0, le=1)
    min_sources: int = Field(default=1, ge=1)
    signals: dict[str, Signal]


class Shutdowns(Strict):
    since: dt.date | None = None
    sources: tuple[str, ...] = Field(default=("closures",), min_length=1)
    select: Literal["first", "either", "both"] = "first"
    heed_lifting: bool = True
    dated_by: Literal["each", "latest"] = "each"


class Download(Strict):
    id: str = Field(pattern=r"^[a-z0-9]{4}-[a-z0-9]{4}$")
    recent_by: str | None = Field(default=None, pattern=r"^\w+$")  # a column of yyyymmdd


class Portal(Strict):
    url: str | None = None
    recent_days: int = Field(default=720, ge=1, le=36_500)
    files: dict[str, Download] = {}


class SweepSettings(Strict):
    """With `preset`, the rest changes that preset."""

    preset: str
    noun: str = "company"
    companies: str = "companies"  # the table that lists them
    id: str = "id"
    numeric_ids: bool = False  # shown without their padding
    name: str = "name"
    started: str = "started"
    shown: tuple[str, ...] = ()
    places: dict[str, Place] = {}  # the first says where a company is
    headers: dict[str, tuple[str, ...]] = {}  # other spellings of a column
    date_order: DateOrder | None = None  # where a column's dates do not show it
    date_orders: dict[str, DateOrder] = {}
    days_before: int = Field(default=180, ge=0, le=100_000)
    days_after: int = Field(default=365, ge=0, le=100_000)
    common_words: tuple[str, ...] = ()
    fleet_words: tuple[str, ...] = ()
    ignore: dict[str, tuple[str, ...]] = {}  # by value, or by column of dates
    shutdowns: Shutdowns = Shutdowns()
    tables: dict[str, SweepTable] = {}
    values: dict[str, SweepValue] = {}
    method: str
    methods: dict[str, Method]
    portal: Portal = Portal()
    llm: Llm = Llm()

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, content: Any) -> Any:
        return over_sweep_preset(content) if isinstance(content, dict) else content

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        wanted: list[tuple[str, str, Any]] = [
            ("method", self.method, self.methods),
            ("table", self.companies, self.tables),
            *(("value", v, self.values) for table in self.tables.values() for v in table.values),
            *(("column of dates", name, self.date_columns) for name in self.date_orders),
            *(("value", name, [*self.values, *self.date_columns]) for name in self.ignore),
        ]
        keyed = [name for name, table in self.tables.items() if table.key and not table.through]
        wanted += [
            ("table with a key", t.through, keyed) for t in self.tables.values() if t.through
        ]
        sources = {table.closes.source for table in self.tables.values() if table.closes}
        wanted += [("table that closes for", name, sources) for name in self.shutdowns.sources]
        for noun, name, known in wanted:
            if name not in known:
                raise ValueError(f"there is no {noun} {name!r} (known: {', '.join(sorted(known))})")
        for name, table in self.tables.items():
            for column in set(self.dates_of(name)) & {
                c for own in table.values.values() for c in own
            }:
                raise ValueError(f"table {name!r}: {column!r} cannot be both a date and a value")
        for name, signal in self.signals.items():
            self._check_signal(name, signal)
        return self

    def _check_signal(self, name: str, signal: Signal) -> None:
        if bool(signal.values) == (signal.measure == "timing"):
            raise ValueError(f"signal {name!r}: every measure but timing takes values")
        for value in signal.values:
            if value not in self.values:
                raise ValueError(f"signal {name!r}: there is no value {value!r}")
            kinds = _KINDS_MEASURED.get(signal.measure)
            if kinds and self.values[value].kind not in kinds:
                raise ValueError(f"signal {name!r}: {value!r} must be a {' or '.join(kinds)}")

    @property
    def scoring(self) -> Method:
        return self.methods[self.method]

    @property
    def signals(self) -> dict[str, Signal]:
        """A weight of 0 switches one off."""
        return {name: signal for name, signal in self.scoring.signals.items() if signal.weight}

    def dates_of(self, name: str) -> list[str]:
        table = self.tables[name]
        events = (event.date for event in (table.closes, table.reopens) if event)
        dates = [self.started if name == self.companies else None, table.date, *events]
        dates.append(table.closes.lifted if table.closes else None)
        return list(dict.fromkeys(filter(None, dates)))

    @property
    def date_columns(self) -> list[str]:
        return [column for name in self.tables for column in self.dates_of(name)]

    @classmethod
    def of(
        cls, config: str | Path | SweepSettings | None, preset: str | None = None
    ) -> SweepSettings:
        chosen = {"preset": preset} if preset else {}
        if not isinstance(config, SweepSettings):
            return validated(
                cls, (read_toml(config) if config else {}) | chosen, str(config or preset)
            )
        if chosen:
            raise SettingsError("these settings have their preset; give it to SweepSettings")
        return config
