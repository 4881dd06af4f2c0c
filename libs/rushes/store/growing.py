"""Reads a file while another program is still writing it."""

import hashlib
import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from rushes.errors import BadMediaError, MediaAwayError
from rushes.store.files import MediaFile
from rushes.types.recordings import Landmark

_PIECE_BYTES = 2**20
_LANDMARK_BYTES = 4096
_HEAD_BYTES = 2**16
_POLL_SECONDS = 0.1
_MXF_HEADER = bytes.fromhex("060e2b34020501010d0102010102")  # The next byte is 4 once the header is final.
_TRANSPORT_PACKETS = ((0, 188), (4, 192))  # where the first sync byte is, and how far apart they are


def may_be_followed(file: MediaFile) -> bool:
    """Return whether a file begins as one does that can be read before it is finished."""
    head = file.read_at(0, _HEAD_BYTES)
    if head.startswith(_MXF_HEADER):
        return head[len(_MXF_HEADER) :][:1] != b"\4"
    is_transport_stream = any(head[first::step][:5] == b"G" * 5 for first, step in _TRANSPORT_PACKETS)
    return is_transport_stream or (head[4:8] == b"ftyp" and b"mvex" in head)


def has_landmark(file: MediaFile, landmark: Landmark | None) -> bool:
    """Return whether a file is still the one that was being followed. One that is gone is not."""
    with suppress(BadMediaError):
        file.check_readable()
        if landmark is None:
            return True
        length = min(landmark.offset, _LANDMARK_BYTES)
        return _landmark(landmark.offset, file.read_at(landmark.offset - length, length)) == landmark
    return False


class GrowingFile:
    """Gives a file's bytes as they are written, until it has stood still for `settle` seconds or is overwritten."""

    def __init__(self, path: Path, settle: float, checkpoint: Callable[[], None]) -> None:
        self._path, self._settle, self._checkpoint = path, settle, checkpoint
        self._offset = 0
        self._tail = b""
        self.written = 0.0  # the file's modification time, when it was last read

    @property
    def landmark(self) -> Landmark:
        return _landmark(self._offset, self._tail)

    def pieces(self) -> Iterator[bytes]:
        try:
            with io.FileIO(self._path) as file:
                yield from self._follow(file.fileno())
        except OSError as error:
            raise MediaAwayError(f"it cannot be read ({error.strerror}).") from error

    def _follow(self, descriptor: int) -> Iterator[bytes]:
        grew = time.monotonic()
        while True:
            self._checkpoint()
            data = os.pread(descriptor, len(self._tail) + _PIECE_BYTES, self._offset - len(self._tail))
            # A writer may go back to its header, but never to what it wrote last.
            if not data.startswith(self._tail) and self._offset > _HEAD_BYTES:
                return
            if piece := data[len(self._tail) :]:
                self._offset, self._tail = self._offset + len(piece), data[-_LANDMARK_BYTES:]
                self.written = os.fstat(descriptor).st_mtime
                yield piece
                grew = time.monotonic()
            elif time.monotonic() - grew > self._settle:
                return
            else:
                time.sleep(_POLL_SECONDS)


def _landmark(offset: int, tail: bytes) -> Landmark:
    return Landmark(offset, hashlib.sha256(tail).hexdigest()[:16])
