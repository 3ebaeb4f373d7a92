"""Resolve the records of one entity type, from cleaned values to entities."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from samewise.arrays.runs import stable_order
from samewise.arrays.threads import in_parallel
from samewise.arrays.types import Ints, Table
from samewise.engine.branches import branch_slot
from samewise.engine.candidates import candidate_pairs
from samewise.engine.clustering import Clusters, Constraints, cluster, new_edges
from samewise.engine.fitting import fit
from samewise.engine.kernels.evidence import Weights
from samewise.engine.packing import Packed, name_hashes, pack
from samewise.engine.rarity import Vocabulary, rate_values
from samewise.engine.rough_entities import identical_records, rough_entities, shared_bits
from samewise.engine.scoring import judge, score_of
from samewise.engine.shared_values import SharedValue, without_shared_values
from samewise.fields.compare.levels import BIT
from samewise.fields.encoded import Encoded
from samewise.fields.kind import SITE
from samewise.schema.entity_types import TRAITS
from samewise.schema.settings import Settings

# A pair this far below the review threshold may still join two entities that have grown.
_REACH = 6 * BIT


@dataclass(frozen=True)
class Resolution:
    packed: Packed
    weights: Weights
    review_at: int
    candidates: tuple[Ints, Ints]  # rows
    constraints: Constraints
    sources: Ints
    clusters: Clusters
    shared_values: list[SharedValue]


def _plausible_edges(
    packed: Packed, pairs: tuple[Ints, Ints], verdicts: Table, floor: int
) -> Table:
    """Edges between nodes, strongest first."""
    kept = np.flatnonzero((verdicts["rule"] < 0) & (verdicts["score"] >= floor))
    strength = 4 * verdicts["score"][kept].astype(np.int32) + verdicts["strangers"][kept]
    kept = kept.take(stable_order(strength.max(initial=0) - strength))
    left, right = (packed.node_of_row.take(side.take(kept)) for side in pairs)
    edges, verdicts = new_edges(left, right), verdicts.take(kept)
    for detail in ("score", "rule", "swapped"):
        edges[f"pair_{detail}"] = verdicts[detail]
    has_one_row = np.diff(packed.row_starts) == 1
    edges["pair_is_whole"] = has_one_row.take(left) & has_one_row.take(right)
    return edges


def resolve_records(
    encoded: Encoded, settings: Settings, constraints: Constraints, progress: Callable[[str], None]
) -> Resolution:
    """`constraints` refer to records; everything in the result refers to nodes."""
    traits, merge_at = TRAITS[encoded.entity_type], score_of(settings.merge_probability)
    review_at = score_of(settings.review_probability)
    progress("Finding candidates")
    names = name_hashes(encoded)
    screened = in_parallel(lambda slot: without_shared_values(slot, names), encoded.slots)
    slots = [slot for slot, _ in screened]
    slots += filter(None, [branch_slot(slot, names) for slot in slots if slot.prior.role & SITE])
    packed = pack(replace(encoded, slots=slots), names)
    vocabularies = in_parallel(Vocabulary.of, packed.slots)
    copies = identical_records(packed)
    counts = rate_values(packed, vocabularies, copies)
    candidates = candidate_pairs(packed, counts)

    progress(f"Comparing {len(candidates[0]):,} pairs")
    shared = shared_bits(packed, candidates)
    counts = rate_values(packed, vocabularies, rough_entities(packed, candidates, shared, copies))
    promising = np.flatnonzero(shared > -2 * BIT)
    weights = fit(
        packed, counts, (candidates[0][promising], candidates[1][promising]), traits, merge_at
    )
    verdicts = judge(packed.store, weights, packed.cells, *candidates)

    progress("Forming entities")
    edges = _plausible_edges(packed, candidates, verdicts, review_at - _REACH)
    same, different = (
        packed.node_of_record.take(p) for p in (constraints.same, constraints.different)
    )
    on_nodes = Constraints(np.unique(np.sort(same), axis=0), different, constraints.link)
    sources = encoded.source.take(packed.record_of_node)
    clusters = cluster(packed, weights, edges, on_nodes, sources)
    ignored = [value for _, values in screened for value in values]
    return Resolution(packed, weights, review_at, candidates, on_nodes, sources, clusters, ignored)
