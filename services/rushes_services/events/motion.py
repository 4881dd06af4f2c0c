"""Motion, extracted only for the beats that are asked about, and kept beside the video's keyframes."""

import logging
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import groupby
from threading import Event

import numpy as np
from safetensors.numpy import load, save

from rushes.errors import BadMediaError, NotFoundError
from rushes.events.timeline import Timeline
from rushes.features.devices import cores
from rushes.features.motion.codebook import shipped, still
from rushes.features.motion.trajectories import RATE, SIDE, Tracker
from rushes.types.arrays import Floats, Indices, Pixels
from rushes_services.events.timelines import RunTimeline
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DECODE
from rushes_services.platform import metrics

_log = logging.getLogger(__name__)

_MOST_THREADS = 8
_WORTH_A_THREAD = 15  # beats
_BLOB = "motion-1.safetensors"  # The number rises with any change to the beats, the features or their codebook.

ByBeat = dict[int, Floats]


class CachedMotionReader:
    """A `Watch` for timelines of runs. `on_progress` is called often, on the caller's thread, and may raise."""

    def __init__(self, app: AppContext, on_progress: Callable[[float], None]) -> None:
        self._app, self._on_progress = app, on_progress
        self.unread: set[str] = set()  # videos

    def __call__(self, wanted: Mapping[Timeline, Indices]) -> dict[Timeline, ByBeat]:
        asked = {timeline: beats for timeline, beats in wanted.items() if isinstance(timeline, RunTimeline)}
        found = {timeline: self._kept(timeline) for timeline in asked}
        lacking = {timeline: np.setdiff1d(beats, list(found[timeline])) for timeline, beats in asked.items()}
        threads, stop = min(cores(), _MOST_THREADS), Event()
        with ThreadPoolExecutor(threads) as pool:
            work = {
                timeline: [
                    pool.submit(self._extract, timeline, piece, stop)
                    for piece in np.array_split(beats, min(-(-len(beats) // _WORTH_A_THREAD), threads))
                ]
                for timeline, beats in lacking.items()
                if len(beats)
            }
            try:
                for done, (timeline, pieces) in enumerate(work.items()):
                    self._on_progress(done / len(work))
                    while wait(pieces, 0.5).not_done:
                        self._on_progress(done / len(work))
                    extracted = [result for piece in pieces if (result := piece.result()) is not None]
                    if len(extracted) < len(pieces):
                        self.unread.add(timeline.run.video_id)
                        del found[timeline]
                        continue
                    for result in extracted:
                        found[timeline] |= result
                    self._keep(timeline, found[timeline])
            finally:
                stop.set()
        return {timeline: found[timeline] for timeline in asked if timeline in found}

    def _extract(self, timeline: RunTimeline, beats: Indices, stop: Event) -> ByBeat | None:
        """No trajectory leaves its beat, so a beat comes out the same whatever is asked with it."""
        found = dict.fromkeys(beats.tolist(), still().astype(np.float16))
        if stop.is_set():
            return found
        try:
            with closing(self._frames(timeline, beats)) as pictures:
                for beat, own in groupby(pictures, key=lambda frame: frame[0]):
                    tracker = Tracker()
                    trajectories = np.vstack([tracker.push(picture) for _, picture in own])
                    found[beat] = shipped().encode(trajectories).astype(np.float16)
                    metrics.MOTION_SECONDS.inc(timeline.ends[beat] - timeline.starts[beat])
                    if stop.is_set():
                        break
        except (BadMediaError, NotFoundError) as error:
            _log.info("The motion of %s cannot be read: %s", timeline.run.video_id, error)
            return None
        return found

    def _frames(self, timeline: RunTimeline, beats: Indices) -> Generator[tuple[int, Pixels], None, None]:
        spans = zip(timeline.starts[beats].tolist(), timeline.ends[beats].tolist(), strict=True)
        with closing(frames.frames(self._app, timeline.run.video_id, spans, RATE, SIDE)) as read:
            for time, picture in map(frames.timed, read):
                yield int(np.searchsorted(timeline.starts, time + 2e-4)) - 1, picture

    def _kept(self, timeline: RunTimeline) -> ByBeat:
        arrays = load(data) if (data := self._app.blobs.find(_key(timeline))) else None
        return dict(zip(arrays["beats"].tolist(), arrays["vectors"], strict=True)) if arrays else {}

    def _keep(self, timeline: RunTimeline, by_beat: ByBeat) -> None:
        arrays = {"beats": np.array(list(by_beat)), "vectors": np.array(list(by_beat.values()))}
        self._app.blobs.put(_key(timeline), save(arrays))
        self._app.catalog.runs.discard(timeline.run.id)  # if it was swept meanwhile


def _key(timeline: RunTimeline) -> str:
    return f"{timeline.run.folders[DECODE.name]}/{_BLOB}"
