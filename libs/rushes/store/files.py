"""Media files where they lie, on a disk or in a bucket. Rushes only ever reads them."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Protocol
from urllib.parse import unquote_to_bytes

import obstore
from obstore.exceptions import GenericError, InvalidPathError, PermissionDeniedError
from obstore.store import S3Store

from rushes.errors import BadMediaError, InvalidArgumentError, UnavailableError
from rushes.store import s3
from rushes.store.listings import names_starting

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_MOST_NEIGHBOURS = 1000
_READ_AHEAD = 8 * 2**20
_MISSING = "there is no such file. If it has moved, index it at its new place."
_FORBIDDEN = "Rushes is not allowed to read it. Check its permissions."


@dataclass(frozen=True)
class Stat:
    size: int
    modified: date
    stamp: str  # differs whenever the bytes may differ


class MediaFile(Protocol):
    """Each method raises BadMediaError if the file is missing or cannot be read."""

    @property
    def uri(self) -> str:
        """Exact, for finding the file again."""

    @property
    def path(self) -> str:
        """For people."""

    def stat(self) -> Stat: ...

    def fingerprint(self) -> str:
        """Equal for two files only if their bytes are. May read the whole file."""

    def open(self) -> BinaryIO: ...

    def neighbours(self, prefix: str) -> Mapping[str, "MediaFile"]:
        """The files in its folder whose names start so, by name. There are none if it cannot be listed."""


def media_file(uri: str, access: s3.S3Access) -> MediaFile:
    """The file at an absolute path, a file:// URI or an s3:// URI."""
    if uri.startswith(s3.SCHEME) and all(s3.split(uri)):
        return S3File(uri, access)
    path = _local_path(uri)
    if path is None:
        raise InvalidArgumentError(f"{uri!r} is not an absolute path, a file:// URI or s3://bucket/key.")
    return LocalFile(path)


def is_missing(file: MediaFile) -> bool:
    """True only if the file is surely not there; one that cannot be read may be."""
    try:
        file.stat()
    except BadMediaError as error:
        return isinstance(error.__cause__, FileNotFoundError)
    return False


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
            found = self.location.stat()
        if not stat.S_ISREG(found.st_mode):
            raise BadMediaError("it is a folder, a pipe or a device, not a file.")
        # A copying tool may put the old modification time back; it cannot do that to the change time.
        stamp = f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
        return Stat(found.st_size, datetime.fromtimestamp(found.st_mtime, UTC).astimezone().date(), stamp)

    def fingerprint(self) -> str:
        # Every byte counts: at a constant bit rate, a corrected master keeps its size, head and tail.
        with self._reading(), self.location.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"

    def open(self) -> BinaryIO:
        with self._reading():
            return self.location.open("rb")

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        return {name: LocalFile(self.location.with_name(name)) for name in names_starting(self.location.parent, prefix)}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise BadMediaError(_MISSING) from error
        except PermissionError as error:
            raise BadMediaError(_FORBIDDEN) from error
        except OSError as error:
            raise BadMediaError(f"it cannot be read ({error.strerror}). Check the path and the disk.") from error


@dataclass(frozen=True)
class S3File:
    uri: str
    access: s3.S3Access

    @property
    def path(self) -> str:
        return self.uri

    def stat(self) -> Stat:
        with self._reading() as (bucket, key):
            found = obstore.head(bucket, key)
        return Stat(found["size"], found["last_modified"].date(), f"{found['size']}:{found['e_tag']}")

    def fingerprint(self) -> str:
        return f"etag:{self.stat().stamp}"  # S3 has read every byte, so there is no need to fetch them.

    def open(self) -> BinaryIO:
        with self._reading() as (bucket, key):
            return io.BufferedReader(_Ranges(bucket, key, obstore.head(bucket, key)["size"]), _READ_AHEAD)

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        """Here letter case matters, since a bucket can be listed only from a key on."""
        (bucket, key), place = s3.split(self.uri), self.uri.rpartition("/")[0]
        folder = key[: key.rfind("/") + 1]
        with suppress(PermissionDeniedError, InvalidPathError, ValueError):
            pages = s3.open_bucket(self.access, bucket).list(
                folder or None, offset=(folder + prefix).rstrip("/") or None
            )
            names = (entry["path"].removeprefix(folder) for page in pages for entry in page)
            alike = islice(takewhile(lambda name: name.startswith(prefix), names), _MOST_NEIGHBOURS)
            return {name: S3File(f"{place}/{name}", self.access) for name in alike if "/" not in name}
        return {}

    @contextmanager
    def _reading(self) -> Iterator[tuple[S3Store, str]]:
        bucket, key = s3.split(self.uri)
        try:
            yield s3.open_bucket(self.access, bucket), key
        except (FileNotFoundError, InvalidPathError, ValueError) as error:
            raise BadMediaError(_MISSING) from error
        except PermissionDeniedError as error:
            raise BadMediaError(_FORBIDDEN) from error
        except GenericError as error:
            if re.search(r"redirect|status code: 40[04]", str(error)):  # no outage, so waiting would not help
                raise BadMediaError("S3 turned the request away. Check the bucket's name and region.") from error
            raise


class _Ranges(io.RawIOBase):
    """An object as a standard file. obstore's own reader returns a type that FFmpeg and Pillow refuse."""

    def __init__(self, bucket: S3Store, key: str, size: int) -> None:
        self._bucket, self._key, self._size, self._position = bucket, key, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        length = max(min(len(view), self._size - self._position), 0)
        try:
            if length:
                view[:length] = obstore.get_range(self._bucket, self._key, start=self._position, length=length)
        except GenericError as error:
            raise UnavailableError(f"S3 cannot be read: {str(error).splitlines()[0]}") from error
        self._position += length
        return length
