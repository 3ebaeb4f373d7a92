"""Judge whether one record is a later version of another. That takes less than a merge does."""

from typing import NamedTuple

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.types import Ints, Mask, Table
from samewise.engine.candidates import candidate_pairs
from samewise.engine.kernels.evidence import Weights
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts, Rater
from samewise.engine.rough_entities import identical_records
from samewise.engine.scoring import judge, new_findings, score_of
from samewise.engine.weights import Estimate, weights_for
from samewise.fields.compare.levels import MISSING, OVERLAP, SAME, VARIANT
from samewise.fields.kind import DISTINCTIVE, NAME, OTHER, SUPPORTS

_LIKELY = 0.8


class Succeeding(NamedTuple):
    earlier: Ints  # records
    later: Ints
    strength: Ints


def _weights(packed: Packed) -> tuple[list[Counts], Weights]:
    counts = Rater(packed).rate(identical_records(packed))
    return counts, weights_for(packed, counts, Estimate.built_in(packed), score_of(_LIKELY))


def _compare(packed: Packed, weights: Weights, a: Ints, b: Ints) -> tuple[Table, Table]:
    profiles = packed.profiles(weights.slots, np.arange(packed.size))
    findings = new_findings(len(a), weights)
    return findings, judge(packed.store, weights, profiles, a, b, findings)


def how_changed(packed: Packed, earlier: Ints, later: Ints) -> tuple[Mask, Mask]:
    """For pairs of records: whether the name has changed, and whether the whole thing has.

    It has if nothing that marks an entity has stayed either, or if nothing is left at all.
    """
    weights, (a, b) = _weights(packed)[1], map(packed.node_of_record.take, (earlier, later))
    findings = _compare(packed, weights, a, b)[0]
    levels, roles = findings["level"], weights.slots["role"]
    names = levels[:, roles & NAME > 0]
    marks = levels[:, (roles & NAME == 0) & (roles & (DISTINCTIVE | SUPPORTS) > 0)]
    if not names.shape[1]:
        names, marks = marks, marks[:, :0]
    is_broken: Mask = np.any((names >= OVERLAP) & (names < MISSING), axis=1)
    is_outweighed = is_broken & (
        (names >= OVERLAP).all(axis=1) | (findings["bits"].sum(axis=1) < 0)
    )
    is_blank = (packed.cells.take(packed.row_starts[:-1], axis=0) < 0).all(axis=(1, 2))
    is_emptied = is_blank.take(b) & ~is_blank.take(a)
    return is_broken, is_emptied | (is_outweighed & ~(marks <= VARIANT).any(axis=1))


def _has_own_name(packed: Packed, is_later: Mask) -> Mask:
    """For each node: no other on its side has its name."""
    codes = distinct(packed.name_hash.take(packed.row_starts[:-1]) + is_later).codes
    return np.equal(np.bincount(codes).take(codes), 1)


def possible_successors(packed: Packed, is_later: Mask, is_free: Mask) -> Succeeding:
    """Pairs of free records, one earlier and one later, that could be versions of each other."""
    counts, weights = _weights(packed)
    is_later, is_free = (mask.take(packed.record_of_node) for mask in (is_later, is_free))
    a, b = (packed.node_of_row.take(rows) for rows in candidate_pairs(packed, counts))
    kept = (is_later.take(a) != is_later.take(b)) & is_free.take(a) & is_free.take(b)
    a, b = np.where(is_later.take(a), (b, a), (a, b)).compress(kept, axis=1)
    findings, verdicts = _compare(packed, weights, a, b)
    names = findings["level"][:, weights.slots["role"] & NAME > 0]
    worst = np.where(names == MISSING, -1, names).max(axis=1, initial=-1)
    is_alike = (worst == SAME) | ((worst > SAME) & (worst <= VARIANT) & (verdicts["strangers"] > 0))
    own_name = _has_own_name(packed, is_later)
    is_detail = [not s.prior.role & NAME and s.prior.group != OTHER for s in packed.slots]
    details = findings["level"][:, np.array(is_detail, np.bool_)]
    has_moved_on = ((details >= OVERLAP) & (details < MISSING)).sum(axis=1) > 1
    by_name = is_alike & own_name.take(a) & own_name.take(b)
    by_name &= ~has_moved_on | (details <= VARIANT).any(axis=1)
    fits = (verdicts["rule"] < 0) & (by_name | (verdicts["score"] >= weights.merge_at))
    earlier, later = (packed.record_of_node.take(side[fits]).astype(np.int32) for side in (a, b))
    return Succeeding(earlier, later, verdicts["strangers"][fits].astype(np.int32))
