"""Recordings on a rig, a segment at a time."""

from dataclasses import replace

from rushes.store.catalog import leases
from rushes.store.catalog.leases import Lease
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.sealer import Sealer
from rushes_services.pipeline.live import capture
from tests.feeds import cut

ON_AIR = 1798804800.0


class Feed:
    """Stands where a recorder would, with a file's real segments."""

    def __init__(self, rig, file, profile="full"):
        self.rig, (self._stream, self._segments) = rig, cut(file.read_bytes())
        self.id = rig.client.create_recording(file.name, profile=profile).id
        self.lease = Lease(leases.of_recording(self.id), "a recorder", 60)
        rig.app.catalog.leases.take(self.lease)

    def send(self, count=None):
        for _ in range(count or len(self._segments)):
            recording = replace(
                self.rig.app.catalog.recordings.get(self.id), origin=self._stream.origin, started=ON_AIR
            )
            capture.append(self.rig.app, self.id, recording, self.lease, self._stream, self._segments.pop(0))

    def play(self, count=None):
        """Each segment is worked on before the next comes. The feed never seems to pause, even on a slow machine."""
        for _ in range(count or len(self._segments)):
            with self.rig.clock_stopped():
                self.send(1)
                self.rig.drain()

    def end(self):
        """Ends it, and lets the stages look at the last of it."""
        self.rig.app.catalog.recordings.end(self.id)
        self.rig.app.dispatch.resume(self.rig.app.catalog.videos.get(self.id).run)
        self.rig.drain()


def seal(rig):
    """Gives each ended recording its master, and indexes that."""
    children = capture.segmenters()
    sealing = Sealer(rig.app, Ingestor(rig.app), children)
    sealing.end_abandoned()
    sealing.seal_ended()
    children.close()
    rig.drain()
    rig.reconciler.sweep()


def cuts(rig, video_id):
    return [round(shot.start, 2) for shot in rig.client.shots(video_id)]
