"""Adds videos to the library, and deletes them. A video is its bytes; a path is one place where they lie."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import reduce
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from rushes.errors import NotFoundError, UnavailableError
from rushes.store.catalog import (
    announcements,
    bins,
    copies,
    deliveries,
    descriptions,
    garbage,
    lifecycle,
    listing_keys,
    matchmaking,
    restrictions,
    reuses,
    sightings,
    subtitles,
)
from rushes.store.catalog.database import Database, require_whole_catalog
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.metadata import write_metadata
from rushes.store.catalog.records import Lane, Outcome, Recipe, Run, Source, State, SubtitleFile, Video
from rushes.store.catalog.rows import load_metadata, load_video, load_videos, save_recording, to_json
from rushes.store.catalog.schema import sources, twin_fingerprints, videos
from rushes.store.sketch import Sketch
from rushes.types.dates import DateSource
from rushes.types.formats import Layout
from rushes.types.metadata import Metadata
from rushes.types.recordings import RecordingState
from rushes.types.search import SearchScope
from rushes.types.viewers import ADMIN, STAGES, Viewer

RecipeFor = Callable[[Video | None, str], Recipe]  # given the video, if it is known, and its subtitles' digest


@dataclass(frozen=True)
class Arrival:
    source: Source
    fingerprint: str
    size: int
    date: date  # of recording, as far as that is known before it is decoded
    metadata: Metadata
    gone: Collection[Source] = ()  # the video's other copies that are no longer there
    subtitles: Sequence[SubtitleFile] | None = ()  # all that lie beside it or were sent with it; None if unknown
    sketch: Sketch | None = None
    grown_from: str = ""  # the fingerprint of the video at its path, if it is plainly that recording with more of it
    date_source: DateSource = DateSource.MODIFIED
    from_card: Metadata = field(default_factory=Metadata)  # It only fills in what nothing else has said.
    layout: Layout = field(default_factory=Layout)
    warnings: Sequence[str] = ()  # about what lay beside it
    completes: str = ""  # the id of the ended recording whose master it is
    viewer: Viewer = ADMIN  # who sends it. For them, a hidden video with the same bytes does not exist.
    by_rule: Metadata = field(default_factory=Metadata)  # what holds for its folder, its path or its channel
    stored_with: str = ""  # the id of the video whose uploaded copy it names, in place of bytes of its own

    def described(self, saved: Metadata) -> Metadata:
        """Return what it says of a video that has some metadata already."""
        return self.from_card.overlaid(saved).overlaid(self.metadata)


@dataclass(frozen=True)
class Admission:
    video: Video
    outcome: Outcome
    started: bool  # whether a new run began
    predecessor: Video | None = None  # the other video that had its path, as that was
    warnings: Sequence[str] = ()


class Intake:
    def __init__(self, database: Database) -> None:
        self._database = database

    def with_fingerprint(self, fingerprint: str, viewer: Viewer = ADMIN) -> Video | None:
        with self._database.reading() as connection:
            return next(iter(_with_fingerprint(connection, fingerprint, viewer)), None)

    def all_with_fingerprint(self, fingerprint: str) -> list[Video]:
        """Return every video that has some bytes, be it hidden or in the trash."""
        with self._database.reading() as connection:
            return _with_fingerprint(connection, fingerprint, STAGES)

    def admit(self, arrival: Arrival, recipe_for: RecipeFor, lane: Lane, *, answer: bool = False) -> Admission:
        """Record a file, and start a run unless its video has one under the same recipe that has not stopped short.

        With `answer`, a complete video is announced even if nothing about it is new.
        """

        def change(connection: Connection) -> Admission:
            _note_sighting(connection, arrival)
            return admit(connection, arrival, recipe_for, lane, answer=answer, now=self._database.now())

        return self._database.write(_subjects(arrival), change)

    def admit_if_unseen(self, arrival: Arrival, recipe_for: RecipeFor, lane: Lane) -> Admission | None:
        """Admit a file, unless these bytes have been seen at this place before."""

        def change(connection: Connection) -> Admission | None:
            if _note_sighting(connection, arrival):
                return admit(connection, arrival, recipe_for, lane, answer=False, now=self._database.now())
            occupant = copies.video_at(connection, arrival.source.path)
            if occupant and occupant.has_bytes(arrival.fingerprint):  # Only its stamp is new.
                require_whole_catalog(connection)
                copies.place(connection, occupant.id, arrival.source)
            return None

        return self._database.write(_subjects(arrival), change)

    def delete(self, video_id: str) -> None:
        """Erase a video, with no trash and no record. People and their rules delete through `Trash`."""
        with self._database.writing() as connection:
            if video := load_video(connection, video_id):
                erase(connection, video, self._database.now())


def _subjects(arrival: Arrival) -> list[str]:
    """Return what two files share if one bears on the other. A file that is wholly new is about nothing else."""
    return [arrival.fingerprint.partition("#")[0], arrival.source.path, arrival.source.uri]


def _note_sighting(connection: Connection, arrival: Arrival) -> bool:
    source = arrival.source
    return source.uploaded or sightings.note(connection, source.uri, source.stamp, arrival.fingerprint)


def admit(
    connection: Connection, arrival: Arrival, recipe_for: RecipeFor, lane: Lane, *, answer: bool, now: float
) -> Admission:
    source = arrival.source
    occupant = None if source.uploaded else copies.video_at(connection, source.path)
    if occupant or arrival.completes:
        require_whole_catalog(connection)
    known: Video | None
    if arrival.completes:
        known, video_id, outcome = _complete(connection, arrival), arrival.completes, Outcome.GROWN
    elif occupant and occupant.is_recording:  # It began while this file was being read.
        return Admission(occupant, Outcome.UNCHANGED, started=False)
    else:
        known, video_id, outcome = _identify(connection, arrival, occupant, now)
    if known:
        # A rule speaks only when a file first lies under it, so that it does not undo an editor's later word.
        is_new_there = not arrival.completes and all(other.path != source.path for other in known.sources)
        saved = known.metadata.overlaid(arrival.by_rule) if is_new_there else known.metadata
        descriptions.ingest(connection, known, arrival.described(saved), now)
    if known is None or (outcome is Outcome.GROWN and not arrival.completes):
        reuses.queue_new_footage(connection, video_id)
    _note_card(connection, video_id, arrival)
    if arrival.sketch:
        connection.execute(update(videos).where(videos.c.id == video_id).values(sketch=to_json(arrival.sketch)))
    if source.uploaded:
        subtitles.add_sent(connection, video_id, arrival.subtitles or (), now)
    elif arrival.subtitles is not None:
        subtitles.note_beside(connection, video_id, source.path, arrival.subtitles, now)

    recipe = recipe_for(known, connection.scalar(select(videos.c.subtitles).filter_by(id=video_id)) or "")
    started = known is None or outcome is Outcome.GROWN or _needs_a_run(known.run, recipe, lane)
    if started:
        lifecycle.start(connection, video_id, recipe, lane, now)
    video = load_video(connection, video_id, source.path)
    assert video is not None
    if video.run.state is not State.INDEXING and (answer or outcome is not Outcome.UNCHANGED):
        announcements.add_known(connection, video, source.path, now)
    return Admission(video, outcome, started, occupant if outcome is Outcome.CHANGED else None, arrival.warnings)


def _identify(
    connection: Connection, arrival: Arrival, occupant: Video | None, now: float
) -> tuple[Video | None, str, Outcome]:
    """Decide which video a file is, and record it there. Return the video as it was, its id, and the outcome."""
    source = arrival.source
    known = _same_video(connection, arrival)
    if arrival.stored_with and not (known and known.id == arrival.stored_with):
        raise UnavailableError("The library changed just as the upload came. Send it again.")
    if occupant and occupant.has_bytes(arrival.fingerprint):
        known = occupant
    has_grown = occupant is not None and occupant.fingerprint == arrival.grown_from
    if occupant and has_grown and not known and not _upload_folders(connection, occupant.id):
        _grow(connection, occupant, arrival, now)
        return occupant, occupant.id, Outcome.GROWN

    # A video that is known already, or is also an upload, cannot grow. The longer one still gets its metadata.
    inherited = arrival.by_rule.overlaid(occupant.metadata) if occupant and has_grown else arrival.by_rule
    records = [] if known else matchmaking.awaiting(connection, source.path, arrival.metadata.house_id)
    if known or records:
        require_whole_catalog(connection)
    record_id = records[0] if len(records) == 1 else None
    if record_id:
        _join(connection, record_id, arrival, now)
    else:  # It may be the file of any of them.
        inherited = reduce(Metadata.held_back_by, load_metadata(connection, records).values(), inherited)
    video_id = known.id if known else record_id or _create(connection, arrival, arrival.described(inherited), now)
    copies.place(connection, video_id, source)
    gone = {other.path for other in arrival.gone}
    if known:
        gone |= {other.path for other in known.sources if other.replaced and other.path != source.path}
        copies.remove(connection, video_id, gone, now)
    if occupant and occupant.id != video_id:
        subtitles.hand_over(connection, occupant, source.path, arrival.subtitles or (), now)
        copies.vacate(connection, occupant, source.path, source.stamp, now)
        if known and has_grown:
            descriptions.inherit(connection, known, occupant)
            known = load_video(connection, video_id)
        return known, video_id, Outcome.CHANGED
    if not known:
        return None, video_id, Outcome.JOINED if record_id else Outcome.NEW
    if any(other.path == source.path for other in known.sources):
        return known, video_id, Outcome.UNCHANGED
    return known, video_id, Outcome.MOVED if gone else Outcome.COPY


def _same_video(connection: Connection, arrival: Arrival) -> Video | None:
    """Return the video that has a file's bytes, as far as its sender may know.

    A copy in a restricted folder is a video of its own, since it must neither show in an open one nor hide that.
    """
    restriction, path = arrival.by_rule.restriction, arrival.source.path
    for video in _with_fingerprint(connection, arrival.fingerprint, arrival.viewer, path):
        has_moved = all(source in arrival.gone or source.replaced for source in video.sources)
        is_there = any(source.path == path for source in video.sources)
        if restriction in (None, video.metadata.restriction) or has_moved or is_there:
            return video
    return None


def _complete(connection: Connection, arrival: Arrival) -> Video:
    """Give an ended recording its master, and return the video as it was."""
    video = load_video(connection, arrival.completes)
    if not (video and video.recording and video.recording.state is RecordingState.ENDED):
        raise NotFoundError("The recording has been deleted, or has its master already.")
    save_recording(connection, video.id, replace(video.recording, state=RecordingState.COMPLETE, problem=""))
    fingerprint = _unique_fingerprint(connection, arrival, video.id)
    sealed = update(videos).filter_by(id=video.id)
    connection.execute(sealed.values(fingerprint=fingerprint, size=arrival.size, copies=0))
    connection.execute(delete(sources).filter_by(video_id=video.id))
    copies.place(connection, video.id, arrival.source)
    return video


def _needs_a_run(latest: Run, recipe: Recipe, lane: Lane) -> bool:
    if latest.state is State.INDEXING:
        # A new run keeps all that the old has done, so it is also how a video leaves the back-fill queue.
        return latest.recipe != recipe or (latest.lane, lane) == (Lane.BACKFILL, Lane.FRESH)
    return latest.recipe != recipe or latest.state is State.FAILED or bool(latest.stopped)


def _with_fingerprint(connection: Connection, fingerprint: str, viewer: Viewer, near: str = "") -> list[Video]:
    """Return the videos with some bytes that a viewer may know of, the open ones first."""
    plain = fingerprint.partition("#")[0]
    query = select(videos.c.id).where(videos.c.fingerprint == plain)
    twins = select(twin_fingerprints.c.video_id).filter_by(fingerprint=plain)
    video_ids = [*connection.scalars(query), *connection.scalars(twins.order_by("video_id"))]
    alike = load_videos(connection, video_ids, near, is_readable(videos.c.id, SearchScope(viewer=viewer)))
    return sorted(alike, key=lambda video: bool(video.metadata.restriction))


def _unique_fingerprint(connection: Connection, arrival: Arrival, video_id: str) -> str:
    """Return the fingerprint under which a video has a file's bytes, which another video may have too."""
    plain = arrival.fingerprint.partition("#")[0]
    connection.execute(delete(twin_fingerprints).filter_by(video_id=video_id))
    if connection.scalar(select(videos.c.id).where(videos.c.fingerprint == plain, videos.c.id != video_id)) is None:
        return plain
    connection.execute(insert(twin_fingerprints).values(video_id=video_id, fingerprint=plain))
    return f"{plain}#{video_id}"


def _create(connection: Connection, arrival: Arrival, metadata: Metadata, now: float) -> str:
    video_id = secrets.token_hex(8)
    blank = dict.fromkeys(["title", "house_id", "house_id_folded", "run_id"], "")
    columns = _file_columns(connection, arrival, video_id)
    connection.execute(insert(videos).values(id=video_id, created=now, **columns, **blank))
    write_metadata(connection, {video_id: metadata})
    return video_id


def _join(connection: Connection, record_id: str, arrival: Arrival, now: float) -> None:
    """Give a record its media. It is new to saved searches and standing detectors from now."""
    record = load_video(connection, record_id)
    assert record is not None
    ruled = arrival.by_rule.overlaid(record.metadata).held_back_by(arrival.by_rule)
    # A sender from whom the record is hidden must not be able to open it.
    described = arrival.described(ruled) if arrival.viewer.may_know_of(record.metadata) else ruled
    descriptions.ingest(connection, record, described, now)
    connection.execute(delete(sources).filter_by(video_id=record_id))
    columns = _file_columns(connection, arrival, record_id)
    connection.execute(update(videos).filter_by(id=record_id).values(copies=0, created=now, **columns))


def _file_columns(connection: Connection, arrival: Arrival, video_id: str) -> dict[str, Any]:
    return {
        "fingerprint": _unique_fingerprint(connection, arrival, video_id),
        "size": arrival.size,
        "file_date": arrival.date,
        "date_source": arrival.date_source,
    }


def _note_card(connection: Connection, video_id: str, arrival: Arrival) -> None:
    """Record what a card says of a video's files and its date. The same bytes may have come without it before."""
    video = update(videos).filter_by(id=video_id)
    if arrival.layout.parts:
        connection.execute(video.values(layout=to_json(arrival.layout)))
    if arrival.date_source is DateSource.CARD:
        connection.execute(video.values(file_date=arrival.date, date_source=arrival.date_source))
        listing_keys.update_sort_keys(connection, video_id)


def _grow(connection: Connection, video: Video, arrival: Arrival, now: float) -> None:
    """Give a video the longer file's bytes. Its other copies are of the shorter, and so are no longer its own."""
    grown = update(videos).where(videos.c.id == video.id)
    fingerprint = _unique_fingerprint(connection, arrival, video.id)
    connection.execute(grown.values(fingerprint=fingerprint, size=arrival.size, sketch=None, layout=None))
    paths = set(connection.scalars(select(sources.c.path).filter_by(video_id=video.id)))
    copies.remove(connection, video.id, paths - {arrival.source.path}, now)
    copies.place(connection, video.id, arrival.source)
    lifecycle.outgrow(connection, video.id)


def erase(connection: Connection, video: Video, now: float) -> None:
    """Take a video out of the catalog, and have it swept from the other stores."""
    for folder in _upload_folders(connection, video.id):
        garbage.add(connection, now, folder=folder)
    bins.note_deleted(connection, video)
    if video.deleted:  # The webhooks were told then.
        deliveries.drop(connection, video.id, now)
    else:
        deliveries.add_deletion(connection, video.id, video.sources[0].path, video.metadata.house_id, now)
    restrictions.forget(connection, video.id)
    connection.execute(delete(twin_fingerprints).filter_by(video_id=video.id))
    connection.execute(delete(videos).where(videos.c.id == video.id))
    lifecycle.retire_all(connection, video.id, now)


def _upload_folders(connection: Connection, video_id: str) -> set[str]:
    keys = connection.scalars(select(sources.c.uri).filter_by(video_id=video_id, uploaded=True).distinct())
    return {lifecycle.upload_folder(key) for key in keys if key}
