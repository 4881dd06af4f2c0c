"""Gathers the hits that are the same footage, in different videos, into groups.

Embeddings alone cannot tell: one presenter on two days is as alike to them as two copies of one shot. So they only
choose the pairs whose keyframes are compared, and those must be the same frame.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from rushes.search.backend import Backend
from rushes.text import fold
from rushes.types.arrays import Floats, Pixels, Vectors
from rushes.types.hits import METADATA, PICTURE, KeyframeRecord, NearMiss, Scored, SegmentHit
from rushes.types.search import SearchScope

Group = list[Scored]  # a hit, and then its other uses

REACH = 50  # Copies score almost alike, so each is looked for within so many places of the one before it.
MAX_GROUP = 100  # hits; any further copies make another group
MAX_GROUPED = 4000  # the best hits; the time that grouping takes grows with the square of this

_MAX_TRIED = 3  # of the groups that look like a hit
_READER_THREADS = 8
_READ_SIDE = 1024  # pixels: the whole keyframe, since shrinking it in two steps would shift its edges
_WIDTH, _HEIGHT, _CELL = 64, 36, 2  # pixels
_MAX_CELL_DIFFERENCE = 6.0  # grey levels of 255. Copies of a frame differ by about 3, and other moments by over 10.


class CopyGrouper:
    """Groups the hits of one search. It can group any selection of them, and reads what it needs of each once."""

    def __init__(self, backend: Backend, scope: SearchScope, reach: int = REACH) -> None:
        self._backend = backend
        self._scope = scope
        self._reach = reach
        self._read: set[str] = set()
        self._vectors: list[Vectors] = []
        self._owners: list[KeyframeRecord] = []  # of those vectors
        self._lookalikes: defaultdict[str, dict[str, float]] = defaultdict(dict)  # cosines, by the keyframes' names
        self._thumbnails: dict[str, Floats | None] = {}
        self._verdicts: dict[tuple[str, str], bool] = {}

    def group(self, hits: Sequence[Scored]) -> tuple[list[Group], int]:
        """Return the groups in order of their first hits, and how many of the first no later hit could join."""
        self._find_lookalikes([record for _, record in hits[:MAX_GROUPED]])
        groups: list[Group] = []
        latest: dict[int, int] = {}  # for each group that is open, the place of its latest hit
        for place, hit in enumerate(hits):
            number = None
            if place < MAX_GROUPED and hit[1].keyframe in self._lookalikes:
                latest = {group: last for group, last in latest.items() if place - last <= self._reach}
                number = self._group_of(hit[1], groups, list(latest))
            if number is None:
                number = len(groups)
                groups.append([])
            groups[number].append(hit)
            latest[number] = place
            if len(groups[number]) == MAX_GROUP:
                del latest[number]
        still_open = [number for number, last in latest.items() if len(hits) - last <= self._reach]
        return groups, min(still_open, default=len(groups))

    def _group_of(self, record: KeyframeRecord, groups: Sequence[Group], numbers: Sequence[int]) -> int | None:
        """Return the number of the group, among some, of whose first hit a record is a copy."""
        cosines = self._lookalikes[record.keyframe]
        firsts = {number: groups[number][0][1] for number in numbers}
        alike = [number for number, first in firsts.items() if first.keyframe in cosines]
        alike.sort(key=lambda number: -cosines[firsts[number].keyframe])
        return next((number for number in alike[:_MAX_TRIED] if self._is_copy(firsts[number], record)), None)

    def _is_copy(self, first: KeyframeRecord, second: KeyframeRecord) -> bool:
        pair = first.keyframe, second.keyframe
        if pair not in self._verdicts:
            ours, theirs = self._thumbnails[first.keyframe], self._thumbnails[second.keyframe]
            self._verdicts[pair] = ours is not None and theirs is not None and is_same_frame(ours, theirs)
        if not self._verdicts[pair]:
            return False
        matched = _what_matched(first)
        return matched is not None and matched == _what_matched(second)

    def _find_lookalikes(self, records: Sequence[KeyframeRecord]) -> None:
        """Compare each new keyframe's vector with those of all the others, and read the pictures that are alike."""
        unread = {record.keyframe: record for record in records if record.keyframe not in self._read}
        self._read.update(unread)
        vectors = self._backend.index.vectors([record for record in unread.values() if record.keyframe], self._scope)
        new = [record for record in unread.values() if record.keyframe in vectors]
        if not new:
            return
        self._owners += new
        self._vectors += [vectors[record.keyframe] for record in new]
        matrix = np.array(self._vectors)
        cosines = matrix[-len(new) :] @ matrix.T
        is_alike = cosines >= self._backend.calibration.pictures.certain_copy
        for row, column, cosine in zip(*np.array(is_alike.nonzero()).tolist(), cosines[is_alike].tolist(), strict=True):
            ours, theirs = new[row], self._owners[column]
            if ours.video_id != theirs.video_id:
                self._lookalikes[ours.keyframe][theirs.keyframe] = cosine
                self._lookalikes[theirs.keyframe][ours.keyframe] = cosine
        self._read_thumbnails()

    def _read_thumbnails(self) -> None:
        lacking = self._lookalikes.keys() - self._thumbnails.keys()
        records = [record for record in self._owners if record.keyframe in lacking]
        with ThreadPoolExecutor(_READER_THREADS) as pool:
            for record, small in zip(records, pool.map(self._thumbnail, records), strict=True):
                self._thumbnails[record.keyframe] = small

    def _thumbnail(self, record: KeyframeRecord) -> Floats | None:
        try:
            return thumbnail(self._backend.catalog.grey_keyframe(record, _READ_SIDE, self._scope))
        except FileNotFoundError:  # Its video has just been deleted.
            return None


def remaining(groups: Sequence[Group], sift: Callable[[Iterable[Scored]], Iterable[Scored]]) -> list[Group]:
    """Return the groups with only the hits that `sift` lets through. The first that is left of each stands for it."""
    kept = set(map(id, sift(hit for group in groups for hit in group)))  # Records are slow to hash.
    sifted = ([hit for hit in group if id(hit) in kept] for group in groups)
    return [group for group in sifted if group]


def thumbnail(grey: Pixels) -> Floats:
    """Return a grey picture at the size at which frames are compared, less its mean."""
    small = np.asarray(Image.fromarray(grey).resize((_WIDTH, _HEIGHT), Image.Resampling.BILINEAR), np.float32)
    return small - small.mean()


def is_same_frame(ours: Floats, theirs: Floats) -> bool:
    """Return whether two thumbnails differ nowhere by more than compression and scaling make them.

    The cell that differs most decides, since a presenter's head is all that moves in a studio.
    """
    cells = np.abs(ours - theirs).reshape(_HEIGHT // _CELL, _CELL, _WIDTH // _CELL, _CELL).mean(axis=(1, 3))
    return bool(cells.max() <= _MAX_CELL_DIFFERENCE)


def _what_matched(record: KeyframeRecord) -> str | None:
    """Return what a copy must share besides its picture: the words, if they are the match. None if it has no copies."""
    hit = SegmentHit.of(record)
    if isinstance(record, NearMiss) or hit.sources[0] == METADATA:
        return None
    return "" if hit.sources[0] == PICTURE or not hit.words else fold(hit.words[0].text)
