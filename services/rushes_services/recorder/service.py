"""Takes the lease of each channel and growing file that no recorder has, and works on each in a thread of its own."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from rushes.store.catalog import leases
from rushes.store.catalog.channels import Channel
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Profile
from rushes.store.files import LocalFile, media_file
from rushes.store.growing import GrowingFile, has_landmark
from rushes.types.recordings import RecordingKind, RecordingState
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.pipeline.live.capture import RecordingOverError
from rushes_services.pipeline.service import PeriodicTask, Service
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import Stopping
from rushes_services.recorder.channel import ChannelRecorder

_log = logging.getLogger(__name__)

_LEASE_SECONDS, _RENEW_SECONDS = 10, 3

Work = Callable[[Lease, Callable[[], None]], None]  # given its lease, and a checkpoint that raises once that is lost


@dataclass
class _Held:
    lease: Lease
    thread: threading.Thread
    lost: threading.Event = field(default_factory=threading.Event)


class Recorder:
    def __init__(self, app: AppContext) -> None:
        self._app, self._catalog = app, app.catalog
        self._children = capture.segmenters()
        # With no Kafka only one process works at a time, so it need not wait for its predecessor's leases to run out.
        self._holder = secrets.token_hex(8) if app.settings.kafka.brokers else "local"
        self._held: dict[str, _Held] = {}
        self._lock = threading.Lock()
        self._renewed = 0.0
        self._has_declared = False

    def take_channels(self) -> None:
        settings = self._app.settings.channels
        if not self._has_declared:
            declared = [Channel(name, each.always_on, Profile(each.profile)) for name, each in settings.items()]
            self._catalog.channels.declare(declared)
            self._has_declared = True
        self._take_one({leases.of_channel(name): partial(self._record_channel, name) for name in settings})

    def take_files(self) -> None:
        under_way = self._catalog.recordings.in_state(RecordingState.RECORDING)
        files = [video_id for video_id, recording in under_way.items() if recording.kind is RecordingKind.FILE]
        self._take_one({leases.of_recording(video_id): partial(self._follow_file, video_id) for video_id in files})
        if time.monotonic() - self._renewed > _RENEW_SECONDS:
            self._renew()

    def close(self) -> None:
        for held in list(self._held.values()):
            held.lost.set()
        for held in list(self._held.values()):
            held.thread.join(5)
        self._children.close()

    def _take_one(self, wanted: dict[str, Work]) -> None:
        """Start on one thing that nobody is doing. Taking one at a time spreads them over the recorders."""
        with self._lock:
            self._held = {name: held for name, held in self._held.items() if held.thread.is_alive()}
            idle = [name for name in wanted if name not in self._held]
            holders = self._catalog.leases.holders() if idle else {}
            for name in (name for name in idle if holders.get(name, self._holder) == self._holder):
                lease, lost = Lease(name, self._holder, _LEASE_SECONDS), threading.Event()
                if self._catalog.leases.take(lease):
                    thread = threading.Thread(
                        target=self._work, args=(wanted[name], lease, lost), name=name, daemon=True
                    )
                    self._held[name] = _Held(lease, thread, lost)
                    thread.start()
                    return

    def _renew(self) -> None:
        held = [each for each in self._held.copy().values() if each.thread.is_alive()]
        kept = self._catalog.leases.renew([each.lease for each in held])
        for each in held:
            if each.lease not in kept:
                each.lost.set()
        self._renewed = time.monotonic()

    def _work(self, work: Work, lease: Lease, lost: threading.Event) -> None:
        def checkpoint() -> None:
            if lost.is_set() or self._app.stop.is_set():
                raise Stopping

        try:
            with suppress(Stopping, RecordingOverError):
                self._app.outages.wait_out(partial(work, lease, checkpoint))
        except Exception:
            _log.exception("The recorder of %s failed, and will go on.", lease.name)
            self._app.stop.wait(_RENEW_SECONDS)
        with suppress(Exception):  # It runs out by itself.
            self._catalog.leases.release(lease)

    def _record_channel(self, name: str, lease: Lease, checkpoint: Callable[[], None]) -> None:
        ChannelRecorder(self._app, self._children, name, self._app.settings.channels[name], lease).run(checkpoint)

    def _follow_file(self, video_id: str, lease: Lease, checkpoint: Callable[[], None]) -> None:
        for video in self._catalog.videos.get_many([video_id]):
            file = media_file(video.sources[0].uri, self._app.s3)
            if isinstance(file, LocalFile) and video.recording and has_landmark(file, video.recording.landmark):
                self._read(video_id, GrowingFile(file.location, self._app.settings.watch.settle, checkpoint), lease)
            self._catalog.recordings.end(video_id)

    def _read(self, video_id: str, file: GrowingFile, lease: Lease) -> None:
        with logs.about(video_id=video_id):
            capture.record_bytes(
                self._app, self._children, video_id, lease, file.pieces(), lambda: (file.written, file.landmark)
            )


def build(app: AppContext) -> Service:
    recorder = Recorder(app)
    for name in app.settings.channels:
        for counter in (metrics.RECORDED_SECONDS, metrics.GAP_SECONDS):
            counter.labels(name)
    return Service(
        periodic_tasks=[
            PeriodicTask("channels", 0.5, recorder.take_channels, needs_a_server=True),
            PeriodicTask("growing-files", 0.5, recorder.take_files),
        ],
        close=recorder.close,
    )
