"""Keeps the grey frames that decode sets aside, so that the stages after it need not decode the video again.

They are large, and are swept once the run is complete. A stage that finds none asks decode for frames.
"""

import io
from collections.abc import Iterator
from itertools import count

import numpy as np
from PIL import Image
from safetensors.numpy import load, save

from rushes.store.blobs import Blobs
from rushes.store.catalog.lifecycle import samples_folder
from rushes.store.catalog.records import Run
from rushes.types.arrays import Pixels
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import OCR

RATE = 2.0  # frames a second
SIDE = 1280  # pixels

_FRAMES_PER_BLOB = 120
_MAX_WAITING_HOURS, _MAX_WAITING_HOURS_A_WORKER = 10, 2  # of video, at about 0.5 GB each. The larger holds.

Sample = tuple[float, bytes]  # a time, and a JPEG


def are_wanted(app: AppContext, run: Run) -> bool:
    """Return whether decode should set frames aside. It should not once it is far ahead of their readers."""
    hours = max(_MAX_WAITING_HOURS, _MAX_WAITING_HOURS_A_WORKER * app.workers)
    return OCR.name in run.folders and app.catalog.runs.seconds_unfinished() < 3600 * hours


class Writer:
    def __init__(self, blobs: Blobs, run: Run) -> None:
        self._blobs, self._run, self._numbers = blobs, run, count(1)
        self._first: list[Sample] = []
        self._held: list[Sample] = []

    def add(self, sample: Sample) -> None:
        (self._first if len(self._first) < _FRAMES_PER_BLOB else self._held).append(sample)
        if len(self._held) == _FRAMES_PER_BLOB:
            self._put(next(self._numbers), self._held)

    def finish(self) -> None:
        """Write what is left. The first blob is written last, so that whoever finds it finds them all."""
        if self._held:
            self._put(next(self._numbers), self._held)
        if self._first:
            self._put(0, self._first)

    def _put(self, number: int, samples: list[Sample]) -> None:
        self._blobs.put(_key(self._run, number), save({repr(t): np.frombuffer(jpeg, np.uint8) for t, jpeg in samples}))
        samples.clear()


def kept(blobs: Blobs, run: Run) -> Iterator[Sample] | None:
    """Return the frames that were set aside for a run, in order of time, or None if there are none."""

    def read(data: bytes | None) -> Iterator[Sample]:
        for number in count(1):
            if data is None:
                return
            yield from sorted((float(time), jpeg.tobytes()) for time, jpeg in load(data).items())
            data = blobs.find(_key(run, number))

    first = blobs.find(_key(run, 0))
    return read(first) if first else None


def grey(picture: bytes, longest_side: int = SIDE) -> Pixels:
    image = Image.open(io.BytesIO(picture))
    image.thumbnail((longest_side, longest_side), Image.Resampling.BOX, reducing_gap=1)
    return np.asarray(image.convert("L"))


def _key(run: Run, number: int) -> str:
    return f"{samples_folder(run)}/{number:05}.safetensors"
