"""Searches the index and the detectors' results, and leaves out the rows of runs that do not serve."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from rushes.concepts.vocabulary import Vocabulary
from rushes.detect.model import MATCH
from rushes.search.backend import Keyframe, Phrases
from rushes.store.index.keyframes import Index
from rushes.text import fold
from rushes.text.passages import PlacedPassage
from rushes.types.arrays import Vectors
from rushes.types.detectors import Detector, Kind
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit
from rushes.types.search import Probe, SearchScope
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DCNN
from rushes_services.wire import hits

_MAX_SAMPLED_KEYFRAMES = 10_000  # from which a sample is drawn


class StoredIndex:
    """Implements `rushes.search.backend.Index`, on whichever engine holds the tables."""

    def __init__(self, app: AppContext, catalog: StoredCatalog, word_sources: Sequence[str], model: str) -> None:
        self._app = app
        self._catalog = catalog
        self._word_sources = word_sources
        self._model = model
        self._index = Index(app.tables, model)

    def nearest(self, probe: Probe, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._catalog.best_serving(partial(self._index.search, probe), scope, limit, _run_of_hit)

    def crop_margins(self, records: Sequence[KeyframeRecord], vector: Vectors) -> Sequence[float]:
        return self._index.crops.best_scores(records, np.append(vector, np.float32(-1)))

    def passages(
        self, phrases: Phrases, terms: Collection[str], sources: Collection[str], scope: SearchScope, limit: int
    ) -> Sequence[PlacedPassage]:
        chosen = [source for source in self._word_sources if source in sources]
        search = partial(
            self._app.texts.search, phrases, terms, chosen if len(chosen) < len(self._word_sources) else None
        )
        return self._catalog.best_serving(search, scope, limit, lambda placed: placed.run_id)

    def has_meanings(self) -> bool:
        return self._app.meanings.exist()

    def nearest_passages(
        self, vector: Vectors, sources: Collection[str], scope: SearchScope, limit: int
    ) -> Sequence[tuple[float, SegmentHit]]:
        search = partial(self._app.meanings.search, vector, sources)
        return self._catalog.best_serving(search, scope, limit, _run_of_hit)

    def count_unembedded(self, scope: SearchScope) -> int:
        return self._app.unembedded.count(scope)

    def keyframes_during(
        self, ranges: Collection[tuple[str, float, float]], scope: SearchScope, limit: int
    ) -> Sequence[Keyframe]:
        return self._index.during([(run, start, end) for run, start, end in ranges if scope.has_run(run)], limit)

    def vectors(self, records: Collection[KeyframeRecord], scope: SearchScope) -> Mapping[str, Vectors]:
        return self._index.vectors([record for record in records if scope.has_run(record.run_id)])

    def sample(self, scope: SearchScope, count: int) -> Vectors:
        runs = self._app.catalog.searchable.sample(self._model, scope, count, _MAX_SAMPLED_KEYFRAMES)
        return self._index.sample(runs, count)


class StoredDetectors:
    """Implements `rushes.search.backend.Detectors`. Concepts' scores are in the index, and the rest in the catalog."""

    def __init__(self, app: AppContext, catalog: StoredCatalog) -> None:
        self._app = app
        self._catalog = catalog

    def active(self, kind: Kind, name: str | None = None) -> Sequence[Detector]:
        return self._app.catalog.detectors_of(kind).active(name)

    def exists(self, kind: Kind, name: str) -> bool:
        return bool(self._app.catalog.detectors_of(kind).versions(name))

    def trained_name(self, concept: str) -> str | None:
        if self.exists(Kind.CONCEPT, concept):
            return concept
        trained = self._app.catalog.detectors.names()
        if not trained:
            return None
        name = Vocabulary(self._app.catalog.concepts.all(), trained).get(concept).name
        return name if fold(name) in trained else None

    def best(self, detector: Detector, scope: SearchScope, limit: int) -> Sequence[Scored]:
        if detector.kind is not Kind.CONCEPT:
            return self._app.catalog.occurrences.search(detector, DCNN.name, scope, limit)
        search = partial(self._app.detections.search, detector.model, detector.summary.column)
        return self._catalog.best_serving(search, scope, limit, _run_of_hit)

    def matches_in(
        self, run_id: str, detectors: Collection[Detector], scope: SearchScope
    ) -> Sequence[tuple[str, float, SegmentHit]]:
        matches = []
        for run in self._app.catalog.searchable.runs([run_id], scope):
            for _, occurrence in self._app.catalog.occurrences.within(run.folders[DCNN.name], detectors, MATCH):
                matches.append((occurrence.name, occurrence.score, occurrence.hit))
        return matches

    def warnings(self, detector: Detector, scope: SearchScope) -> tuple[str, ...]:
        return hits.unsearched(self._app, scope) if detector.kind is Kind.OBJECT else ()


def _run_of_hit(hit: Scored) -> str:
    return hit[1].run_id
