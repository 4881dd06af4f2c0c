"""Turns rows into records."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, func, select

from rushes.media.facts import Facts
from rushes.store.catalog.records import WHOLE, Lane, Metadata, Recipe, Run, Source, State, Video
from rushes.store.catalog.schema import fields, runs, sources, steps, videos
from rushes.text import fold

T = TypeVar("T")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> Any:
    return _adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[T], stored: object) -> T:
    value: T = _adapter(kind).validate_python(stored)
    return value


def field_digest(name: str, value: str) -> str:
    return hashlib.sha256(json.dumps([fold(name), fold(value)]).encode()).hexdigest()[:32]


def load_runs(connection: Connection, condition: ColumnElement[bool]) -> list[Run]:
    return [
        Run(
            id=row.id,
            video_id=row.video_id,
            recipe=from_json(Recipe, row.recipe),
            lane=Lane(row.lane),
            state=State(row.state),
            folders=row.folders,
            started=row.started,
            error=row.error,
            facts=row.facts and from_json(Facts, row.facts),
            decoded=row.decoded,
            finished=row.finished or 0.0,
            warnings=tuple(row.warnings or ()),
        )
        for row in connection.execute(select(runs).where(condition).order_by(runs.c.started))
    ]


def load_video(connection: Connection, video_id: str) -> Video | None:
    return next(iter(load_videos(connection, [video_id])), None)


def load_videos(connection: Connection, ids: Sequence[str]) -> list[Video]:
    """Those of the videos that exist, in the order given."""
    rows = {row.id: row for row in connection.execute(select(videos).where(videos.c.id.in_(ids)))}
    run_ids = {run_id for row in rows.values() for run_id in (row.run_id, row.serving_run_id) if run_id}
    run = {run.id: run for run in load_runs(connection, runs.c.id.in_(run_ids))}
    copies: defaultdict[str, list[Source]] = defaultdict(list)
    for row in connection.execute(select(sources).where(sources.c.video_id.in_(ids)).order_by("number")):
        copies[row.video_id].append(Source(row.path, row.uri, row.stamp, row.uploaded))
    own_fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in connection.execute(select(fields).where(fields.c.video_id.in_(ids))):
        own_fields[row.video_id][row.name] = row.value
    unfinished = [one for one in run.values() if one.state is State.INDEXING]
    done, whole = count_chunks(connection, unfinished), folders_finished(connection, unfinished)
    return [
        Video(
            id=row.id,
            number=row.number,
            fingerprint=row.fingerprint,
            size=row.size,
            date=row.transmission_date or row.file_date,
            created=row.created,
            metadata=Metadata(row.title, row.house_id, row.transmission_date, own_fields[row.id]),
            sources=tuple(copies[row.id]),
            run=run[row.run_id],
            serving=run.get(row.serving_run_id),
            progress=_progress(run[row.run_id], done, whole),
            displaced=row.displaced is not None,
            subtitles=row.subtitles,
        )
        for row in (rows[video_id] for video_id in ids if video_id in rows)
    ]


def count_chunks(connection: Connection, of: Collection[Run]) -> defaultdict[str, int]:
    """How many chunks are recorded in each folder of these runs."""
    counts: defaultdict[str, int] = defaultdict(int)
    if folders := [folder for run in of for folder in run.folders.values()]:
        query = select(steps.c.folder, func.count()).where(steps.c.folder.in_(folders), steps.c.chunk != WHOLE)
        counts.update(connection.execute(query.group_by(steps.c.folder)).all())
    return counts


def folders_finished(connection: Connection, of: Collection[Run]) -> set[str]:
    """Those of these runs' video-wide stages that are done."""
    folders = [folder for run in of for folder in run.folders.values()]
    query = select(steps.c.folder).where(steps.c.folder.in_(folders), steps.c.chunk == WHOLE)
    return set(connection.scalars(query)) if folders else set()


def _progress(run: Run, done: defaultdict[str, int], whole: set[str]) -> float:
    if run.state is not State.INDEXING:
        return float(run.state is not State.FAILED)
    decoded = min(run.decoded / run.facts.duration, 1) if run.facts and run.facts.duration else 0
    indexed = done[run.folders[run.recipe.last]] / max(done[run.folders[run.recipe.first]], 1)
    later = [run.folders[stage] in whole for stage in run.recipe.finishing]
    finishing, finished = 0.08 * max(len(later) - 1, 0), (sum(later) + run.finished) / (len(later) + 1)
    return min((1 - finishing) * decoded * (0.4 + 0.6 * indexed) + finishing * finished, 0.99)
