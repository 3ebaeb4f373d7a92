"""Find entities by their id, a record's id, or the words in their records."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from samewise.schema.references import readings_of
from samewise.workspace.catalog import Catalog
from samewise.workspace.reading.following import Census, Follower
from samewise.workspace.reading.headlines import Headline, headlines
from samewise.workspace.search_ranking import count_entities, matching, ranked
from samewise.workspace.search_text import LINES, Layout, layouts_of, read_lines, words_of

_MOST_CHARACTERS = 2_000
_MOST_WORDS = 12
_MOST_CHANGES_KEPT_APART = 20_000

Hit = Headline


@dataclass(frozen=True)
class Found:
    total: int
    hits: list[Hit]


@dataclass(frozen=True)
class _Corpus:
    """Changes go into the small `later`, so that following one does not copy everything."""

    layouts: dict[int, Layout]
    earlier: pl.DataFrame
    later: pl.DataFrame
    outdated: pl.Series  # entities whose `earlier` lines no longer count

    @classmethod
    def of(cls, layouts: dict[int, Layout], lines: pl.DataFrame) -> _Corpus:
        return cls(layouts, lines, LINES.to_frame(), pl.Series(dtype=pl.Int32))

    def matching(self, words: list[str]) -> pl.DataFrame:
        earlier = _without(matching(self.earlier, words), self.outdated)
        return pl.concat([earlier, matching(self.later, words)]) if self.later.height else earlier


def _without(lines: pl.DataFrame, entities: pl.Series) -> pl.DataFrame:
    if entities.is_empty():
        return lines
    return lines.filter(~np.isin(lines["entity"].to_numpy(), entities.to_numpy(), kind="table"))


def _compact(*parts: pl.DataFrame) -> pl.DataFrame:
    """A filtered column keeps the bytes of the strings that it has lost, until it is rewritten."""
    return pl.concat(parts, rechunk=True).with_columns(pl.col("text") + "")


def _addressed(catalog: Catalog, text: str) -> list[int]:
    """The entities that have this id, or a record with it."""
    if entity := catalog.entity_named(text):
        return [catalog.survivor(entity).number]
    addressed, bare = readings_of(text, [source.name for source in catalog.sources.values()])
    records = [r.number for r in catalog.located(addressed + bare).values() if r.state == "live"]
    return list(dict.fromkeys(catalog.entities_of(records).values()))


class TextSearch(Follower[_Corpus]):
    """Keeps the words of every live record in memory. Threads can share one."""

    def __init__(self) -> None:
        super().__init__()
        self.census = Census()

    def _read(self, catalog: Catalog) -> _Corpus:
        layouts = layouts_of(catalog)
        return _Corpus.of(layouts, read_lines(catalog, layouts))

    def _revise(self, catalog: Catalog, state: _Corpus, entities: list[int]) -> _Corpus:
        layouts, changed = layouts_of(catalog), pl.Series(entities, dtype=pl.Int32)
        if any(layouts.get(source) != layout for source, layout in state.layouts.items()):
            return self._read(catalog)
        later = _compact(_without(state.later, changed), read_lines(catalog, layouts, entities))
        outdated = pl.concat([state.outdated, changed]).unique()
        if max(later.height, len(outdated)) > _MOST_CHANGES_KEPT_APART:
            return _Corpus.of(layouts, _compact(_without(state.earlier, outdated), later))
        return _Corpus(layouts, state.earlier, later, outdated)

    def warm(self, catalog: Catalog) -> None:
        """Read the records now, so that the first search need not."""
        self.census.current(catalog)
        self.current(catalog)

    def _are_of_type(self, catalog: Catalog, entities: pl.Series, name: str) -> pl.Series:
        live = self.census.current(catalog).get(name, np.zeros(0, np.bool_))
        return pl.Series(np.append(live, False).take(entities.to_numpy(), mode="clip"))

    def find(
        self, catalog: Catalog, text: str, *, limit: int, offset: int = 0, type: str | None = None
    ) -> Found:
        """Ids come first, then names that have all the words, and then other values."""
        text = text[:_MOST_CHARACTERS].encode(errors="ignore").decode().strip()
        named = headlines(catalog, order := _addressed(catalog, text) if text else [])
        first = [n for n in order if n in named and type in (None, named[n].type)]
        total, end = len(first), offset + limit
        if words := words_of(text)[:_MOST_WORDS]:
            found = _without(
                self.current(catalog).matching(words), pl.Series(first, dtype=pl.Int32)
            )
            if type is not None:
                found = found.filter(self._are_of_type(catalog, found["entity"], type))
            total += count_entities(found)
            first += ranked(found, words, min(end, total))
        shown = headlines(catalog, first[offset:end])
        return Found(total, [shown[number] for number in first[offset:end] if number in shown])
