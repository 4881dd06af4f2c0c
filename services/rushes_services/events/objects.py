"""Records where saved objects appear, just as events are recorded. The handcrafted service finds them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from rushes.detect.labels import LabelledRange
from rushes.detect.marks import overlaps
from rushes.detect.model import MATCH
from rushes.errors import BadMediaError, MediaAwayError, NotFoundError
from rushes.objects.keypoints import SIDE
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Job, Run
from rushes.types.detectors import DetectorSummary, Kind
from rushes.types.search import SearchScope
from rushes.types.viewers import Viewer
from rushes_services.peers import frames, objects
from rushes_services.pipeline import scoring
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.pipeline.stages import DCNN
from rushes_services.pipeline.trainings import record_trained
from rushes_services.wire import hits

_MAX_APPEARANCES = 5000  # that one search records
_MARKED_SCORE = MATCH + 0.01  # of an appearance that only a person has seen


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
            warnings=hits.unsearched(self._app, SearchScope(viewer=Viewer(now=self._app.catalog.database.now()))),
            marks=len(self._app.model_store.spec(Kind.OBJECT, job.key).spans),
        )
        record_trained(self._app, job, [summary])

    def score(self, job: Job, announce: Announce) -> None:
        for key in scoring.models_of(self._app, job, self._live()):
            self._catalog.occurrences.put(key, self._find(key, None, lambda: announce("Searching the library", 0)))
        scoring.finish(self._app, job)

    def tag(self, run: Run, checkpoint: Callable[[], None]) -> MediaAwayError | None:
        """Record the saved objects in a run. If the master was wanted for that and is away, return the error."""
        folder, away = run.folders[DCNN.name], None
        for key in self._live():
            checkpoint()
            by_folder, earlier = self._find(key, run, checkpoint), self._recorded(key, folder)
            if by_folder.get(folder) or earlier:
                away = away or self._away(run)
            if away:
                by_folder[folder] = _with_earlier_tracks(by_folder.get(folder, []), earlier)
            self._catalog.occurrences.put(key, by_folder)
        return away

    def _recorded(self, key: str, folder: str) -> list[Occurrence]:
        """Return the appearances of an object that an earlier run found."""
        detectors = [detector for detector in self._catalog.objects.active() if detector.model == key]
        return [occurrence for _, occurrence in self._catalog.occurrences.within(folder, detectors, MATCH)]

    def _away(self, run: Run) -> MediaAwayError | None:
        try:
            list(frames.frames(self._app, run.video_id, [], frames.FIRST_OF_EACH, SIDE))
        except MediaAwayError as error:
            return error
        except (BadMediaError, NotFoundError):  # Waiting would not mend these.
            return None
        return None

    def _live(self) -> tuple[str, ...]:
        return self._catalog.objects.live_models(None)

    def _find(self, key: str, only: Run | None, checkpoint: Callable[[], None]) -> dict[str, list[Occurrence]]:
        """Return an object's occurrences in one run or in all, by the folder of each video's embeddings."""
        spec = self._app.model_store.object_spec(key)
        by_run: dict[str, list[Occurrence]] = {run_id: [] for run_id in ([only.id] if only else self._marked_runs(key))}
        run_ids = [only.id] if only else None
        for appearance in objects.appearances(self._app, spec.views, run_ids, _MAX_APPEARANCES, checkpoint):
            hit = hits.segment_hit(appearance.run_id, appearance.hit)
            by_run.setdefault(appearance.run_id, []).append(Occurrence(spec.name, appearance.hit.score, hit))

        by_folder: defaultdict[str, dict[float, Occurrence]] = defaultdict(dict)
        for run in filter(None, map(self._catalog.runs.get, by_run)):
            marks = self._app.model_store.labels_in(Kind.OBJECT, key, run.video_id)
            corrected = self._corrected(spec.name, run, by_run[run.id], marks)
            by_folder[run.folders[DCNN.name]] |= {occurrence.hit.start: occurrence for occurrence in corrected}
        return {folder: list(by_start.values()) for folder, by_start in by_folder.items()}

    def _marked_runs(self, key: str) -> list[str]:
        marked = {mark.video_id for mark in self._app.model_store.spec(Kind.OBJECT, key).spans}
        return [video.serving.id for video in self._catalog.videos.get_many(list(marked)) if video.serving]

    def _corrected(
        self, name: str, run: Run, occurrences: Sequence[Occurrence], marks: Sequence[LabelledRange]
    ) -> list[Occurrence]:
        """Return a run's appearances without those that are marked wrong, and with any marked right that it lacks."""
        kept = []
        for occurrence in occurrences:
            about_it = [mark for mark in marks if overlaps(mark, occurrence.hit.start, occurrence.hit.end)]
            if not (about_it and min(about_it, key=lambda mark: mark.length).absent):
                kept.append(occurrence)
        for mark in marks:
            is_shown = any(overlaps(mark, other.hit.start, other.hit.end) for other in kept)
            if mark.absent or is_shown:
                continue
            if keyframes := [time for shot in shots_of(self._app, run) for time in shot.keyframes]:
                still = nearest(keyframes, mark.start, mark.start, mark.end)
                kept.append(Occurrence(name, _MARKED_SCORE, hit_for_range(run, mark.start, mark.end, [still], ())))
        return kept


def _with_earlier_tracks(rough: Sequence[Occurrence], earlier: Sequence[Occurrence]) -> list[Occurrence]:
    """Return the appearances that were found without the master, with the ends and boxes that it once gave them."""
    tracked = [occurrence.hit for occurrence in earlier if occurrence.hit.box]
    by_start: dict[float, Occurrence] = {}
    for occurrence in rough:
        times = [time for time, _ in occurrence.hit.track]
        same = [old for old in tracked if any(old.start <= time < old.end for time in times)]
        by_start |= {kept.start: replace(occurrence, hit=kept) for kept in same or [occurrence.hit]}
    return list(by_start.values())
