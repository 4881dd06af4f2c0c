"""Puts a retriever's true matches in order, with one hit for each shot, scene or video."""

import math
from dataclasses import dataclass

from rushes.detect.model import MATCH
from rushes.search.query import Unit
from rushes.search.retrievers import Retriever
from rushes.types.hits import METADATA, KeyframeRecord, NearMiss, Scored, SegmentHit
from rushes.types.search import SearchScope

_MIN_DEPTH = 40  # hits that are asked for; fewer cost as much


@dataclass(frozen=True)
class Ranking:
    """Holds the best hits of a search, in order."""

    hits: list[Scored]
    is_complete: bool  # If so, a deeper search would add nothing.


def sort_key(hit: Scored) -> tuple[float, str, float, float]:
    """Return the key that sorts hits best first, and equals in the same order every time."""
    score, record = hit
    return -score, record.run_id, record.time, record.start


def rank(
    retriever: Retriever,
    unit: Unit,
    scope: SearchScope,
    count: int,
    *,
    threshold: float = MATCH,
    near_misses: bool = False,
) -> Ranking:
    """Rank at least `count` hits, if there are as many, and any more that are found on the way.

    They are those over the threshold. With `near_misses` the others are ranked too, each as a NearMiss.
    """
    keyframes_per_hit = 4 if unit is Unit.VIDEO else 2
    depth = max(keyframes_per_hit * count, _MIN_DEPTH)
    lowest = -math.inf if near_misses else threshold
    while True:
        candidates = sorted(retriever.find(scope, depth), key=sort_key)
        # Those that tie with the last may have peers that were left out, and pages must agree on the order.
        sure_above = candidates[-1][0] if len(candidates) == depth else -math.inf
        best: dict[str, Scored] = {}
        for score, record in candidates:
            if score > max(lowest, sure_above) and scope.fits(record):
                best.setdefault(identity(record, unit), (score, record if score > threshold else NearMiss.of(record)))

        found_all = sure_above <= lowest
        if found_all or len(best) >= count:
            return Ranking(list(best.values()), is_complete=found_all and not retriever.stopped_early())
        depth *= 4


def identity(record: KeyframeRecord, unit: Unit) -> str:
    """Return what two records share if they are the same hit."""
    if unit is Unit.VIDEO:
        return record.video_id
    # A match in the metadata starts where the first shot does, and is not that shot.
    is_metadata = isinstance(record, SegmentHit) and record.sources == (METADATA,)
    return f"{record.video_id} {'metadata' if is_metadata else 'start'} {record.start:f}"
