"""A job's second part: finds a model's events in every video that is embedded by the time that it looks.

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

_RUNS_AT_ONCE = 500
_SAMPLE = 4000  # windows


def score_library(app: AppContext, job: Job, live: Collection[str], score: Callable[[str], None]) -> None:
    """Calls `score` with the key of each live model that the job switches to, and then swaps their detectors in."""
    jobs = app.catalog.jobs
    for version in sorted(set(job.switches.values())):
        if (made := jobs.get(version)) and made.key in live:
            score(made.key)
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
        thrift = self._thrift(model, total)
        for runs in self._batches():
            seconds = sum(run.info.duration for run in runs if run.info)

            def report(share: float, done: float = done, seconds: float = seconds) -> None:
                announce("Searching the library", min((done + share * seconds) / total, 1))

            report(0)
            scored = catalog.occurrences.scored(key, [run.folders[DCNN.name] for run in runs])
            videos = timelines.read_timelines(self._app, [run for run in runs if run.folders[DCNN.name] not in scored])
            watch = CachedMotionReader(self._app, report)
            catalog.occurrences.put(key, find(model, videos, watch, self._app.calibration, thrift))
            done += seconds

    def _batches(self) -> Iterator[list[Run]]:
        after = ""
        while runs := self._app.catalog.runs.unretired(self._app.settings.model, after, _RUNS_AT_ONCE):
            after = runs[-1].id
            while batch := timelines.up_to_duration(runs, self._batch_seconds):
                yield batch
                runs = runs[len(batch) :]

    def _thrift(self, model: EventModel, seconds: float) -> float:
        """How far to raise the gates, for no more of the library to pass them than `motion_hours` allows."""
        share = 3600 * self._app.settings.motion_hours / seconds
        if share >= 1 or model.second is None:
            return 0
        sample = timelines.sample_windows(
            timelines.read_timelines(self._app, timelines.sample_runs(self._app)), _SAMPLE
        )
        if not (share and sample):
            return np.inf
        over_gates = model.keyframe_log_odds(sample, self._app.calibration) - model.gates
        return max(float(np.quantile(over_gates.max(axis=1), 1 - share)), 0)
