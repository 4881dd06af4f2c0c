"""Reads the keyframes of a training, and their embeddings, from what indexing has stored."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from rushes.detect.answers import Keyframe
from rushes.detect.examples import LIBRARY_SAMPLE
from rushes.detect.labels import LabelledRange
from rushes.learn.arrays import blocks
from rushes.store.catalog.records import Run, Video
from rushes.types.arrays import Floats
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import DCNN, DECODE

A = TypeVar("A")
B = TypeVar("B")

_BATCH_SIZE = 500
_READER_THREADS = 8


class KeyframeReader:
    """Reads videos in order of their fingerprints, so that the same footage and labels always give the same model."""

    def __init__(self, app: AppContext, on_progress: Callable[[float], None]) -> None:
        self._app = app
        self._on_progress = on_progress
        self._locations: dict[Keyframe, tuple[Run, int, int]] = {}  # its chunk, and its row there

    def labelled(self, spans: Sequence[LabelledRange]) -> dict[str, list[Keyframe]]:
        """Return every keyframe of each labelled video that can still be read."""
        in_library = self._app.catalog.videos.get_many(list({span.video_id for span in spans}))
        videos = [video for video in in_library if video.is_searchable_with(self._app.settings.model)]
        by_video: dict[str, list[Keyframe]] = {
            video.id: [] for video in sorted(videos, key=lambda video: video.fingerprint)
        }
        for keyframes in filter(None, self._read(self._chunks(videos))):
            by_video[keyframes[0].video_id] += keyframes
        return by_video

    def sample(self) -> list[Keyframe]:
        rng, videos = random.Random(0), self._app.catalog.videos.sample(self._app.settings.model, LIBRARY_SAMPLE)
        chunks = self._chunks(videos)
        chunks = rng.sample(chunks, min(len(chunks), LIBRARY_SAMPLE))
        keyframes = [keyframe for in_chunk in self._read(chunks) for keyframe in in_chunk]
        return rng.sample(keyframes, min(len(keyframes), LIBRARY_SAMPLE))

    def embeddings(self, keyframes: Sequence[Keyframe]) -> Floats:
        passages: dict[str, list[Keyframe]] = {}
        for keyframe in keyframes:
            passages.setdefault(keyframe.passage, []).append(keyframe)

        def read(in_chunk: list[Keyframe]) -> Floats:
            run, chunk, _ = self._locations[in_chunk[0]]
            rows = [self._locations[keyframe][2] for keyframe in in_chunk]
            return Outputs(self._app.blobs, run).read(DCNN, chunk)[rows]

        return np.concatenate(self._read_in_parallel(read, list(passages.values())))

    def _chunks(self, videos: Sequence[Video]) -> list[tuple[Run, int]]:
        runs = [video.serving for video in videos if video.serving]
        done = (
            self._app.catalog.runs.chunks_done_by(runs[batch], DCNN.name) for batch in blocks(len(runs), _BATCH_SIZE)
        )
        return [chunk for batch in done for chunk in batch]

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
            self._locations |= {keyframe: (run, number, row) for row, keyframe in enumerate(keyframes)}
            return keyframes

        return self._read_in_parallel(read, chunks)

    def _read_in_parallel(self, read: Callable[[A], B], items: Sequence[A]) -> list[B]:
        results: list[B] = []
        with ThreadPoolExecutor(_READER_THREADS) as pool:
            for batch in blocks(len(items), _BATCH_SIZE):
                self._on_progress(batch.start / len(items))
                results += pool.map(read, items[batch])
        return results
