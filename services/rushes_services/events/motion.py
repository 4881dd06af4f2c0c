"""Extracts motion only for the beats that are asked about, and caches it beside the video's keyframes."""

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
from rushes.features.motion.codebook import shipped, still
from rushes.features.motion.trajectories import RATE, SIDE, Tracker
from rushes.machine import cores
from rushes.types.arrays import Floats, Indices, Pixels
from rushes_services.events.timelines import RunTimeline
from rushes_services.peers import frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DECODE
from rushes_services.platform import metrics

_log = logging.getLogger(__name__)

_MAX_THREADS = 8
_MIN_BEATS_PER_THREAD = 15
_BLOB = "motion-1.safetensors"  # The number rises with any change to the beats, the features or their codebook.

ByBeat = dict[int, Floats]


class CachedMotionReader:
    """A `MotionReader` for runs' timelines. `on_progress` is called often, on the caller's thread, and may raise."""

    def __init__(self, app: AppContext, on_progress: Callable[[float], None]) -> None:
        self._app, self._on_progress = app, on_progress
        self.unread: set[str] = set()  # videos

    def __call__(self, wanted: Mapping[Timeline, Indices]) -> dict[Timeline, ByBeat]:
        asked = {timeline: beats for timeline, beats in wanted.items() if isinstance(timeline, RunTimeline)}
        motion = {timeline: self._load(timeline) for timeline in asked}
        missing = {timeline: np.setdiff1d(beats, list(motion[timeline])) for timeline, beats in asked.items()}
        threads, stop = min(cores(), _MAX_THREADS), Event()
        with ThreadPoolExecutor(threads) as pool:
            futures = {
                timeline: [
                    pool.submit(self._extract, timeline, piece, stop)
                    for piece in np.array_split(beats, min(-(-len(beats) // _MIN_BEATS_PER_THREAD), threads))
                ]
                for timeline, beats in missing.items()
                if len(beats)
            }
            try:
                for done, (timeline, pieces) in enumerate(futures.items()):
                    self._on_progress(done / len(futures))
                    while wait(pieces, 0.5).not_done:
                        self._on_progress(done / len(futures))
                    results = [piece.result() for piece in pieces]
                    extracted = [result for result in results if result is not None]
                    if len(extracted) < len(pieces):
                        self.unread.add(timeline.run.video_id)
                        del motion[timeline]
                        continue
                    for result in extracted:
                        motion[timeline] |= result
                    self._save(timeline, motion[timeline])
            finally:
                stop.set()
        return {timeline: motion[timeline] for timeline in asked if timeline in motion}

    def _extract(self, timeline: RunTimeline, beats: Indices, stop: Event) -> ByBeat | None:
        """Return the beats' motion, or None if it cannot be read.

        No trajectory leaves its beat, so each beat is independent of the others.
        """
        by_beat = dict.fromkeys(beats.tolist(), still().astype(np.float16))
        if stop.is_set():
            return by_beat
        try:
            with closing(self._frames(timeline, beats)) as pictures:
                for beat, beat_frames in groupby(pictures, key=lambda frame: frame[0]):
                    tracker = Tracker()
                    trajectories = np.vstack([tracker.push(picture) for _, picture in beat_frames])
                    by_beat[beat] = shipped().encode(trajectories).astype(np.float16)
                    metrics.MOTION_SECONDS.inc(timeline.ends[beat] - timeline.starts[beat])
                    if stop.is_set():
                        break
        except (BadMediaError, NotFoundError) as error:
            _log.info("The motion of %s cannot be read: %s", timeline.run.video_id, error)
            return None
        return by_beat

    def _frames(self, timeline: RunTimeline, beats: Indices) -> Generator[tuple[int, Pixels], None, None]:
        spans = zip(timeline.starts[beats].tolist(), timeline.ends[beats].tolist(), strict=True)
        with closing(frames.frames(self._app, timeline.run.video_id, spans, RATE, SIDE)) as read:
            for time, picture in map(frames.timed, read):
                yield int(np.searchsorted(timeline.starts, time + 2e-4)) - 1, picture

    def _load(self, timeline: RunTimeline) -> ByBeat:
        arrays = load(data) if (data := self._app.blobs.find(_key(timeline))) else None
        return dict(zip(arrays["beats"].tolist(), arrays["vectors"], strict=True)) if arrays else {}

    def _save(self, timeline: RunTimeline, by_beat: ByBeat) -> None:
        arrays = {"beats": np.array(list(by_beat)), "vectors": np.array(list(by_beat.values()))}
        self._app.blobs.put(_key(timeline), save(arrays))
        self._app.catalog.runs.discard(timeline.run.id)  # if it was swept meanwhile


def _key(timeline: RunTimeline) -> str:
    return f"{timeline.run.folders[DECODE.name]}/{_BLOB}"
