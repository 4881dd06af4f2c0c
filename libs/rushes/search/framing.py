"""Retrieves shots by their size and the camera's movement, which a query's words or its scope may ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rushes.detect.model import MATCH
from rushes.search.backend import FramingIndex
from rushes.search.framing_words import FramingWords
from rushes.search.retrievers import Retriever, WrappingRetriever, capped
from rushes.search.shaping import is_shot
from rushes.search.tags import TagFilter
from rushes.types.framing import ANY_FRAMING, FramingFilter, Labels, ShotSize
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.ranges import TimeRange, range_at
from rushes.types.search import SearchScope

_MAX_SIFTED_NEAR_MISSES = 2000
_MAX_FOR_UNKNOWN_SIZE = 0.75
_SLACK_SECONDS = 2e-3


class LabelRetriever(Retriever):
    """Finds every shot that has the labels which the scope requires. The surest come first."""

    tags = TagFilter(frozenset())
    finds_shots = True

    def __init__(self, index: FramingIndex) -> None:
        self._index = index

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._index.surest(scope, limit)


@dataclass(frozen=True)
class _Tier:
    """One of the searches that answer a text with framing words."""

    retriever: Retriever
    framing: FramingFilter
    rescore: Callable[[float], float]  # It never falls as the probability rises.


class FramedRetriever(Retriever):
    """Finds the pictures for a text that names a shot size or a camera movement.

    A shot with the labels keeps the score of its picture. One whose size is not known may match too, since the encoder
    reads the size's words, but is only half as far over the threshold. Any other shot is at best a near miss.
    """

    finds_shots = True

    def __init__(
        self,
        index: FramingIndex,
        words: FramingWords,
        retriever_for: Callable[[str], Retriever],
        scope: SearchScope,
        *,
        near_misses: bool,
    ) -> None:
        """`retriever_for` returns the retriever of the pictures that a text describes."""
        movements = FramingFilter(words.movements)
        labelled = movements & FramingFilter((words.sizes,)) if words.sizes else movements
        pictures = retriever_for(words.description) if words.description else None
        self._tiers = [_Tier(pictures if pictures and words.has_subject else LabelRetriever(index), labelled, float)]
        if pictures and words.sizes:
            not_otherwise = FramingFilter(excluded=_ruled_out_by(words.sizes))
            self._tiers.append(_Tier(pictures, movements & not_otherwise, _less_sure))
        if pictures and near_misses:
            self._tiers.append(_Tier(pictures, ANY_FRAMING, _as_near_miss))
        self.tags = pictures.tags if pictures else LabelRetriever.tags
        self.warnings = pictures.warnings if pictures else ()
        if movements:
            self.warnings += index.not_looked_at(movements.wanted, scope)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits: list[Scored] = []
        for tier in self._tiers:
            if len(hits) == limit and hits[-1][0] > tier.rescore(1):
                break
            narrowed = replace(scope, framing=scope.framing & tier.framing)
            for score, record in tier.retriever.find(narrowed, limit):
                hits.append((tier.rescore(score), record))
            hits = _best_of_each_keyframe(hits)[:limit]
        return hits


def _ruled_out_by(sizes: Labels) -> Labels:
    """Return the labels that show a shot to be of none of these sizes. A wide shot may yet be an aerial."""
    possible = sizes | {ShotSize.WIDE} if ShotSize.AERIAL in sizes else sizes
    return frozenset(ShotSize) - possible


def _less_sure(probability: float) -> float:
    return capped(probability, _MAX_FOR_UNKNOWN_SIZE)


def _as_near_miss(probability: float) -> float:
    return probability * MATCH


def _best_of_each_keyframe(hits: Sequence[Scored]) -> list[Scored]:
    best: dict[tuple[str, str], Scored] = {}
    for score, record in sorted(hits, key=lambda hit: -hit[0]):
        best.setdefault((record.run_id, record.keyframe), (score, record))
    return list(best.values())


class FramingFilterRetriever(WrappingRetriever):
    """Keeps those of another retriever's hits that lie in a shot which passes the scope's framing filter.

    The index applies that filter to pictures itself. Words, trained concepts, events and objects are sifted here.
    """

    def __init__(self, retriever: Retriever, index: FramingIndex, scope: SearchScope) -> None:
        super().__init__(retriever)
        self._index = index
        self.warnings = index.not_looked_at(scope.framing.wanted, scope)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        depth = limit
        while True:
            hits = super().find(scope, depth)
            shots = self._index.passing_shots({record.run_id for _, record in hits}, scope)
            kept = [(score, record) for score, record in hits if _lies_in(record, shots.get(record.run_id, ()))]
            if len(kept) >= limit or len(hits) < depth:
                return kept[:limit]
            if depth >= _MAX_SIFTED_NEAR_MISSES and hits[-1][0] <= MATCH:
                return kept  # Every true match has been sifted, and the rest may be the whole library.
            depth *= 4


def _lies_in(record: KeyframeRecord, shots: Sequence[TimeRange]) -> bool:
    """Return whether a shot's keyframe, or any part of another hit, is in one of some shots."""
    if is_shot(record):
        return range_at(shots, record.time + _SLACK_SECONDS) is not None
    return any(start < record.end - _SLACK_SECONDS and record.start + _SLACK_SECONDS < end for start, end in shots)
