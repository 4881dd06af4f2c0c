"""Carries out the second part of an event job: finding a model's events in every video that is embedded by then.

That leaves no gap: the model was live before this began, so the pipeline runs it on any later video.
"""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from rushes.events.model import EventModel
from rushes.store.catalog.records import Job, JobState, Run
from rushes_services.events import timelines
from rushes_services.events.detection import find
from rushes_services.events.motion import CachedMotionReader
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.stages import DCNN
from rushes_services.platform import metrics

_RUNS_PER_PAGE = 500
_SAMPLED_WINDOWS = 4000


def score_library(app: AppContext, job: Job, live: Collection[str], score: Callable[[str], None]) -> None:
    """Call `score` with the key of each live model that the job switches to, and then swap their detectors in."""
    jobs = app.catalog.jobs
    for version in sorted(set(job.switches.values())):
        if (training_job := jobs.get(version)) and training_job.key in live:
            score(training_job.key)
    if jobs.finish(job):
        metrics.JOBS.labels(JobState.DONE).inc()


class LibraryScorer:
    def __init__(self, app: AppContext, models: Callable[[str], EventModel], batch_seconds: float = 1800) -> None:
        self._app, self._models = app, models
        self._batch_seconds = batch_seconds

    def score(self, job: Job, announce: Announce) -> None:
        live = self._app.catalog.events.live_models(self._app.settings.model)
        score_library(self._app, job, live, lambda key: self._score(key, announce))

    def _score(self, key: str, announce: Announce) -> None:
        catalog, model, done = self._app.catalog, self._models(key), 0.0
        total = max(catalog.runs.seconds(self._app.settings.model), 1)
        gate_offset = self._gate_offset(model, total)
        for runs in self._batches():
            seconds = sum(run.info.duration for run in runs if run.info)

            def report(share: float, done: float = done, seconds: float = seconds) -> None:
                announce("Searching the library", min((done + share * seconds) / total, 1))

            report(0)
            scored = catalog.occurrences.scored(key, [run.folders[DCNN.name] for run in runs])
            videos = timelines.read_timelines(self._app, [run for run in runs if run.folders[DCNN.name] not in scored])
            read_motion = CachedMotionReader(self._app, report)
            catalog.occurrences.put(key, find(self._app, key, model, videos, read_motion, gate_offset))
            done += seconds

    def _batches(self) -> Iterator[list[Run]]:
        after = ""
        while runs := self._app.catalog.runs.unretired(self._app.settings.model, after, _RUNS_PER_PAGE):
            after = runs[-1].id
            while batch := timelines.up_to_duration(runs, self._batch_seconds):
                yield batch
                runs = runs[len(batch) :]

    def _gate_offset(self, model: EventModel, seconds: float) -> float:
        """Return how far to raise the gates, so that no more of the library passes them than `motion_hours` allows."""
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
