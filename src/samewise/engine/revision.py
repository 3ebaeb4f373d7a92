"""Resolve a few records again, by the model of the whole that they belong to."""

import numpy as np

from samewise.arrays.types import Ints, Longs, Mask
from samewise.engine.constraints import Constraints
from samewise.engine.graph import distinct_pairs
from samewise.engine.model import Model, slot_hashes
from samewise.engine.packing import Packed
from samewise.engine.rarity import Counts, Rater
from samewise.engine.resolution import Resolution, form_entities
from samewise.engine.rough_entities import identical_records, rough_entities, shared_bits
from samewise.schema.settings import Settings


def row_pairs(packed: Packed, pairs: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows of these pairs of records, the lower row first and in order."""
    return packed.row_pairs(*distinct_pairs(packed.node_of_record.take(pairs)).T)


def _grown(known: Ints, here: Ints, here_before: Ints, of_changed: Ints) -> Ints:
    """New records add to a count. Nothing lowers it before the next fit, which errs safely."""
    return np.where(of_changed > 0, np.maximum(known + here - here_before, here), known)


def resolve_again(
    packed: Packed, of_all_values: Longs, model: Model, pairs: Ints, is_new: Mask,
    is_changed: Mask, constraints: Constraints, settings: Settings,
) -> tuple[Resolution, Model]:  # fmt: skip
    """The arguments refer to records. Also returns the model with the changed ones counted in."""
    rater, copies, candidates = Rater(packed), identical_records(packed), row_pairs(packed, pairs)
    hashes = slot_hashes(packed, rater, of_all_values)
    was_there, is_changed = (m.take(packed.record_of_node) for m in (~is_new, is_changed))
    changed = rater.count(copies, is_changed)
    known = model.counts(packed.slots, hashes, changed)

    def rate(entity: Ints) -> list[Counts]:
        counts = [
            Counts(
                _grown(*(part.holders for part in parts)),
                _grown(*(part.word_holders for part in parts)),
                parts[0].population,
            )
            for parts in zip(
                known, rater.count(entity), rater.count(entity, was_there), changed, strict=True
            )
        ]
        rater.rate_by(counts)
        return counts

    rate(copies)
    shared = shared_bits(packed, candidates, model.size)
    counts = rate(rough_entities(packed, candidates, shared, copies))
    weights, constraints = (
        model.weights_for(packed, counts),
        constraints.renumbered(packed.node_of_record.take),
    )
    resolution = form_entities(packed, counts, weights, candidates, constraints, settings)
    return resolution, model.with_counts(hashes, counts)
