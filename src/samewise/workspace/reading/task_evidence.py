"""What the engine or a policy sees between the two entities of a review task."""

from dataclasses import dataclass

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.policy.inspecting import PartFinding, inspect
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.reasons import compare_nodes
from samewise.engine.resolution import Resolution
from samewise.fields.compare.levels import BIT, LEVELS, MISSING
from samewise.fields.kind import VETO_ONLY
from samewise.fields.registry import KINDS
from samewise.pipeline.constraints import positions_in
from samewise.workspace.catalog import Catalog
from samewise.workspace.resolving.few import resolve_few
from samewise.workspace.resolving.index_storage import IndexStorage


@dataclass(frozen=True)
class Finding:
    field: str
    aspect: str  # such as "family" of a name; "" for the field as a whole
    level: str  # one of LEVELS, or under a policy "compatible"
    cleaned: tuple[list[str], list[str]]  # what was compared on each side
    bits: float | None = None
    similarity: float | None = None  # under a policy, in place of `bits`


@dataclass(frozen=True)
class Evidence:
    findings: list[Finding]
    by_policy: bool = False
    parts: tuple[PartFinding, ...] = ()  # of a policy's score
    shared: tuple[str, ...] = ()  # values that a policy counts as missing, and why


def _cleaned(resolution: Resolution, at: int, nodes: Ints) -> list[str]:
    packed = resolution.packed
    values = packed.cells[packed.rows_of(nodes)[0], at, 0]
    spelled = packed.slots[at].slot.spell(packed.store.words_of(values[values >= 0]))
    return list(filter(None, dict.fromkeys(spelled)))


def _weighed(resolution: Resolution, left: Ints, right: Ints) -> Evidence:
    groups = np.repeat(np.arange(2, dtype=np.int32), [len(left), len(right)])
    (found,), _ = compare_nodes(resolution, np.concatenate([left, right]), groups)
    findings, kinds = [], list(KINDS)
    slots = resolution.packed.slots
    labels = [slot.label for slot in slots]
    for at, slot in sorted(enumerate(slots), key=lambda entry: kinds.index(entry[1].kind)):
        level, bits = int(found[at]["level"]), int(found[at]["bits"]) / BIT
        if not (slot.prior.role & VETO_ONLY and level == MISSING):
            cleaned = _cleaned(resolution, at, left), _cleaned(resolution, at, right)
            aspect = slot.kind if labels.count(slot.label) > 1 else slot.slot.name or ""
            findings.append(Finding(slot.field, aspect, LEVELS[level], cleaned, bits))
    return Evidence([finding for finding in findings if any(finding.cleaned)])


def _ruled(resolution: Resolution, book: Rulebook, left: int, right: int) -> Evidence:
    seen = inspect(resolution.packed, book, left, right)
    findings = [
        Finding(
            field, "" if own.value == field else own.value, own.agreement, (own.left, own.right),
            similarity=own.similarity,
        )
        for own in seen.values
        for field in book.policy.fields_of(own.value)[:1]
    ]  # fmt: skip
    return Evidence(findings, True, seen.parts, seen.shared)


def evidence_between(
    catalog: Catalog, storage: IndexStorage, left: list[int], right: list[int]
) -> Evidence:
    """For two groups of live records. A policy rules on records, so it sees the first of each."""
    outcome = resolve_few(catalog, storage, left + right)
    sides = [positions_in(outcome.opened.numbers, np.array(own, np.int32)) for own in (left, right)]
    for population in outcome.populations:
        # A record may have its entity's type only through a record that is not among these.
        a, b = (population.nodes_of(own[np.isin(own, population.members)]) for own in sides)
        if len(a) and len(b):
            book = population.resolution.rulebook
            if book:
                return _ruled(population.resolution, book, int(a[0]), int(b[0]))
            return _weighed(population.resolution, a, b)
    return Evidence([])
