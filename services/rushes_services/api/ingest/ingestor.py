"""Takes a file into the library and starts its run. Every way in ends here."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import product
from pathlib import Path
from typing import Self

from rushes.errors import BadMediaError, InvalidArgumentError, MediaAwayError
from rushes.filenames.subtitles import is_subtitles
from rushes.store import cards
from rushes.store.cards.clip import Clip
from rushes.store.catalog.deliveries import Event, EventType
from rushes.store.catalog.intake import Admission, Arrival, RecipeFor
from rushes.store.catalog.records import Lane, Outcome, Profile, Recipe, Source, State, Video
from rushes.store.files import MISSING, LocalFile, MediaFile, is_missing, media_file
from rushes.store.sidecars import sidecars, subtitled_by
from rushes.store.sketch import Sketch, starts_with
from rushes.types.dates import DateSource
from rushes.types.metadata import Metadata
from rushes.types.recordings import RecordingKind
from rushes.types.viewers import ADMIN, Viewer
from rushes.v1 import video_pb2
from rushes.v1.bus_pb2 import Announcement
from rushes.v1.library_pb2 import IndexVideoRequest, UploadHeader
from rushes_services.api import requests
from rushes_services.api.ingest.descriptions import read_descriptions
from rushes_services.pipeline import restarts, stages
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.platform import logs, metrics
from rushes_services.wire import messages

EMPTY = "it is empty. Copy it again."

_MAX_COPIES_CHECKED = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IngestOptions:
    """The options with which a file is to be indexed, and the way by which it came in."""

    way: str
    profile: Profile | None = None
    lane: Lane = Lane.FRESH
    metadata: Metadata = field(default_factory=Metadata)
    anywhere: bool = False  # whether its sender may name any path
    answer: bool = False  # whether its sender hears only by announcement
    viewer: Viewer = ADMIN  # Whoever can write to a watch folder, a bucket or a topic is trusted with every video.

    @classmethod
    def of(cls, app: AppContext, way: str, request: IndexVideoRequest | UploadHeader, lane: Lane = Lane.FRESH) -> Self:
        metadata = requests.kept_in_sight(requests.metadata(app, request.metadata))
        viewer = ADMIN if way == "ingest" else app.caller_scope().viewer
        return cls(way, requests.profile(request.profile), requests.lane(request.lane, lane), metadata, viewer=viewer)


class Ingestor:
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._intake = app.catalog.intake
        for labels in product(("call", "upload", "ingest", "bucket", "watch", "recording"), (*Outcome, "refused")):
            metrics.ARRIVALS.labels(*labels)

    def in_place(self, file: MediaFile, options: IngestOptions) -> Admission:
        """Admit a file where it lies, or the whole of a camera's clip that it is a part of.

        All of it is read for its fingerprint, unless it is as it was last seen.
        """
        if recording := self.recording_at(file):
            _check_known(recording, file, options)
            return Admission(recording, Outcome.UNCHANGED, started=False)
        clip = cards.clip_of(file, self._allowed(options))
        return self.admit(self._examine(clip.file if clip else file, clip, options), options)

    def follow(self, file: MediaFile, options: IngestOptions) -> Admission:
        """Begin to record a file that is still being written, unless the library has it as it is."""
        if not isinstance(file, LocalFile):
            raise InvalidArgumentError(messages.naming(file.path, "an object in a bucket cannot grow. Just index it."))
        try:
            stat = file.stat()
            file.check_readable()
        except BadMediaError as error:
            raise BadMediaError(messages.naming(file.path, error)) from error
        source, occupant = Source(file.path, file.uri, stat.stamp), self._app.catalog.copies.at(file.path)
        if occupant and (occupant.is_recording or source in occupant.sources):
            return self.in_place(file, options)
        grown_from = occupant.fingerprint if occupant and self._has_grown(occupant, file, stat.size) else ""
        holders = self._app.catalog.copies.holders(file.path)
        for holder in holders:
            _check_known(holder, file, options)
        unfinished = replace(source, stamp="")
        arrival = Arrival(unfinished, "", stat.size, stat.modified, options.metadata, grown_from=grown_from)
        arrival = replace(arrival, subtitles=None, viewer=options.viewer, by_rule=self._controls(file, holders))
        admission = capture.begin(self._app, arrival, RecordingKind.FILE, options.profile)
        self._follow_up(admission, arrival, options)
        return admission

    def complete(self, video: Video, file: MediaFile, options: IngestOptions) -> None:
        """Make a file that has stopped growing the master of its recording."""
        self.admit(replace(self._examine(file, None, options), completes=video.id), options)

    def recording_at(self, file: MediaFile) -> Video | None:
        occupant = self._app.catalog.copies.at(file.path)
        return occupant if occupant and occupant.is_recording else None

    def admit(self, arrival: Arrival, options: IngestOptions) -> Admission:
        admission = self._intake.admit(arrival, self._recipes(options), options.lane, answer=options.answer)
        self._follow_up(admission, arrival, options)
        return admission

    def notice(self, file: MediaFile, options: IngestOptions) -> bool:
        """Admit a file that nobody asked for by name, if it is there and has not been seen as it is now.

        Return False if it could not be read, which may pass.
        """
        sightings = self._app.catalog.sightings
        if is_subtitles(file.path):
            return self._notice_subtitles(file, options)
        clip = cards.clip_of(file, self._allowed(options))
        if clip:
            file = clip.file
        elif cards.is_accessory(file.path):  # It is taken in with its pictures, when those come.
            return True
        # It may be replaced while we work, and another process be quicker with that; so look until it is seen.
        while not sightings.is_unchanged(file.uri, stamp := _stamp(file)) and not is_missing(file):
            try:
                arrival = self._examine(file, clip, options)
            except BadMediaError as error:
                if _stamp(file) == stamp:
                    self.announce_refusal(file.path, error, stamp.encode())
                if empty := str(error).endswith(EMPTY):
                    sightings.note_seen(file.uri, stamp)
                return empty
            if admission := self._intake.admit_if_unseen(arrival, self._recipes(options), options.lane):
                self._follow_up(admission, arrival, options)
            if isinstance(file, LocalFile):  # The next poll sees any change, and waits for it to settle.
                break
        return True

    def announce_refusal(
        self, path: str, error: Exception, occasion: bytes, metadata: video_pb2.Metadata | None = None
    ) -> None:
        """Announce that a file was refused before it became a video. The same `occasion` gives the same id."""
        _log.warning("Refused: %s", error)
        metadata = metadata if metadata and metadata.ByteSize() < 100_000 else None  # It has not been checked.
        video = video_pb2.Video(
            path=path[:4096], state=video_pb2.STATE_FAILED, error=str(error)[:5000], metadata=metadata
        )
        announcement = Announcement(
            id=f"{hashlib.sha256(path.encode() + occasion).hexdigest()[:16]}-refused",
            kind=Announcement.KIND_FAILED,
            time=messages.timestamp(self._app.catalog.database.now()),
            video=video,
        )
        refusal = {"path": video.path, "house_id": video.metadata.house_id, "error": video.error}
        is_restricted = video.metadata.embargo_until or video.metadata.restrict_to
        if not (is_restricted or self._app.rules.for_file(path).restriction):  # Its name may be a secret.
            self._app.catalog.deliveries.add(EventType.FAILED, Event("", refusal))
        self._app.dispatch.announce([announcement])

    def follow_subtitles(self, before: Video) -> None:
        """Have a video's words read again, if its subtitle files are no longer those that it had."""
        for video in self._app.catalog.videos.get_many([before.id]):
            if video.subtitles != before.subtitles and video.run.recipe.profile is Profile.FULL:
                restarts.restart(self._app, video, Lane.FRESH)

    def _notice_subtitles(self, file: MediaFile, options: IngestOptions) -> bool:
        """Admit again each known video that a sidecar belongs to. A video that comes later finds it itself."""
        if not self._app.catalog.sightings.is_unchanged(file.uri, stamp := _stamp(file)):
            clip = cards.clip_of(file, self._allowed(options))
            for video in [clip.file] if clip else subtitled_by(file):
                known = self._app.catalog.copies.at(video.path)
                if known and (
                    clip or Source(video.path, video.uri, _stamp(video)) in known.sources or known.layout.parts
                ):
                    with suppress(BadMediaError):
                        self.in_place(video, options)
            self._app.catalog.sightings.note_seen(file.uri, stamp)
        return True

    def _allowed(self, options: IngestOptions) -> Callable[[str], object]:
        return partial(self._app.media_folders.file, anywhere=options.anywhere)

    def _recipes(self, options: IngestOptions) -> RecipeFor:
        current = self._app.choices(Profile.FULL)
        editions = self._app.catalog.vocabularies.editions()

        def recipe_for(known: Video | None, subtitles: str) -> Recipe:
            earlier = known.run.recipe.profile if known else None
            # Asking for less never takes away what a video has.
            profile = earlier if earlier is Profile.FULL else options.profile or earlier or Profile.FULL
            metadata = known.metadata.overlaid(options.metadata) if known else options.metadata
            names = stages.names_digest(metadata, editions)
            choices = replace(current, profile=profile, subtitles=subtitles, names=names)
            if known and known.run.state is not State.FAILED:
                # New detectors have scored it by a job of their own, and new names wait for a reindex.
                before = known.run.recipe
                if stages.recipe(replace(choices, detectors=before.detectors, names=before.names)) == before:
                    return before
            return stages.recipe(choices)

        return recipe_for

    def _follow_up(self, admission: Admission, arrival: Arrival, options: IngestOptions) -> None:
        metrics.ARRIVALS.labels(options.way, admission.outcome).inc()
        with logs.about(video_id=admission.video.id):
            _log.info("%s: %s.", arrival.source.path, admission.outcome)
            for warning in arrival.warnings:
                _log.warning("%s", warning)
        if admission.started:
            restarts.queue(self._app, admission.video.run)
        if admission.predecessor:
            self.follow_subtitles(admission.predecessor)

    def _examine(self, file: MediaFile, clip: Clip | None, options: IngestOptions) -> Arrival:
        occupant = self._app.catalog.copies.at(file.path)
        try:
            stat = file.stat()
            if not stat.size:
                raise BadMediaError(EMPTY)
            source = Source(file.path, file.uri, stat.stamp)
            fingerprint = occupant.fingerprint if occupant and source in occupant.sources else file.fingerprint()
            known = self._intake.with_fingerprint(fingerprint, options.viewer)
            sketch = self._sketch_if_lacking(known, file, stat.size)
            has_grown = occupant and not occupant.has_bytes(fingerprint) and self._has_grown(occupant, file, stat.size)
            if file.stat().size != stat.size:
                raise BadMediaError("it is still being written. Index it when it is complete.")
        except BadMediaError as error:
            metrics.ARRIVALS.labels(options.way, "refused").inc()
            raise BadMediaError(messages.naming(file.path, error)) from error
        holders = self._holders(file, fingerprint)
        for holder in (holder for holder in holders if has_grown or holder.has_bytes(fingerprint)):
            _check_known(holder, file, options)
        beside = sidecars(file, self._allowed(options))
        described, warnings = read_descriptions(beside.ebucore if beside else {})
        recorded = clip.details.recorded if clip else None
        return Arrival(
            source,
            fingerprint,
            stat.size,
            recorded or stat.modified,
            described.overlaid(options.metadata),
            gone=self._gone_copies(known, file) if known else (),
            subtitles=beside.subtitles if beside else None,
            sketch=sketch,
            grown_from=occupant.fingerprint if occupant and has_grown else "",
            date_source=DateSource.CARD if recorded else DateSource.MODIFIED,
            from_card=clip.details.metadata if clip else Metadata(),
            layout=file.layout,
            warnings=warnings,
            viewer=options.viewer,
            by_rule=self._controls(file, holders),
        )

    def _holders(self, file: MediaFile, fingerprint: str) -> list[Video]:
        """Return the videos that have this very file, by whatever path."""
        hidden = (video for video in self._intake.all_with_fingerprint(fingerprint) if video.metadata.restriction)
        linked = [video for video in hidden if any(_is_same_file(source.path, file.path) for source in video.sources)]
        return [*self._app.catalog.copies.holders(file.path), *linked]

    def _controls(self, file: MediaFile, holders: list[Video]) -> Metadata:
        """Return what its folder's rule gives a file. One in the place of a hidden video's is hidden as that is."""
        anybody = Viewer(now=self._app.catalog.database.now())
        hidden = (video.metadata for video in holders if not anybody.may_know_of(video.metadata))
        return reduce(Metadata.held_back_by, hidden, self._app.rules.for_file(file.path))

    def _sketch_if_lacking(self, known: Video | None, file: MediaFile, size: int) -> Sketch | None:
        if known and self._app.catalog.copies.sketch(known.id):
            return None
        with suppress(MediaAwayError):  # An archived object joins the library unread, and waits to be restored.
            return Sketch.of(file, size)
        return None

    def _has_grown(self, video: Video, file: MediaFile, size: int) -> bool:
        sketch = self._app.catalog.copies.sketch(video.id)
        with suppress(MediaAwayError):
            if sketch:
                return sketch.has_grown_into(file, size)
            return size > video.size and starts_with(file, video.size, video.fingerprint)
        return False

    def _gone_copies(self, video: Video, file: MediaFile) -> list[Source]:
        """Look at a few of a video's other copies: the first, which hits name, and the likeliest to have moved."""
        others = [source for source in video.sources if source.path != file.path and not source.uploaded]
        looked_at = {*others[:_MAX_COPIES_CHECKED], *others[-1:]}
        return [source for source in looked_at if is_missing(media_file(source.uri, self._app.s3))]


def _check_known(video: Video, file: MediaFile, options: IngestOptions) -> None:
    """Refuse a hidden video's own file as if it were not there. A second video of it would be open to all."""
    if not options.viewer.may_know_of(video.metadata):
        raise BadMediaError(messages.naming(file.path, MISSING))


def _is_same_file(path: str, other: str) -> bool:
    with suppress(OSError, ValueError):
        return Path(path).is_absolute() and Path(path).samefile(other)
    return False


def _stamp(file: MediaFile) -> str:
    try:
        return file.stat().stamp
    except BadMediaError:
        return "unreadable"
