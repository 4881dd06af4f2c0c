"""Videos as timelines, read from what indexing has stored."""

import random
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from rushes.events.representation import Window
from rushes.events.timeline import Timeline
from rushes.learn.arrays import blocks
from rushes.store.catalog.records import Run
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import DCNN, DECODE

_READERS = 8
_SAMPLED = 400  # videos


@dataclass(frozen=True, eq=False)
class RunTimeline(Timeline):
    run: Run


def timelines(parts: Parts, runs: Sequence[Run]) -> list[RunTimeline]:
    """In order, but without the runs that are not wholly embedded, or have been swept."""
    chunks: dict[str, list[int]] = {run.id: [] for run in runs}
    for some in blocks(len(runs), 500):
        for run, number in parts.catalog.runs.chunks_done_by(runs[some], DCNN.name):
            chunks[run.id].append(number)

    def read(run: Run) -> RunTimeline | None:
        outputs = Outputs(parts.blobs, run)
        try:
            shots = [shot for number in chunks[run.id] for shot in outputs.read(DECODE, number).shots]
            embeddings = [own for number in chunks[run.id] if len(own := outputs.read(DCNN, number))]
        except FileNotFoundError:
            if parts.catalog.runs.retired_among([run.id]):
                return None
            raise
        # The count of keyframes is known only once decoding has ended.
        if not (run.facts and 0 < run.facts.keyframes == sum(map(len, embeddings))):
            return None
        return RunTimeline(**vars(Timeline.of(shots, np.concatenate(embeddings, dtype=np.float16))), run=run)

    with ThreadPoolExecutor(_READERS) as pool:
        return [timeline for timeline in pool.map(read, runs) if timeline is not None]


def sampled(parts: Parts) -> list[Run]:
    """As good as random, and the same for the same footage."""
    return [video.serving for video in parts.catalog.videos.sample(parts.settings.model, _SAMPLED) if video.serving]


def windows(of: Iterable[Timeline]) -> list[Window]:
    return [(timeline, beat) for timeline in of for beat in timeline.spaced(np.arange(len(timeline))).tolist()]


def some_windows(of: Iterable[Timeline], count: int) -> list[Window]:
    every = windows(of)
    return random.Random(0).sample(every, min(count, len(every)))
