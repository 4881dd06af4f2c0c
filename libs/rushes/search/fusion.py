"""Ranks the hits of two retrievers together. Where both find one moment it is one hit, and a likelier one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rushes.detect.model import MATCH
from rushes.search.retrievers import Retriever, best_first
from rushes.types.hits import METADATA, KeyframeRecord, Scored, SegmentHit
from rushes.types.search import SearchScope

_MAX_FUSED = 100  # Only so many of each retriever's best hits support one another, so that all pages agree.
_EDGE_SECONDS = 0.2  # Words that run no further than this into a shot are not during it.
_LEAD_IN_SECONDS = 1.0  # Words that start this long before a shot can still stand for it.


class FusedRetriever(Retriever):
    """Finds one text through two retrievers, such as in the pictures and among the words. It tags as the first does.

    A true match with the probability p, during which the other has a hit with the probability q, scores
    1 - (1 - p)(1 - q). Two near misses never make a match.
    """

    def __init__(
        self, first: Retriever, second: Retriever, *, needs_second: bool = False, are_independent: bool = True
    ) -> None:
        """With `needs_second`, the first retriever only supports the second's hits, and gives none of its own.

        Two that read the same evidence are not independent, and a hit that both find only keeps its higher score.
        """
        self._are_independent = are_independent
        self._first = first
        self._second = second
        self._needs_second = needs_second
        self.tags = first.tags
        self.finds_shots = first.finds_shots and not needs_second

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        depth = max(limit, _MAX_FUSED)
        while True:
            second = self._second.find(scope, depth)
            first = self._find_first(scope, limit, depth, has_second=bool(second))
            self.warnings = (*self._first.warnings, *self._second.warnings)
            hits = best_first(self._fused(first, second))

            # Hits that merge leave gaps, which may belong to others that were not fetched.
            cut_short = [found for found in (second, () if self._needs_second else first) if len(found) == depth]
            lowest = max((found[-1][0] for found in cut_short), default=-math.inf)
            hits = [hit for hit in hits if hit[0] >= lowest]
            if len(hits) >= limit or not cut_short:
                return hits[:limit]
            depth += max(_MAX_FUSED, depth // 2)

    def _find_first(self, scope: SearchScope, limit: int, depth: int, *, has_second: bool) -> Sequence[Scored]:
        if self._needs_second:
            return self._first.find(scope, _MAX_FUSED) if has_second else []
        return self._first.find(scope, depth if has_second else limit)

    def stopped_early(self) -> bool:
        return self._first.stopped_early() or self._second.stopped_early()

    def _fused(self, first: Sequence[Scored], second: Sequence[Scored]) -> list[Scored]:
        first_moments, second_moments = _Moments(first), _Moments(second)
        hits, kept_ranks = [], set()
        for rank, hit in enumerate(second):
            partner_rank, partner = first_moments.best_during(hit[1])
            if self._needs_second or not (partner and partner[0] > hit[0]):
                kept_ranks.add(rank)
                hits.append(self._supported(hit, partner if max(rank, partner_rank) < _MAX_FUSED else None))
        for rank, hit in enumerate(() if self._needs_second else first):
            partner_rank, partner = second_moments.best_during(hit[1])
            if partner is None or partner[0] < hit[0]:
                hits.append(self._supported(hit, partner if max(rank, partner_rank) < _MAX_FUSED else None))
            elif partner_rank not in kept_ranks or partner[1].start < hit[1].start - _LEAD_IN_SECONDS:
                hits.append(hit)  # The better words have given way to another shot, or cannot stand for this one.
        return hits

    def _supported(self, hit: Scored, support: Scored | None) -> Scored:
        """Return a hit with the weight of what supports it; and with its words and sources, if that is a match."""
        if support is None or hit[0] <= MATCH:
            return hit
        score = 1 - (1 - hit[0]) * (1 - support[0]) if self._are_independent else hit[0]
        if support[0] <= MATCH:
            return score, hit[1]
        main, other = SegmentHit.of(hit[1]), SegmentHit.of(support[1])
        quotes = main.words + tuple(quote for quote in other.words if quote.source not in main.sources)
        return score, replace(main, words=quotes, sources=tuple(dict.fromkeys(main.sources + other.sources)))


class _Moments:
    """Finds the best of some hits, which are given best first, that is of the same moment as another."""

    def __init__(self, hits: Sequence[Scored]) -> None:
        self._hits = hits
        self._ranks: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for rank, (_, record) in enumerate(hits):
            for minute in _minutes(record):
                self._ranks[minute].append(rank)

    def best_during(self, record: KeyframeRecord) -> tuple[int, Scored | None]:
        """Return that hit's rank and the hit, or the rank after the last and None."""
        near = sorted({rank for minute in _minutes(record) for rank in self._ranks.get(minute, ())})
        coinciding = ((rank, self._hits[rank]) for rank in near if _coincide(record, self._hits[rank][1]))
        return next(coinciding, (len(self._hits), None))


def _minutes(record: KeyframeRecord) -> list[tuple[str, int]]:
    return [(record.run_id, minute) for minute in range(int(record.start // 60), int(record.end // 60) + 1)]


def _coincide(first: KeyframeRecord, second: KeyframeRecord) -> bool:
    """Return whether two hits are of one moment. A match in the metadata is of none."""
    if any(isinstance(record, SegmentHit) and METADATA in record.sources for record in (first, second)):
        return False
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared > min(_EDGE_SECONDS, (first.end - first.start) / 2, (second.end - second.start) / 2)
