"""How alike two names are, from 0 to 1, when nothing else is known about their bearers."""

from functools import cache

import numpy as np

from samewise.arrays.types import Floats, Ints, Mask
from samewise.engine.packing import Packed
from samewise.engine.rarity import Rater
from samewise.engine.scoring import judge, new_findings
from samewise.engine.weights import Estimate, weights_for
from samewise.fields.compare.levels import MISSING
from samewise.fields.kind import NAME
from samewise.schema.settings import EntityType

# What each level leaves of the similarity. An initial is vaguer than a name but no less the
# same; a company name that says more may well be a subsidiary's.
_NAME_FACTORS = {
    "person": (1.0, 0.9, 0.9, 0.8, 0.5, 0.2, 0.4),
    "company": (1.0, 0.85, 0.8, 0.6, 0.45, 0.1, 0.3),
}
_DETAIL_FACTORS = (1.0, 1.0, 0.95, 0.9, 0.5, 0.6, 0.5, 1.0)
_HALF_A_NAME = 0.6


def name_similarity(packed: Packed, left: Ints, right: Ints) -> Floats:
    """For pairs of rows that hold only names."""
    counts = Rater(packed).rate(np.arange(packed.size, dtype=np.int32))
    weights = weights_for(packed, counts, Estimate.built_in(packed), 0)
    findings = new_findings(len(left), weights)
    judge(packed.store, weights, packed.cells, left, right, findings)
    return similarity_of(packed.entity_type, weights.slots["role"] & NAME > 0, findings["level"])


def similarity_of(entity_type: EntityType, is_name: Mask, levels: Ints) -> Floats:
    """`levels` are [pair, slot], for a name's own slots and its details, such as a title."""
    factors = _factors("person" if entity_type == "person" else "company")
    similarity: Floats = factors[is_name.astype(np.int8), levels].prod(axis=1)
    similarity *= (levels[:, is_name] != MISSING).any(axis=1)
    return similarity


@cache
def _factors(named_like: EntityType) -> Floats:
    return np.array([_DETAIL_FACTORS, (*_NAME_FACTORS[named_like], _HALF_A_NAME)])
