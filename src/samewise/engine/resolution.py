"""Resolve the records of one entity type, from cleaned values to entities."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from samewise.arrays.runs import stable_order
from samewise.arrays.types import Ints, Table
from samewise.engine.candidates import candidate_pairs
from samewise.engine.clustering import Clusters, merge_by_evidence, new_edges
from samewise.engine.constraints import Constraints
from samewise.engine.declared import cluster
from samewise.engine.fitting import Examples, fit
from samewise.engine.kernels.evidence import Weights
from samewise.engine.packing import Packed
from samewise.engine.policy.applying import apply_policy
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.rarity import Counts, Rater
from samewise.engine.rough_entities import identical_records, rough_entities, shared_bits
from samewise.engine.scoring import judge, score_of
from samewise.engine.weights import Estimate, weights_for
from samewise.fields.compare.levels import BIT
from samewise.schema.progress import Progress
from samewise.schema.settings import Settings

# A pair this far below the review threshold may still join two entities that have grown.
REACH = 6 * BIT
_PROMISING = -2 * BIT  # pairs that share less would only dilute the sample for fitting


@dataclass(frozen=True)
class Resolution:
    packed: Packed
    counts: list[Counts]
    weights: Weights
    review_at: int
    candidates: tuple[Ints, Ints]  # rows
    constraints: Constraints
    clusters: Clusters
    rulebook: Rulebook | None = None  # if a policy decided; the weights were then not fitted


def _plausible_edges(
    packed: Packed, pairs: tuple[Ints, Ints], verdicts: Table, floor: int
) -> Table:
    """Edges between nodes, strongest first."""
    kept = np.flatnonzero((verdicts["rule"] < 0) & (verdicts["score"] >= floor))
    ends = pairs[0].take(kept).astype(np.int64) << 32 | pairs[1].take(kept)
    kept = kept.take(np.argsort(ends, kind="stable"))  # ties must not go by how pairs were found
    strength = 4 * verdicts["score"][kept].astype(np.int32) + verdicts["strangers"][kept]
    kept = kept.take(stable_order(strength.max(initial=0) - strength))
    left, right = (packed.node_of_row.take(side.take(kept)) for side in pairs)
    edges, verdicts = new_edges(left, right), verdicts.take(kept)
    for detail in ("score", "rule", "swapped"):
        edges[f"pair_{detail}"] = verdicts[detail]
    has_one_row = np.diff(packed.row_starts) == 1
    edges["pair_is_whole"] = has_one_row.take(left) & has_one_row.take(right)
    return edges


def review_score(settings: Settings) -> int:
    return score_of(min(settings.review_probability, settings.merge_probability))


def form_entities(
    packed: Packed, counts: list[Counts], weights: Weights, candidates: tuple[Ints, Ints],
    constraints: Constraints, settings: Settings,
) -> Resolution:  # fmt: skip
    """Judge the candidates by the rarities now in the store. `constraints` refer to nodes."""
    review_at = review_score(settings)
    if packed.ruled:
        ruled = apply_policy(packed, packed.ruled, candidates, constraints)
        return Resolution(packed, counts, weights, review_at, candidates, constraints, *ruled)
    verdicts = judge(packed.store, weights, packed.cells, *candidates)
    edges = _plausible_edges(packed, candidates, verdicts, review_at - REACH)
    clusters = cluster(
        partial(merge_by_evidence, packed, weights), packed.size, edges, constraints, carries=True
    )
    return Resolution(packed, counts, weights, review_at, candidates, constraints, clusters)


def resolve_records(
    packed: Packed, settings: Settings, constraints: Constraints, progress: Progress
) -> Resolution:
    """`constraints` refer to records; everything in the result refers to nodes."""
    constraints = constraints.renumbered(packed.node_of_record.take)

    progress("Finding candidates")
    rater, copies = Rater(packed), identical_records(packed)
    candidates = candidate_pairs(packed, counts := rater.rate(copies))

    progress(f"Comparing {len(candidates[0]):,} pairs")
    if packed.ruled:
        unfitted = weights_for(packed, counts, Estimate.built_in(packed), 0)
        return form_entities(packed, counts, unfitted, candidates, constraints, settings)
    shared = shared_bits(packed, candidates, packed.size)
    counts = rater.rate(rough_entities(packed, candidates, shared, copies))
    promising = np.flatnonzero(shared > _PROMISING)
    labelled = (
        packed.row_starts.take(p).astype(np.int32)
        for p in (constraints.same, constraints.different)
    )
    examples = Examples(candidates[0][promising], candidates[1][promising], *labelled)
    weights = fit(packed, counts, examples, score_of(settings.merge_probability))

    progress("Forming entities")
    return form_entities(packed, counts, weights, candidates, constraints, settings)
