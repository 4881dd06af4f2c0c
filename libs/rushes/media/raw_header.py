"""Reads the few values in a container's header that FFmpeg does not report."""

import re
from dataclasses import dataclass
from typing import BinaryIO, Self

_HEAD_BYTES = 2**17
_ISO_TIME = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z"
_MXF_KEY = bytes.fromhex("060e2b34020501010d0102")  # of a partition
_MAX_BOXES = 16
_MAX_INDEX_BYTES = 2**27
# The key of a timecode component, and then its base (SMPTE ST 377-1).
_MXF_TIMECODE = re.compile(rb"\x0d\x01\x01\x01\x01\x01\x14\x00.{0,160}?\x15\x02\x00\x02(..)", re.DOTALL)
# A timecode sample description, up to its time scale and frame duration.
_QUICKTIME_TIMECODE = re.compile(rb"stsd.{12}tmcd.{16}(....)(....)", re.DOTALL)
# A package's creation date: a year, and then a byte each down to the quarters of milliseconds.
_MXF_PACKAGE_TIME = re.compile(rb"\x44\x05\x00\x08([\x07\x08].)([\x01-\x0c][\x01-\x1f]...)", re.DOTALL)
# Sony's cameras put the XML that describes a clip inside it too, with the local time.
_SONY_TIME = re.compile(rb'<CreationDate value="([\d-]{10})')


@dataclass(frozen=True)
class RawHeader:
    timecode_base: int | None  # labels in a second of the timecode track
    is_webm: bool
    package_time: str = ""  # when an MXF file's earliest package was made, in ISO 8601
    camera_time: str = ""  # in local time

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        file.seek(0)
        head, base = file.read(_HEAD_BYTES), None
        if match := _MXF_TIMECODE.search(head):
            base = int.from_bytes(match[1])
        elif match := _QUICKTIME_TIMECODE.search(_box(file, b"moov")):
            base = round(int.from_bytes(match[1]) / max(int.from_bytes(match[2]), 1))
        times = _MXF_PACKAGE_TIME.findall(head) if _MXF_KEY in head else []
        package_time = min((_ISO_TIME.format(int.from_bytes(year), *rest) for year, rest in times), default="")
        sony = _SONY_TIME.search(head) or _SONY_TIME.search(_box(file, b"meta"))
        return cls(base, b"webm" in head[:64], package_time, sony[1].decode() if sony else "")


def _box(file: BinaryIO, name: bytes) -> bytes:
    """Return the contents of one of a QuickTime file's outermost boxes, or nothing if the file has none."""
    start, end = 0, file.seek(0, 2)
    for _ in range(_MAX_BOXES):
        file.seek(min(start, end))
        box = file.read(16)
        size = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
        if box[4:8] == name:
            return file.read(min(size, _MAX_INDEX_BYTES))
        if not box[4:8].isalpha():
            break
        start += size
    return b""
