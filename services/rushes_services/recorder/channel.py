"""Records one channel: it connects and reconnects, and decides which video each segment belongs to."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from rushes.errors import BadMediaError, DiskFullError
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Profile
from rushes.types.metadata import Metadata
from rushes.types.recordings import MAX_GAP_SECONDS, MediaSegment, Recording, Resumption, StreamFormat
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.pipeline.live.capture import RecordingOverError, Segmenters
from rushes_services.pipeline.live.protocol import Connect
from rushes_services.platform import logs
from rushes_services.platform.settings import Channel

_log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.25
_RETRY_SECONDS = 1.0
_MAX_DRIFT_SECONDS = 10  # of a feed's clock from ours, after which the next video takes its timecode from ours

Current = tuple[str, Recording]  # a video's id, and its recording


class _NotWantedError(Exception):
    """Nobody wants the channel recorded now."""


class ChannelRecorder:
    def __init__(self, app: AppContext, children: Segmenters, name: str, settings: Channel, lease: Lease) -> None:
        self._app, self._children, self._lease = app, children, lease
        self._name, self._settings = name, settings
        self._recordings = app.catalog.recordings
        self._problem: str | None = None  # as the catalog has it, if that is known

    def run(self, checkpoint: Callable[[], None]) -> None:
        """Record whenever the channel is wanted, until `checkpoint` raises."""
        while True:
            checkpoint()
            began = time.monotonic()
            try:
                self._check_wanted()
                capture.check_room(self._app)
                self._record_connection(checkpoint)
                self._note("Its feed has dropped out.")
            except _NotWantedError:
                self._note("")
                time.sleep(_IDLE_SECONDS)
                continue
            except DiskFullError as error:
                self._app.reserve.spend_on(partial(self._stop_for_room, error))
            except (BadMediaError, RuntimeError) as error:
                cause = str(error).replace(self._settings.url.get_secret_value(), "its address")
                self._note(f"Its feed cannot be read: {cause}")
            time.sleep(max(began + _RETRY_SECONDS - time.monotonic(), 0))

    def _check_wanted(self) -> None:
        if not (self._settings.always_on or self._recordings.of_channel(self._name)):
            raise _NotWantedError

    def _record_connection(self, checkpoint: Callable[[], None]) -> None:
        def waiting() -> None:
            checkpoint()
            self._check_wanted()

        settings = self._settings
        request = Connect(settings.url.get_secret_value(), settings.listen, settings.hosts, self._resumption())
        with closing(self._children.run(request, waiting)) as events:
            for event in events:
                if isinstance(event, StreamFormat):
                    stream, first_frame = event, event.origin
                elif isinstance(event, MediaSegment):
                    with suppress(RecordingOverError):  # The next segment finds out what is wanted now.
                        self._take(stream, event, first_frame if event.start <= first_frame else event.keyframe)

    def _resumption(self) -> Resumption | None:
        _, recording = self._recordings.of_channel(self._name) or ("", None)
        if recording is None or recording.started is None:
            return None
        return Resumption(recording.started - recording.origin, recording.origin, recording.origin + recording.arrived)

    def _take(self, stream: StreamFormat, segment: MediaSegment, entry: float | None) -> None:
        """Store a segment. `entry` is the timestamp at which a new video could begin in it, if there is one."""
        current = self._recordings.of_channel(self._name)
        if current is None and self._settings.always_on and entry is not None:
            current = self._begin()
        elif current and entry is not None and not _can_go_on(current[1], stream, segment):
            current = self._begin(after=current[0])
        if current is None:
            return

        video_id, recording = current
        if not recording.segments:
            if entry is None:
                return
            recording = replace(recording, origin=entry, started=self._on_air(segment, entry))
        recording = capture.append(self._app, video_id, recording, self._lease, stream, segment)
        self._note("")
        if entry is not None and self._is_due_for_a_cut(recording, entry):
            self._cut(video_id, recording, stream, segment, entry)

    def _cut(self, video_id: str, ending: Recording, stream: StreamFormat, segment: MediaSegment, entry: float) -> None:
        """Begin the next video at a keyframe. Both videos have its segment, so no frame and no word falls between."""
        started = (ending.started or 0) + entry - ending.origin
        if abs(started - self._on_air(segment, entry)) > _MAX_DRIFT_SECONDS:
            started = self._on_air(segment, entry)
        next_id, recording = self._begin(after=video_id, is_scheduled=True)
        recording = replace(recording, origin=entry, started=started)
        capture.append(self._app, next_id, recording, self._lease, stream, segment)

    def _is_due_for_a_cut(self, recording: Recording, entry: float) -> bool:
        began, period = recording.started or 0, 60 * self._settings.cut_minutes
        zone = datetime.fromtimestamp(began, UTC).astimezone().utcoffset()
        local = began + (zone.total_seconds() if zone else 0)
        return self._settings.always_on and (local + entry - recording.origin) // period > local // period

    def _on_air(self, segment: MediaSegment, timestamp: float) -> float:
        """Return when a frame of a segment that has just come was on air."""
        return self._app.catalog.database.now() - (segment.end - timestamp)

    def _begin(self, after: str = "", *, is_scheduled: bool = False) -> Current:
        """Begin a video. After a break it is hidden as the last was, and an editor's recording keeps its metadata."""
        metadata = Metadata()
        for earlier in self._app.catalog.videos.get_many([] if is_scheduled else [after]):
            metadata = earlier.metadata.controls if self._settings.always_on else replace(earlier.metadata, house_id="")
        video = capture.begin_channel(self._app, self._name, Profile(self._settings.profile), metadata, after)
        assert video.recording is not None
        with logs.about(video_id=video.id):
            _log.info("Recording the channel %s.", self._name)
        return video.id, video.recording

    def _stop_for_room(self, error: DiskFullError) -> None:
        if current := self._recordings.of_channel(self._name):
            self._recordings.end(current[0], f"It was stopped. {error}")
        then = "and it will go on by itself" if self._settings.always_on else "and start it again"
        self._note(f"{error} Make room, {then}.")

    def _note(self, problem: str) -> None:
        if problem == self._problem:
            return
        if problem:
            _log.warning("The channel %s is not being recorded. %s", self._name, problem)
        if problem and (current := self._recordings.of_channel(self._name)):
            self._recordings.note(current[0], problem)
        self._app.catalog.channels.note(self._name, problem)
        self._problem = problem


def _can_go_on(recording: Recording, stream: StreamFormat, segment: MediaSegment) -> bool:
    """Return whether a segment can follow a recording's last: it has the same codecs, and is not too long after it."""
    away = max((gap.end - gap.start for gap in segment.gaps), default=0)
    return not recording.segments or (recording.streams == stream.signature and away < MAX_GAP_SECONDS)
