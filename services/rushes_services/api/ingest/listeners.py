"""Takes in the files that are announced on the bus, by ingest messages or by a bucket's events."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rushes.bus import Handler, Message
from rushes.errors import BadMediaError, InvalidArgumentError, PermissionDeniedError
from rushes.filenames.subtitles import is_wanted
from rushes.store.catalog.records import Lane
from rushes.v1.library_pb2 import IndexVideoRequest
from rushes_services.api.ingest.bucket_events import Spellings, created_objects
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.dispatch import parse
from rushes_services.pipeline.stages import INGEST_LANES
from rushes_services.platform.outages import as_outage


class Listeners:
    def __init__(self, app: AppContext, ingestor: Ingestor) -> None:
        self._app = app
        self._ingestor = ingestor

    def by_topic(self) -> dict[str, Handler]:
        kafka = self._app.settings.kafka
        actions: dict[str, Callable[[Message], None]] = {}
        if kafka.brokers:
            actions = {self._app.topics.ingest(lane): partial(self._ingest, lane=lane) for lane in INGEST_LANES}
        if kafka.bucket_events_topic:
            actions[kafka.bucket_events_topic] = self._bucket_event
        return {topic: partial(self._handle, action) for topic, action in actions.items()}

    def _handle(self, action: Callable[[Message], None], messages: Sequence[Message]) -> None:
        for message in messages:
            self._app.outages.wait_out(partial(self._run_or_set_aside, action, message))

    def _run_or_set_aside(self, action: Callable[[Message], None], message: Message) -> None:
        try:
            action(message)
        except Exception as error:
            if as_outage(error):
                raise
            self._app.dispatch.set_aside(message, str(error) or type(error).__name__)

    def _ingest(self, message: Message, lane: Lane) -> None:
        request = parse(message, IndexVideoRequest)
        try:
            options = replace(IngestOptions.of(self._app, "ingest", request, lane), answer=True)
            take_in = self._ingestor.follow if request.growing else self._ingestor.in_place
            take_in(self._app.media_folders.file(request.uri), options)
        except (InvalidArgumentError, PermissionDeniedError) as error:
            if request.uri:  # Whoever sent it is waiting to hear.
                self._ingestor.announce_refusal(request.uri, error, message.value, request.metadata)
            raise

    def _bucket_event(self, message: Message) -> None:
        """Look at each object as it is now. Events repeat and overtake each other, so each is only a hint."""
        uris = [uri for spellings in created_objects(message.value) for uri in self._resolve(spellings)]
        refusals = []
        for uri in uris:
            if is_wanted(uri) and not self._app.media_folders.is_our_own(uri):
                try:
                    self._ingestor.notice(self._app.media_folders.file(uri), IngestOptions("bucket"))
                except PermissionDeniedError as error:
                    refusals.append(error)
        if refusals:
            raise refusals[0]

    def _resolve(self, spellings: Spellings) -> Sequence[str]:
        """Return the spellings that name an object in the media folders, or else the likeliest."""
        if len(spellings) == 1:
            return spellings
        return [uri for uri in spellings if self._exists(uri)] or spellings[:1]

    def _exists(self, uri: str) -> bool:
        try:
            self._app.media_folders.file(uri).stat()
        except (BadMediaError, PermissionDeniedError):
            return False
        return True
