from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import NotFoundError
from rushes.store.catalog.records import WHOLE
from rushes.store.files import MediaFile
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Playback
from rushes_services.pipeline.proxies import ProxyFiles
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import DECODE, PROXY
from rushes_services.pipeline.transcoding import ALWAYS, Written
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.proxy.protocol import Event, Progress, Request, Verdict
from rushes_services.wire.named_files import named_file


class Proxy(stages_pb2_grpc.ProxyServicer):
    def __init__(self, app: AppContext, children: ChildProcesses[Request, Event]) -> None:
        self._app = app
        self._children = children

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Playback]]:
        for task in tasks:
            playback = self._made_by_decode(task) or self._inherit(task)
            if playback is None:
                with self._app.masters.for_task(task.run.video_id) as file:
                    playback = self._make_playable(task, file)
            yield Result(task, playback)

    def CheckPlayback(
        self, request: stages_pb2.CheckPlaybackRequest, _: grpc.ServicerContext
    ) -> stages_pb2.CheckPlaybackResponse:
        with named_file(self._app, request.uri) as file:
            verdict = self._inspect(file, lambda: None)
        return stages_pb2.CheckPlaybackResponse(media_type=verdict.media_type, obstacle=verdict.obstacle)

    def _made_by_decode(self, task: Task) -> Playback | None:
        playback = ProxyFiles(self._app.blobs, task).noted()
        if playback and task.run.info:
            metrics.PROXY_SECONDS.inc(task.run.info.duration)
        return playback

    def _inherit(self, task: Task) -> Playback | None:
        """Copy the serving run's proxy, if it has one and the video has not been decoded again since."""
        old = self._app.catalog.videos.get(task.run.video_id).serving
        if not old or old.folders[DECODE.name] != task.run.folders[DECODE.name]:
            return None
        if PROXY.name in old.stopped or PROXY.name not in self._app.catalog.runs.stages_done(old, WHOLE):
            return None
        outputs = Outputs(self._app.blobs, old)
        if not (playback := outputs.read(PROXY, WHOLE)).proxy_size:
            return None
        self._app.blobs.copy(outputs.proxy_key, task.outputs.proxy_key)
        for number in range(1, len(playback.sounds)):
            self._app.blobs.copy(outputs.sound_key(number), task.outputs.sound_key(number))
        return playback

    def _make_playable(self, task: Task, file: MediaFile) -> Playback:
        verdict, info = self._inspect(file, task.checkpoint), task.run.info
        assert info is not None
        reason = verdict.obstacle
        if verdict.media_type and info.partial:
            reason = "it is damaged"
        elif verdict.media_type and self._app.settings.proxies == "all":
            reason = ALWAYS
        if not reason:
            return Playback(verdict.media_type)
        return self._transcode(task, file, info.duration).playback(reason)

    def _inspect(self, file: MediaFile, checkpoint: Callable[[], None]) -> Verdict:
        (verdict,) = self._children.run(Request(file, transcode=False), checkpoint)
        assert isinstance(verdict, Verdict)
        return verdict

    def _transcode(self, task: Task, file: MediaFile, duration: float) -> ProxyFiles:
        """Store the proxy and its further sound tracks."""
        files = ProxyFiles(self._app.blobs, task)
        reached = 0.0
        with closing(self._children.run(Request(file, transcode=True), task.checkpoint)) as events:
            for event in events:
                if isinstance(event, Progress):
                    metrics.PROXY_SECONDS.inc(event.time - reached)
                    reached = event.time
                    if not self._app.catalog.runs.advance(task.run.id, reached / duration):
                        raise NotFoundError("The run is no longer wanted.")
                elif isinstance(event, Written):
                    files.store(event, events)
        metrics.PROXY_SECONDS.inc(max(duration - reached, 0))
        return files


def build(app: AppContext) -> Service:
    children = ChildProcesses[Request, Event](f"{__package__}.child", max_idle=app.workers)
    proxy = Proxy(app, children)
    return Service(servicers=[proxy], workers={PROXY: proxy}, close=children.close)
