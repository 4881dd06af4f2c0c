"""Stores each video's languages, people and sounds, and reads all that a search counts its hits by.

They are copied here from the blobs, so that a search need not read those. A video is queued for that
in the transaction that ends its run or takes in a correction, so no crash can leave it out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, insert, literal, select

from rushes.store.catalog.database import Database, strpos, take_turn
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import facet_queue, fields, languages, named_ranges, person_names, sources, videos
from rushes.store.catalog.searchable import fitting, rows_in_scope
from rushes.text import fold
from rushes.types.facets import NamedRange, RangeKind, VideoFacets
from rushes.types.hits import Scored, SegmentHit
from rushes.types.search import SearchScope

_BATCH_SIZE = 2000  # ids in one statement
_MAX_LONGER_NAMES = 200

_RUN_ID = videos.c.serving_run_id
_RANGES = named_ranges.c
SERVED_RANGES = named_ranges.join(videos, (_RANGES.video_id == videos.c.id) & (_RANGES.run_id == _RUN_ID))


@dataclass(frozen=True)
class NamedHit:
    """A range in which a person or a sound is, as a search gives it."""

    kind: RangeKind
    name: str
    score: float
    hit: SegmentHit


@dataclass(frozen=True)
class WordFacets:
    """Holds what has been learnt from the words and the sound of one video."""

    languages: Collection[str] = ()
    hits: Sequence[NamedHit] = ()  # Those of one kind and name start at different times.


class Facets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def queued(self, limit: int) -> dict[int, str]:
        """Return the ids of the videos whose facets are out of date, by their numbers in the queue."""
        query = select(facet_queue.c.number, facet_queue.c.video_id).order_by(facet_queue.c.number.desc())
        with self._database.reading() as connection:
            return dict(connection.execute(query.limit(limit)).all())

    def count_queued(self, scope: SearchScope) -> int:
        """Return how many of the scope's videos are in the queue."""
        query = select(_RUN_ID).join_from(facet_queue, videos).where(_RUN_ID.is_not(None))
        with rows_in_scope(self._database, query, scope) as rows:
            return sum(1 for _ in rows)

    def put(self, by_number: Mapping[int, WordFacets]) -> None:
        """Store what was read for some entries of the queue. One that has since been queued again is passed over."""
        with self._database.writing("facets") as connection:
            take_turn(connection)  # as those who queue videos do, so that neither has a row that the other waits for
            taken = delete(facet_queue).where(facet_queue.c.number.in_(by_number))
            for number, video_id in connection.execute(taken.returning(*facet_queue.c)).all():
                _replace(connection, video_id, by_number[number])

    def of_runs(self, run_ids: Collection[str], scope: SearchScope) -> dict[str, VideoFacets]:
        """Return the facets of each of the runs that serves and is in the scope."""
        paths, spoken = defaultdict(list), defaultdict(list)
        own_fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for run_id, path in self._rows(select(_RUN_ID, sources.c.path).join(sources), run_ids, scope):
            paths[run_id].append(path)
        of_fields = select(_RUN_ID, fields.c.name, fields.c.value).join(fields)
        for run_id, name, value in self._rows(of_fields, run_ids, scope):
            own_fields[run_id][name] = value
        for run_id, language in self._rows(select(_RUN_ID, languages.c.language).join(languages), run_ids, scope):
            spoken[run_id].append(language)
        ranges = self.ranges(run_ids, (RangeKind.PERSON, RangeKind.MENTION, RangeKind.SOUND), scope)
        return {
            run_id: VideoFacets(first, paths[run_id], own_fields[run_id], spoken[run_id], ranges.get(run_id, []), last)
            for run_id, first, last in self._rows(select(_RUN_ID, videos.c.date, videos.c.last_date), run_ids, scope)
        }

    def dates(self, run_ids: Collection[str], scope: SearchScope) -> dict[str, date]:
        """Return the date of the video of each of the runs that serves and is in the scope."""
        return {row[0]: row.date for row in self._rows(select(_RUN_ID, videos.c.date), run_ids, scope)}

    def runs_by_date(self, scope: SearchScope, limit: int, *, descending: bool) -> list[str]:
        """Return the scope's first runs in order of their videos' dates."""
        keys = [key.desc() if descending else key for key in (videos.c.date, videos.c.number)]
        query = select(_RUN_ID).where(_RUN_ID.is_not(None)).order_by(*keys)
        with rows_in_scope(self._database, query, scope, limit) as rows:
            return [run_id for (run_id,) in rows]

    def ranges(
        self, run_ids: Collection[str], kinds: Collection[RangeKind], scope: SearchScope
    ) -> dict[str, list[NamedRange]]:
        """Return the ranges of some kinds in each of the runs that has any, serves and is in the scope."""
        query = select(_RUN_ID, _RANGES.kind, _RANGES.name, _RANGES.start, _RANGES.end).select_from(SERVED_RANGES)
        by_run = defaultdict(list)
        # The kinds are not a condition, which would tempt SQLite to read all of a kind and not just these videos'.
        for run_id, kind, name, start, end in self._rows(query, run_ids, scope):
            if kind in kinds:
                by_run[run_id].append(NamedRange(RangeKind(kind), name, start, end))
        return dict(by_run)

    def known_name(self, kind: RangeKind, name: str, scope: SearchScope) -> str | None:
        """Return the name under which the scope has a person or a sound, if it does. A person may have others."""
        usual = select(person_names.c.person_folded).filter_by(name_folded=fold(name)).scalar_subquery()
        folded = literal(fold(name)) if kind is RangeKind.SOUND else func.coalesce(usual, fold(name))
        query = select(_RUN_ID, _RANGES.name).select_from(SERVED_RANGES)
        query = query.where(_RANGES.kind == kind, _RANGES.name_folded == folded)
        with rows_in_scope(self._database, query, scope, 1) as rows:
            return next((str(row.name) for row in rows), None)

    def longer_names(self, kind: RangeKind, name: str, scope: SearchScope) -> list[str]:
        """Return the names in the scope that have all the words of a name."""
        with self._database.reading() as connection:
            named = _names_having(kind, name).where(is_readable(_RANGES.video_id, scope))
            candidates = list(connection.scalars(named.limit(_MAX_LONGER_NAMES)))
        return sorted({known for folded in candidates if (known := self.known_name(kind, folded, scope))})

    def hits_on(self, kind: RangeKind, names: Collection[str], scope: SearchScope, limit: int) -> list[Scored]:
        """Return the best ranges in which any of some people or sounds is."""
        query = select(_RUN_ID, _RANGES.score, _RANGES.hit).select_from(SERVED_RANGES).order_by(_RANGES.score.desc())
        query = query.where(*_named(kind, names), fitting(_RANGES.end - _RANGES.start, scope))
        with rows_in_scope(self._database, query, scope, limit) as rows:
            return [(row.score, from_json(SegmentHit, row.hit)) for row in rows]

    def runs_with(self, kind: RangeKind, names: Collection[str], scope: SearchScope) -> set[str]:
        """Return the scope's runs in which any of some people or sounds is."""
        query = select(_RUN_ID).select_from(SERVED_RANGES).where(*_named(kind, names)).distinct()
        with rows_in_scope(self._database, query, scope) as rows:
            return {run_id for (run_id,) in rows}

    def _rows(
        self, query: Select[*tuple[Any, ...]], run_ids: Collection[str], scope: SearchScope
    ) -> Iterator[Row[*tuple[Any, ...]]]:
        wanted = list(filter(scope.has_run, run_ids))
        query = query.where(is_readable(videos.c.id, scope))
        for start in range(0, len(wanted), _BATCH_SIZE):
            with self._database.reading() as connection:
                rows = connection.execute(query.where(_RUN_ID.in_(wanted[start : start + _BATCH_SIZE]))).all()
            yield from rows


def _replace(connection: Connection, video_id: str, facets: WordFacets) -> None:
    connection.execute(delete(languages).filter_by(video_id=video_id))
    for language in facets.languages:
        connection.execute(insert(languages).values(video_id=video_id, language=language))
    connection.execute(delete(named_ranges).filter_by(video_id=video_id))
    rows = []
    for named in facets.hits:
        what = {"kind": named.kind, "name": named.name, "name_folded": fold(named.name), "score": named.score}
        where = {"video_id": video_id, "run_id": named.hit.run_id, "start": named.hit.start, "end": named.hit.end}
        rows.append(what | where | {"hit": to_json(named.hit)})
    if rows:
        connection.execute(insert(named_ranges), rows)


def _names_having(kind: RangeKind, words: str) -> Select[str]:
    """Return the query for the folded names of a kind that have all of some words, in order."""
    has_words = [strpos(" " + _RANGES.name_folded + " ", f" {word} ") > 0 for word in fold(words).split()]
    return select(_RANGES.name_folded).where(_RANGES.kind == kind, *has_words).distinct().order_by(_RANGES.name_folded)


def _named(kind: RangeKind, names: Collection[str]) -> tuple[ColumnElement[bool], ...]:
    return _RANGES.kind == kind, _RANGES.name_folded.in_([fold(name) for name in names])
