"""How videos come into the library and leave it. A video is its bytes; a path is one place where they lie."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog import announcements, descriptions, garbage, lifecycle, sightings, subtitles
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Lane, Metadata, Outcome, Recipe, Run, Source, State, SubtitleFile, Video
from rushes.store.catalog.rows import load_video, load_videos
from rushes.store.catalog.schema import changes, sources, videos
from rushes.store.catalog.videos import write_metadata

RecipeFor = Callable[[Video | None, str], Recipe]  # given the video, if it is known, and its subtitles' digest


@dataclass(frozen=True)
class Arrival:
    source: Source
    fingerprint: str
    size: int
    modified: date
    metadata: Metadata
    gone: Collection[Source] = ()  # the video's other copies that are no longer there
    subtitles: Sequence[SubtitleFile] = ()  # all that lie beside it, or that were sent with it


@dataclass(frozen=True)
class Admission:
    video: Video
    outcome: Outcome
    started: bool  # whether a new run began


class Intake:
    def __init__(self, database: Database) -> None:
        self._database = database

    def at(self, path: str) -> Video | None:
        """The video last seen in place at this path."""
        with self._database.reading() as connection:
            return _at(connection, path)

    def with_fingerprint(self, fingerprint: str) -> Video | None:
        with self._database.reading() as connection:
            return _with_fingerprint(connection, fingerprint)

    def admit(self, arrival: Arrival, recipe_for: RecipeFor, lane: Lane, *, answer: bool = False) -> Admission:
        """Records a file, and starts a run unless its video has one under the same recipe that has not failed.

        With `answer`, a complete video is announced even if nothing about it is new.
        """
        with self._database.writing() as connection:
            _sight(connection, arrival)
            return _admit(connection, arrival, recipe_for, lane, answer, self._database.now())

    def admit_if_unseen(self, arrival: Arrival, recipe_for: RecipeFor, lane: Lane) -> Admission | None:
        """The same, unless these bytes have been seen at this place before."""
        with self._database.writing() as connection:
            if _sight(connection, arrival):
                return _admit(connection, arrival, recipe_for, lane, False, self._database.now())
            return None

    def forget_displaced(self, after: float) -> None:
        """Deletes the videos that were overwritten more than `after` seconds ago, unless they have edits."""
        now = self._database.now()
        with self._database.writing() as connection:
            due = select(videos.c.id).where(videos.c.displaced <= now - after)
            old = connection.scalars(due.where(videos.c.id.not_in(select(changes.c.video_id))).limit(1000)).all()
            for video in load_videos(connection, old):
                _delete(connection, video, now)

    def delete(self, video_id: str) -> None:
        with self._database.writing() as connection:
            if video := load_video(connection, video_id):
                _delete(connection, video, self._database.now())


def _sight(connection: Connection, arrival: Arrival) -> bool:
    source = arrival.source
    return source.uploaded or sightings.note(connection, source.uri, source.stamp, arrival.fingerprint)


def _admit(
    connection: Connection, arrival: Arrival, recipe_for: RecipeFor, lane: Lane, answer: bool, now: float
) -> Admission:
    source, known = arrival.source, _with_fingerprint(connection, arrival.fingerprint)
    video_id = known.id if known else _create(connection, arrival, now)
    gone = known.sources if known and known.displaced else arrival.gone
    before = None if source.uploaded else _at(connection, source.path)
    replaced = before if before and before.id != video_id else None
    if replaced:
        _vacate(connection, replaced, source.path, now)
    _place(connection, known, video_id, source, gone)
    connection.execute(
        update(videos).where(videos.c.id == video_id, videos.c.displaced.is_not(None)).values(displaced=None)
    )
    if known:
        descriptions.ingest(connection, known, arrival.metadata, now)
    else:
        write_metadata(connection, video_id, arrival.metadata)

    subtitled = subtitles.write(connection, video_id, arrival.subtitles, "" if source.uploaded else source.path)
    recipe, outcome = recipe_for(known, subtitled), _outcome(known, replaced, source, gone)
    started = known is None or _needs_a_run(known.run, recipe, lane)
    if started:
        lifecycle.start(connection, video_id, recipe, lane, now)
    video = load_video(connection, video_id)
    assert video is not None
    if video.run.state is not State.INDEXING and (answer or outcome is not Outcome.UNCHANGED):
        announcements.add_known(connection, video, source.path, now)
    return Admission(video, outcome, started)


def _needs_a_run(latest: Run, recipe: Recipe, lane: Lane) -> bool:
    # A new run keeps all that the old has done, so it is also how a video leaves the back-fill queue.
    hurried = latest.state is State.INDEXING and (latest.lane, lane) == (Lane.BACKFILL, Lane.FRESH)
    return latest.recipe != recipe or latest.state is State.FAILED or hurried


def _at(connection: Connection, path: str) -> Video | None:
    there = select(videos.c.id).join(sources).where(sources.c.path == path, ~sources.c.uploaded)
    video_id = connection.scalar(there.where(videos.c.displaced.is_(None)))
    return load_video(connection, video_id) if video_id else None


def _with_fingerprint(connection: Connection, fingerprint: str) -> Video | None:
    video_id = connection.scalar(select(videos.c.id).where(videos.c.fingerprint == fingerprint))
    return load_video(connection, video_id) if video_id else None


def _create(connection: Connection, arrival: Arrival, now: float) -> str:
    video_id = secrets.token_hex(8)
    blank = dict.fromkeys(["title", "title_folded", "house_id", "house_id_folded", "run_id"], "")
    connection.execute(
        insert(videos).values(
            id=video_id,
            fingerprint=arrival.fingerprint,
            size=arrival.size,
            created=now,
            file_date=arrival.modified,
            **blank,
        )
    )
    return video_id


def _place(
    connection: Connection, known: Video | None, video_id: str, source: Source, gone: Collection[Source]
) -> None:
    held = known.sources if known else ()
    uri = source.uri
    if source.uploaded:  # One stored copy serves every name. A second stays garbage, and is swept.
        uri = next((other.uri for other in held if other.uploaded), uri)
        garbage.reprieve(connection, lifecycle.upload_folder(uri))
    own = sources.c.video_id == video_id
    if gone:
        connection.execute(delete(sources).where(own, ~sources.c.uploaded, sources.c.uri.in_([s.uri for s in gone])))
    same = sources.update().where(own, sources.c.path == source.path, sources.c.uploaded == source.uploaded)
    if not connection.execute(same.values(uri=uri, stamp=source.stamp)).rowcount:
        connection.execute(insert(sources).values(video_id=video_id, **{**vars(source), "uri": uri}))


def _vacate(connection: Connection, video: Video, path: str, now: float) -> None:
    if len(video.sources) == 1:
        # Its bytes may only have been renamed, to a path that a folder walk has yet to reach.
        connection.execute(update(videos).where(videos.c.id == video.id).values(displaced=now))
        announcements.add(connection, announcements.Kind.REPLACED, video.run, now)
    else:
        connection.execute(delete(sources).where(sources.c.path == path, ~sources.c.uploaded))


def _delete(connection: Connection, video: Video, now: float) -> None:
    connection.execute(delete(videos).where(videos.c.id == video.id))
    lifecycle.retire_all(connection, video.id, now)
    for uri in {source.uri for source in video.sources if source.uploaded}:
        garbage.add(connection, now, folder=lifecycle.upload_folder(uri))


def _outcome(known: Video | None, replaced: Video | None, source: Source, gone: Collection[Source]) -> Outcome:
    if replaced:
        return Outcome.CHANGED
    if not known:
        return Outcome.NEW
    if any(other.path == source.path for other in known.sources):
        return Outcome.UNCHANGED
    return Outcome.MOVED if gone else Outcome.COPY
