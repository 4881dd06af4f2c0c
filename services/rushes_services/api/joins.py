"""Answers a query with logic: finds the true matches of each part, and joins them in time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from rushes.search.parser import Join, Part
from rushes.types.arrays import Floats
from rushes.types.hits import KeyframeRecord, SegmentHit, Still
from rushes.types.search import SearchScope
from rushes_services.api.ranking import CutOff, Query, Row, listed

_MOST = 20_000  # matches of one part
_SLACK = 1e-3  # seconds

Matches = dict[str, list[Row]]  # by run; the scores are from a half to 1


class Joins:
    """A match is as good as its weakest part."""

    def __init__(self, understand: Callable[[Part], Query], *, by_video: bool) -> None:
        self._understand, self._by_video = understand, by_video
        self._warnings: list[str] = []

    def query(self, tree: Join, scope: SearchScope) -> Query:
        rows = [row for own in self._matches(tree, scope.at_any_length()).values() for row in _distinct(own)]
        return Query(listed(rows), CutOff(), lambda score: float(f"{score:.7g}"), warnings=tuple(self._warnings))

    def _matches(self, tree: Part | Join, scope: SearchScope) -> Matches:
        if isinstance(tree, Part):
            return self._of_part(tree, scope)
        left = self._matches(tree.left, scope)
        right = self._matches(tree.right, scope if tree.how == "OR" else scope.within(left))
        if tree.how == "OR":
            return {run: [*left.get(run, ()), *right.get(run, ())] for run in left | right}
        joined = {run: list(self._joined(tree, own, right.get(run, []))) for run, own in left.items()}
        return {run: own for run, own in joined.items() if own}

    def _of_part(self, part: Part, scope: SearchScope) -> Matches:
        query, depth = self._understand(part), 500
        self._warnings += query.warnings
        while len(rows := query.find(scope, depth)) == depth and rows[-1][0] > query.cut_off.bar:
            if depth == _MOST:
                self._warnings.append(f"{part.words!r} is so common that only its best {_MOST:,} matches were joined.")
                break
            depth = min(8 * depth, _MOST)
        found: Matches = defaultdict(list)
        for score, entry in rows:
            if query.cut_off.passes(score, entry):
                found[entry.run_id].append((max(query.chance(score), 0.5), query.tagged(score, entry)))
        return found

    def _joined(self, join: Join, left: list[Row], right: list[Row]) -> Iterator[Row]:
        if join.how == "THEN":
            yield from _in_turn(left, right, join.gap)
            return
        scores, starts, ends, _ = _columns(right := list(_distinct(right)))
        for score, entry in _distinct(left):
            partners = np.flatnonzero((starts < entry.end - _SLACK) & (ends > entry.start + _SLACK))
            if self._by_video and right and not len(partners):  # Anywhere in it will do.
                partners = np.argsort(-scores)[:1]
            if join.how == "AND":
                yield from ((min(score, right[at][0]), _merged(entry, right[at][1], in_turn=False)) for at in partners)
            elif not len(partners):
                yield score, entry


def _in_turn(left: list[Row], right: list[Row], most: float) -> Iterator[Row]:
    """Each of the right with the best that it follows. Within one shot, their keyframes give the order."""
    scores, starts, ends, times = _columns(left)
    for score, entry in right:
        same = (starts == entry.start) & (ends == entry.end) & (times < entry.time)
        gaps = np.where(same, entry.time - times, entry.start - ends)
        if (fits := (same | ((starts < entry.start) & (ends < entry.end))) & (gaps <= most + _SLACK)).any():
            earlier = left[np.argmax(np.where(fits, np.minimum(scores, score) + 1e-9 * starts, -math.inf))]
            yield min(score, earlier[0]), _merged(earlier[1], entry, in_turn=True)


def _columns(rows: list[Row]) -> Floats:
    return np.reshape([(score, entry.start, entry.end, entry.time) for score, entry in rows], (-1, 4)).T


def _merged(one: KeyframeRecord, other: KeyframeRecord, *, in_turn: bool) -> SegmentHit:
    """From the start of one to the end of the other; or what they share, if anything."""
    first, end = one, other.end if in_turn else one.end
    if not in_turn and max(one.start, other.start) < min(one.end, other.end):
        first, end = max(one, other, key=lambda entry: entry.start), min(one.end, other.end)
    stills = {still.time: still for entry in (one, other) for still in _evidence(entry)}
    tags = {tag.name: tag for tag in (*other.concepts, *one.concepts)}
    return replace(
        SegmentHit.of(first),
        words=tuple(dict.fromkeys(quote for entry in (one, other) for quote in SegmentHit.of(entry).words)),
        sources=tuple(dict.fromkeys(source for entry in (one, other) for source in SegmentHit.of(entry).sources)),
        end=end,
        concepts=tuple(sorted(tags.values(), key=lambda tag: -tag.score)),
        evidence=tuple(stills[time] for time in sorted(stills)),
    )


def _evidence(entry: KeyframeRecord) -> tuple[Still, ...]:
    own = (Still(entry.keyframe, entry.time, entry.timecode),) if entry.keyframe else ()
    return SegmentHit.of(entry).evidence or own


def _distinct(rows: list[Row]) -> Iterable[Row]:
    """The best row of each range; and of equals, the shortest range first."""
    best: dict[tuple[float, float], Row] = {}
    for score, entry in sorted(rows, key=lambda row: (-row[0], row[1].end - row[1].start)):
        best.setdefault((entry.start, entry.end), (score, entry))
    return best.values()
