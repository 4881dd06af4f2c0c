"""Keeps the inverted file of keypoints, as sorted segments on this machine's disk that are merged as they grow.

It is only a cache of the blobs. Any process may bring it up to date, and deleting it costs only time.
"""

import fcntl
import json
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from rushes.types.postings import MAX_FRAMES, Postings
from rushes.types.stored import from_fields, stored, stored_names, to_fields

_MAX_POSTINGS = 24_000_000  # A merge holds about forty bytes for each.
_MERGE_FACTOR = 8  # segments of a size that are merged into one


@stored("source first count")
@dataclass(frozen=True)
class Piece:
    """Some of one video's keypoint frames."""

    source: str  # the folder of its keypoints
    first: int
    count: int


@dataclass(frozen=True)
class Segment:
    postings: Postings
    pieces: Sequence[Piece]  # whose keypoint frames, in order, are those of the postings

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *(piece.count for piece in self.pieces)])

    def frame(self, number: int) -> tuple[str, int]:
        at = int(np.searchsorted(self.starts, number, "right")) - 1
        return self.pieces[at].source, self.pieces[at].first + number - int(self.starts[at])


class InvertedFile:
    def __init__(self, folder: Path) -> None:
        self._folder, self._opened = folder, dict[str, Segment]()

    def covering(self, sources: Collection[str], read: Callable[[str], Iterator[Segment]]) -> list[Segment]:
        """Return segments that hold these sources, and perhaps some that have gone. `read` gives a new source's."""
        if not (sources or self._folder.exists()):
            return []
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                names = json.loads((self._folder / "segments.json").read_text())
                self._opened = {name: self._opened.get(name) or self._open(name) for name in names}
            except (FileNotFoundError, ValueError, EOFError):  # It is new, or a power cut has torn it.
                self._opened = {}
            known = {piece.source for segment in self._opened.values() for piece in segment.pieces}
            waiting: list[Segment] = []
            for source in sorted(set(sources) - known):
                waiting += read(source)
                waiting_postings = sum(len(segment.postings.owners) for segment in waiting)
                if waiting_postings > _MAX_POSTINGS / _MERGE_FACTOR or len(waiting) > 200:
                    self._replace([], waiting, sources)
                    waiting = []
            self._replace([], waiting, sources)
            while due := self._due_for_merge(sources):
                self._replace(due, [self._opened[name] for name in due], sources)
            return list(self._opened.values())

    def _due_for_merge(self, sources: Collection[str]) -> list[str]:
        """Return the segments to merge next: one that is mostly dead, or several of a size."""
        for name, segment in self._opened.items():
            if 2 * sum(piece.source in sources for piece in segment.pieces) <= len(segment.pieces):
                return [name]
        sizes = {name: len(segment.postings.owners) for name, segment in self._opened.items()}
        small = sorted((name for name in sizes if sizes[name] < _MAX_POSTINGS / 2), key=sizes.__getitem__)
        for _, alike in groupby(small, key=lambda name: int(np.log(sizes[name] + 10**5) / np.log(_MERGE_FACTOR))):
            if len(names := list(alike)) >= _MERGE_FACTOR:
                return names[:_MERGE_FACTOR]
        return []

    def _replace(self, old: Sequence[str], parts: Sequence[Segment], sources: Collection[str]) -> None:
        """Replace the `old` segments with `parts`. The change is atomic, since only what is listed counts."""
        if not parts:
            return
        opened = {name: segment for name, segment in self._opened.items() if name not in old}
        for segment in _merged(parts, sources):
            folder = self._folder / secrets.token_hex(8)
            folder.mkdir()
            for column, values in to_fields(segment.postings).items():
                np.save(folder / column, values)
            (folder / "pieces.json").write_text(json.dumps([to_fields(piece) for piece in segment.pieces]))
            opened[folder.name] = self._open(folder.name)
        draft = self._folder / "draft.json"
        draft.write_text(json.dumps(list(opened)))
        draft.replace(self._folder / "segments.json")
        self._opened = opened
        for stray in (path for path in self._folder.iterdir() if path.is_dir() and path.name not in opened):
            shutil.rmtree(stray)

    def _open(self, name: str) -> Segment:
        folder, columns = self._folder / name, stored_names(Postings).values()
        arrays = {column: np.asarray(np.load(folder / f"{column}.npy", "r")) for column in columns}
        pieces = json.loads((folder / "pieces.json").read_text())
        return Segment(from_fields(Postings, arrays), [from_fields(Piece, piece) for piece in pieces])


def _merged(parts: Sequence[Segment], sources: Collection[str]) -> Iterator[Segment]:
    """Merge segments into as few as have room, leaving out the sources that have gone."""
    pieces: list[Piece] = []
    renumbered: list[tuple[Postings, np.ndarray]] = []
    for index, part in enumerate(parts):
        alive = np.repeat([piece.source in sources for piece in part.pieces], [piece.count for piece in part.pieces])
        first = sum(piece.count for piece in pieces)
        renumbered.append((part.postings, np.where(alive, first + alive.cumsum() - 1, -1)))
        pieces += [piece for piece in part.pieces if piece.source in sources]
        size = sum(len(postings.owners) for postings, _ in renumbered)
        keypoint_frames = sum(piece.count for piece in pieces)
        is_last = index == len(parts) - 1
        if is_last or size > _MAX_POSTINGS / 2 or keypoint_frames + parts[index + 1].starts[-1] > MAX_FRAMES:
            yield from [Segment(Postings.merged(renumbered), pieces)] if pieces else ()
            pieces, renumbered = [], []
