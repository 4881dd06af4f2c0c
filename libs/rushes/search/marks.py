"""Re-ranks a query's likeliest hits by those that a person has marked right or wrong."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from rushes.concepts.margins import unit
from rushes.detect.labels import LabelledRange
from rushes.learn.arrays import logit, sigmoid
from rushes.search.backend import Backend, Keyframe
from rushes.search.retrievers import ListRetriever, Retriever
from rushes.search.scoring import RoundedScoring, Threshold
from rushes.search.shaping import EditedShots, ShapedRetriever, Shortlister
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import Probe, SearchScope, View

_POOL_SIZE = 500  # the query's best hits, and as many again that look like the right ones
_MAX_MARKED_KEYFRAMES = 2000
_SAMPLE_SIZE = 300  # keyframes, which stand for all that is searched
_MAX_PRIOR_LOGIT = 6.0  # No first answer counts for more than this against the marks.


class MarkReranker:
    """Puts what is marked right first, leaves out what is marked wrong, and ranks the rest by likeness to each."""

    def __init__(
        self, backend: Backend, marks: Sequence[LabelledRange], shortlister: Shortlister, shots: EditedShots
    ) -> None:
        self._backend = backend
        self._marks = marks
        self._shortlister = shortlister
        self._shots = shots

    def rerank(self, retriever: Retriever, scope: SearchScope) -> Retriever:
        """Return a retriever over the new ranking; or the same retriever, if there is nothing to learn from."""
        pool = self._pool(retriever, scope)
        # A mark teaches even if its video does not pass the filter.
        vectors = self._backend.index.vectors([record for _, record in pool], scope.unfiltered())
        pool = [(chance, record) for chance, record in pool if record.keyframe in vectors]
        sample = self._backend.index.sample(scope, _SAMPLE_SIZE)
        if not pool or not len(sample):
            return retriever
        hits = self._rescored(pool, np.array([vectors[record.keyframe] for _, record in pool]), sample)
        return ListRetriever(hits, RoundedScoring(threshold=Threshold(0.5)), retriever.warnings)

    def _pool(self, retriever: Retriever, scope: SearchScope) -> list[Scored]:
        """Return the query's best hits, the marked shots and their neighbours, each with its chance before marking."""
        scoring = retriever.scoring
        pool: dict[tuple[str, str, float], Scored] = {}
        for score, record in self._shortlister.best(ShapedRetriever(retriever, self._shots).find, scope, _POOL_SIZE):
            pool[_key(record)] = scoring.chance(score), scoring.tagged(score, record)
        lowest = min([0.5, *(chance for chance, _ in pool.values())])

        marked = self._marked_keyframes(scope.unfiltered())
        others = [record for record, _ in marked]
        if retriever.finds_shots:
            others += self._neighbours(marked, scope)
        else:  # A marked shot adds nothing to a hit that already covers it.
            others = [shot for shot in others if not any(shot.overlaps(hit) for _, hit in pool.values())]
        for record in others:
            pool.setdefault(_key(record), (lowest, scoring.tagged(-math.inf, record)))
        return list(pool.values())

    def _marked_keyframes(self, scope: SearchScope) -> Sequence[Keyframe]:
        runs = self._backend.catalog.runs_of([mark.video_id for mark in self._marks], scope)
        ranges = [(runs[mark.video_id], mark.start, mark.end) for mark in self._marks if mark.video_id in runs]
        touched = self._backend.index.keyframes_during(ranges, scope, _MAX_MARKED_KEYFRAMES)
        shots = self._shots.reshape([record for record, _ in touched])
        keyframes = zip(shots, (vector for _, vector in touched), strict=True)
        return [(shot, vector) for shot, vector in keyframes if self._verdict(shot) is not None]

    def _neighbours(self, marked: Iterable[Keyframe], scope: SearchScope) -> Sequence[KeyframeRecord]:
        """Return the keyframes that are most like those that are marked right."""
        right = [vector for record, vector in marked if self._verdict(record) is True]
        if not right:
            return []
        probe = Probe(unit(np.mean(right, axis=0)), View.ALONE, background_weight=0)
        nearest = self._shortlister.best(partial(self._backend.index.nearest, probe), scope, _POOL_SIZE)
        return self._shots.reshape([record for _, record in nearest])

    def _rescored(self, pool: Sequence[Scored], vectors: Vectors, sample: Vectors) -> list[Scored]:
        from rushes.events.marks import reranked  # scikit-learn is slow to import.

        verdicts = [self._verdict(record) for _, record in pool]
        right = np.array([verdict is True for verdict in verdicts])
        wrong = np.array([verdict is False for verdict in verdicts])
        chances = np.array([chance for chance, _ in pool])
        prior = _MAX_PRIOR_LOGIT * np.tanh(logit(chances) / _MAX_PRIOR_LOGIT)
        log_odds = reranked(vectors, prior, right, wrong, sample, self._backend.calibration.pictures)
        scores = np.where(right, 1.0, sigmoid(log_odds).clip(0, 0.999999))
        return [(float(scores[place]), pool[place][1]) for place in np.flatnonzero(~wrong).tolist()]

    def _verdict(self, record: KeyframeRecord) -> bool | None:
        """Return whether a record is right, by the shortest mark that it overlaps; or None if it is unmarked."""
        marks = [mark for mark in self._marks if _covers(mark, record)]
        return not min(marks, key=lambda mark: mark.length).absent if marks else None


def _key(record: KeyframeRecord) -> tuple[str, str, float]:
    return record.run_id, record.keyframe, record.start


def _covers(mark: LabelledRange, record: KeyframeRecord) -> bool:
    """Return whether a mark overlaps a record by more than its edge. An empty mark covers what starts there."""
    after = mark.start + 1e-3
    before = max(mark.end - 1e-3, after)
    return mark.video_id == record.video_id and record.start < before and after < record.end
