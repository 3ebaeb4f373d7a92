"""A policy together with the values of the nodes that it is applied to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Bytes, Ints, Longs, Mask
from samewise.engine.constraints import SharedMark
from samewise.engine.policy import sharing
from samewise.engine.policy.holdings import Holding, Holdings
from samewise.fields.ruled import Ruled
from samewise.schema.policy import NAME_VALUE, Policy

MATCHES, BY_MANY, CONTESTED, SPLIT = range(4)  # why a form is shared, if it is
_WHY_SHARED = {
    BY_MANY: "many unrelated names give it",
    CONTESTED: "plainly different names claim it",
    SPLIT: "marked as shared, since entities that must stay apart give it",
}


class SharedForm(NamedTuple):
    value: str
    text: str
    records: int
    reason: str


def _why_shared(name: str, given: Holdings, marks: list[SharedMark]) -> Bytes:
    holding = given[name]
    vocabulary, setting = holding.vocabulary, holding.vocabulary.setting
    why = np.zeros(len(vocabulary.texts), np.uint8)
    if own := [mark for mark in marks if mark.value == name]:
        hashes = Texts.of(mark.text for mark in own).hashes() + [mark.scope for mark in own]
        why[np.isin(vocabulary.scoped_hashes, hashes)] = SPLIT
    if setting.shared_if_names_differ:
        why[sharing.contested(holding, given[NAME_VALUE])] = CONTESTED
    if setting.shared_from:
        why[sharing.given_by_many(holding, given[NAME_VALUE], setting.shared_from)] = BY_MANY
    return why


def _holdings(ruled: Ruled, node_of_row: Ints) -> Holdings:
    size = int(node_of_row.max(initial=-1)) + 1
    return {
        name: Holding.of(ruled.vocabularies[name], column, node_of_row, size)
        for name, column in ruled.columns.items()
    }


@dataclass(frozen=True)
class Rulebook:
    policy: Policy
    given: Holdings
    shared: dict[str, Bytes]  # for each form of the values that can be shared

    @classmethod
    def of(cls, ruled: Ruled, node_of_row: Ints, marks: Iterable[SharedMark] = ()) -> Self:
        """The rows of a node must be adjacent."""
        given, marks = _holdings(ruled, node_of_row), list(marks)
        watched = [name for name, value in ruled.policy.values.items() if value.can_be_shared]
        found = in_parallel(lambda name: _why_shared(name, given, marks), watched)
        return cls(ruled.policy, given, dict(zip(watched, found, strict=True)))

    @classmethod
    def of_part(cls, ruled: Ruled, node_of_row: Ints, shared: dict[str, Longs]) -> Self:
        """For some rows of a whole, of which `shared_hashes` says what is shared."""
        why = {
            name: np.isin(ruled.vocabularies[name].scoped_hashes, hashes).astype(np.uint8)
            for name, hashes in shared.items()
        }
        return cls(ruled.policy, _holdings(ruled, node_of_row), why)

    def shared_hashes(self, earlier: dict[str, Longs]) -> dict[str, Longs]:
        """Those of the shared forms, added to the `earlier` ones."""
        found = {
            n: self.given[n].vocabulary.scoped_hashes[why > 0] for n, why in self.shared.items()
        }
        return {name: np.union1d(own, earlier.get(name, own)) for name, own in found.items()}

    @cached_property
    def holdings(self) -> Holdings:
        """Without the shared forms, which count as missing."""
        kept = {name: self.given[name].without(why > 0) for name, why in self.shared.items()}
        return self.given | kept

    @property
    def unique(self) -> list[str]:
        return [name for name, value in self.policy.values.items() if value.unique]

    def after_splits(self, entity: Ints) -> Self:
        """Marks the unique values that ended in several entities. Itself, if there are none."""
        splits = {name: sharing.split_between(self.holdings[name], entity) for name in self.unique}
        marked = {
            name: np.where(is_split, np.uint8(SPLIT), self.shared[name])
            for name, is_split in splits.items()
            if is_split.any()
        }
        return replace(self, shared=self.shared | marked) if marked else self

    def share_a_watched_form(self, a: Ints, b: Ints) -> Mask:
        """Whether a form is shared depends on all its holders, so they are resolved together."""
        tied = np.zeros(len(a), np.bool_)
        for name in self.shared:
            equal = self.given[name].best(
                lambda own, x, y: (own.hashes[x] == own.hashes[y]) * 1.0, a, b
            )
            tied |= equal == 1
        return tied

    def shared_forms(self, among: Ints | None = None) -> list[SharedForm]:
        """All of them, or those that these nodes give."""
        found = []
        for name, why in self.shared.items():
            holding = self.given[name]
            counts = np.bincount(holding.form, minlength=len(why))
            forms = (
                np.arange(len(why)) if among is None else np.unique(holding.lists.each(among)[1])
            )
            forms = forms[why.take(forms) > 0]
            found += [
                SharedForm(name, text, int(counts[form]), _WHY_SHARED[why[form]])
                for form, text in zip(
                    forms, holding.vocabulary.texts.take(forms).strings(), strict=True
                )
            ]
        return found
