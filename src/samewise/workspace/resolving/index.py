"""The model, fingerprints and plausible pairs that let a load leave most records unread."""

from dataclasses import dataclass, field, replace

import numpy as np

from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.clustering import ends_of
from samewise.engine.fingerprints import Fingerprints
from samewise.engine.model import Model
from samewise.engine.packing import Common
from samewise.engine.policy.judging import MERGE
from samewise.engine.resolution import Resolution
from samewise.engine.screening.pooling import pooled
from samewise.fields.encoded import Encoded
from samewise.schema.settings import EntityType

NOBODY = 0  # no record has this number


def mask_of(records: Ints, size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[records] = True
    return mask


def no_edges() -> Ints:
    return np.empty((0, 3), np.int32)


def lasting_edges(resolution: Resolution, numbers: Ints) -> Ints:
    """The plausible pairs and those with one id, as records. Decisions are stored elsewhere.

    A third column is 1 if the pair could bear on entities, and 0 if only on tasks. A policy's
    review band would otherwise tie most records into one component.
    """
    edges = resolution.clusters.edges
    edges, same_id = edges.compress(~edges["decided"]), resolution.constraints.same_id
    pairs = np.concatenate([ends_of(edges), same_id])
    binds = np.ones(len(pairs), np.int32)
    if resolution.rulebook:
        binds[: len(edges)] = (edges["action"] == MERGE) | edges["tied"] | edges["merged"]
    return np.column_stack([numbers.take(resolution.packed.record_of_node).take(pairs), binds])


def binding(edges: Ints) -> Ints:
    return edges[:, :2] if edges[:, 2].all() else edges[edges[:, 2] > 0, :2]


@dataclass(frozen=True)
class Shelf:
    """One entity type: what the last fit saw, and what has changed since."""

    model: Model
    common: Common
    fitted_prints: Fingerprints
    fitted_edges: Ints
    later_prints: Fingerprints
    later_stock: Encoded  # the cleaned values of the same rows
    shared_forms: dict[str, Longs]  # under a policy: the hashes of those that count as missing
    later_edges: Ints = field(default_factory=no_edges)
    outdated: Ints = field(default_factory=lambda: np.empty(0, np.int32))  # records of the fit
    churn: int = 0  # records that came, changed or went

    def _rows_of(self, marked: Mask) -> tuple[Mask, Mask]:
        is_current = ~mask_of(self.outdated, len(marked))
        return (marked & is_current).take(self.fitted_prints.record), marked.take(
            self.later_prints.record
        )

    def holds(self, size: int) -> Mask:
        """For each record number below `size`."""
        held = mask_of(self.fitted_prints.record, size)
        held[self.outdated] = False
        held[self.later_prints.record] = True
        return held

    def prints_of(self, marked: Mask) -> Fingerprints:
        fitted, later = self._rows_of(marked)
        return Fingerprints.joined([self.fitted_prints.keep(fitted), self.later_prints.keep(later)])

    def prints(self, size: int) -> Fingerprints:
        """Those of every record. Outdated rows are blanked, which is quicker than dropping them."""
        whole = Fingerprints.joined([self.fitted_prints, self.later_prints])
        blank = np.flatnonzero(mask_of(self.outdated, size).take(self.fitted_prints.record))
        whole.record[blank], whole.name[blank] = NOBODY, 0
        for column in (*whole.keys.values(), *whole.marks.values(), *whole.sites.values()):
            column[..., blank] = 0
        return whole

    def edges(self, size: int) -> Ints:
        return np.concatenate(
            [_clear_of(self.fitted_edges, mask_of(self.outdated, size)), self.later_edges]
        )

    def edges_within(self, marked: Mask) -> Ints:
        def within(edges: Ints, marked: Mask) -> Ints:
            edges = edges.compress(marked.take(edges[:, 0]), axis=0)
            return edges.compress(marked.take(edges[:, 1]), axis=0)

        current = marked & ~mask_of(self.outdated, len(marked))
        return np.concatenate(
            [within(self.fitted_edges, current), within(self.later_edges, marked)]
        )

    def without(self, marked: Mask) -> Shelf:
        fitted, later = self._rows_of(marked)
        return replace(
            self,
            later_prints=self.later_prints.keep(~later),
            later_stock=pooled([(self.later_stock, np.flatnonzero(~later))]),
            later_edges=_clear_of(self.later_edges, marked),
            outdated=np.union1d(self.outdated, self.fitted_prints.record[fitted]),
        )


def _clear_of(edges: Ints, marked: Mask) -> Ints:
    if not marked.any():
        return edges
    return edges.compress(~(marked.take(edges[:, 0]) | marked.take(edges[:, 1])), axis=0)


@dataclass(frozen=True)
class Index:
    fit: str  # random; names the fit
    shelves: dict[EntityType, Shelf]
    # For each source that was large enough to read for good: the hashes of the values in each
    # column that was ignored as empty or constant.
    settled: dict[str, dict[str, list[int]]]
    # The cleaned values that the fit saw. Only lookups need them, so they are read on their own.
    stocks: dict[EntityType, Encoded] = field(default_factory=dict)
