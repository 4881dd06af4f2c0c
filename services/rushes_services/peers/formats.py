"""Has the decoder read the formats of the videos that an earlier release indexed without noting them."""

from collections.abc import Iterable
from contextlib import suppress

from rushes.errors import BadMediaError, NotFoundError
from rushes.store.catalog.records import Video
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext


def learn_formats(app: AppContext, videos: Iterable[Video]) -> bool:
    """Have each missing format recorded, unless its master is away. Return whether any was."""
    has_learnt = False
    for video in videos:
        info = video.serving and video.serving.info
        if info and not (info.format or info.is_photo):
            with suppress(BadMediaError, NotFoundError), app.peers.call("decode") as channel:
                stages_pb2_grpc.DecodeStub(channel).ProbeFormat(stages_pb2.ProbeFormatRequest(video_id=video.id))
                has_learnt = True
    return has_learnt
