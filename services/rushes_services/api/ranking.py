"""Ranks shots or videos by their best keyframe, among those that the catalog says may be found."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from rushes.retrieve.margins import BENEFIT_OF_DOUBT
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.videos import Videos
from rushes.store.lance import Entry, Scope

Finder = Callable[[Scope, int], list[tuple[float, Entry]]]  # the best rows, up to a number

_NARROW = 2000  # videos; a filter that passes no more than this is given to the index as a list


@dataclass(frozen=True)
class CutOff:
    """What counts as a true match. By default, everything."""

    bar: float = -math.inf
    gist: frozenset[str] = frozenset()

    @property
    def floor(self) -> float:
        return self.bar - BENEFIT_OF_DOUBT if self.gist else self.bar

    def passes(self, score: float, entry: Entry) -> bool:
        return score > self.bar or (score > self.floor and self.gist <= {tag.name for tag in entry.concepts})


def rank(
    find: Finder, videos: Videos, wanted: VideoFilter, cut_off: CutOff, *, by_video: bool, count: int
) -> list[tuple[float, Entry]]:
    """The best `count` true matches, with their scores."""
    scope = Scope()
    if not by_video:
        scope = Scope(min_shot=wanted.min_duration, max_shot=wanted.max_duration)
        wanted = replace(wanted, min_duration=None, max_duration=None)
    if wanted != VideoFilter() and len(runs := videos.serving_runs(wanted, _NARROW + 1)) <= _NARROW:
        scope = replace(scope, runs=runs)

    depth = 4 * count
    while True:
        rows = sorted(find(scope, depth), key=lambda row: (-row[0], row[1].run_id, row[1].time))
        # Rows that tie with the last may have peers that were left out, and pages must agree on the order.
        sure_above = rows[-1][0] if len(rows) == depth else -math.inf
        serving = videos.still_serving(list({entry.run_id for _, entry in rows}), wanted)
        best: dict[object, tuple[float, Entry]] = {}
        for score, entry in rows:
            if score > sure_above and entry.run_id in serving and cut_off.passes(score, entry):
                best.setdefault(entry.video_id if by_video else (entry.video_id, entry.start), (score, entry))
        if len(best) >= count or sure_above <= cut_off.floor:
            return list(best.values())[:count]
        depth *= 4
