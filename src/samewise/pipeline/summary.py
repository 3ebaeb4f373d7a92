"""Count what a run did, and what it left out."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from samewise.arrays.types import Longs
from samewise.engine.reasons import has_unlike_names, share_indistinct
from samewise.fields.kind import DISTINCTIVE
from samewise.formats.records import Records
from samewise.formats.table import counted
from samewise.pipeline.job import Job
from samewise.pipeline.population import Population
from samewise.schema.adjudication import Consultation
from samewise.schema.limits import MAX_VALUES_PER_FIELD
from samewise.schema.settings import IGNORE


@dataclass(frozen=True)
class SourceSummary:
    name: str
    rows: int
    records: int
    rows_sharing_an_id: int  # combined into an earlier row's record
    notes: tuple[str, ...]
    unusable: dict[str, int]  # by column: cells that were filled but gave no value


@dataclass(frozen=True)
class IgnoredValue:
    field: str
    value: str
    records: int
    reason: str


@dataclass(frozen=True)
class Summary:
    records: int
    entities: int
    people: int  # records
    companies: int
    records_with_a_match: int
    largest_entity: int
    review_pairs: int
    sources: tuple[SourceSummary, ...]
    ignored_values: tuple[IgnoredValue, ...]
    warnings: tuple[str, ...]
    llm: Consultation | None = None


def _source(number: int, records: Records, populations: list[Population]) -> SourceSummary:
    sheet, unusable = records.sheets[number], Counter[str]()
    for origin in (o for p in populations for claims in p.fields for o in claims.origins):
        if origin.sheet is sheet and origin.unusable:
            unusable[" + ".join(origin.feed.own_headers)] += origin.unusable
    count = int(np.count_nonzero(records.source == number))
    return SourceSummary(
        sheet.name, sheet.height, count, sheet.height - count, sheet.table.notes, dict(unusable)
    )


def _ignored_values(job: Job, populations: list[Population]) -> list[IgnoredValue]:
    placeholders = Counter[tuple[str, str]]()
    for sheet in job.sheets:
        for header, cells in sheet.columns.items():
            column = job.settings.sources[sheet.name].columns[header]
            if column.kind != IGNORE or not cells.filled:
                placeholders.update({(header, text): n for text, n in cells.placeholders.items()})
    ignored = [IgnoredValue(*place, count, "placeholder") for place, count in placeholders.items()]
    for population in populations:
        book = population.resolution.rulebook
        ignored += [
            IgnoredValue(claims.field.name, text, count, "placeholder, shared host or unreadable")
            for claims in population.fields
            for origin in claims.origins
            for text, count in origin.often_unusable
        ]
        ignored += [
            IgnoredValue(
                shared.field, shared.value, shared.records, f"shared by {shared.names:,} names"
            )
            for shared in population.resolution.packed.shared_values
            if not book
        ]
        ignored += [IgnoredValue(*form) for form in (book.shared_forms() if book else ())]
    return sorted(ignored, key=lambda value: (-value.records, value.field, value.value))


def _unlike_names(records: Records, population: Population) -> list[int]:
    """Records whose rows share an id but plainly not a name."""
    for claims in population.fields:
        if claims.field.name == "name" and len(records.row_counts) < records.row_counts.sum():
            main = claims.keep(np.array([o.is_main for o in claims.origins]).take(claims.origin))
            main = main.keep(records.row_counts.take(main.record) > 1)
            spellings = np.unique(
                np.column_stack([main.record, main.items.hash.take(main.item)]), axis=0
            )
            suspects, counts = np.unique(spellings[:, 0], return_counts=True)
            suspects = suspects[counts > 1]
            unlike = has_unlike_names(
                population.resolution, population.nodes_of(suspects), counts[counts > 1]
            )
            return list(suspects[unlike].tolist())
    return []


def policy_warnings(population: Population) -> list[str]:
    book = population.resolution.rulebook
    return [
        f"The rules for {population.entity_type} records compare {name}, but no column gives it. "
        "If one does, set its kind and field in the settings."
        for name, holding in (book.given.items() if book else ())
        if not (len(holding.form) or holding.vocabulary.setting.optional)
    ]


def _warnings(records: Records, population: Population) -> list[str]:
    warnings = []
    if unlike := _unlike_names(records, population):
        examples = ", ".join(sorted(map(records.reference, unlike[:1000]))[:3])
        warnings.append(
            f"Rows with plainly different names share an id in {counted(len(unlike), 'record')} "
            f'({examples}). If the column is no record id, set id = "" in the settings.'
        )
    if population.values_left_out:
        warnings.append(
            f"{counted(population.values_left_out, 'value')} went uncompared: a record's field "
            f"is compared on its first {MAX_VALUES_PER_FIELD}."
        )
    if population.resolution.rulebook:
        return warnings + policy_warnings(population)
    if not (population.resolution.weights.slots["role"] & DISTINCTIVE).any():
        warnings.append(
            f"No column names or identifies the {population.entity_type} records, so none were "
            "merged. If one does, set its kind in the settings."
        )
    elif (share := share_indistinct(population.resolution)) > 0.5:
        fields = dict.fromkeys(slot.field for slot in population.resolution.packed.slots)
        warnings.append(
            f"The columns ({', '.join(fields)}) cannot tell {share:.0%} of the "
            f"{population.entity_type} records from a namesake: even exact copies could be "
            "strangers, so they were not merged. An address, email or identifier would help."
        )
    return warnings


def summarise(
    job: Job, records: Records, populations: list[Population], sizes: Longs, review_pairs: int
) -> Summary:
    return Summary(
        records=len(records),
        entities=len(sizes),
        people=int(records.of_type("person").sum()),
        companies=int(records.of_type("company").sum()),
        records_with_a_match=int(sizes[sizes > 1].sum()),
        largest_entity=int(sizes.max(initial=0)),
        review_pairs=review_pairs,
        sources=tuple(_source(number, records, populations) for number in range(len(job.sheets))),
        ignored_values=tuple(_ignored_values(job, populations)),
        warnings=(*job.warnings, *(w for p in populations for w in _warnings(records, p))),
    )
