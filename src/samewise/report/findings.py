"""Two records field by field: what each says, and what that counted for."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from samewise.arrays.types import Ints
from samewise.engine.policy.comparing import COMPATIBLE
from samewise.engine.policy.judging import SCALE, Pairs
from samewise.engine.policy.rulebook import Rulebook
from samewise.engine.reasons import compare_nodes
from samewise.engine.resolution import Resolution
from samewise.engine.scoring import probability_of
from samewise.fields.compare.levels import BIT, LEVELS
from samewise.formats.records import Records
from samewise.pipeline.population import Population
from samewise.pipeline.tables import in_reading_order
from samewise.pipeline.values import cleaned_values, written_values

_LINES_SHOWN = 18
_AS_COMPARED = "as compared"
_AGREEMENTS = {1: "same", COMPATIBLE: "compatible", 0: "different"}


class Line(NamedTuple):
    """A field as it was written, or a piece of one as it was compared."""

    field: str
    piece: str | None
    left: list[str]
    right: list[str]
    level: str | None = None  # None if it was not compared as a whole
    weight: float | None = None  # in bits, or under a policy the similarity
    vetoes: bool = False


class Findings(NamedTuple):
    """For the two records alone."""

    lines: list[Line]
    score: float | None  # None if they are vetoed
    looks_related: bool = False  # the case against strangers is strong, but not against relatives
    fields_left_out: int = 0


def _by_evidence(resolution: Resolution, pairs: Ints) -> list[Findings]:
    findings, verdicts = compare_nodes(resolution, pairs.ravel())
    cleaned, found = cleaned_values(resolution.packed, pairs.ravel()), []
    scores = probability_of(verdicts["score"]).tolist()
    for n, (own, verdict) in enumerate(zip(findings.tolist(), verdicts, strict=True)):
        lines = [
            Line(
                slot.field, slot.slot.name, values[2 * n], values[2 * n + 1],
                LEVELS[level], bits / BIT, bool(verdict["rule"] == at),
            )
            for at, (slot, values, (level, _, bits)) in enumerate(
                zip(resolution.packed.slots, cleaned, own, strict=True)
            )
        ]  # fmt: skip
        is_related = verdict["related"] < resolution.weights.merge_at <= verdict["strangers"]
        found.append(Findings(lines, None if verdict["rule"] >= 0 else scores[n], bool(is_related)))
    return found


def _by_policy(book: Rulebook, pairs: Ints, given: list[str]) -> list[Findings]:
    """Each value goes under the first of its fields that is among the `given` ones."""
    policy, compared = book.policy, Pairs(book, *np.ascontiguousarray(pairs.T))
    found, objections = [], []
    for ruling in compared.rulings():
        rule = policy.rules[ruling["rule"]] if ruling["rule"] >= 0 else None
        objections.append(rule.different if rule else ())
        found.append(Findings([], None if rule else int(ruling["score"]) / SCALE))
    for name, holding in book.given.items():
        if not (field := next((own for own in policy.fields_of(name) if own in given), None)):
            continue
        agreements = compared.agreement(name).tolist()
        similarities = compared.similarity(name, np.ones(len(pairs), np.bool_)).tolist()
        for n, (a, b) in enumerate(pairs.tolist()):
            level = _AGREEMENTS.get(agreements[n], "missing")
            is_measured = policy.values[name].measures and not np.isnan(similarities[n])
            found[n].lines.append(
                Line(
                    field, name, holding.texts_of(a), holding.texts_of(b), level,
                    similarities[n] if is_measured else None,
                    level == "different" and name in objections[n],
                )
            )  # fmt: skip
    return found


def _marked(line: Line) -> Line:
    """A value that both have counts as missing only if it was unusable or too common."""
    is_ignored = line.level == "missing" and line.left and line.right
    return line._replace(level="ignored") if is_ignored else line


def _of_field(written: Line, compared: list[Line]) -> list[Line]:
    """The field as written, with its finding as a whole. Then those of its pieces."""
    pieces = []
    for line in sorted(compared, key=lambda line: line.level == "missing"):
        if line.piece is None and written.level is None:
            left, right = written.left or line.left, written.right or line.right
            written = _marked(line._replace(left=left, right=right))
        elif line.level != "missing" or (line.left and line.right):
            piece = _AS_COMPARED if line.piece in (None, line.field) else line.piece
            pieces.append(_marked(line._replace(piece=piece)))
    return [written, *pieces] if written.left or written.right or pieces else []


def _urgency(lines: list[Line]) -> tuple[bool, float]:
    return not any(line.vetoes for line in lines), -sum(abs(line.weight or 0) for line in lines)


def _laid_out(findings: Findings, written: list[Line]) -> Findings:
    """In the order of `written`. If there are too many, the fields that counted least go."""
    compared = defaultdict(list)
    for line in findings.lines:
        compared[line.field].append(line)
    fields = [lines for line in written if (lines := _of_field(line, compared[line.field]))]
    kept, room = set(), _LINES_SHOWN
    for lines in sorted(fields, key=_urgency):
        if room > 0:
            kept.add(lines[0].field)
        room -= len(lines)
    shown = [line for lines in fields for line in lines[:_LINES_SHOWN] if line.field in kept]
    return findings._replace(lines=shown, fields_left_out=len(fields) - len(kept))


def findings_of(records: Records, population: Population, pairs: Ints) -> list[Findings]:
    """For [n, 2] nodes, all at once."""
    resolution, book = population.resolution, population.resolution.rulebook
    chosen = population.members.take(resolution.packed.record_of_node.take(pairs.ravel()))
    written = written_values(records, population, chosen, stand_ins=False)
    own_fields = (claims.field.name for claims in in_reading_order(population.fields))
    order = list(dict.fromkeys([*own_fields, *written]))
    found = _by_policy(book, pairs, order) if book else _by_evidence(resolution, pairs)
    return [
        _laid_out(own, [Line(f, None, written[f][2 * n], written[f][2 * n + 1]) for f in order])
        for n, own in enumerate(found)
    ]
