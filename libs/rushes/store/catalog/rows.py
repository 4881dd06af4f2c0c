"""Turns rows into records."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Text,
    and_,
    bindparam,
    func,
    insert,
    literal_column,
    select,
    update,
)

from rushes.store.catalog import progress
from rushes.store.catalog.records import (
    NO_RUN,
    Fallback,
    Lane,
    Recipe,
    Resource,
    Run,
    Source,
    StageNote,
    StageState,
    State,
    Video,
)
from rushes.store.catalog.schema import NO_DATE, CodePointText, fields, recordings, runs, sources, stage_notes, videos
from rushes.text import fold
from rushes.types.dates import DateSource, PartialDate
from rushes.types.formats import Layout
from rushes.types.media import MediaInfo
from rushes.types.metadata import Metadata
from rushes.types.recordings import Recording
from rushes.types.stored import json_adapter

T = TypeVar("T")

MAX_LISTED_COPIES = 20

_INDEXED_CHARACTERS = 500  # A whole path may be too long for an index. Migration 26 has the same expression.
_PATH_START = func.substr(sources.c.path, literal_column("1"), literal_column(f"{_INDEXED_CHARACTERS}")).cast(
    CodePointText
)
_LAST_CHARACTER = "\U0010ffff"

# Every step of every run asks these several times, and building a query takes longer than SQLite does to answer it.
_IDS = bindparam("ids", expanding=True, type_=Text)
_RUNS = select(runs).order_by(runs.c.started)
_RUNS_BY_ID = _RUNS.where(runs.c.id.in_(_IDS))
_UNRETIRED_RUNS = _RUNS.where(runs.c.video_id == bindparam("video_id"), runs.c.state != State.RETIRED)
_NOTES = select(stage_notes).where(stage_notes.c.run_id.in_(_IDS))
_SHOWN_COLUMNS = [column for column in videos.c if column.name not in ("sketch", "terms", "title_terms", "sort_name")]
_VIDEOS = select(*_SHOWN_COLUMNS).where(videos.c.id.in_(_IDS))
_SOURCES = select(sources).where(sources.c.video_id.in_(_IDS))
_FIELDS = select(*fields.c["video_id", "name", "value"]).where(fields.c.video_id.in_(_IDS))
_RECORDINGS = select(recordings.c.video_id, recordings.c.recording).where(recordings.c.video_id.in_(_IDS))


def to_json(value: object) -> Any:
    return json_adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[T], stored: object) -> T:
    return json_adapter(kind).validate_python(stored)


def field_digest(name: str, value: str) -> str:
    return hashlib.sha256(json.dumps([fold(name), fold(value)]).encode()).hexdigest()[:32]


def place_digest(place: str) -> str:
    """Return a key for a path or a URI, which may itself be too long for an index."""
    return hashlib.sha256(place.encode()).hexdigest()[:32]


def load_runs(connection: Connection, condition: ColumnElement[bool]) -> list[Run]:
    """Return the runs that meet a condition, oldest first."""
    return _to_runs(connection, connection.execute(_RUNS.where(condition)).all())


def _to_runs(connection: Connection, rows: Sequence[Row[Any]]) -> list[Run]:
    notes = _load_notes(connection, [row.id for row in rows]) if rows else {}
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
            info=row.facts and from_json(MediaInfo, row.facts),
            decoded=row.decoded,
            finished=row.finished or 0.0,
            notes=notes.get(row.id, {}),
            fallbacks={stage: from_json(Fallback, stored) for stage, stored in (row.fallbacks or {}).items()},
            outgrown=row.outgrown,
        )
        for row in rows
    ]


def load_runs_by_id(connection: Connection, ids: Collection[str]) -> list[Run]:
    return _to_runs(connection, connection.execute(_RUNS_BY_ID, {"ids": list(ids)}).all())


def load_unretired_runs(connection: Connection, video_id: str) -> list[Run]:
    """Return the video's runs that are not retired, oldest first."""
    return _to_runs(connection, connection.execute(_UNRETIRED_RUNS, {"video_id": video_id}).all())


def load_run(connection: Connection, run_id: str) -> Run | None:
    return next(iter(load_runs_by_id(connection, [run_id])), None)


def load_indexing_run(connection: Connection, run_id: str) -> Run | None:
    """Return the run, unless it has ended or been retired."""
    run = load_run(connection, run_id)
    return run if run and run.state is State.INDEXING else None


def load_video(connection: Connection, video_id: str, near: str = "") -> Video | None:
    return next(iter(load_videos(connection, [video_id], near)), None)


def load_videos(
    connection: Connection, ids: Sequence[str], near: str = "", *conditions: ColumnElement[bool]
) -> list[Video]:
    """Return those of the videos that exist and meet any conditions, in the order given.

    `near` is a path, or a folder that ends with a separator. A copy there is among a video's sources however many
    copies it has.
    """
    query = _VIDEOS.where(*conditions) if conditions else _VIDEOS
    rows = {row.id: row for row in connection.execute(query, {"ids": list(ids)})}
    if not rows:
        return []
    run_ids = {run_id for row in rows.values() for run_id in (row.run_id, row.serving_run_id) if run_id}
    run_by_id = {run.id: run for run in (NO_RUN, *load_runs_by_id(connection, run_ids))}
    listed = _load_sources(connection, {row.id: row.copies for row in rows.values()}, near)
    metadata = _with_fields(connection, rows.values())
    recorded = load_recordings(connection, list(rows))
    latest = [run_by_id[row.run_id] for row in rows.values()]
    steps = progress.load_steps(connection, [run for run in latest if run.state not in (State.READY, State.PARTIAL)])
    return [
        Video(
            id=row.id,
            number=row.number,
            fingerprint=row.fingerprint,
            size=row.size,
            date=shown_date(row.transmitted, row.file_date),
            created=row.created,
            metadata=metadata[row.id],
            sources=tuple(listed[row.id]),
            run=run_by_id[row.run_id],
            serving=run_by_id.get(row.serving_run_id),
            progress=progress.share_done(run_by_id[row.run_id], steps),
            subtitles=row.subtitles,
            stages=progress.statuses(run_by_id[row.run_id], steps),
            copies=row.copies,
            date_source=DateSource.METADATA if row.transmitted else DateSource(row.date_source),
            layout=from_json(Layout, row.layout) if row.layout else Layout(),
            is_away=row.away,
            recording=recorded.get(row.id),
            deleted=row.deleted,
            is_held=row.is_held,
        )
        for row in (rows[video_id] for video_id in ids if video_id in rows)
    ]


def load_recordings(connection: Connection, video_ids: Collection[str]) -> dict[str, Recording]:
    rows = connection.execute(_RECORDINGS, {"ids": list(video_ids)})
    return {video_id: from_json(Recording, stored) for video_id, stored in rows}


def load_recording(connection: Connection, video_id: str) -> Recording | None:
    return load_recordings(connection, [video_id]).get(video_id)


def save_recording(connection: Connection, video_id: str, recording: Recording) -> None:
    values = {"state": recording.state, "channel": recording.channel, "heard": recording.heard}
    values["recording"] = to_json(recording)
    if not connection.execute(update(recordings).filter_by(video_id=video_id).values(values)).rowcount:
        connection.execute(insert(recordings).values(video_id=video_id, **values))


def load_metadata(connection: Connection, ids: Collection[str]) -> dict[str, Metadata]:
    """Return the metadata of each of the videos that exists."""
    query = select(*videos.c["id", "title", "house_id", "transmitted", "controls"]).where(videos.c.id.in_(ids))
    return _with_fields(connection, connection.execute(query).all())


def shown_date(transmitted: str, file_date: date) -> PartialDate | None:
    return PartialDate(transmitted or file_date.isoformat()) if transmitted or file_date != NO_DATE else None


def _with_fields(connection: Connection, rows: Collection[Row[Any]]) -> dict[str, Metadata]:
    own_fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for video_id, name, value in connection.execute(_FIELDS, {"ids": [row.id for row in rows]}):
        own_fields[video_id][name] = value
    by_id = {}
    for row in rows:
        day = PartialDate(row.transmitted) if row.transmitted else None
        metadata = Metadata(row.title, row.house_id, day, own_fields[row.id])
        by_id[row.id] = metadata.overlaid(from_json(Metadata, row.controls)) if row.controls else metadata
    return by_id


def to_source(row: Row[Any]) -> Source:
    return Source(row.path, row.uri, row.stamp, row.uploaded, row.replaced)


def in_folder(folder: str) -> ColumnElement[bool]:
    """Return the condition that a source lies under a folder. LIKE would not do: SQLite's ignores letter case."""
    start = folder[:_INDEXED_CHARACTERS]
    in_range = and_(start <= _PATH_START, start + _LAST_CHARACTER >= _PATH_START)
    return in_range if start == folder else in_range & (func.substr(sources.c.path, 1, len(folder)) == folder)


def _load_sources(connection: Connection, counts: dict[str, int], near: str) -> dict[str, list[Source]]:
    """Return the sources of each video. A video with thousands of copies costs no more than one with twenty."""
    few = [video_id for video_id, count in counts.items() if count <= MAX_LISTED_COPIES]
    rows = list(connection.execute(_SOURCES, {"ids": few}))
    for video_id in counts.keys() - set(few):
        of_video = select(sources).where(sources.c.video_id == video_id)
        rows += connection.execute(of_video.order_by(sources.c.number).limit(MAX_LISTED_COPIES))
        rows += connection.execute(of_video.order_by(sources.c.number.desc()).limit(1))
        if near.endswith("/"):
            rows += connection.execute(of_video.where(in_folder(near)).order_by(sources.c.number).limit(1))
        elif near:
            at_path = connection.execute(select(sources).where(sources.c.path == near))
            rows += [row for row in at_path if row.video_id == video_id]
    listed = defaultdict(list)
    for _, row in sorted({row.number: row for row in rows}.items()):
        listed[row.video_id].append(to_source(row))
    return listed


def _load_notes(connection: Connection, run_ids: Collection[str]) -> dict[str, dict[str, StageNote]]:
    notes: defaultdict[str, dict[str, StageNote]] = defaultdict(dict)
    for row in connection.execute(_NOTES, {"ids": list(run_ids)}):
        lacking = Resource(row.lacking) if row.lacking else None
        note = StageNote(StageState(row.state), row.reason, tuple(row.warnings), row.provisional, lacking)
        notes[row.run_id][row.stage] = note
    return notes
