"""Ends the recordings that nobody is going to add to, and gives each ended one its master."""

import logging
import math
import secrets
import time
from contextlib import closing
from pathlib import PurePath

from rushes.errors import DiskFullError, NotFoundError
from rushes.store.catalog import leases
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Video
from rushes.store.files import media_file
from rushes.store.growing import has_landmark
from rushes.types.recordings import CALL_SILENCE_SECONDS, MAX_GAP_SECONDS, Recording, RecordingKind, RecordingState
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.api.ingest.masters import storing_master
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.pipeline.live.capture import Segmenters
from rushes_services.pipeline.live.protocol import Join
from rushes_services.pipeline.live.stored import excerpt
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import Stopping, as_outage

_log = logging.getLogger(__name__)

_STOP_GRACE_SECONDS = 6  # for the last segment, after a person has asked for a recording to stop
_SILENT_SECONDS = 15
_LEASE_SECONDS = 60  # It is also how long a recording waits after a failure.


class Sealer:
    """Runs in the api, which reaches every master and knows how to admit one."""

    def __init__(self, app: AppContext, ingestor: Ingestor, children: Segmenters) -> None:
        self._app, self._ingestor, self._children = app, ingestor, children
        self._recordings = app.catalog.recordings
        self._holder = secrets.token_hex(8) if app.settings.kafka.brokers else "local"
        self._retry_at: dict[str, float] = {}  # by video

    def end_abandoned(self) -> None:
        now, under_way = self._app.catalog.database.now(), self._recordings.in_state(RecordingState.RECORDING)
        channels = {channel.name: channel for channel in self._app.catalog.channels.all()}
        leased = self._app.catalog.leases.holders() if under_way else {}
        for video_id, recording in under_way.items():
            silence = now - recording.heard
            if recording.stop_at and now - recording.stop_at > _STOP_GRACE_SECONDS:
                self._recordings.end(video_id)
            elif recording.kind is RecordingKind.CALL:
                if silence > CALL_SILENCE_SECONDS and leases.of_recording(video_id) not in leased:
                    self._recordings.end(video_id, "Its sender went silent.")
            elif recording.channel and recording.channel not in channels:
                self._recordings.end(video_id, "Its channel was taken out of the settings.")
            elif recording.channel and channels[recording.channel].is_always_on and silence > MAX_GAP_SECONDS:
                self._recordings.end(video_id)

        silences = {each.channel: now - each.heard for each in under_way.values()}
        metrics.CHANNEL_SILENCE.clear()
        for name, channel in channels.items():
            silence = silences.get(name, math.inf if channel.is_always_on else 0)
            metrics.CHANNEL_SILENCE.labels(name).set(silence > _SILENT_SECONDS)

    def seal_ended(self) -> None:
        ended = self._recordings.in_state(RecordingState.ENDED)
        self._retry_at = {video_id: due for video_id, due in self._retry_at.items() if due > time.monotonic()}
        for video_id in ended.keys() - self._retry_at.keys():
            lease = Lease(leases.of_sealing(video_id), self._holder, _LEASE_SECONDS)
            if self._app.catalog.leases.take(lease):
                with logs.about(video_id=video_id):
                    self._try_to_seal(video_id, lease)

    def _try_to_seal(self, video_id: str, lease: Lease) -> None:
        try:
            video = self._app.catalog.videos.get(video_id)
            if video.recording and video.recording.state is RecordingState.ENDED:
                self._seal(video, video.recording, lease)
        except NotFoundError:
            pass  # It has been deleted, or another process was quicker.
        except Exception as error:
            outage = as_outage(error)
            _log.warning("Its master could not be made, and that will be tried again.", exc_info=outage or error)
            self._retry_at[video_id] = time.monotonic() + (5 if isinstance(outage, DiskFullError) else _LEASE_SECONDS)
            problem = f"It has ended, and can be searched and played, but has no master yet. {outage or error}"
            self._app.reserve.spend_on(lambda: self._recordings.note(video_id, problem))
        self._app.catalog.leases.release(lease)

    def _seal(self, video: Video, recording: Recording, lease: Lease) -> None:
        source = video.sources[0]
        if recording.kind is RecordingKind.FILE:
            file = media_file(source.uri, self._app.s3)
            if has_landmark(file, recording.landmark) and file.stat().size:
                self._ingestor.complete(video, file, IngestOptions("recording", anywhere=True))
                return
        if recording.segments:
            self._join(
                video, recording, lease, str(PurePath(PurePath(source.path).name or "recording").with_suffix(".nut"))
            )
        else:
            self._recordings.fail(
                video.id, f"nothing of it could be recorded. {recording.ended_by or recording.problem}".strip()
            )

    def _join(self, video: Video, recording: Recording, lease: Lease, name: str) -> None:
        run = self._app.catalog.runs.get(recording.run_id)
        assert run is not None
        request = Join(excerpt(self._app, run, recording, -1, math.inf), recording.started or 0)
        capture.check_room(self._app, more=video.size)
        renewed = time.monotonic()
        with (
            storing_master(self._app, self._ingestor, video, name) as write,
            closing(self._children.run(request)) as events,
        ):
            for piece in events:
                if self._app.stop.is_set():
                    raise Stopping
                if time.monotonic() - renewed > _LEASE_SECONDS / 4:
                    self._app.catalog.leases.renew([lease])
                    renewed = time.monotonic()
                if isinstance(piece, bytes):
                    write(piece)
