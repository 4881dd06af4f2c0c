"""Stores each video's languages and people, and reads all that a search counts its hits by.

Languages and people are copied here from the blobs, so that a search need not read those. A video is queued for that
in the transaction that ends its run or takes in a correction, so no crash can leave it out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, insert, select

from rushes.store.catalog.database import Database, strpos
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import facet_queue, fields, languages, people, sources, videos
from rushes.store.catalog.searchable import rows_in_scope
from rushes.text import fold
from rushes.types.facets import PersonRange, VideoFacets
from rushes.types.hits import SegmentHit
from rushes.types.search import SearchScope

_BATCH_SIZE = 2000  # ids in one statement

_RUN_ID = videos.c.serving_run_id
_SERVED_PEOPLE = people.join(videos, (people.c.video_id == videos.c.id) & (people.c.run_id == _RUN_ID))


@dataclass(frozen=True)
class WordFacets:
    """Holds what has been learnt from the words of one video."""

    languages: Collection[str] = ()
    people: Sequence[tuple[str, SegmentHit]] = ()  # each name with a range; those of one name start at different times


class Facets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def queued(self, limit: int) -> dict[int, str]:
        """Return the ids of the videos whose languages and people are out of date, by their numbers in the queue."""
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
        with self._database.writing() as connection:
            taken = delete(facet_queue).where(facet_queue.c.number.in_(by_number))
            for number, video_id in connection.execute(taken.returning(*facet_queue.c)).all():
                _replace(connection, video_id, by_number[number])

    def of_runs(self, run_ids: Collection[str], scope: SearchScope) -> dict[str, VideoFacets]:
        """Return the facets of each of the runs that serves and is in the scope."""
        paths, spoken, ranges = defaultdict(list), defaultdict(list), defaultdict(list)
        own_fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for run_id, path in self._rows(select(_RUN_ID, sources.c.path).join(sources), run_ids, scope):
            paths[run_id].append(path)
        of_fields = select(_RUN_ID, fields.c.name, fields.c.value).join(fields)
        for run_id, name, value in self._rows(of_fields, run_ids, scope):
            own_fields[run_id][name] = value
        for run_id, language in self._rows(select(_RUN_ID, languages.c.language).join(languages), run_ids, scope):
            spoken[run_id].append(language)
        of_people = select(_RUN_ID, people.c.name, people.c.start, people.c.end).select_from(_SERVED_PEOPLE)
        for run_id, name, start, end in self._rows(of_people, run_ids, scope):
            ranges[run_id].append(PersonRange(name, start, end))
        return {
            run_id: VideoFacets(day, paths[run_id], own_fields[run_id], spoken[run_id], ranges[run_id])
            for run_id, day in self.dates(run_ids, scope).items()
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

    def names_like(self, name: str, scope: SearchScope) -> list[str]:
        """Return a name if anybody in the scope has it, and otherwise the longer names that have all its words."""
        query = select(_RUN_ID, people.c.name).select_from(_SERVED_PEOPLE)
        with rows_in_scope(self._database, query.where(people.c.name_folded == fold(name)), scope, 1) as rows:
            if next(rows, None):
                return [name]
        has_words = [strpos(" " + people.c.name_folded + " ", f" {word} ") > 0 for word in fold(name).split()]
        with rows_in_scope(self._database, query.where(*has_words).distinct(), scope) as rows:
            return sorted({fold(row.name): row.name for row in rows}.values())

    def hits_on(self, name: str, scope: SearchScope) -> list[SegmentHit]:
        """Return every range in which the person of this name is, whatever its length."""
        query = select(_RUN_ID, people.c.hit).select_from(_SERVED_PEOPLE).where(people.c.name_folded == fold(name))
        with rows_in_scope(self._database, query, scope) as rows:
            return [from_json(SegmentHit, row.hit) for row in rows]

    def _rows(
        self, query: Select[*tuple[Any, ...]], run_ids: Collection[str], scope: SearchScope
    ) -> Iterator[Row[*tuple[Any, ...]]]:
        wanted = list(filter(scope.has_run, run_ids))
        for start in range(0, len(wanted), _BATCH_SIZE):
            with self._database.reading() as connection:
                rows = connection.execute(query.where(_RUN_ID.in_(wanted[start : start + _BATCH_SIZE]))).all()
            yield from rows


def _replace(connection: Connection, video_id: str, facets: WordFacets) -> None:
    connection.execute(delete(languages).filter_by(video_id=video_id))
    for language in facets.languages:
        connection.execute(insert(languages).values(video_id=video_id, language=language))
    connection.execute(delete(people).filter_by(video_id=video_id))
    for name, hit in facets.people:
        who = {"video_id": video_id, "run_id": hit.run_id, "name": name, "name_folded": fold(name)}
        connection.execute(insert(people).values(**who, start=hit.start, end=hit.end, hit=to_json(hit)))
