"""The proxy service."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import grpc

from rushes.errors import BadMediaError, NotFoundError
from rushes.store.files import MediaFile
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.proxy.events import Event, Progress, Request, Verdict, Written
from rushes_services.runtime import messages, metrics
from rushes_services.runtime.access import Role, caller
from rushes_services.runtime.children import Children
from rushes_services.runtime.masters import master
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.products import Playback
from rushes_services.runtime.service import Service
from rushes_services.runtime.topology import PROXY
from rushes_services.runtime.work import Result, Task


class Proxy(stages_pb2_grpc.ProxyServicer):
    def __init__(self, parts: Parts, children: Children[Request, Event]) -> None:
        self._parts = parts
        self._children = children

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Playback]]:
        for task in tasks:
            with master(self._parts, task.run.video_id) as file:
                playback = self._prepare(task, file)
            yield Result(task, playback)

    def CheckPlayback(
        self, request: stages_pb2.CheckPlaybackRequest, _: grpc.ServicerContext
    ) -> stages_pb2.CheckPlaybackResponse:
        file = self._parts.places.file(request.uri, anywhere=caller.get() is Role.OWNER)
        try:
            file.stat()
            verdict = self._look(file, lambda: None)
        except BadMediaError as error:
            raise BadMediaError(messages.naming(file.path, error)) from error
        return stages_pb2.CheckPlaybackResponse(media_type=verdict.media_type, obstacle=verdict.obstacle)

    def _prepare(self, task: Task, file: MediaFile) -> Playback:
        verdict, facts = self._look(file, task.checkpoint), task.run.facts
        assert facts is not None
        reason = verdict.obstacle
        if verdict.media_type and facts.partial:
            reason = "it is damaged"
        elif verdict.media_type and self._parts.settings.proxies == "all":
            reason = "proxies is set to all"
        if not reason:
            return Playback(verdict.media_type)
        return Playback("video/mp4", reason, self._transcode(task, file, facts.duration))

    def _look(self, file: MediaFile, checkpoint: Callable[[], None]) -> Verdict:
        (verdict,) = self._children.run(Request(file, transcode=False), checkpoint)
        assert isinstance(verdict, Verdict)
        return verdict

    def _transcode(self, task: Task, file: MediaFile, duration: float) -> int:
        """Stores the proxy, and returns its size."""
        with closing(self._children.run(Request(file, transcode=True), task.checkpoint)) as events:
            reached = 0.0
            while isinstance(event := next(events), Progress):
                metrics.PROXY_SECONDS.inc(event.time - reached)
                if not self._parts.catalog.runs.advance(task.run.id, (reached := event.time) / duration):
                    raise NotFoundError("The run is no longer wanted.")
            assert isinstance(event, Written)
            pieces = (piece for piece in events if isinstance(piece, bytes))
            self._parts.blobs.put_stream(task.outputs.proxy_key, pieces, event.size)
        metrics.PROXY_SECONDS.inc(max(duration - reached, 0))
        return event.size


def build(parts: Parts) -> Service:
    children = Children[Request, Event](f"{__package__}.child")
    proxy = Proxy(parts, children)
    return Service(
        servicers={"Proxy": (stages_pb2_grpc.add_ProxyServicer_to_server, proxy)},
        workers={PROXY: proxy},
        close=children.close,
    )
