"""Finds the passages that are about what a query asks, whatever their words and their language."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, partial

from rushes.errors import UnavailableError
from rushes.search.backend import Backend
from rushes.search.retrievers import Retriever, capped
from rushes.types.arrays import Vectors
from rushes.types.hits import SegmentHit
from rushes.types.search import SearchScope, best_kept
from rushes.words.relevance import CALIBRATION, is_only_a_name, query_vector

MIN_PROBABILITY = 0.1  # of a near miss

_MAX_PROBABILITY = 0.8  # However near in meaning, a passage ranks under one that has the very words.
# This is added to the margins of a query that is plainly a subject. It was chosen on real television, whose transcripts
# are rougher than the made-up news that the calibration was fitted to.
_TOPIC_ALLOWANCE = 0.02
_ROWS_FOR_A_HIT = 3  # A passage overlaps its neighbours.

ScoredPassage = tuple[float, SegmentHit]


class MeaningRetriever(Retriever):
    """Finds one query's passages."""

    def __init__(self, backend: Backend, text: str, sources: Collection[str], *, is_topic: bool = False) -> None:
        self._backend = backend
        self._allowance = _TOPIC_ALLOWANCE if is_topic else 0
        self._text = text
        self._sources = [source for source in backend.word_sources if source in sources]

    def find(self, scope: SearchScope, limit: int) -> list[ScoredPassage]:
        """Return the best passages, each with the probability that it is about the query. No two overlap.

        They are fewer than `limit` only if no other reaches `MIN_PROBABILITY`. A hit quotes its best sentence, and
        opens on it.
        """
        if not self._sources:
            return []
        if unembedded := self._backend.index.count_unembedded(scope):
            self._warn(f"{unembedded:,} of the videos were not fully searched by meaning. Reindex them.")
        if self._vector is None:
            return []
        return best_kept(partial(self._likeliest, self._vector, scope), _without_overlaps, limit)

    def _likeliest(self, vector: Vectors, scope: SearchScope, hits: int) -> list[ScoredPassage]:
        """Return enough rows for so many hits, less those that are not even near misses."""
        rows = self._backend.index.nearest_passages(vector, self._sources, scope, _ROWS_FOR_A_HIT * hits)
        scored = [(CALIBRATION.probability(margin + self._allowance), hit) for margin, hit in rows]
        return [(capped(chance, _MAX_PROBABILITY), hit) for chance, hit in scored if chance >= MIN_PROBABILITY]

    @cached_property
    def _vector(self) -> Vectors | None:
        """Embed the query, unless there is nothing to compare it with, it is a name, or the model is away."""
        if not self._backend.index.has_meanings() or is_only_a_name(self._text):
            return None
        try:
            return query_vector(self._backend.encoders.map_meaning(self._text))
        except UnavailableError as error:
            self._warn(f"Words were matched as they are spelt, and not by meaning. {error}")
            return None

    def _warn(self, warning: str) -> None:
        self.warnings = tuple(dict.fromkeys((*self.warnings, warning)))


def _without_overlaps(best_first: Sequence[ScoredPassage]) -> list[ScoredPassage]:
    """Return the passages that overlap no better one. A deeper search only adds to the end of these."""
    kept = []
    by_run: defaultdict[str, list[SegmentHit]] = defaultdict(list)
    for chance, hit in best_first:
        if not any(map(hit.overlaps, by_run[hit.run_id])):
            by_run[hit.run_id].append(hit)
            kept.append((chance, hit))
    return kept
