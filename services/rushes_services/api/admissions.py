"""Takes a file into the library and starts its run. Every way in ends here."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Protocol, Self

from rushes.errors import BadMediaError, UnavailableError
from rushes.store.catalog.intake import Admission, Arrival, RecipeFor
from rushes.store.catalog.records import Lane, Metadata, Outcome, Profile, Recipe, Run, Source, State, Video
from rushes.store.files import LocalFile, MediaFile, is_missing, media_file
from rushes.store.sidecars import sidecars, subtitled_by
from rushes.v1 import video_pb2
from rushes.v1.bus_pb2 import Announcement
from rushes.words.subtitles.names import is_subtitles
from rushes_services.api import requests
from rushes_services.runtime import logs, messages, metrics, topology
from rushes_services.runtime.parts import Parts

EMPTY = "it is empty. Copy it again."

_log = logging.getLogger(__name__)


class _Request(Protocol):
    @property
    def profile(self) -> int: ...
    @property
    def lane(self) -> int: ...
    @property
    def metadata(self) -> video_pb2.Metadata: ...


@dataclass(frozen=True)
class Order:
    """What is wanted for a file, and by which way it came."""

    way: str
    profile: Profile | None = None
    lane: Lane = Lane.FRESH
    metadata: Metadata = field(default_factory=Metadata)
    anywhere: bool = False  # whether its sender may name any path
    answer: bool = False  # whether its sender hears only by announcement

    @classmethod
    def of(cls, way: str, request: _Request, lane: Lane = Lane.FRESH) -> Self:
        lane = requests.lane(request.lane, lane)
        return cls(way, requests.profile(request.profile), lane, requests.metadata(request.metadata))


class Admissions:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._intake = parts.catalog.intake
        for labels in product(("call", "upload", "ingest", "bucket", "watch"), (*Outcome, "refused")):
            metrics.ARRIVALS.labels(*labels)

    def in_place(self, file: MediaFile, order: Order) -> Admission:
        """Reads the whole file to fingerprint it, unless it is as it was when last seen."""
        return self.admit(self._examine(file, order), order)

    def admit(self, arrival: Arrival, order: Order) -> Admission:
        admission = self._intake.admit(arrival, self._recipes(order), order.lane, answer=order.answer)
        self._follow_up(admission, arrival, order)
        return admission

    def notice(self, file: MediaFile, order: Order) -> bool:
        """Takes in a file that nobody asked for by name, if it is there and has not been seen as it is now.

        Returns False if it could not be read, which may pass.
        """
        sightings = self._parts.catalog.sightings
        if is_subtitles(file.path):
            return self._notice_subtitles(file, order)
        # It may be replaced while we work, and another process be quicker with that; so look until it is seen.
        while not sightings.is_unchanged(file.uri, stamp := _stamp(file)) and not is_missing(file):
            try:
                arrival = self._examine(file, order)
            except BadMediaError as error:
                if _stamp(file) == stamp:
                    self.announce_refusal(file.path, error, stamp.encode())
                if empty := str(error).endswith(EMPTY):
                    sightings.note_seen(file.uri, stamp)
                return empty
            if admission := self._intake.admit_if_unseen(arrival, self._recipes(order), order.lane):
                self._follow_up(admission, arrival, order)
            if isinstance(file, LocalFile):  # The next poll sees any change, and waits for it to settle.
                break
        return True

    def announce_refusal(
        self, path: str, error: Exception, occasion: bytes, metadata: video_pb2.Metadata | None = None
    ) -> None:
        """Tells of a file that never became a video. The same `occasion` gives the same id."""
        _log.warning("Refused: %s", error)
        metadata = metadata if metadata and metadata.ByteSize() < 100_000 else None  # It has not been checked.
        video = video_pb2.Video(
            path=path[:4096], state=video_pb2.STATE_FAILED, error=str(error)[:5000], metadata=metadata
        )
        announcement = Announcement(
            id=f"{hashlib.sha256(path.encode() + occasion).hexdigest()[:16]}-refused",
            kind=Announcement.KIND_FAILED,
            time=messages.timestamp(self._parts.catalog.database.now()),
            video=video,
        )
        self._parts.dispatch.announce([announcement])

    def start(self, video: Video, profile: Profile, lane: Lane, *, reuse: bool) -> None:
        """Starts a new run of a known video, under today's settings."""
        recipe = self._parts.recipe(profile, video.subtitles)
        if run := self._parts.catalog.runs.start(video.id, recipe, lane, reuse=reuse):
            self.queue(run)

    def follow_subtitles(self, before: Video) -> None:
        """Has a video's words read again, if its subtitle files are no longer those that it had."""
        video = self._parts.catalog.videos.get(before.id)
        if video.subtitles != before.subtitles and video.run.recipe.profile is Profile.FULL:
            self.start(video, Profile.FULL, Lane.FRESH, reuse=True)

    def queue(self, run: Run) -> None:
        """If the bus is away the run is still safe in the catalog, and the reconciler will queue it."""
        try:
            if run.state is State.INDEXING:
                self._parts.dispatch.resume(run)
        except UnavailableError as error:
            with logs.about(video_id=run.video_id):
                _log.warning("Recorded, and will be queued later. %s", error)

    def _notice_subtitles(self, file: MediaFile, order: Order) -> bool:
        """A video that has yet to come will find them itself."""
        if not self._parts.catalog.sightings.is_unchanged(file.uri, stamp := _stamp(file)):
            for video in subtitled_by(file):
                known = self._intake.at(video.path)
                if known and Source(video.path, video.uri, _stamp(video)) in known.sources:
                    with suppress(BadMediaError):
                        self.in_place(video, order)
            self._parts.catalog.sightings.note_seen(file.uri, stamp)
        return True

    def _recipes(self, order: Order) -> RecipeFor:
        today = self._parts.choices(Profile.FULL)

        def recipe_for(known: Video | None, subtitles: str) -> Recipe:
            had = known.run.recipe.profile if known else None
            # Asking for less never takes away what a video has.
            profile = had if had is Profile.FULL else order.profile or had or Profile.FULL
            choices = replace(today, profile=profile, subtitles=subtitles)
            if known and known.run.state is not State.FAILED:  # New detectors have scored it by a job of their own.
                before = known.run.recipe
                if topology.recipe(replace(choices, detectors=before.detectors)) == before:
                    return before
            return topology.recipe(choices)

        return recipe_for

    def _follow_up(self, admission: Admission, arrival: Arrival, order: Order) -> None:
        metrics.ARRIVALS.labels(order.way, admission.outcome).inc()
        with logs.about(video_id=admission.video.id):
            _log.info("%s: %s.", arrival.source.path, admission.outcome)
        if admission.started:
            self.queue(admission.video.run)

    def _examine(self, file: MediaFile, order: Order) -> Arrival:
        try:
            stat = file.stat()
            if not stat.size:
                raise BadMediaError(EMPTY)
            source, last_seen = Source(file.path, file.uri, stat.stamp), self._intake.at(file.path)
            fingerprint = last_seen.fingerprint if last_seen and source in last_seen.sources else file.fingerprint()
            if file.stat().size != stat.size:
                raise BadMediaError("it is still being written. Index it when it is complete.")
        except BadMediaError as error:
            metrics.ARRIVALS.labels(order.way, "refused").inc()
            raise BadMediaError(messages.naming(file.path, error)) from error
        known = self._intake.with_fingerprint(fingerprint)
        # The first copy is the one that hits name, and the last the likeliest to have just moved.
        elsewhere = [other for other in known.sources if other.path != file.path] if known else []
        gone = [other for other in {*elsewhere[:3], *elsewhere[-1:]} if self._is_gone(other)]
        subtitles = sidecars(file, partial(self._parts.places.file, anywhere=order.anywhere))
        return Arrival(source, fingerprint, stat.size, stat.modified, order.metadata, gone, subtitles)

    def _is_gone(self, source: Source) -> bool:
        return not source.uploaded and is_missing(media_file(source.uri, self._parts.s3))


def _stamp(file: MediaFile) -> str:
    try:
        return file.stat().stamp
    except BadMediaError:
        return "unreadable"
