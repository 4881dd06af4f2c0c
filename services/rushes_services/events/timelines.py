"""Reads videos as timelines, from what indexing has stored."""

import random
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from rushes.events.representation import Window
from rushes.events.timeline import Timeline
from rushes.learn.arrays import blocks
from rushes.store.catalog.records import Run
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import DCNN, DECODE

_READER_THREADS = 8
_SAMPLED_VIDEOS = 400
_MAX_SECONDS = 30 * 3600


@dataclass(frozen=True, eq=False)
class RunTimeline(Timeline):
    run: Run


def read_timelines(app: AppContext, runs: Sequence[Run]) -> list[RunTimeline]:
    """Return the runs' timelines in order, leaving out runs that are not wholly embedded or have been swept."""
    chunks: dict[str, list[int]] = {run.id: [] for run in runs}
    for batch in blocks(len(runs), 500):
        for run, number in app.catalog.runs.chunks_done_by(runs[batch], DCNN.name):
            chunks[run.id].append(number)

    def read(run: Run) -> RunTimeline | None:
        outputs = Outputs(app.blobs, run)
        try:
            shots = [shot for number in chunks[run.id] for shot in outputs.read(DECODE, number).shots]
            by_chunk = [outputs.read(DCNN, number) for number in chunks[run.id]]
            embeddings = [vectors for vectors in by_chunk if len(vectors)]
        except FileNotFoundError:
            if app.catalog.runs.retired_among([run.id]):
                return None
            raise
        # The count of keyframes is known only once decoding has ended.
        if not (run.info and 0 < run.info.keyframes == sum(map(len, embeddings))):
            return None
        timeline = Timeline.of(shots, np.concatenate(embeddings, dtype=np.float16), float(run.info.frame_rate))
        return RunTimeline(**vars(timeline), run=run)

    with ThreadPoolExecutor(_READER_THREADS) as pool:
        return [timeline for timeline in pool.map(read, runs) if timeline is not None]


def sample_runs(app: AppContext) -> list[Run]:
    """Return a sample of the library's runs. It is as good as random, and the same for the same footage."""
    videos = app.catalog.videos.sample(app.settings.model, _SAMPLED_VIDEOS)
    return up_to_duration([video.serving for video in videos if video.serving])


def up_to_duration(runs: list[Run], seconds: float = _MAX_SECONDS) -> list[Run]:
    """Return the first of the runs, until together they last for `seconds`."""
    ends = np.cumsum([run.info.duration if run.info else 0 for run in runs])
    return runs[: np.searchsorted(ends, seconds) + 1]


def windows(timelines: Iterable[Timeline]) -> list[Window]:
    return [(timeline, beat) for timeline in timelines for beat in timeline.spaced(np.arange(len(timeline))).tolist()]


def sample_windows(timelines: Iterable[Timeline], count: int) -> list[Window]:
    all_windows = windows(timelines)
    return random.Random(0).sample(all_windows, min(count, len(all_windows)))
