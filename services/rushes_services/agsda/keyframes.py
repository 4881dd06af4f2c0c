"""Reads the keyframes of a training, and their embeddings, from what indexing has stored."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from rushes.detect.answers import Keyframe
from rushes.detect.examples import LIBRARY_SAMPLE
from rushes.detect.labels import LabelledRange, refuse
from rushes.learn.arrays import blocks
from rushes.store.catalog.records import Run, Video
from rushes.types.arrays import Floats
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import DCNN, DECODE

A = TypeVar("A")
B = TypeVar("B")

_AT_ONCE = 500
_READERS = 8


class KeyframeReader:
    """Videos come in order of their fingerprints, so the same footage and labels always give the same model."""

    def __init__(self, app: AppContext, on_progress: Callable[[float], None]) -> None:
        self._app = app
        self._on_progress = on_progress
        self._places: dict[Keyframe, tuple[Run, int, int]] = {}  # its chunk, and its row there

    def labelled(self, spans: Sequence[LabelledRange]) -> dict[str, list[Keyframe]]:
        first, model = {span.video_id: span for span in reversed(spans)}, self._app.settings.model
        videos = [v for v in self._app.catalog.videos.get_many(list(first)) if v.is_searchable_with(model)]
        found: dict[str, list[Keyframe]] = {video.id: [] for video in sorted(videos, key=lambda v: v.fingerprint)}
        gone = (span for video_id, span in first.items() if video_id not in found)
        refuse([f"{span.origin}: its video has left the library." for span in gone])
        for keyframes in filter(None, self._read(self._chunks(videos))):
            found[keyframes[0].video_id] += keyframes
        return found

    def sample(self) -> list[Keyframe]:
        chance, videos = random.Random(0), self._app.catalog.videos.sample(self._app.settings.model, LIBRARY_SAMPLE)
        chunks = self._chunks(videos)
        chunks = chance.sample(chunks, min(len(chunks), LIBRARY_SAMPLE))
        keyframes = [keyframe for own in self._read(chunks) for keyframe in own]
        return chance.sample(keyframes, min(len(keyframes), LIBRARY_SAMPLE))

    def embeddings(self, keyframes: Sequence[Keyframe]) -> Floats:
        passages: dict[str, list[Keyframe]] = {}
        for keyframe in keyframes:
            passages.setdefault(keyframe.passage, []).append(keyframe)

        def read(own: list[Keyframe]) -> Floats:
            run, chunk, _ = self._places[own[0]]
            return Outputs(self._app.blobs, run).read(DCNN, chunk)[[self._places[one][2] for one in own]]

        return np.concatenate(self._each(read, list(passages.values())))

    def _chunks(self, videos: Sequence[Video]) -> list[tuple[Run, int]]:
        runs = [video.serving for video in videos if video.serving]
        done = (self._app.catalog.runs.chunks_done_by(runs[some], DCNN.name) for some in blocks(len(runs), _AT_ONCE))
        return [chunk for some in done for chunk in some]

    def _read(self, chunks: Sequence[tuple[Run, int]]) -> list[list[Keyframe]]:
        def read(place: tuple[Run, int]) -> list[Keyframe]:
            (run, number), outputs = place, Outputs(self._app.blobs, place[0])
            chunk = outputs.read(DECODE, number)
            passage = f"{run.video_id}/{number}", len(chunk.keyframes)
            keyframes = [
                Keyframe(run.video_id, time, shot.start, shot.end, outputs.keyframe_key(time), *passage)
                for shot in chunk.shots
                for time in shot.keyframes
            ]
            self._places |= {keyframe: (run, number, row) for row, keyframe in enumerate(keyframes)}
            return keyframes

        return self._each(read, chunks)

    def _each(self, read: Callable[[A], B], items: Sequence[A]) -> list[B]:
        found: list[B] = []
        with ThreadPoolExecutor(_READERS) as pool:
            for some in blocks(len(items), _AT_ONCE):
                self._on_progress(some.start / len(items))
                found += pool.map(read, items[some])
        return found
