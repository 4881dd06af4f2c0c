"""Reads media files where they lie, on a disk or in a bucket. Rushes never writes to them."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Protocol
from urllib.parse import unquote_to_bytes

import obstore
from obstore.exceptions import (
    GenericError,
    InvalidPathError,
    PermissionDeniedError,
    PreconditionError,
    UnauthenticatedError,
)
from obstore.store import S3Store

from rushes.errors import BadMediaError, InvalidArgumentError, MediaAwayError, RushesError, UnavailableError
from rushes.store import s3
from rushes.store.listings import names_starting

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer
    from obstore import GetOptions

_MAX_NEIGHBOURS = 1000
_READ_AHEAD = 8 * 2**20
_MISSING = "there is no such file. If it has moved, index it at its new place."
_FORBIDDEN = "Rushes is not allowed to read it. Check its permissions."
_ARCHIVED = "it is archived in S3. Restore it, so that Rushes can read it."
_OVERWRITTEN = "it was overwritten while it was being read. Put it back, or index the new file."


@dataclass(frozen=True)
class Stat:
    size: int
    modified: date
    stamp: str  # differs whenever the bytes may differ


class MediaFile(Protocol):
    """A video or a photo that can be read, wherever it lies.

    Each method raises MediaAwayError if the file is missing, forbidden, archived or on a failing disk, and
    UnavailableError if S3 as a whole does not answer.
    """

    @property
    def uri(self) -> str:
        """Return the exact address, by which the file can be found again."""

    @property
    def path(self) -> str:
        """Return the path as it is shown to people."""

    def stat(self) -> Stat: ...

    def fingerprint(self) -> str:
        """Return a text that is equal for two files only if their bytes are. This may read the whole file."""

    def open(self) -> BinaryIO:
        """Open the file for a `with` block.

        After a read has failed, every later read raises the same error, and so does the end of the block. So a
        decoder that swallows the error cannot pass it off as damage or as the end of the file.
        """

    def read_at(self, offset: int, length: int) -> bytes:
        """Return `length` bytes, or fewer where the file ends, with one read and no read-ahead."""

    def check_readable(self) -> None:
        """Read one byte. `stat` proves less: it succeeds for a file that is archived or forbidden."""

    def neighbours(self, prefix: str) -> Mapping[str, "MediaFile"]:
        """Return by name the files in its folder that start with `prefix`, or none if it cannot be listed."""


def media_file(uri: str, access: s3.S3Access) -> MediaFile:
    """Return the file at an absolute path, a file:// URI or an s3:// URI."""
    if uri.startswith(s3.SCHEME) and all(s3.split(uri)):
        return S3File(uri, access)
    path = _local_path(uri)
    if path is None:
        raise InvalidArgumentError(f"{uri!r} is not an absolute path, a file:// URI or s3://bucket/key.")
    return LocalFile(path)


def is_missing(file: MediaFile) -> bool:
    """Return True only if the file is surely not there. One that cannot be read may still be."""
    try:
        file.stat()
    except BadMediaError as error:
        return isinstance(error.__cause__, FileNotFoundError)
    return False


def exact_path(uri: str) -> str:
    """Return the path that leads to a file. Its `path` is for showing, and spells out bytes that are not UTF-8."""
    return str(_local_path(uri) or uri)


def _local_path(uri: str) -> Path | None:
    if uri.startswith("file:///"):
        uri = os.fsdecode(unquote_to_bytes(uri.removeprefix("file://")))
    return Path(os.path.normpath(uri)) if Path(uri).is_absolute() and "\0" not in uri else None


@dataclass(frozen=True)
class LocalFile:
    location: Path

    @property
    def uri(self) -> str:
        return self.location.as_uri()

    @property
    def path(self) -> str:
        return os.fsencode(self.location).decode(errors="backslashreplace")

    def stat(self) -> Stat:
        with self._reading():
            status = self.location.stat()
        if not stat.S_ISREG(status.st_mode):
            raise BadMediaError("it is a folder, a pipe or a device, not a file.")
        # A copying tool may put the old modification time back; it cannot do that to the change time.
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        return Stat(status.st_size, datetime.fromtimestamp(status.st_mtime, UTC).astimezone().date(), stamp)

    def fingerprint(self) -> str:
        # Every byte counts: at a constant bit rate, a corrected master keeps its size, head and tail.
        with self._reading(), self.location.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"

    def open(self) -> BinaryIO:
        with self._reading():
            file = io.FileIO(self.location)
        return _Stream(_LocalReader(file, self._reading))

    def read_at(self, offset: int, length: int) -> bytes:
        self.stat()  # Opening a pipe would wait for ever.
        with self._reading(), io.FileIO(self.location) as file:
            return os.pread(file.fileno(), length, offset)

    def check_readable(self) -> None:
        self.read_at(0, 1)

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        return {name: LocalFile(self.location.with_name(name)) for name in names_starting(self.location.parent, prefix)}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise MediaAwayError(_MISSING) from error
        except PermissionError as error:
            raise MediaAwayError(_FORBIDDEN) from error
        except OSError as error:
            raise MediaAwayError(f"it cannot be read ({error.strerror}). Check the path and the disk.") from error


@dataclass(frozen=True)
class S3File:
    uri: str
    access: s3.S3Access

    @property
    def path(self) -> str:
        return self.uri

    def stat(self) -> Stat:
        with self._reading() as (bucket, key):
            head = obstore.head(bucket, key)
        return Stat(head["size"], head["last_modified"].date(), f"{head['size']}:{head['e_tag']}")

    def fingerprint(self) -> str:
        return f"etag:{self.stat().stamp}"  # S3 has read every byte, so there is no need to fetch them.

    def open(self) -> BinaryIO:
        with self._reading() as (bucket, key):
            head = obstore.head(bucket, key)
        return _Stream(_S3Reader(partial(self._fetch, etag=head["e_tag"]), head["size"]), _READ_AHEAD)

    def read_at(self, offset: int, length: int) -> bytes:
        return self._fetch(offset, length, etag=None)

    def check_readable(self) -> None:
        self.read_at(0, 1)

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        """Return the objects that start with `prefix`. Case matters, since a bucket is listed only from a key on."""
        (bucket, key), place = s3.split(self.uri), self.uri.rpartition("/")[0]
        folder = key[: key.rfind("/") + 1]
        with suppress(PermissionDeniedError, InvalidPathError, ValueError):
            first = (folder + prefix).rstrip("/")
            pages = s3.open_bucket(self.access, bucket).list(folder or None, offset=first or None)
            names = (entry["path"].removeprefix(folder) for page in pages for entry in page)
            alike = islice(takewhile(lambda name: name.startswith(prefix), names), _MAX_NEIGHBOURS)
            return {name: S3File(f"{place}/{name}", self.access) for name in alike if "/" not in name}
        return {}

    def _fetch(self, offset: int, length: int, etag: str | None) -> bytes:
        """Return a range of the object. Given an ETag, refuse the bytes of any other version."""
        if length == 0:
            return b""
        options: GetOptions = {"range": (offset, offset + length)}
        if etag:
            options["if_match"] = etag
        with self._reading() as (bucket, key):
            try:
                return bytes(obstore.get(bucket, key, options=options).bytes())
            except GenericError as error:
                if "status code: 416" in str(error):  # The range starts at or past the object's end.
                    return b""
                raise

    @contextmanager
    def _reading(self) -> Iterator[tuple[S3Store, str]]:
        bucket, key = s3.split(self.uri)
        try:
            yield s3.open_bucket(self.access, bucket), key
        except (FileNotFoundError, InvalidPathError, ValueError) as error:
            raise MediaAwayError(_MISSING) from error
        except (PermissionDeniedError, UnauthenticatedError) as error:
            raise MediaAwayError(_ARCHIVED if "<Code>InvalidObjectState<" in str(error) else _FORBIDDEN) from error
        except PreconditionError as error:
            raise MediaAwayError(_OVERWRITTEN) from error
        except GenericError as error:
            if re.search(r"redirect|status code: 40[04]", str(error)):  # Other buckets may be well.
                raise MediaAwayError("S3 turned the request away. Check the bucket's name and region.") from error
            raise UnavailableError(f"S3 cannot be read: {str(error).splitlines()[0]}") from error


class _Reader(io.RawIOBase):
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
        return b"".join(iter(partial(self.read, _READ_AHEAD), b""))

    def _fill(self, buffer: memoryview) -> int:
        """Read into the buffer from the current position, and return how many bytes came."""
        raise NotImplementedError


class _LocalReader(_Reader):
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


class _S3Reader(_Reader):
    """An object as a standard file. obstore's own reader returns a type that FFmpeg and Pillow refuse."""

    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch = fetch
        self._size = size
        self._position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def _fill(self, buffer: memoryview) -> int:
        length = max(min(len(buffer), self._size - self._position), 0)
        buffer[:length] = self._fetch(self._position, length)
        self._position += length
        return length


class _Stream(io.BufferedReader):
    """A buffered file whose `with` block ends in its reader's failure, whatever became of that inside the block."""

    def __init__(self, reader: _Reader, buffer_size: int = io.DEFAULT_BUFFER_SIZE) -> None:
        super().__init__(reader, buffer_size)
        self._reader = reader

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if self._reader.failure and isinstance(error, Exception | None):
            raise self._reader.failure
