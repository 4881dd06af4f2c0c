"""Begins recordings, appends their segments, and ends them. `intake.py` then makes each an ordinary video."""

import secrets
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, insert, select, update

from rushes.store.catalog import announcements, copies, intake, leases, lifecycle
from rushes.store.catalog.database import Database
from rushes.store.catalog.intake import Admission, Arrival, RecipeFor
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import UNSEALED, Lane, Outcome, State
from rushes.store.catalog.rows import (
    from_json,
    load_recording,
    load_run,
    load_video,
    save_recording,
    to_json,
)
from rushes.store.catalog.runs import note_date
from rushes.store.catalog.schema import recordings, runs, segments, videos
from rushes.types.media import MediaInfo
from rushes.types.recordings import Recording, RecordingKind, RecordingState


@dataclass(frozen=True)
class StoredSegment:
    """Says where a segment lies. Its times are seconds from the recording's first frame."""

    start: float
    end: float
    keyframe: float | None
    key: str


class Recordings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, video_id: str) -> Recording | None:
        with self._database.reading() as connection:
            return load_recording(connection, video_id)

    def in_state(self, state: RecordingState) -> dict[str, Recording]:
        """Return the recordings in a state, by their videos' ids."""
        with self._database.reading() as connection:
            return _load(connection, recordings.c.state == state)

    def of_channel(self, channel: str) -> tuple[str, Recording] | None:
        """Return the id of the video that a channel is recording, and its recording."""
        with self._database.reading() as connection:
            return _of_channel(connection, channel)

    def begin(
        self, arrival: Arrival, recipe_for: RecipeFor, kind: RecordingKind, channel: str = "", after: str = ""
    ) -> Admission:
        """Begin a recording with its live run. If the file or the channel is being recorded already, return that.

        The video `after` is ended first, in the same transaction.
        """
        now = self._database.now()
        with self._database.writing() as connection:
            end(connection, after)
            if video_id := _already_recording(connection, arrival, channel):
                video = load_video(connection, video_id)
                assert video is not None
                return Admission(video, Outcome.UNCHANGED, started=False)
            unsealed = replace(arrival, fingerprint=UNSEALED + secrets.token_hex(8))
            admission = intake.admit(connection, unsealed, recipe_for, Lane.LIVE, answer=False, now=now)
            recording = Recording(kind, RecordingState.RECORDING, admission.video.run.id, channel, heard=now)
            save_recording(connection, admission.video.id, recording)
            return replace(admission, video=replace(admission.video, recording=recording))

    def append(
        self, video_id: str, lease: Lease, segment: StoredSegment, size: int, grown: Recording, info: MediaInfo
    ) -> bool:
        """Record a segment whose blob is written, and the recording as it is with it. Return False if it is refused.

        `info` is used only for the first segment.
        """
        now = self._database.now()
        with self._database.writing(video_id) as connection:
            recording = load_recording(connection, video_id)
            if not (recording and recording.state is RecordingState.RECORDING and leases.renew(connection, lease, now)):
                return False
            if (recording.run_id, recording.segments + 1) != (grown.run_id, grown.segments):
                return False
            times = {"start": segment.start, "end": segment.end, "keyframe": segment.keyframe}
            connection.execute(insert(segments).values(run_id=grown.run_id, key=segment.key, **times))
            save_recording(connection, video_id, replace(grown, heard=now, stop_at=recording.stop_at, problem=""))
            _lengthen(connection, video_id, grown, info, now)
            stored = grown.landmark.offset if grown.landmark else videos.c.size + size
            connection.execute(update(videos).filter_by(id=video_id).values(size=stored))
            if recording.stop_at and (grown.started or 0) + grown.arrived >= recording.stop_at:
                end(connection, video_id)
            return True

    def note(self, video_id: str, problem: str) -> None:
        """Record why nothing is coming."""
        with self._database.writing(video_id) as connection:
            if (recording := load_recording(connection, video_id)) and recording.state is not RecordingState.COMPLETE:
                save_recording(connection, video_id, replace(recording, problem=problem))

    def ask_to_stop(self, video_id: str) -> None:
        """Have a recording end once all that has been on air by now has come."""
        with self._database.writing(video_id) as connection:
            if (recording := load_recording(connection, video_id)) and recording.stop_at is None:
                save_recording(connection, video_id, replace(recording, stop_at=self._database.now()))

    def end(self, video_id: str, cause: str = "") -> None:
        with self._database.writing() as connection:
            end(connection, video_id, cause)

    def fail(self, video_id: str, error: str) -> None:
        """Give up on an ended recording of which nothing could be stored."""
        now = self._database.now()
        with self._database.writing() as connection:
            recording = load_recording(connection, video_id)
            if not (recording and recording.state is RecordingState.ENDED):
                return
            save_recording(connection, video_id, replace(recording, state=RecordingState.COMPLETE))
            connection.execute(update(runs).filter_by(id=recording.run_id).values(state=State.FAILED, error=error))
            run = load_run(connection, recording.run_id)
            assert run is not None
            announcements.add(connection, announcements.Kind.FAILED, run, now)

    def segments_after(self, run_id: str, time: float, limit: int | None = None) -> list[StoredSegment]:
        """Return the first segments that end after a time."""
        with self._database.reading() as connection:
            return _segments(connection, run_id, segments.c.end > time, limit)

    def segments_for(self, run_id: str, start: float, end: float, *, with_pictures: bool) -> list[StoredSegment]:
        """Return the segments that hold a range. Those `with_pictures` begin at the keyframe before it."""
        of_run = select(segments.c.end).filter_by(run_id=run_id)
        first = of_run.where(segments.c.end > start).order_by(segments.c.end)
        if with_pictures:  # A keyframe is shown within its segment, or a few frames after it.
            first = of_run.where(segments.c.keyframe <= start + 1e-4, segments.c.end < start + 60)
            first = first.order_by(segments.c.end.desc())
        last = of_run.where(segments.c.end >= end).order_by(segments.c.end)
        with self._database.reading() as connection:
            first_end, last_end = connection.scalar(first.limit(1)), connection.scalar(last.limit(1))
            if first_end is None and not with_pictures:
                return []
            is_inside = segments.c.end >= (first_end or 0)
            return _segments(connection, run_id, is_inside & (segments.c.end <= last_end) if last_end else is_inside)


def _segments(
    connection: Connection, run_id: str, condition: ColumnElement[bool], limit: int | None = None
) -> list[StoredSegment]:
    query = select(*segments.c["start", "end", "keyframe", "key"]).filter_by(run_id=run_id).where(condition)
    return [StoredSegment(*row) for row in connection.execute(query.order_by(segments.c.end).limit(limit))]


def _load(connection: Connection, condition: ColumnElement[bool]) -> dict[str, Recording]:
    rows = connection.execute(select(recordings).where(condition).order_by(recordings.c.heard))
    return {row.video_id: from_json(Recording, row.recording) for row in rows}


def _of_channel(connection: Connection, channel: str) -> tuple[str, Recording] | None:
    under_way = _load(connection, recordings.c.state == RecordingState.RECORDING)
    return next(((video_id, each) for video_id, each in under_way.items() if each.channel == channel), None)


def _already_recording(connection: Connection, arrival: Arrival, channel: str) -> str | None:
    if channel:
        current = _of_channel(connection, channel)
        return current[0] if current else None
    occupant = None if arrival.source.uploaded else copies.video_at(connection, arrival.source.path)
    return occupant.id if occupant and occupant.is_recording else None


def _lengthen(connection: Connection, video_id: str, recording: Recording, first: MediaInfo, now: float) -> None:
    """Give the live run and its video their new length, and let searches see the run if they see nothing longer."""
    run = load_run(connection, recording.run_id)
    assert run is not None
    length = recording.arrived
    info = replace(run.info or first, duration=length, gaps=recording.gaps)
    grown = update(runs).filter_by(id=run.id)
    connection.execute(grown.values(facts=to_json(info), duration=length, decoded=length, touched=now))
    if run.info is None:
        note_date(connection, video_id, info)
        lifecycle.serve_first_chunk(connection, run, now)
    # A file that was indexed before it grew is served by its earlier run until this one has passed that.
    is_longer = (videos.c.id == video_id) & (videos.c.duration < length)
    connection.execute(update(videos).where(is_longer).values(duration=length, serving_run_id=run.id))


def end(connection: Connection, video_id: str, cause: str = "") -> None:
    """End a video's recording, if that is running."""
    recording = load_recording(connection, video_id)
    if recording and recording.state is RecordingState.RECORDING:
        ended = replace(recording, state=RecordingState.ENDED, ended_by=cause)
        save_recording(connection, video_id, ended)
