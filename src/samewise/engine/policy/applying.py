"""Form the entities of one type by its policy."""

from functools import partial

from samewise.arrays.types import Ints
from samewise.engine.clustering import Clusters
from samewise.engine.constraints import Constraints
from samewise.engine.declared import cluster
from samewise.engine.packing import Packed
from samewise.engine.policy.judging import judge_by_rules
from samewise.engine.policy.merging import merge_by_rules, strongest_first
from samewise.engine.policy.rulebook import Rulebook
from samewise.fields.ruled import Ruled


def apply_policy(
    packed: Packed, ruled: Ruled, candidates: tuple[Ints, Ints], constraints: Constraints
) -> tuple[Clusters, Rulebook]:
    """A unique value that ends in two entities stops matching, and they are formed again."""
    marks = (mark for mark in constraints.shared if mark.entity_type == packed.entity_type)
    book, pairs = Rulebook.of(ruled, packed.node_of_row, marks), packed.node_pairs(candidates)
    while True:
        edges = strongest_first(judge_by_rules(book, *pairs), packed.content_hash)
        merge = partial(merge_by_rules, book, packed.source)
        clusters = cluster(merge, packed.size, edges, constraints, carries=False)
        if (revised := book.after_splits(clusters.entity)) is book:
            return clusters, book
        book = revised
