"""Checks a new video against the saved events, objects and concepts."""

from collections import defaultdict
from collections.abc import Sequence

from rushes.detect.model import MATCH
from rushes.segment.shots import Shot
from rushes.store.catalog.matches import Finding
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Run, State, Video
from rushes.text import fold
from rushes.types.detectors import Kind
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.shots import Tags, tagged_chunks
from rushes_services.pipeline.stages import DCNN
from rushes_services.pipeline.tags import TrainedTags
from rushes_services.platform import metrics

TaggedShot = tuple[Shot, Tags]


class StandingDetectors:
    """The detectors that check each new video, as they were when this was made."""

    def __init__(self, app: AppContext) -> None:
        self._app, catalog = app, app.catalog
        self._range_detectors = [*catalog.events.active(), *catalog.objects.active()]
        self._concepts = {fold(concept.name): 0 for concept in catalog.concepts.all()}  # their versions
        trained = (detector for detector in catalog.detectors.active() if detector.encoder == app.settings.model)
        self._concepts |= {fold(detector.summary.name): detector.version for detector in trained}

    @property
    def are_any(self) -> bool:
        return bool(self._range_detectors or self._concepts)

    def check(self, run: Run) -> None:
        """Record a run's matches. A video that is indexed again has no new ones, unless it has grown."""
        for video in self._app.catalog.videos.get_many([run.video_id] if self.are_any else []):
            served = video.serving
            if not (served and served.state in (State.READY, State.PARTIAL) and not served.outgrown):
                self._record(video, run, 0, self._tagged_shots(run) if self._concepts else [])

    def check_live(self, run: Run, since: float, shots: Sequence[TaggedShot]) -> None:
        """Record the matches in the latest stretch of a recording."""
        for video in self._app.catalog.videos.get_many([run.video_id]):
            self._record(video, run, since, shots)

    def _record(self, video: Video, run: Run, since: float, shots: Sequence[TaggedShot]) -> None:
        catalog = self._app.catalog
        ranges = catalog.occurrences.within(run.folders[DCNN.name], self._range_detectors, MATCH, since)
        findings = [Finding(detector.kind, detector.version, occurrence) for detector, occurrence in ranges]
        findings += [
            Finding(Kind.CONCEPT, self._concepts[fold(occurrence.name)], occurrence)
            for occurrence in self._concept_occurrences(run, shots)
        ]
        findings.sort(key=lambda finding: finding.occurrence.hit.start)
        for finding in catalog.matches.add(video, findings) if findings else ():
            metrics.MATCHES.labels(finding.kind).inc()

    def _tagged_shots(self, run: Run) -> list[TaggedShot]:
        chunks = tagged_chunks(self._app, run)
        return [tagged for _, chunk, tags in chunks for tagged in zip(chunk.shots, tags, strict=True)]

    def _concept_occurrences(self, run: Run, shots: Sequence[TaggedShot]) -> list[Occurrence]:
        """Return where the concepts are shown. Consecutive shots that show one concept are one occurrence."""
        if not (self._concepts and shots):
            return []
        trained = TrainedTags(self._app, run, since=shots[0][0].start)
        by_concept: defaultdict[str, list[list[tuple[float, Shot]]]] = defaultdict(list)
        for shot, tags in shots:
            for tag in (tag for tag in trained.over(tags, shot) if fold(tag.name) in self._concepts):
                sequences = by_concept[tag.name]
                previous_end = sequences[-1][-1][1].end if sequences else None
                if previous_end != shot.start:
                    sequences.append([])
                sequences[-1].append((tag.score, shot))
        return [_joined(run, name, shots) for name, sequences in by_concept.items() for shots in sequences]


def _joined(run: Run, name: str, shots: list[tuple[float, Shot]]) -> Occurrence:
    best = sorted(shots, key=lambda scored: -scored[0])
    times = [shot.keyframes[0] for _, shot in best]
    return Occurrence(name, best[0][0], hit_for_range(run, shots[0][1].start, shots[-1][1].end, times, ()))
