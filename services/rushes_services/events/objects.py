"""Records where saved objects appear, just as events are recorded. The handcrafted service finds them."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Job, Run
from rushes.types.detectors import DetectorSummary
from rushes.types.search import SearchScope
from rushes_services.events.scoring import score_library
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.stages import DCNN
from rushes_services.wire import hits

_MAX_APPEARANCES = 5000  # that one search records


class Objects:
    def __init__(self, app: AppContext) -> None:
        self._app, self._catalog = app, app.catalog

    def make(self, job: Job, announce: Announce) -> None:
        """Check and record a saved object. There is nothing to train, since its views are the model."""
        spec = self._app.model_store.object_spec(job.key)
        objects.check(self._app, spec.views)
        summary = DetectorSummary(
            spec.name,
            column=0,
            positives=len(spec.views),
            negatives=0,
            drawn=0,
            held_out_ap=0,
            text_only_ap=0,
            parts=("keypoints",),
            warnings=hits.unsearched(self._app, SearchScope()),
        )
        self._catalog.jobs.trained(job, self._app.settings.model, [summary])

    def score(self, job: Job, announce: Announce) -> None:
        def search(key: str) -> None:
            self._catalog.occurrences.put(key, self._find(key, None, lambda: announce("Searching the library", 0)))

        score_library(self._app, job, self._live(), search)

    def tag(self, run: Run, checkpoint: Callable[[], None]) -> None:
        for key in self._live():
            checkpoint()
            self._catalog.occurrences.put(key, {run.folders[DCNN.name]: []} | self._find(key, [run.id], checkpoint))

    def _live(self) -> tuple[str, ...]:
        return self._catalog.objects.live_models(None)

    def _find(
        self, key: str, run_ids: Sequence[str] | None, checkpoint: Callable[[], None]
    ) -> dict[str, list[Occurrence]]:
        """Return an object's occurrences, by the folder of each video's embeddings."""
        spec = self._app.model_store.object_spec(key)
        by_folder: defaultdict[str, dict[float, Occurrence]] = defaultdict(dict)
        for appearance in objects.appearances(self._app, spec.views, run_ids, _MAX_APPEARANCES, checkpoint):
            if run := self._catalog.runs.get(appearance.run_id):
                hit = appearance.hit
                occurrence = Occurrence(spec.name, hit.score, hits.segment_hit(appearance.run_id, hit))
                by_folder[run.folders[DCNN.name]][hit.start] = occurrence
        return {folder: list(by_start.values()) for folder, by_start in by_folder.items()}
