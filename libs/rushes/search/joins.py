"""Answers a query with logic: finds the true matches of each leaf, and joins them in time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rushes.detect.model import MATCH
from rushes.search.query import Join, Leaf, Picture, Query
from rushes.search.retrievers import ListRetriever, Retriever
from rushes.types.arrays import Floats
from rushes.types.hits import KeyframeRecord, Scored, SegmentHit, Still
from rushes.types.search import SearchScope

MAX_MATCHES = 20_000  # of one leaf

_SLACK_SECONDS = 1e-3

_Matches = dict[str, list[Scored]]  # by run; the scores are from a half to 1


class Joiner:
    """Joins the matches of one query's leaves. A joined match is as good as its weakest part."""

    def __init__(self, retriever_for: Callable[[Leaf | Picture], Retriever], *, by_video: bool) -> None:
        self._retriever_for = retriever_for
        self._by_video = by_video
        self._warnings: list[str] = []

    def join(self, tree: Join, scope: SearchScope) -> Retriever:
        """Return a retriever over all the matches of a tree. Their parts may have any length."""
        by_run = self._matches(tree, scope.at_any_length())
        hits = [hit for matches in by_run.values() for hit in _distinct(matches)]
        return ListRetriever(hits, self._warnings)

    def _matches(self, tree: Query, scope: SearchScope) -> _Matches:
        if not isinstance(tree, Join):
            return self._true_matches(tree, scope)
        left = self._matches(tree.left, scope)
        if tree.operator == "OR":
            right = self._matches(tree.right, scope)
            return {run: left.get(run, []) + right.get(run, []) for run in left | right}
        right = self._matches(tree.right, scope.within(left))
        joined = {run: list(self._joined(tree, matches, right.get(run, []))) for run, matches in left.items()}
        return {run: matches for run, matches in joined.items() if matches}

    def _true_matches(self, leaf: Leaf | Picture, scope: SearchScope) -> _Matches:
        retriever = self._retriever_for(leaf)
        depth = 500
        while True:
            hits = retriever.find(scope, depth)
            if len(hits) < depth or hits[-1][0] <= MATCH:
                break
            if depth == MAX_MATCHES:
                part = repr(leaf.words) if isinstance(leaf, Leaf) else "The picture"
                self._warnings.append(f"{part} is so common that only its best {depth:,} matches were joined.")
                break
            depth = min(8 * depth, MAX_MATCHES)
        self._warnings += retriever.warnings

        by_run: _Matches = defaultdict(list)
        for score, record in hits:
            if score > MATCH:
                by_run[record.run_id].append((score, retriever.tags.tagged(score, record)))
        return by_run

    def _joined(self, join: Join, left: list[Scored], right: list[Scored]) -> Iterator[Scored]:
        """Join the matches of one run."""
        if join.operator == "THEN":
            yield from _in_turn(left, right, join.gap)
            return
        right = _distinct(right)
        scores, starts, ends, _ = _columns(right)
        for score, record in _distinct(left):
            overlapping = (starts < record.end - _SLACK_SECONDS) & (ends > record.start + _SLACK_SECONDS)
            partners = np.flatnonzero(overlapping)
            if self._by_video and not len(partners):  # Anywhere in the video will do.
                partners = np.argsort(-scores)[:1]
            if join.operator == "AND":
                for partner_score, partner in (right[place] for place in partners):
                    yield min(score, partner_score), _shared(record, partner)
            elif not len(partners):
                yield score, record


def _in_turn(left: list[Scored], right: list[Scored], max_gap: float) -> Iterator[Scored]:
    """Join each match on the right with the best that it follows. Within one shot, their keyframes give the order."""
    scores, starts, ends, times = _columns(left)
    for score, record in right:
        earlier_in_shot = (starts == record.start) & (ends == record.end) & (times < record.time)
        earlier_range = (starts < record.start) & (ends < record.end)
        gaps = np.where(earlier_in_shot, record.time - times, record.start - ends)
        followed = (earlier_in_shot | earlier_range) & (gaps <= max_gap + _SLACK_SECONDS)
        if followed.any():
            merit = np.minimum(scores, score) + 1e-9 * starts  # Of equals, the latest wins.
            earlier_score, earlier = left[np.argmax(np.where(followed, merit, -math.inf))]
            yield min(score, earlier_score), _combined(earlier, record, starts_with=earlier, end=record.end)


def _columns(hits: list[Scored]) -> Floats:
    """Return the scores, starts, ends and keyframe times, as an array of shape (4, n)."""
    return np.reshape([(score, record.start, record.end, record.time) for score, record in hits], (-1, 4)).T


def _shared(left: KeyframeRecord, right: KeyframeRecord) -> SegmentHit:
    """Return the range that two matches share; or, if they share none, that of the left."""
    if max(left.start, right.start) >= min(left.end, right.end):
        return _combined(left, right, starts_with=left, end=left.end)
    later = right if right.start > left.start else left
    return _combined(left, right, starts_with=later, end=min(left.end, right.end))


def _combined(left: KeyframeRecord, right: KeyframeRecord, starts_with: KeyframeRecord, end: float) -> SegmentHit:
    """Return a hit with the words, sources, tags and stills of both matches."""
    first, second = SegmentHit.of(left), SegmentHit.of(right)
    stills = {still.time: still for still in _evidence(first) + _evidence(second)}
    tags = {tag.name: tag for tag in second.concepts + first.concepts}
    return replace(
        SegmentHit.of(starts_with),
        end=end,
        words=tuple(dict.fromkeys(first.words + second.words)),
        sources=tuple(dict.fromkeys(first.sources + second.sources)),
        concepts=tuple(sorted(tags.values(), key=lambda tag: -tag.score)),
        evidence=tuple(stills[time] for time in sorted(stills)),
    )


def _evidence(hit: SegmentHit) -> tuple[Still, ...]:
    if hit.evidence or not hit.keyframe:
        return hit.evidence
    return (Still(hit.keyframe, hit.time, hit.timecode),)


def _distinct(hits: list[Scored]) -> list[Scored]:
    """Return the best hit of each range, best first; and of equals, the shortest first."""
    best: dict[tuple[float, float], Scored] = {}
    for score, record in sorted(hits, key=lambda hit: (-hit[0], hit[1].end - hit[1].start)):
        best.setdefault((record.start, record.end), (score, record))
    return list(best.values())
