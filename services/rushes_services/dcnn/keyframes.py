"""Reads the keyframes of several tasks as one stream, so that short clips and photos fill batches together."""

import io
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from rushes.streams import mapped_ahead
from rushes_services.pipeline.work import Task

_PREFETCHED_KEYFRAMES = 256
_FETCH_THREADS = 16


def keyframe_pictures(keyframes: Mapping[Task, Sequence[float]]) -> Iterator[Image.Image]:
    """Yield each task's keyframes in order. Many are fetched at a time, or a GPU would keep waiting for S3."""
    wanted = ((task, time) for task, times in keyframes.items() for time in times)
    with ThreadPoolExecutor(_FETCH_THREADS, "fetch") as fetchers:
        for task, picture in mapped_ahead(fetchers, _fetch, wanted, _PREFETCHED_KEYFRAMES):
            task.checkpoint()
            yield picture


def _fetch(keyframe: tuple[Task, float]) -> tuple[Task, Image.Image]:
    task, time = keyframe
    return task, Image.open(io.BytesIO(task.outputs.read_keyframe(time)))
