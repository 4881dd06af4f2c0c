"""Carries out the second part of an event job: finding a model's events in the videos that are embedded."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rushes.events.model import EventModel
from rushes.store.catalog.records import Run
from rushes_services.events import timelines
from rushes_services.events.detection import find
from rushes_services.events.motion import CachedMotionReader
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.scoring import Report
from rushes_services.pipeline.stages import DCNN

_SAMPLED_WINDOWS = 4000


class LibraryScorer:
    def __init__(self, app: AppContext, models: Callable[[str], EventModel], batch_seconds: float = 1800) -> None:
        self._app, self._models = app, models
        self._batch_seconds = batch_seconds
        self._gate_offset = lru_cache(1)(self._work_out_gate_offset)  # It reads the whole catalog.

    def score(self, key: str, runs: list[Run], report: Report) -> None:
        occurrences, model = self._app.catalog.occurrences, self._models(key)
        gate_offset = self._gate_offset(key)
        total, done = max(_seconds(runs), 1), 0.0
        while batch := timelines.up_to_duration(runs, self._batch_seconds):
            runs, seconds = runs[len(batch) :], _seconds(batch)

            def report_batch(share: float, done: float = done, seconds: float = seconds) -> None:
                report((done + share * seconds) / total)

            report_batch(0)
            scored = occurrences.scored(key, [run.folders[DCNN.name] for run in batch])
            videos = timelines.read_timelines(self._app, [run for run in batch if run.folders[DCNN.name] not in scored])
            read_motion = CachedMotionReader(self._app, report_batch)
            occurrences.put(key, find(self._app, key, model, videos, read_motion, gate_offset))
            done += seconds

    def _work_out_gate_offset(self, key: str) -> float:
        """Return how far to raise the gates, so that no more of the library passes them than `motion_hours` allows."""
        model, seconds = self._models(key), max(self._app.catalog.runs.seconds(self._app.settings.model), 1)
        share = 3600 * self._app.settings.motion_hours / seconds
        if share >= 1 or model.second is None:
            return 0
        sample = timelines.sample_windows(
            timelines.read_timelines(self._app, timelines.sample_runs(self._app)), _SAMPLED_WINDOWS
        )
        if not (share and sample):
            return np.inf
        over_gates = model.keyframe_log_odds(sample, self._app.calibration) - model.gates
        return max(float(np.quantile(over_gates.max(axis=1), 1 - share)), 0)


def _seconds(runs: list[Run]) -> float:
    return sum(run.info.duration for run in runs if run.info)
