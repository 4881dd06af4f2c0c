"""Asks decode for frames of a video that has been indexed."""

from collections.abc import Generator, Iterable
from contextlib import closing

import numpy as np

from rushes.store.catalog.records import Run
from rushes.types.arrays import Pixels
from rushes.types.ranges import TimeRange
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline import samples
from rushes_services.pipeline.context import AppContext

EVERY_FRAME, FIRST_OF_EACH = 1000.0, 1e-6  # rates


def frames(
    app: AppContext,
    video_id: str,
    spans: Iterable[TimeRange],
    rate: float,
    side: int,
    still: float | None = None,
    *,
    skim: bool = False,
) -> Generator[stages_pb2.Frame, None, None]:
    """Yield grey frames, or raise MediaAwayError if the master is away. To stop early costs decode a process."""
    request = stages_pb2.ReadFramesRequest(video_id=video_id, rate=rate, longest_side=side, still=still, skim=skim)
    for start, end in spans:
        request.spans.add(start=start, end=end)
    with app.peers.call("decode") as channel:
        stream = stages_pb2_grpc.DecodeStub(channel).ReadFrames(request)
        try:
            yield from stream
        finally:
            stream.cancel()


def samples_of(app: AppContext, run: Run, side: int = samples.SIDE) -> Generator[tuple[float, Pixels], None, None]:
    """Yield two grey frames a second with their times: those that decode set aside, or else ones that it reads now."""
    assert run.info is not None
    if set_aside := samples.kept(app.blobs, run):
        yield from ((time, samples.grey(jpeg, side)) for time, jpeg in set_aside)
        return
    whole_video = [(0.0, run.info.duration)]
    with closing(frames(app, run.video_id, whole_video, samples.RATE, side, skim=True)) as read:
        yield from map(timed, read)


def timed(frame: stages_pb2.Frame) -> tuple[float, Pixels]:
    return frame.time, np.frombuffer(frame.pixels, np.uint8).reshape(-1, frame.width)
