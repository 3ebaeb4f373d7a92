"""The cleaned values that each company holds, less those that are noise."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import offsets_of, run_starts
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.rarity import Counts, code_words, count_words, rate_values
from samewise.engine.search import Lists
from samewise.fields.lexicon import Lexicon
from samewise.schema.sweep import SweepSettings, SweepValue
from samewise.succession.claims import Claims
from samewise.succession.cleaning import Cleaned, clean
from samewise.succession.dates import NO_DAY, earliest_days
from samewise.succession.ids import id_hashes
from samewise.succession.noise import find_noise
from samewise.succession.register import Companies

_OWN_HOLDERS = 3, 3  # the pair and one more link of its chain say nothing about how common it is


def count_holders(company: Ints, keys: Longs) -> Ints:
    """For each entry, how many companies have its key."""
    codes = distinct(keys).codes
    holders = Lists.of(codes, company, int(codes.max(initial=-1)) + 1).sizes()
    return holders.take(codes).astype(np.int32)


@dataclass(frozen=True)
class Holdings:
    """One holding for each company, value and place, in that order."""

    name: str
    value: SweepValue
    columns: list[str]
    cleaned: Cleaned
    spellings: pl.Series
    codes: Lists  # by company
    has_value: Mask  # for each company
    company: Ints
    spelling: Ints
    column: Ints
    place: Longs  # [part, holding]
    first_day: Ints
    last_day: Ints
    holders: Ints  # for each code, how many companies have it
    _counts: dict[int, Counts] = field(default_factory=dict)

    @property
    def code(self) -> Ints:
        return self.codes.items

    def rated(self, at: int) -> Counts:
        """A slot's counts. The first call writes the rarity of its words into the store."""
        if at not in self._counts:
            assert self.cleaned.encoded
            store, slot = self.cleaned.encoded.store, self.cleaned.encoded.slots[at]
            values = self.cleaned.encoded.columns[at] - slot.values.start
            holders = np.bincount(values, self.holders, len(slot.values)).astype(np.int32)
            self._counts[at] = count_words(store, slot, len(code_words(store, slot)), holders)
            rate_values(store, slot, self._counts[at], 0, _OWN_HOLDERS)
        return self._counts[at]

    @cached_property
    def home(self) -> Ints:
        """For each company, its holding from the earliest column, or -1."""
        home = np.full(len(self.has_value), -1, np.int32)
        for column in reversed(range(len(self.columns))):
            own = np.flatnonzero(self.column == column)[::-1]
            home[self.company.take(own)] = own
        return home

    def homes(self, part: int) -> Longs:
        """For each company, a hash of that part of its place; 0 if unknown."""
        if not len(self.place):
            return np.zeros(len(self.home), np.int64)
        return np.append(self.place[part], 0).take(self.home)


def _with_own_ids(claims: Claims, companies: Companies, id_column: int) -> Claims:
    """A company that another names as its forerunner has that id in common with it."""
    from_ids = companies.ids.find(id_hashes(claims.spellings))
    names_another = from_ids.take(claims.spelling) != claims.company
    named = np.intersect1d(np.flatnonzero(from_ids >= 0), claims.spelling[names_another])
    added = named, from_ids.take(named), np.full(len(named), NO_DAY), np.full(len(named), id_column)
    spelling, company, day, column = (
        np.append(own[names_another], more.astype(np.int32))
        for own, more in zip(claims[1:5], added, strict=True)
    )
    return Claims(
        claims.spellings, spelling, company, day, column, np.empty((0, len(day)), np.int64)
    )


def _in_order(claims: Claims, claim: Longs, code: Ints, text_hashes: Longs) -> tuple[Longs, Longs]:
    """Sorts by company, value and place, and gives where each holding starts.

    Within one, the earliest column leads, and ties go by content so that row order never counts.
    """
    keys = {
        "holder": claims.company.take(claim).astype(np.int64) << 32 | code,
        "place": mixed(claims.place.take(claim, axis=1).sum(axis=0)),
        "lead": claims.column.take(claim).astype(np.int64) << 32
        | text_hashes.take(claims.spelling.take(claim)) & 0xFFFFFFFF,
    }
    order = pl.DataFrame(keys).select(pl.arg_sort_by(*keys)).to_series().to_numpy()
    starts = run_starts(keys["holder"].take(order)) | run_starts(keys["place"].take(order))
    return order.astype(np.int64), np.flatnonzero(starts)


def hold(
    name: str, claims: Claims, columns: list[str], companies: Companies, settings: SweepSettings
) -> tuple[Holdings, pl.DataFrame]:
    """Also returns the values that were suppressed."""
    value = settings.values[name]
    ignored = pl.Series(settings.ignore.get(name, ()), dtype=pl.String)
    if value.kind == "company_id":
        claims, columns = _with_own_ids(claims, companies, len(columns)), [*columns, settings.id]
    common = Lexicon(Texts.of(settings.common_words))
    cleaned = clean(pl.concat([claims.spellings, ignored]), value, common)
    claim, piece = cleaned.codes.places(claims.spelling)
    code = cleaned.codes.items.take(piece)
    claim, code = claim[code >= 0], code[code >= 0]
    holders = Lists.of(code, claims.company.take(claim), len(cleaned.hashes)).sizes()
    is_noise, suppressed = find_noise(name, claims, cleaned, holders, settings)
    has_value = np.zeros(len(companies), np.bool_)
    has_value[claims.company.take(claim[~is_noise.take(code)])] = True
    # A value without words agrees only with itself, so one that nobody else has can go.
    kept = np.flatnonzero((~is_noise & ((holders > 1) | bool(cleaned.encoded))).take(code))
    claim, code = claim.take(kept), code.take(kept)

    order, starts = _in_order(claims, claim, code, Texts.of_series(claims.spellings).hashes())
    days, leads = claims.day.take(claim.take(order)), order.take(starts)
    holding = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(days)))
    claim, company = claim.take(leads), claims.company.take(claim.take(leads))
    return Holdings(
        name=name,
        value=value,
        columns=columns,
        cleaned=cleaned,
        spellings=claims.spellings,
        codes=Lists(offsets_of(np.bincount(company, minlength=len(companies))), code.take(leads)),
        has_value=has_value,
        company=company,
        spelling=claims.spelling.take(claim),
        column=claims.column.take(claim),
        place=claims.place.take(claim, axis=1),
        first_day=earliest_days(holding, days, len(starts)),
        last_day=np.maximum.reduceat(days, starts),
        holders=(holders * ~is_noise).astype(np.int32),
    ), suppressed
