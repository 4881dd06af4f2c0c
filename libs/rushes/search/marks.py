"""Re-ranks a query's likeliest hits by those that a person has marked right or wrong."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rushes.concepts.margins import unit
from rushes.detect.labels import LabelledRange
from rushes.detect.model import MATCH
from rushes.learn.arrays import logit, sigmoid
from rushes.search.backend import Backend, Keyframe
from rushes.search.retrievers import ListRetriever, Retriever, best_first
from rushes.search.shaping import EditedShots, ShapedRetriever, Shortlister
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import Probe, SearchScope, View, best_kept

_POOL_SIZE = 500  # the query's best hits, and as many again that look like the right ones
_MAX_MARKED_KEYFRAMES = 2000
_SAMPLE_SIZE = 300  # keyframes, which stand for all that is searched
_MAX_PRIOR_LOGIT = 6.0  # No first answer counts for more than this against the marks.
_LOWEST_RERANKED = 0.501  # of a match's scores. Those that were not compared with the marks come under it.
_HIGHEST_UNMARKED = 0.999999
_UNCOMPARED_MISS = 0.001  # the highest score of a near miss that was not compared with the marks

_Key = tuple[str, str, float]


@dataclass(frozen=True)
class _Candidate:
    """Holds a record, with what the query alone made of it."""

    record: KeyframeRecord
    probability: float


class MarkReranker:
    """Puts what is marked right first, leaves out what is marked wrong, and ranks the rest by likeness to each.

    A match stays a match unless it is like what is marked wrong. To mark one hit right says nothing against another.
    """

    def __init__(
        self, backend: Backend, marks: Sequence[LabelledRange], shortlister: Shortlister, shots: EditedShots
    ) -> None:
        self._backend = backend
        self._marks = marks
        self._shortlister = shortlister
        self._shots = shots

    def rerank(self, retriever: Retriever, scope: SearchScope) -> Retriever:
        """Return a retriever over the new ranking."""
        shaped = ShapedRetriever(retriever, self._shots)
        first_hits = self._shortlister.best(shaped.find, scope, _POOL_SIZE)
        pool = self._pool(retriever, first_hits, scope)
        # A mark teaches even if its video does not pass the filter.
        vectors = self._backend.index.vectors([candidate.record for candidate in pool], scope.unfiltered())
        seen = [candidate for candidate in pool if candidate.record.keyframe in vectors]
        sample = self._backend.index.sample(scope, _SAMPLE_SIZE)
        hits = []
        if seen and len(sample):
            hits = self._rescored(seen, np.array([vectors[candidate.record.keyframe] for candidate in seen]), sample)
        unseen = [candidate for candidate in pool if not hits or candidate.record.keyframe not in vectors]
        hits += self._not_compared(unseen)

        reranked = ListRetriever(hits, shaped.warnings)
        has_more_matches = len(first_hits) == _POOL_SIZE and first_hits[-1][0] > MATCH
        if not has_more_matches:
            return reranked
        return _ContinuedRetriever(reranked, shaped, {_key(record) for _, record in first_hits}, self._verdict)

    def _pool(self, retriever: Retriever, first_hits: Sequence[Scored], scope: SearchScope) -> list[_Candidate]:
        """Return the query's best hits, the marked shots and their neighbours."""
        pool: dict[_Key, _Candidate] = {}
        for score, record in first_hits:
            pool.setdefault(_key(record), _Candidate(retriever.tags.tagged(score, record), score))
        lowest = min([MATCH, *(candidate.probability for candidate in pool.values())])

        marked = self._marked_keyframes(scope.unfiltered())
        others = [record for record, _ in marked]
        if retriever.finds_shots:
            others += self._neighbours(marked, scope)
        else:  # A marked shot adds nothing to a hit that already covers it.
            others = [shot for shot in others if not any(shot.overlaps(hit.record) for hit in pool.values())]
        for record in others:
            pool.setdefault(_key(record), _Candidate(retriever.tags.tagged(lowest, record), lowest))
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

    def _rescored(self, pool: Sequence[_Candidate], vectors: Vectors, sample: Vectors) -> list[Scored]:
        from rushes.events.marks import reranked  # scikit-learn is slow to import.

        verdicts = [self._verdict(candidate.record) for candidate in pool]
        right = np.array([verdict is True for verdict in verdicts])
        wrong = np.array([verdict is False for verdict in verdicts])
        probabilities = np.array([candidate.probability for candidate in pool])
        prior = _MAX_PRIOR_LOGIT * np.tanh(logit(probabilities) / _MAX_PRIOR_LOGIT)
        calibration = self._backend.calibration.pictures
        log_odds = reranked(vectors, prior, right, wrong, sample, calibration)

        # Only the wrong marks can take a match away, so it is kept if it would be without the right ones.
        without_right = reranked(vectors, prior, np.zeros_like(right), wrong, sample, calibration)
        was_match = probabilities > MATCH
        is_match = (log_odds > 0) | (was_match & (without_right >= np.minimum(prior, 0)))
        chances = sigmoid(log_odds)
        scores = np.where(is_match, _LOWEST_RERANKED + (_HIGHEST_UNMARKED - _LOWEST_RERANKED) * chances, chances)
        scores = np.where(right, 1.0, scores)
        return [(float(scores[place]), pool[place].record) for place in np.flatnonzero(~wrong).tolist()]

    def _not_compared(self, pool: Iterable[_Candidate]) -> Iterator[Scored]:
        """Score the candidates that have no picture to compare with the marks, such as the words of a sound file."""
        for candidate in pool:
            verdict = self._verdict(candidate.record)
            if verdict is None:
                yield _after_the_reranked(candidate.probability), candidate.record
            elif verdict:
                yield 1.0, candidate.record

    def _verdict(self, record: KeyframeRecord) -> bool | None:
        """Return whether a record is right, by the shortest mark that it overlaps; or None if it is unmarked."""
        marks = [mark for mark in self._marks if _covers(mark, record)]
        return not min(marks, key=lambda mark: mark.length).absent if marks else None


class _ContinuedRetriever(Retriever):
    """Finds the re-ranked hits, and after their matches all the query's matches that were too many to re-rank."""

    def __init__(
        self, reranked: Retriever, query: Retriever, pooled: set[_Key], verdict: Callable[[KeyframeRecord], bool | None]
    ) -> None:
        self._reranked = reranked
        self._query = query
        self._pooled = pooled
        self._verdict = verdict
        self.warnings = reranked.warnings

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits = list(self._reranked.find(scope, limit))
        wanted = limit - sum(score >= _LOWEST_RERANKED for score, _ in hits)
        if wanted:
            for score, record in best_kept(partial(self._query.find, scope), self._unpooled, wanted):
                hits.append((_after_the_reranked(score), self._query.tags.tagged(score, record)))
        return best_first(hits)[:limit]

    def stopped_early(self) -> bool:
        return self._query.stopped_early()

    def _unpooled(self, hits: Sequence[Scored]) -> list[Scored]:
        return [hit for hit in hits if _key(hit[1]) not in self._pooled and self._verdict(hit[1]) is not False]


def _after_the_reranked(probability: float) -> float:
    """Return the score of a hit that was not compared with the marks. Such hits keep their order, and their side."""
    if probability > MATCH:
        return MATCH + (_LOWEST_RERANKED - MATCH) * probability * _HIGHEST_UNMARKED
    return _UNCOMPARED_MISS * probability


def _key(record: KeyframeRecord) -> _Key:
    return record.run_id, record.keyframe, record.start


def _covers(mark: LabelledRange, record: KeyframeRecord) -> bool:
    """Return whether a mark overlaps a record by more than its edge. An empty mark covers what starts there."""
    after = mark.start + 1e-3
    before = max(mark.end - 1e-3, after)
    return mark.video_id == record.video_id and record.start < before and after < record.end
