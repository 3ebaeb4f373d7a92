"""The values that a policy compares, as the engine takes them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from samewise.arrays.texts import Texts
from samewise.arrays.types import Floats, Ints, Longs
from samewise.fields.compare.store import JURISDICTION, SCHEME, Store
from samewise.schema.policy import Policy, Value


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The distinct forms that one value takes."""

    setting: Value
    texts: Texts
    scopes: Longs  # [qualifier, value]: hashes of a number's jurisdiction and scheme, or 0

    @classmethod
    def of(cls, setting: Value, pieces: list[Store]) -> Vocabulary:
        if not pieces:
            return cls(setting, Texts.of([]), np.empty((0, 0), np.int64))
        store = Store.joined(pieces)
        words = store.words_of(np.arange(len(store.values)))
        flags = (JURISDICTION, SCHEME) if words.has(JURISDICTION | SCHEME).any() else ()
        scopes = np.zeros((len(flags), words.count), np.int64)
        for scope, flag in zip(scopes, flags, strict=True):
            scope[words.owner[words.has(flag)]] = words.hash[words.has(flag)]
        return cls(setting, words.keep(~words.has(JURISDICTION | SCHEME)).texts(), scopes)

    @classmethod
    def scoped(cls, setting: Value, texts: Texts, scopes: Longs) -> Vocabulary:
        return cls(setting, texts, scopes if scopes.any() else scopes[:0])

    def take(self, forms: Ints) -> Vocabulary:
        return Vocabulary(self.setting, self.texts.take(forms), self.scopes.take(forms, axis=1))

    @cached_property
    def hashes(self) -> Longs:
        return self.texts.hashes()

    @cached_property
    def scope(self) -> Longs:
        """One number for each form's qualifiers together."""
        return np.asarray(self.scopes.sum(axis=0))

    @cached_property
    def scoped_hashes(self) -> Longs:
        return self.hashes + self.scope

    @cached_property
    def series(self) -> pl.Series:
        return self.texts.series()

    @cached_property
    def strings(self) -> np.ndarray:
        return self.series.to_numpy()

    @cached_property
    def degrees(self) -> Floats:
        """[value, latitude or longitude] of points."""
        halves = self.series.str.split_exact(" ", 1)
        return halves.struct.unnest().cast(pl.Float64).to_numpy()


class Ruled(NamedTuple):
    """A policy and its values. A record with several values in a field has several rows."""

    policy: Policy
    vocabularies: dict[str, Vocabulary]
    columns: dict[str, Ints]  # each row's place in the vocabulary, or -1

    def spelled(self, name: str, texts: pl.Series | None = None) -> pl.Series:
        """For each row its form, or the one of `texts` that stands for it."""
        forms = self.vocabularies[name].series if texts is None else texts
        return forms.gather(pl.Series(self.columns[name]).replace(-1, None))

    def take(self, rows: Longs | Ints) -> Ruled:
        return self._replace(columns={n: own.take(rows) for n, own in self.columns.items()})
