"""Cuts pages from a ranking, so that together they have each hit once.

A later page has the best hits that no earlier page had. Its cursor says which those were, so any process can go on,
whatever has happened to the library. A process that still holds the ranking does so without a new search.
"""

import hashlib
import re
import secrets
import threading
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol, Self

from rushes.errors import InvalidArgumentError
from rushes.search.facets import FacetCounts
from rushes.search.query import Unit
from rushes.search.ranking import identity
from rushes.search.shaping import is_shot
from rushes.search.tags import TagFilter
from rushes.types.hits import KeyframeRecord, Scored

MAX_HELD_HITS = 4000  # of one ranking

_DIGEST_BYTES = 8
_MAX_CARRIED_BYTES = 4096 * _DIGEST_BYTES  # A token carries no more digests than these, and the rest are stored.
_BOOKMARK = re.compile(r"([0-9a-f]{16})((?:\.[0-9a-f]{24}){0,2000})~([A-Za-z0-9_-]{0,44000}={0,2})")


class DigestStore(Protocol):
    """Keeps, for every process, the digests that would make a page token too long."""

    def put(self, digests: bytes) -> str:
        """Store some digests, and return their name, which is 24 hexadecimal digits."""

    def get(self, name: str) -> bytes | None:
        """Return the digests of that name, or None if they have made way for newer ones."""


@dataclass(frozen=True)
class Cursor:
    """Says where a page ended, and which hits have been shown."""

    position: int = 0  # how many hits came before
    shown: bytes = b""  # their digests, in the order in which they were shown
    search_id: str = field(default_factory=lambda: secrets.token_hex(8))
    stored: tuple[str, ...] = ()  # the names under which the first of those digests are stored

    def bookmark(self, store: DigestStore) -> str:
        """Return all but the position as text for a page token, and store the digests that do not fit."""
        names = list(self.stored)
        carried = self.shown[len(names) * _MAX_CARRIED_BYTES :]
        while len(carried) > _MAX_CARRIED_BYTES:
            names.append(store.put(carried[:_MAX_CARRIED_BYTES]))
            carried = carried[_MAX_CARRIED_BYTES:]
        return ".".join([self.search_id, *names]) + "~" + urlsafe_b64encode(carried).decode()

    @classmethod
    def at(cls, position: int, bookmark: str, store: DigestStore) -> Self:
        """Return the cursor that gave a bookmark."""
        if not bookmark:
            return cls(position)
        parts = _BOOKMARK.fullmatch(bookmark)
        if not parts or len(parts[3]) % 4:
            raise InvalidArgumentError("The page_token is damaged. Start again without it.")
        names = tuple(parts[2].split(".")[1:])
        shown = []
        for name in names:
            digests = store.get(name)
            if digests is None:
                raise InvalidArgumentError("These results are too old to go on with. Search again.")
            shown.append(digests)
        return cls(position, b"".join([*shown, urlsafe_b64decode(parts[3])]), parts[1], names)


@dataclass(frozen=True)
class Page:
    """Holds some hits, as they are shown."""

    hits: list[Scored]
    warnings: tuple[str, ...]
    next: Cursor | None  # None on the last page
    other_uses: Sequence[Sequence[Scored]] = ()  # of each hit
    facets: FacetCounts | None = None


@dataclass(frozen=True)
class HeldRanking:
    """Holds the best hits that had not been shown at one cursor, with all that is needed to cut pages from them."""

    hits: Sequence[Scored]
    is_complete: bool  # If so, no hit follows its last.
    unit: Unit
    tags: TagFilter
    warnings: tuple[str, ...]
    shown: bytes  # the digests of the hits that it leaves out
    other_uses: Mapping[KeyframeRecord, Sequence[Scored]] = field(default_factory=dict)  # of the hits that have any

    def window(self, cursor: Cursor, size: int) -> list[Scored] | None:
        """Return the hits of the page at a cursor and the one after them, or None if this ranking cannot tell."""
        if not cursor.shown.startswith(self.shown):  # An earlier page is asked for again.
            return None
        hits = []
        for hit in unseen(self.hits, cursor.shown[len(self.shown) :], self.unit):
            hits.append(hit)
            if len(hits) > size:
                return hits
        return hits if self.is_complete else None

    def page(self, window: Sequence[Scored], cursor: Cursor, size: int) -> Page:
        """Return the page that a window's first hits make."""
        hits = window[:size]
        other_uses = [self.other_uses.get(record, ()) for _, record in hits]
        following = None
        if len(window) > size:
            shown = cursor.shown + digests_of(chain(hits, *other_uses), self.unit)
            following = Cursor(cursor.position + size, shown, cursor.search_id, cursor.stored)
        return Page(self._as_shown(hits), self.warnings, following, list(map(self._as_shown, other_uses)))

    def _as_shown(self, hits: Sequence[Scored]) -> list[Scored]:
        return [(_rounded(score), self.tags.tagged(score, record)) for score, record in hits]


def _rounded(score: float) -> float:
    """Return a score without the noise of single precision. A small one keeps its digits, and so its order."""
    return float(f"{min(score, 1):.7g}")


def digests_of(hits: Iterable[Scored], unit: Unit) -> bytes:
    """Return the digests by which some hits are known on later pages."""
    return b"".join(digest for _, record in hits for digest in _digests(record, unit))


def unseen(hits: Iterable[Scored], shown: bytes, unit: Unit) -> Iterator[Scored]:
    """Yield the hits that have none of the digests in `shown`."""
    digests = {shown[start : start + _DIGEST_BYTES] for start in range(0, len(shown), _DIGEST_BYTES)}
    return (hit for hit in hits if not digests or digests.isdisjoint(_digests(hit[1], unit)))


def _digests(record: KeyframeRecord, unit: Unit) -> Iterator[bytes]:
    """Yield a hit's digests. They name no run or score, which indexing changes.

    A shot is known by its keyframe too, since an editor may move its start.
    """
    names = [identity(record, unit)]
    if unit is not Unit.VIDEO and is_shot(record):
        names.append(f"{record.video_id} keyframe {record.time:f}")
    return (hashlib.blake2b(name.encode(), digest_size=_DIGEST_BYTES).digest() for name in names)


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

    def get(self, caller: str, search_id: str) -> HeldRanking | None:
        with self._lock:
            expiry, ranking = self._rankings.get((caller, search_id), (0, None))
        return ranking if self._clock() < expiry else None

    def put(self, caller: str, search_id: str, ranking: HeldRanking) -> None:
        """Hold a search's latest ranking, and forget the oldest of others until the rest fit."""
        with self._lock:
            if replaced := self._rankings.pop((caller, search_id), None):
                self._hits -= _weight(replaced[1])
            self._rankings[caller, search_id] = self._clock() + self._seconds, ranking
            self._hits += _weight(ranking)
            while self._hits > self._max_hits:
                _, (_, oldest) = self._rankings.popitem(last=False)
                self._hits -= _weight(oldest)


def _weight(ranking: HeldRanking) -> int:
    """Return a ranking's size in hits. A hit takes about as much memory as 1,000 bytes of digests."""
    return len(ranking.hits) + sum(map(len, ranking.other_uses.values())) + len(ranking.shown) // 1000
