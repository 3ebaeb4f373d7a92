"""Form entities rule by rule, so that no chain of merges joins what a guard keeps apart."""

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import neighbours, stable_order
from samewise.arrays.types import Ints, Longs, Mask, Table
from samewise.engine.clustering import Clusters, ends_of
from samewise.engine.constraints import Constraints
from samewise.engine.graph import components, no_pairs, pair_codes
from samewise.engine.kernels.evidence import AMBIGUOUS, DECIDED_APART, NO_RULE, SAME_SOURCE
from samewise.engine.policy.guards import Guard, guards_of, vetoes_before
from samewise.engine.policy.judging import ASK, KEEP, MERGE, REVIEW, RULING, SCALE, SEPARATE
from samewise.engine.policy.obstacles import Barriers, Gathering
from samewise.engine.policy.reasons import waiting
from samewise.engine.policy.rulebook import Rulebook

_RIVALS_COMPARED = 8
_URGENCY = MERGE, REVIEW, ASK, KEEP, SEPARATE


def _merges(pairs: Ints, rule: int, *, decided: bool) -> Table:
    edges = np.zeros(len(pairs), RULING)
    edges["left"], edges["right"] = pairs.T
    edges["score"], edges["pair_rule"], edges["rule"], edges["band"] = SCALE, rule, NO_RULE, -1
    edges["action"] = SEPARATE if decided else MERGE
    edges["decided"] = edges["merged"] = decided
    return edges


def _torn(gathering: Gathering, pairs: Ints) -> Mask:
    """The pairs that offer an entity to one of two others which cannot both have it."""
    numbered = distinct(mixed(pair_codes(pairs)))
    once = pairs.take(numbered.firsts, axis=0)
    centre, rival = np.concatenate([once, once[:, ::-1]]).T
    order = np.lexsort((rival, centre))
    offers = order.take(neighbours(centre.take(order), _RIVALS_COMPARED))
    obstacles = gathering.obstacles(rival.take(offers))
    offers, obstacles = offers[obstacles != NO_RULE], obstacles[obstacles != NO_RULE]
    # A decision may have given the entity both of two values that differ.
    has_each = gathering.adds_nothing(centre.take(offers).ravel(), rival.take(offers).ravel())
    is_barrier = np.isin(obstacles, (AMBIGUOUS, DECIDED_APART, SAME_SOURCE))
    is_real = is_barrier | ~has_each.reshape(-1, 2).all(axis=1)
    is_torn = np.zeros(len(once), np.bool_)
    is_torn[offers[is_real] % len(once)] = True
    return is_torn.take(numbered.codes)


def _first_choices(pairs: Ints, count: int) -> Mask:
    """The pairs that come first for both their entities."""
    first, places = np.full(count, len(pairs)), np.arange(len(pairs))
    np.minimum.at(first, pairs.ravel(), np.repeat(places, 2))
    return np.asarray((first.take(pairs) == places[:, None]).all(axis=1))


class _Merger:
    def __init__(self, book: Rulebook, edges: Table, entity: Ints, barriers: Barriers) -> None:
        self._book, self._barriers, self.edges, self.entity = book, barriers, edges, entity
        self._ends, self._nodes = ends_of(edges), np.arange(len(entity), dtype=np.int32)

    def _apart(self, at: Longs) -> Longs:
        entities = self.entity.take(self._ends.take(at, axis=0))
        return at.compress(entities[:, 0] != entities[:, 1])

    def _gather(self, guards: dict[str, Guard], at: Longs, nodes: Ints) -> tuple[Gathering, Ints]:
        ends = self._ends.take(at, axis=0)
        found = Gathering(self._book, guards, self._barriers, self.entity, nodes, ends.ravel())
        return found, found.number_of(ends)

    def _join(self, gathering: Gathering, at: Longs, pairs: Ints) -> None:
        lowest = components(len(gathering.roots), pairs[:, 0], pairs[:, 1])
        self.entity[gathering.nodes] = gathering.roots.take(lowest.take(gathering.of_member))
        self.edges["merged"][at] = True

    def _hold_torn(self, gathering: Gathering, at: Longs, pairs: Ints) -> Mask:
        is_torn = _torn(gathering, pairs)
        self.edges["rule"][at[is_torn]] = AMBIGUOUS
        self._barriers = self._barriers.with_torn(self._ends[at[is_torn]])
        return is_torn

    def leave_to_a_person(self, at: Longs) -> None:
        """No later merge may settle these edges in passing."""
        self._barriers = self._barriers.with_torn(self._ends[self._apart(at)])

    def merge(self, rule: int, at: Longs) -> None:
        """First the entities with one outlook, all at once. Then the others, two at a time."""
        guards, nodes, turn = guards_of(self._book.policy, rule), self._nodes, 0
        while len(at := self._apart(at)):
            gathering, pairs = self._gather(guards, at, nodes)
            self.edges["rule"][at] = obstacles = gathering.obstacles(pairs)
            at, pairs = at[obstacles == NO_RULE], pairs[obstacles == NO_RULE]
            if turn == 1 and self._book.policy.torn == "review":
                is_free = ~self._hold_torn(gathering, at, pairs)
                at, pairs = at[is_free], pairs[is_free]
            if turn == 0:
                is_joined = np.equal(*gathering.outlooks().take(pairs).T)
            else:
                is_joined = _first_choices(pairs, len(gathering.roots))
            self._join(gathering, at[is_joined], pairs[is_joined])
            nodes, turn = gathering.nodes, turn + 1

    def check(self, guards: dict[str, Guard], at: Longs) -> None:
        """Note what stands between the finished entities of these edges."""
        if len(at) and (guards or self._barriers.exist):
            gathering, pairs = self._gather(guards, at := self._apart(at), self._nodes)
            obstacles = gathering.obstacles(pairs)
            was_free = self.edges["rule"][at] == NO_RULE
            is_news = was_free | ~np.isin(obstacles, (NO_RULE, AMBIGUOUS))
            self.edges["rule"][at[is_news]] = obstacles[is_news]


def strongest_first(edges: Table, content: Longs) -> Table:
    """Merges, then tasks, then the rest. Ties go by the `content` of the nodes."""
    order = np.argsort(pair_codes(ends_of(edges)), kind="stable")
    tier = np.argsort(_URGENCY).take(edges["action"])
    salt = (content.take(edges["left"]) + content.take(edges["right"])) >> 40 & 63
    rank = (tier * (SCALE + 1) + SCALE - edges["score"]) * 64 + salt
    return edges.take(order.take(stable_order(rank.take(order).astype(np.int32))))


def merge_by_rules(
    book: Rulebook, source: Ints, edges: Table, constraints: Constraints
) -> Clusters:
    """`source` is that of each node, and `edges` come strongest first."""
    policy, same = book.policy, constraints.same
    by_llm = len(policy.rules) + 1
    edges = np.concatenate(
        [_merges(same, 0, decided=True), edges, _merges(constraints.vouched, by_llm, decided=False)]
    )
    barriers = Barriers(constraints.apart, no_pairs(), source if constraints.link else None)
    merger = _Merger(book, edges, components(len(source), same[:, 0], same[:, 1]), barriers)
    action, fired = edges["action"].copy(), edges["pair_rule"].copy()
    is_merge = (action == MERGE) & (edges["rule"] == NO_RULE)
    rules = np.flatnonzero(np.bincount(fired)).tolist()
    for rule in rules:
        if rule == by_llm:
            merger.leave_to_a_person(
                np.flatnonzero((waiting(policy, edges) == REVIEW) & (fired != by_llm))
            )
        merger.merge(rule, np.flatnonzero(is_merge & (fired == rule)))
    for rule in rules:
        at = np.flatnonzero((action > SEPARATE) & (action != ASK) & (fired == rule))
        merger.check(vetoes_before(policy, rule), at)
    merger.check(guards_of(policy, by_llm), np.flatnonzero(action == ASK))
    return Clusters(merger.entity, edges)
