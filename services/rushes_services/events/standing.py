"""Checks a new video against the saved events, objects and concepts."""

from collections import defaultdict

from rushes.detect.model import MATCH
from rushes.segment.shots import Shot
from rushes.store.catalog.matches import Finding
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import WHOLE, Run, State
from rushes.text import fold
from rushes.types.detectors import Kind
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import hit_for_range
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE
from rushes_services.pipeline.tags import TrainedTags
from rushes_services.platform import metrics


class StandingDetectors:
    """The detectors that check each new video, as they were when this was made."""

    def __init__(self, app: AppContext) -> None:
        self._app, catalog = app, app.catalog
        self._range_detectors = [*catalog.events.active(), *catalog.objects.active()]
        self._concepts = {fold(concept.name): 0 for concept in catalog.concepts.all()}  # their versions
        trained = (detector for detector in catalog.detectors.active() if detector.encoder == app.settings.model)
        self._concepts |= {fold(detector.summary.name): detector.version for detector in trained}

    def check(self, run: Run) -> None:
        """Record a run's matches. A video that is indexed again has no new ones, unless it has grown."""
        catalog = self._app.catalog
        if not (self._range_detectors or self._concepts):
            return
        for video in catalog.videos.get_many([run.video_id]):
            served = video.serving
            if served and served.state in (State.READY, State.PARTIAL) and not served.outgrown:
                continue
            ranges = catalog.occurrences.within(run.folders[DCNN.name], self._range_detectors, MATCH)
            findings = [Finding(detector.kind, detector.version, occurrence) for detector, occurrence in ranges]
            findings += [
                Finding(Kind.CONCEPT, self._concepts[fold(occurrence.name)], occurrence)
                for occurrence in self._concept_occurrences(run)
            ]
            findings.sort(key=lambda finding: finding.occurrence.hit.start)
            for finding in catalog.matches.add(video, findings) if findings else ():
                metrics.MATCHES.labels(finding.kind).inc()

    def _concept_occurrences(self, run: Run) -> list[Occurrence]:
        """Return where the concepts are shown. Consecutive shots that show one concept are one occurrence."""
        if not self._concepts:
            return []
        outputs, trained = Outputs(self._app.blobs, run), TrainedTags(self._app, run)
        by_concept: defaultdict[str, list[list[tuple[float, Shot]]]] = defaultdict(list)
        for number in sorted(self._app.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}):
            for shot, tags in zip(outputs.read(DECODE, number).shots, outputs.read(CASCADE, number).tags, strict=True):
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
