"""Reads the catalog for a search. Each read applies the search's scope before its limit."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, func, select, true, union_all

from rushes.store.catalog.database import Database
from rushes.store.catalog.edits import SHOT, Content
from rushes.store.catalog.filters import is_readable, is_readable_run
from rushes.store.catalog.records import Run, StageState, Video
from rushes.store.catalog.rows import load_runs
from rushes.store.catalog.schema import items, runs, stage_notes, steps, videos
from rushes.store.catalog.term_index import holding, metadata_has
from rushes.store.catalog.videos import Videos
from rushes.text.keys import Clause
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_MAX_LISTED_RUNS = 2000  # in one statement; a larger scope is applied to the rows as they come
_ROWS_AT_ONCE = 200
_SAMPLED = 200
_WALKED_FOR_A_HIT = 20  # videos
_SLOW_SECONDS = 0.5

_SERVED = videos.join(runs, runs.c.id == videos.c.serving_run_id)
_KEYFRAMES = func.coalesce(runs.c.facts["keyframes"].as_integer(), 0)  # 0 until the run has been decoded


class Searchable:
    """Shows the videos as one scope sees them. A video that is outside it looks like one that does not exist."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._videos = Videos(database)
        self._slow_counts: dict[object, tuple[int, float]] = {}  # each with the time until which it stands

    def video(self, name: str, scope: SearchScope) -> Video:
        """Return the video with this id or path. Raise NotFoundError if the scope has none."""
        return self._videos.get(name, scope)

    def videos(self, ids: Sequence[str], scope: SearchScope, folder: str = "") -> list[Video]:
        """Return those of the videos that are in the scope, in the order given. Each lists any copy in `folder`."""
        readable = self._videos.get_many(ids, folder, scope)
        return [video for video in readable if not video.serving or scope.has_run(video.serving.id)]

    def runs(self, run_ids: Iterable[str], scope: SearchScope) -> list[Run]:
        """Return those of the runs that are in the scope."""
        wanted = list(filter(scope.has_run, run_ids))
        readable = is_readable(runs.c.video_id, scope)
        loaded: list[Run] = []
        for start in range(0, len(wanted), _MAX_LISTED_RUNS):
            with self._database.reading() as connection:
                loaded += load_runs(connection, runs.c.id.in_(wanted[start : start + _MAX_LISTED_RUNS]) & readable)
        return loaded

    def serving_runs(self, scope: SearchScope, limit: int | None = None) -> list[str]:
        """Return the ids of the scope's runs."""
        with rows_in_scope(self._database, select(runs.c.id).select_from(_SERVED), scope, limit) as rows:
            return [run_id for (run_id,) in rows]

    def videos_saying(self, phrases: Iterable[Clause], scope: SearchScope, limit: int) -> list[str]:
        """Return the ids of the newest videos whose metadata has every phrase."""
        query = select(videos.c.serving_run_id, videos.c.id)
        query = query.where(videos.c.serving_run_id.is_not(None), metadata_has(phrases))
        if scope.bounds_length:
            query = query.select_from(_SERVED).where(fitting(runs.c.duration, scope))
        # A common word is soon found among the newest. For any other, the sum keeps the database from walking through
        # all the videos in order, and makes it use the index of terms.
        latest = select(func.max(videos.c.number)).correlate(None).scalar_subquery()
        among_newest = query.where(videos.c.number > latest - _WALKED_FOR_A_HIT * limit)
        for attempt in (among_newest.order_by(videos.c.number.desc()), query.order_by((videos.c.number + 0).desc())):
            with rows_in_scope(self._database, attempt, scope, limit) as rows:
                video_ids = [video_id for _, video_id in rows]
            if len(video_ids) == limit:
                break
        return video_ids

    def items_saying(self, phrases: Iterable[Clause], scope: SearchScope, limit: int) -> list[tuple[str, Content]]:
        """Return the editors' chapters and cards that have every phrase, each with the id of its run."""
        content = items.c.kind, items.c.start, items.c.end, items.c.body
        query = select(runs.c.id, *content).select_from(items.join(_SERVED, items.c.video_id == videos.c.id))
        query = query.where(*holding(items.c.terms, phrases), fitting(items.c.end - items.c.start, scope))
        query = query.order_by(items.c.start, items.c.id, items.c.video_id)
        with rows_in_scope(self._database, query, scope, limit) as rows:
            return [(run_id, Content(*columns)) for run_id, *columns in rows]

    def edited_ranges(self, kind: str, scope: SearchScope) -> dict[str, list[TimeRange]]:
        """Return the editors' shots or chapters, in order of time, by the id of each run that has any."""
        query = select(runs.c.id, items.c.start, items.c.end).join_from(
            runs, items, items.c.video_id == runs.c.video_id
        )
        query = query.where(items.c.kind == kind).order_by(items.c.start)
        by_run = defaultdict(list)
        with rows_in_scope(self._database, query, scope) as rows:
            for run_id, start, end in rows:
                by_run[run_id].append((start, end))
        return dict(by_run)

    def recut_runs(self) -> frozenset[str]:
        """Return the serving runs of the videos whose shots an editor has changed."""
        edited = videos.c.id.in_(select(items.c.video_id).where(items.c.kind == SHOT))
        with self._database.reading() as connection:
            return frozenset(connection.scalars(select(runs.c.id).select_from(_SERVED).where(edited)))

    def has_keyframes(self, model: str, scope: SearchScope) -> bool:
        """Return whether any of the scope's runs is known to have keyframes."""
        query = select(runs.c.id).select_from(_SERVED).where(runs.c.model == model, _KEYFRAMES > 0)
        with rows_in_scope(self._database, query, scope, limit=1) as rows:
            return next(rows, None) is not None

    def readable_share(self, scope: SearchScope) -> float:
        """Estimate the share of the library that is in the scope, from a few videos. It only plans a search."""
        sample = select(videos.c.id).where(videos.c.run_id > "").order_by(videos.c.run_id).limit(_SAMPLED).subquery()
        counts = select(func.count(), func.count().filter(is_readable(sample.c.id, scope))).select_from(sample)
        with self._database.reading() as connection:
            total, readable = connection.execute(counts).one()
        return readable / total if total else 1

    def count_under_other_models(self, model: str, scope: SearchScope) -> int:
        """Return how many searchable videos were indexed with any model but this."""
        # Unlike !=, two ranges can use the index.
        others = union_all(*(select(runs.c.id).where(side) for side in (runs.c.model < model, runs.c.model > model)))
        return self._count(select(videos.c.serving_run_id).where(videos.c.serving_run_id.in_(others)), scope)

    def count_lacking(self, stage: str, scope: SearchScope) -> int:
        """Return how many videos have not been through a video-wide stage. It is only for a warning.

        In a large library this takes seconds, so a count that was slow stands for a hundred times as long as it took.
        """
        key, began = (stage, replace(scope.viewer, now=0)), time.monotonic()
        is_whole = scope == scope.unfiltered()
        count, until = self._slow_counts.get(key, (0, 0)) if is_whole else (0, 0)
        if began < until:
            return count
        done = select(steps.c.folder).where(steps.c.folder == runs.c.folders[stage].as_string()).exists()
        count = self._count(select(runs.c.id).select_from(_SERVED).where(~done), scope)
        seconds = time.monotonic() - began
        if is_whole and seconds > _SLOW_SECONDS:
            self._slow_counts[key] = count, began + 100 * seconds
        return count

    def not_embedded_by(self, passage_model: str) -> set[str]:
        """Return the serving runs that have words, and were indexed with another passage model or with none."""
        its_model = func.coalesce(runs.c.recipe["passage_model"].as_string(), "")
        query = select(runs.c.id).select_from(_SERVED).where(runs.c.passages > 0, its_model != passage_model)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def lacking_results(
        self, stages: Collection[str], scope: SearchScope, limit: int, *, provisional: bool = False
    ) -> set[str]:
        """Return serving runs in which one of these stages has failed or is blocked, and has no result.

        With `provisional`, return instead those in which an earlier result stands in for it.
        """
        notes = stage_notes.c
        query = select(runs.c.id).select_from(stage_notes.join(_SERVED, notes.run_id == runs.c.id)).distinct()
        query = query.where(notes.state.in_([StageState.BLOCKED, StageState.FAILED]), notes.stage.in_(stages))
        with rows_in_scope(self._database, query.where(notes.provisional == provisional), scope, limit) as rows:
            return {run_id for (run_id,) in rows}

    def sample(self, model: str, scope: SearchScope, max_runs: int, enough_keyframes: int) -> list[str]:
        """Return runs of the scope that are as good as random, and the same for the same footage."""
        query = select(runs.c.id, _KEYFRAMES, runs.c.model).select_from(_SERVED).order_by(videos.c.fingerprint)
        sampled: list[str] = []
        total = 0
        with rows_in_scope(self._database, query, scope) as rows:
            for run_id, count, its_model in rows:
                if its_model == model:  # As a condition, this could make SQLite read every run and sort them.
                    sampled.append(run_id)
                    total += count
                if total >= enough_keyframes or len(sampled) >= max_runs:
                    break
        return sampled

    def _count(self, query: Select[str], scope: SearchScope) -> int:
        if scope.runs is None and not scope.excluded_run:
            query = query.where(is_readable_run(query.selected_columns[0], scope))
            with self._database.reading() as connection:
                return connection.scalar(select(func.count()).select_from(query.subquery())) or 0
        with rows_in_scope(self._database, query, scope) as rows:
            return sum(1 for _ in rows)


@contextmanager
def rows_in_scope(
    database: Database, query: Select[*tuple[Any, ...]], scope: SearchScope, limit: int | None = None
) -> Iterator[Iterator[Row[*tuple[Any, ...]]]]:
    """Give the first rows whose runs are in the scope. The query's first column must be the id of a serving run."""
    run_id = query.selected_columns[0]
    query = query.where(is_readable_run(run_id, scope))
    query = query.where(run_id != scope.excluded_run) if scope.excluded_run else query
    is_applied = len(scope.runs or ()) <= _MAX_LISTED_RUNS
    if is_applied:
        query = (query if scope.runs is None else query.where(run_id.in_(scope.runs))).limit(limit)
    if limit is None or not is_applied:  # For a cursor, PostgreSQL would walk an order in place of using an index.
        query = query.execution_options(yield_per=_ROWS_AT_ONCE)
    with database.reading() as connection, connection.execute(query) as rows:
        yield islice(rows if is_applied else (row for row in rows if scope.has_run(row[0])), limit)


def fitting(length: ColumnElement[float], scope: SearchScope) -> ColumnElement[bool]:
    """Return the condition that a length in seconds is within the scope's bounds, to the microsecond."""
    bounds = [] if scope.min_length is None else [length >= scope.min_length - 5e-7]
    bounds += [] if scope.max_length is None else [length <= scope.max_length + 5e-7]
    return and_(true(), *bounds)
