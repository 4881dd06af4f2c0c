"""Defines a camera's clip, and reads its files as one run of bytes."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate, pairwise
from typing import BinaryIO

from rushes.readers import RangeReader, Stream
from rushes.store.cards.folders import Place, card_of, on_near_cards
from rushes.store.files import MediaFile, Stat, written
from rushes.store.s3 import SCHEME
from rushes.types.formats import Layout, Part
from rushes.types.metadata import Metadata

MISSING_PART = "Only a part of this clip is here. Copy the card that has the rest beside this one, and index both."

_REEL_IN_NAME = re.compile(r"[A-Z]\d{3}(?=_?[A-Z]\d{3})")  # as in A001C003_260301AB
_MAX_TEXT_CHARACTERS = 1000


@dataclass(frozen=True)
class ClipDetails:
    """What a card says of a clip."""

    metadata: Metadata
    recorded: date | None


@dataclass(frozen=True)
class Clip:
    file: MediaFile  # all of it
    details: ClipDetails


def details(
    name: str, root: Place | None, title: str = "", recorded: str = "", reel: str = "", **fields: str
) -> ClipDetails:
    """Return the details of a clip that the camera calls `name`. `recorded` is a local time, in ISO 8601.

    A reel that the card does not name is that in the clip's name, or else the folder that the card was copied to.
    """
    in_name = _REEL_IN_NAME.match(name)
    reel = reel or (in_name[0] if in_name else card_of(root)[0].name if root else "")
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(recorded[:10])
    given = {
        key.capitalize(): text[:_MAX_TEXT_CHARACTERS]
        for key, text in {"clip": name, "reel": reel, **fields}.items()
        if text
    }
    return ClipDetails(Metadata(title[:_MAX_TEXT_CHARACTERS], fields=given), day if day and day.year > 1970 else None)


def joined(parts: Sequence[Sequence[Place | None]], warnings: Iterable[str] = ()) -> MediaFile:
    """Return one file for a clip. Each part is its picture's file and then its sound files, of which some may lack."""
    files = tuple(tuple(place.readable if place else None for place in part) for part in parts)
    whole = JoinedFiles(files, tuple(dict.fromkeys(warnings)))
    return whole if len(whole.files) > 1 or whole.warnings else whole.files[0]


def numbered_parts(root: Place, parts_on: Callable[[Place], Mapping[int, Place]]) -> tuple[list[Place], list[str]]:
    """Return in order a clip's parts, which are numbered from 1, and a warning if some are plainly missing.

    `parts_on` gives those on one card. Other cards' count unless a number comes twice, as when two cameras have
    given the same name.
    """
    parts = dict(parts_on(root))
    elsewhere = [found for found in map(parts_on, on_near_cards(root)) if found] if parts else []
    has_rival = len({number for found in (parts, *elsewhere) for number in found}) < sum(map(len, (parts, *elsewhere)))
    for found in () if has_rival else elsewhere:
        parts |= found
    is_whole = sorted(parts) == list(range(1, len(parts) + 1))
    return [parts[number] for number in sorted(parts)], [] if is_whole else [MISSING_PART]


@dataclass(frozen=True)
class JoinedFiles:
    """A `MediaFile` whose bytes are those of several, end to end. It goes by the path of the first."""

    parts: tuple[tuple[MediaFile | None, ...], ...]
    warnings: tuple[str, ...] = ()
    is_one_stream: bool = False  # The parts are a transport stream that was cut anywhere, and mean nothing alone.

    @cached_property
    def files(self) -> list[MediaFile]:
        return [file for part in self.parts for file in part if file]

    @property
    def uri(self) -> str:
        return self.files[0].uri

    @property
    def path(self) -> str:
        return self.files[0].path

    @cached_property
    def layout(self) -> Layout:
        sizes = [[file.stat().size if file else 0 for file in part] for part in self.parts]
        if self.is_one_stream:
            sizes = [[sum(map(sum, sizes))]]
        return Layout(tuple(Part(picture, tuple(sounds)) for picture, *sounds in sizes), self.warnings)

    def stat(self) -> Stat:
        stats = [file.stat() for file in self.files]
        if len(stats) == 1:
            return stats[0]
        size = sum(stat.size for stat in stats)
        writes, changes = _digest(written(stat.stamp) for stat in stats), _digest(stat.stamp for stat in stats)
        return Stat(size, stats[0].modified, f"{size}:{writes}:{changes}")

    def fingerprint(self) -> str:
        if len(self.files) == 1:
            return self.files[0].fingerprint()
        if self.uri.startswith(SCHEME):
            return f"etag:{self.stat().stamp}"
        with self.open() as stream:
            return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}"

    def open(self) -> Stream:
        return Stream(_JoinedReader(self.files, self._starts))

    def read_at(self, offset: int, length: int) -> bytes:
        pieces = []
        for file, (start, end) in zip(self.files, pairwise(self._starts), strict=True):
            if offset < end and start < offset + length:
                first = max(offset, start)
                pieces.append(file.read_at(first - start, min(offset + length, end) - first))
        return b"".join(pieces)

    def check_readable(self) -> None:
        for file in self.files:
            file.check_readable()

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        return self.files[0].neighbours(prefix)

    def relative(self, path: str) -> MediaFile:
        return self.files[0].relative(path)

    def names(self) -> list[str]:
        return []

    @cached_property
    def _starts(self) -> list[int]:
        """Return where each file starts, and where the last ends."""
        return list(accumulate((file.stat().size for file in self.files), initial=0))


class _JoinedReader(RangeReader):
    """Keeps one file open at a time."""

    def __init__(self, files: Sequence[MediaFile], starts: Sequence[int]) -> None:
        super().__init__(self._read_from_one, starts[-1])
        self._files, self._starts = files, starts
        self._open: dict[int, BinaryIO] = {}  # by its place among the files

    def close(self) -> None:
        super().close()
        self._close_file()

    def _read_from_one(self, offset: int, length: int) -> bytes:
        if not length:
            return b""
        number = bisect_right(self._starts, offset) - 1
        if number not in self._open:
            self._close_file()
            self._open[number] = self._files[number].open()
        self._open[number].seek(offset - self._starts[number])
        return self._open[number].read(min(length, self._starts[number + 1] - offset))

    def _close_file(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


def _digest(values: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(values)).encode()).hexdigest()[:16]
