"""Reads the few values in a container's header that FFmpeg does not report."""

import re
from dataclasses import dataclass
from typing import BinaryIO, Self

_HEAD_BYTES = 2**17
_MAX_BOXES = 16
_MAX_INDEX_BYTES = 2**27
# The key of a timecode component, and then its base (SMPTE ST 377-1).
_MXF_TIMECODE = re.compile(rb"\x0d\x01\x01\x01\x01\x01\x14\x00.{0,160}?\x15\x02\x00\x02(..)", re.DOTALL)
# A timecode sample description, up to its time scale and frame duration.
_QUICKTIME_TIMECODE = re.compile(rb"stsd.{12}tmcd.{16}(....)(....)", re.DOTALL)


@dataclass(frozen=True)
class RawHeader:
    timecode_base: int | None  # labels in a second of the timecode track
    is_webm: bool

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        file.seek(0)
        head, base = file.read(_HEAD_BYTES), None
        if match := _MXF_TIMECODE.search(head):
            base = int.from_bytes(match[1])
        elif match := _QUICKTIME_TIMECODE.search(_movie_box(file)):
            base = round(int.from_bytes(match[1]) / max(int.from_bytes(match[2]), 1))
        return cls(base, b"webm" in head[:64])


def _movie_box(file: BinaryIO) -> bytes:
    """Return the contents of a QuickTime file's `moov` box, or nothing if the file has none."""
    start, end = 0, file.seek(0, 2)
    for _ in range(_MAX_BOXES):
        file.seek(min(start, end))
        box = file.read(16)
        size = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
        if box[4:8] == b"moov":
            return file.read(min(size, _MAX_INDEX_BYTES))
        if not box[4:8].isalpha():
            break
        start += size
    return b""
