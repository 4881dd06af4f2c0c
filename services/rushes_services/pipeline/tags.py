"""Tags shots with the trained detectors, whose scores replace those that a concept's name gave."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rushes.detect.model import MATCH
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.text import fold
from rushes.types.concepts import ConceptScore
from rushes_services.pipeline.context import AppContext


class TrainedTags:
    def __init__(self, app: AppContext, run: Run, since: float = 0) -> None:
        """Read the scores of a run's shots that start at `since` or later."""
        serving = [detector for detector in app.catalog.detectors.active() if detector.encoder == run.recipe.model]
        self._trained = {fold(detector.summary.name) for detector in serving}
        self._by_start: defaultdict[float, list[ConceptScore]] = defaultdict(list)
        for model in {detector.model for detector in serving}:
            concepts = [detector.summary for detector in serving if detector.model == model]
            columns = [concept.column for concept in concepts]
            for start, scores in app.detections.by_shot(model, run.id, columns, since).items():
                shown = np.flatnonzero(scores > MATCH)
                self._by_start[start] += [ConceptScore(concepts[at].name, round(float(scores[at]), 3)) for at in shown]

    def over(self, by_name: Iterable[ConceptScore], shot: Shot) -> list[ConceptScore]:
        """Return a shot's tags, best first, with the trained detectors' scores in place of those found by name."""
        kept = [tag for tag in by_name if fold(tag.name) not in self._trained]
        return sorted([*self._by_start[shot.start], *kept], key=lambda tag: -tag.score)
