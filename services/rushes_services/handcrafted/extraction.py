"""Computes a video's keypoints, once."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import BinaryIO

from rushes.errors import MediaAwayError
from rushes.objects import keypoint_frames
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.keypoints import BYTES, SIDE, describe
from rushes.objects.sighting import Timed
from rushes.segment.shots import Shot
from rushes_services.handcrafted.keypoint_store import keypoints_key
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import KeypointFrames
from rushes_services.pipeline.samples import RATE, grey, kept
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import HANDCRAFTED
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics


def store_keypoints(app: AppContext, task: Task) -> Result[KeypointFrames]:
    """Store a video's keypoints. While the master is away, an earlier run's stand in, or else the keyframes'."""
    shots = list(shots_of(app, task.run))
    away = None
    with tempfile.TemporaryFile() as file:
        try:
            described = list(_described(task, _pictures(app, task, shots), shots, file))
        except MediaAwayError as error:
            if HANDCRAFTED.name in task.run.fallbacks:
                raise
            away = error
            file.truncate(file.seek(0))
            stills = ((time, grey(task.outputs.read_keyframe(time))) for shot in shots for time in shot.keyframes)
            described = list(_described(task, stills, shots, file))
        if file.tell():
            app.blobs.put_file(keypoints_key(task.run.folders[HANDCRAFTED.name]), file)
    return Result(task, KeypointFrames(tuple(described)), stands_in_for=away)


def _pictures(app: AppContext, task: Task, shots: list[Shot]) -> Iterator[Timed]:
    """Yield the first available frame of each span that needs a keypoint frame."""
    spans, keyframes = keypoint_frames.spans(shots), {time for shot in shots for time in shot.keyframes}
    if not (samples := kept(app.blobs, task.run)):
        with closing(frames.frames(app, task.run.video_id, spans, frames.FIRST_OF_EACH, SIDE)) as read:
            yield from map(frames.timed, read)
        return
    time, jpeg = -1.0, b""
    for start, end in spans:
        if start in keyframes:
            yield start, grey(task.outputs.read_keyframe(start))
            continue
        while time < start - 0.5 / RATE:
            time, jpeg = next(samples, (math.inf, b""))
        if time < end:
            yield time, grey(jpeg, SIDE)


def _described(task: Task, pictures: Iterable[Timed], shots: list[Shot], file: BinaryIO) -> Iterator[KeypointFrame]:
    def watched() -> Iterator[Timed]:
        for picture in pictures:
            task.checkpoint()
            yield picture

    for time, shot, picture, max_keypoints in keypoint_frames.chosen(watched(), shots):
        first = file.tell() // BYTES
        file.write(describe(picture, None, max_keypoints).packed().tobytes())
        metrics.KEYPOINT_FRAMES.inc()
        height, width = picture.shape
        yield KeypointFrame(time, (shot.start, shot.end), width, height, (first, file.tell() // BYTES))
