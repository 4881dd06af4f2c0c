"""Pages of a ranking, and the memory that lets the next page go on without a new search."""

import secrets
import threading
import time
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from rushes.errors import InvalidArgumentError
from rushes.search.ranking import SortKey, sort_key
from rushes.search.scoring import Scoring
from rushes.types.hits import Scored

MAX_HELD_HITS = 4000  # of one ranking


@dataclass(frozen=True)
class Cursor:
    """Where a page ended. It says enough to go on in a process that does not hold the ranking."""

    position: int  # how many hits came before
    ranking_id: str = ""
    last: SortKey | None = None  # of the page's last hit

    def bookmark(self) -> str:
        """Return all but the position, as text for a page token."""
        return "_".join(map(str, (self.ranking_id, *self.last))) if self.last else ""

    @classmethod
    def at(cls, position: int, bookmark: str) -> Self:
        """Return the cursor that gave a bookmark."""
        if not bookmark:
            return cls(position)
        try:
            ranking_id, score, run_id, keyframe_time, start = bookmark.split("_")
            return cls(position, ranking_id, (float(score), run_id, float(keyframe_time), float(start)))
        except ValueError:
            raise InvalidArgumentError("The page_token is damaged. Start again without it.") from None

    def position_in(self, hits: Sequence[Scored]) -> int:
        """Return where to go on in a new ranking, which may have gained or lost hits before the cursor."""
        if self.last is None:
            return self.position
        keys = list(map(sort_key, hits))
        if self.last not in keys:
            # Scores move a little with the size of the library, so the hit itself is a better guide than its score.
            for position, key in enumerate(keys, 1):
                if key[1:] == self.last[1:]:
                    return position
        return bisect_right(keys, self.last)


@dataclass(frozen=True)
class Page:
    """Some hits, as they are shown."""

    hits: list[Scored]
    warnings: tuple[str, ...]
    next: Cursor | None  # None on the last page


@dataclass(frozen=True)
class HeldRanking:
    """A stretch of a ranking, with all that is needed to cut pages from it."""

    first: int  # the position of its first hit
    hits: Sequence[Scored]
    is_complete: bool  # If so, no hit follows its last.
    scoring: Scoring
    warnings: tuple[str, ...]
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def window(self, position: int, size: int) -> Sequence[Scored] | None:
        """Return a page's hits and the one after them, if there is one; or None if the stretch does not reach."""
        start = position - self.first
        hits = self.hits[start : start + size + 1]
        return hits if start >= 0 and (len(hits) > size or self.is_complete) else None

    def page(self, position: int, size: int) -> Page:
        start = position - self.first
        hits = self.hits[start : start + size]
        shown = [(self.scoring.shown(score), self.scoring.tagged(score, record)) for score, record in hits]
        has_more = len(self.hits) > start + size
        return Page(shown, self.warnings, Cursor(position + size, self.id, sort_key(hits[-1])) if has_more else None)


class RankingCache:
    """Holds the latest rankings for a while, each for the caller who asked for it. Threads may share it."""

    def __init__(self, max_hits: int = 20_000, seconds: float = 600, clock: Callable[[], float] = time.monotonic):
        """`max_hits` bounds all the rankings together. Each is used for at most `seconds` after its search."""
        self._max_hits = max_hits
        self._seconds = seconds
        self._clock = clock
        self._lock = threading.Lock()
        self._rankings: OrderedDict[tuple[str, str], tuple[float, HeldRanking]] = OrderedDict()
        self._hits = 0

    def get(self, caller: str, ranking_id: str) -> HeldRanking | None:
        with self._lock:
            expiry, ranking = self._rankings.get((caller, ranking_id), (0, None))
        return ranking if self._clock() < expiry else None

    def put(self, caller: str, ranking: HeldRanking) -> None:
        """Hold a new ranking, and forget the oldest until the rest fit."""
        with self._lock:
            self._rankings[caller, ranking.id] = self._clock() + self._seconds, ranking
            self._hits += len(ranking.hits)
            while self._hits > self._max_hits:
                _, (_, oldest) = self._rankings.popitem(last=False)
                self._hits -= len(oldest.hits)
