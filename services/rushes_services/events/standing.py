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
from rushes_services.pipeline.moments import moment
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE
from rushes_services.pipeline.tags import TrainedTags
from rushes_services.platform import metrics


class StandingDetectors:
    """The detectors as they are now."""

    def __init__(self, app: AppContext) -> None:
        self._app, catalog = app, app.catalog
        self._ranged = [*catalog.events.active(), *catalog.objects.active()]
        self._concepts = {fold(concept.name): 0 for concept in catalog.concepts.all()}  # their versions
        trained = (one for one in catalog.detectors.active() if one.encoder == app.settings.model)
        self._concepts |= {fold(one.summary.name): one.version for one in trained}

    def check(self, run: Run) -> None:
        """Indexing a video again is no news, unless it has grown."""
        catalog = self._app.catalog
        if not (self._ranged or self._concepts):
            return
        for video in catalog.videos.get_many([run.video_id]):
            served = video.serving
            if served and served.state in (State.READY, State.PARTIAL) and not served.outgrown:
                continue
            ranges = catalog.occurrences.within(run.folders[DCNN.name], self._ranged, MATCH)
            findings = [Finding(detector.kind, detector.version, one) for detector, one in ranges]
            findings += [Finding(Kind.CONCEPT, self._concepts[fold(one.name)], one) for one in self._shown(run)]
            findings.sort(key=lambda finding: finding.occurrence.moment.start)
            for finding in catalog.matches.add(video, findings) if findings else ():
                metrics.MATCHES.labels(finding.kind).inc()

    def _shown(self, run: Run) -> list[Occurrence]:
        """Shots that follow each other and show one concept are one match."""
        if not self._concepts:
            return []
        outputs, trained = Outputs(self._app.blobs, run), TrainedTags(self._app, run)
        passages: defaultdict[str, list[list[tuple[float, Shot]]]] = defaultdict(list)
        for number in sorted(self._app.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}):
            for shot, tags in zip(outputs.read(DECODE, number).shots, outputs.read(CASCADE, number).tags, strict=True):
                for tag in (tag for tag in trained.over(tags, shot) if fold(tag.name) in self._concepts):
                    if not (own := passages[tag.name]) or own[-1][-1][1].end != shot.start:
                        own.append([])
                    own[-1].append((tag.score, shot))
        return [_joined(run, name, shots) for name, own in passages.items() for shots in own]


def _joined(run: Run, name: str, shots: list[tuple[float, Shot]]) -> Occurrence:
    best = sorted(shots, key=lambda scored: -scored[0])
    times = [shot.keyframes[0] for _, shot in best]
    return Occurrence(name, best[0][0], moment(run, shots[0][1].start, shots[-1][1].end, times, ()))
