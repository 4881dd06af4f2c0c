"""Computes a video's keypoints, once, and reads them back a plate at a time."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from rushes.errors import BadMediaError
from rushes.learn.arrays import blocks
from rushes.objects import plates
from rushes.objects.keypoints import BYTES, SIDE, Keypoints, describe
from rushes.objects.plates import Plate
from rushes.objects.shortlist import Postings
from rushes.objects.tracking import Timed
from rushes.segment.shots import Shot
from rushes.store.blobs import Blobs
from rushes.store.catalog.records import WHOLE
from rushes.store.inverted import Piece, Segment
from rushes_services.runtime import frames, metrics
from rushes_services.runtime.outputs import product_key
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.products import Json, Plates
from rushes_services.runtime.samples import RATE, grey, kept
from rushes_services.runtime.shots import shots_of
from rushes_services.runtime.topology import HANDCRAFTED
from rushes_services.runtime.work import Task

_PIECE = 2**23  # bytes
_PLATES_AT_ONCE = 1000


def plate(parts: Parts, task: Task) -> Plates:
    """With no master to read, the keyframes will do."""
    shots = list(shots_of(parts, task.run))
    with tempfile.TemporaryFile() as file:
        try:
            found = list(_described(task, _pictures(parts, task, shots), shots, file))
        except BadMediaError:
            file.truncate(file.seek(0))
            stills = ((time, grey(task.outputs.read_keyframe(time))) for shot in shots for time in shot.keyframes)
            found = list(_described(task, stills, shots, file))
        size, key = file.tell(), _key(task.run.folders[HANDCRAFTED.name])
        file.seek(0)
        if size:
            parts.blobs.put_stream(key, iter(lambda: file.read(_PIECE), b""), size)
    return Plates(tuple(found))


def _pictures(parts: Parts, task: Task, shots: list[Shot]) -> Iterator[Timed]:
    """The first frame at hand of each span."""
    spans, keyframes = plates.spans(shots), {time for shot in shots for time in shot.keyframes}
    if not (samples := kept(parts.blobs, task.run)):
        with closing(frames.frames(parts, task.run.video_id, spans, frames.FIRST_OF_EACH, SIDE)) as read:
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


class Stored:
    """A folder's keypoints never change, so its list of plates is cached."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.plates = lru_cache(256)(self._plates)

    def keypoints(self, folder: str, plate: Plate) -> Keypoints:
        return Keypoints.unpacked(self._rows(folder, *plate.rows))

    def segments(self, folder: str) -> list[Segment]:
        """A video with no plate has an empty one, and one that has just been swept has none."""
        try:
            every, found = self.plates(folder), []
            for some in blocks(max(len(every), 1), _PLATES_AT_ONCE):
                counts = [plate.rows[1] - plate.rows[0] for plate in every[some]]
                first = every[some.start].rows[0] if every else 0
                postings = Postings.of(
                    self._rows(folder, first, first + sum(counts)), np.arange(len(counts)).repeat(counts)
                )
                found.append(Segment(postings, [Piece(folder, some.start, len(counts))]))
        except FileNotFoundError:
            return []
        return found

    def _plates(self, folder: str) -> tuple[Plate, ...]:
        return Json(Plates).decode(self._blobs.get(product_key(HANDCRAFTED, folder, WHOLE))).plates

    def _rows(self, folder: str, first: int, end: int) -> NDArray[np.uint8]:
        data = self._blobs.get_range(_key(folder), first * BYTES, end * BYTES) if end > first else b""
        return np.frombuffer(data, np.uint8).reshape(-1, BYTES)


def _described(task: Task, pictures: Iterable[Timed], shots: list[Shot], file: BinaryIO) -> Iterator[Plate]:
    def watched() -> Iterator[Timed]:
        for picture in pictures:
            task.checkpoint()
            yield picture

    for time, shot, picture, most in plates.chosen(watched(), shots):
        first = file.tell() // BYTES
        file.write(describe(picture, None, most).packed().tobytes())
        metrics.PLATES.inc()
        yield Plate(time, (shot.start, shot.end), picture.shape[1], picture.shape[0], (first, file.tell() // BYTES))


def _key(folder: str) -> str:
    return f"{folder}/keypoints.bin"
