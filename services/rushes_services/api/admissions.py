"""Takes a file into the library and starts its run. Every way in ends here."""

import logging
from dataclasses import dataclass, field
from typing import Protocol, Self

from rushes.errors import BadMediaError, UnavailableError
from rushes.store.catalog.intake import Admission, Arrival
from rushes.store.catalog.records import Lane, Metadata, Profile, Recipe, Run, Source, State, Video
from rushes.store.files import MediaFile, is_missing, media_file
from rushes.v1 import video_pb2
from rushes_services.api import requests
from rushes_services.runtime import logs, messages, metrics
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

    @classmethod
    def of(cls, way: str, request: _Request) -> Self:
        lane = requests.lane(request.lane, Lane.FRESH)
        return cls(way, requests.profile(request.profile), lane, requests.metadata(request.metadata))


class Admissions:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._intake = parts.catalog.intake

    def in_place(self, file: MediaFile, order: Order) -> Admission:
        """Reads the whole file to fingerprint it, unless it is as it was when last seen."""
        try:
            arrival = self._examine(file, order)
        except BadMediaError as error:
            metrics.ARRIVALS.labels(order.way, "refused").inc()
            raise BadMediaError(messages.naming(file.path, error)) from error
        known = self._intake.with_fingerprint(arrival.fingerprint)
        elsewhere = known.sources if known and all(s.path != file.path for s in known.sources) else ()
        return self.admit(arrival, order, [source for source in elsewhere if self._is_gone(source)])

    def admit(self, arrival: Arrival, order: Order, gone: list[Source]) -> Admission:
        recipes = {profile: self._parts.recipe(profile) for profile in Profile}

        def recipe_for(known: Video | None) -> Recipe:
            had = known.run.recipe.profile if known else None
            # Asking for less never takes away what a video has.
            return recipes[had if had is Profile.FULL else order.profile or had or Profile.FULL]

        admission = self._intake.admit(arrival, recipe_for, order.lane, gone)
        metrics.ARRIVALS.labels(order.way, admission.outcome).inc()
        with logs.about(video_id=admission.video.id):
            _log.info("%s: %s.", arrival.source.path, admission.outcome)
        if admission.started:
            self.queue(admission.video.run)
        return admission

    def queue(self, run: Run) -> None:
        """If the bus is away the run is still safe in the catalog, and the reconciler will queue it."""
        try:
            if run.state is State.INDEXING:
                self._parts.dispatch.resume(run)
        except UnavailableError as error:
            with logs.about(video_id=run.video_id):
                _log.warning("Recorded, and will be queued later. %s", error)

    def _examine(self, file: MediaFile, order: Order) -> Arrival:
        stat = file.stat()
        if not stat.size:
            raise BadMediaError(EMPTY)
        source = Source(file.path, file.uri, stat.stamp)
        last_seen = self._intake.at(file.path)
        fingerprint = last_seen.fingerprint if last_seen and source in last_seen.sources else file.fingerprint()
        if file.stat().size != stat.size:
            raise BadMediaError("it is still being written. Index it when it is complete.")
        return Arrival(source, fingerprint, stat.size, stat.modified, order.metadata)

    def _is_gone(self, source: Source) -> bool:
        return not source.uploaded and is_missing(media_file(source.uri, self._parts.s3))
