"""Gives media files as streams whose failures no decoder can swallow."""

import io
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING

from rushes.errors import RushesError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

READ_AHEAD = 8 * 2**20


class Reader(io.RawIOBase):
    """A raw file that remembers its first failure. It has no descriptor, so no library can read around it."""

    failure: RushesError | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self.failure:
            raise self.failure
        try:
            return self._fill(memoryview(buffer))
        except RushesError as error:
            self.failure = error
            raise

    def readall(self) -> bytes:
        """Read the rest in large pieces. The base class's are so small that S3 would get thousands of requests."""
        return b"".join(iter(partial(self.read, READ_AHEAD), b""))

    def _fill(self, buffer: memoryview) -> int:
        """Read into the buffer from the current position, and return how many bytes came."""
        raise NotImplementedError


class LocalReader(Reader):
    def __init__(self, file: io.FileIO, reading: Callable[[], AbstractContextManager[None]]) -> None:
        self._file = file
        self._reading = reading
        self.name = str(file.name)  # FFmpeg takes the extension as a hint of the format.

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def close(self) -> None:
        super().close()
        with suppress(OSError):  # Nothing was written, so nothing is lost.
            self._file.close()

    def _fill(self, buffer: memoryview) -> int:
        with self._reading():
            return self._file.readinto(buffer)


class RangeReader(Reader):
    """Anything that can be fetched by range, as a standard file. FFmpeg and Pillow refuse obstore's own reader."""

    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch = fetch
        self._size = size
        self._position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def _fill(self, buffer: memoryview) -> int:
        length = max(min(len(buffer), self._size - self._position), 0)
        data = self._fetch(self._position, length)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class Stream(io.BufferedReader):
    """A buffered file whose `with` block ends in its reader's failure, whatever became of that inside the block."""

    def __init__(self, reader: Reader, buffer_size: int = io.DEFAULT_BUFFER_SIZE) -> None:
        super().__init__(reader, buffer_size)
        self._reader = reader

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if self._reader.failure and isinstance(error, Exception | None):
            raise self._reader.failure
