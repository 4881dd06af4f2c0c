"""Reads media files where they lie, on a disk or in a bucket. Rushes never writes to them."""

import hashlib
import io
import os
import posixpath
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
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

from rushes.errors import BadMediaError, InvalidArgumentError, MediaAwayError, UnavailableError
from rushes.readers import READ_AHEAD, LocalReader, RangeReader, Stream
from rushes.store import s3
from rushes.store.listings import names_starting
from rushes.types.formats import Layout

if TYPE_CHECKING:
    from obstore import GetOptions

_ONE_FILE = Layout()
_MAX_NEIGHBOURS = 1000
MISSING = "there is no such file. If it has moved, index it at its new place."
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

    @property
    def layout(self) -> Layout:
        """Return how its bytes are divided, if it stands for a camera's clip of several files."""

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

    def relative(self, path: str) -> "MediaFile":
        """Return what lies at a path from here, such as "..". It may be a folder, or nothing."""

    def names(self) -> list[str]:
        """Return the names of the files and folders in it, if it is a folder that can be listed."""


def media_file(uri: str, access: s3.S3Access, layout: Layout = _ONE_FILE) -> MediaFile:
    """Return the file at an absolute path, a file:// URI or an s3:// URI."""
    if uri.startswith(s3.SCHEME) and all(s3.split(uri)):
        return S3File(uri, access, layout)
    path = _local_path(uri)
    if path is None:
        raise InvalidArgumentError(f"{uri!r} is not an absolute path, a file:// URI or s3://bucket/key.")
    return LocalFile(path, layout)


def is_missing(file: MediaFile) -> bool:
    """Return True only if the file is surely not there. One that cannot be read may still be."""
    try:
        file.stat()
    except BadMediaError as error:
        return isinstance(error.__cause__, FileNotFoundError)
    return False


def written(stamp: str) -> list[str]:
    """Return the parts of a stamp that tell of a write: the size, and the modification time or the ETag."""
    return stamp.split(":")[:2]


def exact_path(uri: str) -> str:
    """Return the path that leads to a file. Its `path` is for showing, and spells out bytes that are not UTF-8."""
    return str(_local_path(uri) or uri)


def _local_path(uri: str) -> Path | None:
    if uri.startswith("file:///"):
        uri = os.fsdecode(unquote_to_bytes(uri.removeprefix("file://")))
    # Two slashes at the start, which normpath keeps, would give a file a second path.
    return Path("/", os.path.normpath(uri).lstrip("/")) if Path(uri).is_absolute() and "\0" not in uri else None


@dataclass(frozen=True)
class LocalFile:
    location: Path
    layout: Layout = _ONE_FILE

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
        return Stream(LocalReader(file, self._reading))

    def read_at(self, offset: int, length: int) -> bytes:
        self.stat()  # Opening a pipe would wait for ever.
        with self._reading(), io.FileIO(self.location) as file:
            return os.pread(file.fileno(), length, offset)

    def check_readable(self) -> None:
        self.read_at(0, 1)

    def neighbours(self, prefix: str) -> Mapping[str, MediaFile]:
        return {name: LocalFile(self.location.with_name(name)) for name in names_starting(self.location.parent, prefix)}

    def relative(self, path: str) -> MediaFile:
        return LocalFile(Path(os.path.normpath(self.location / path)))

    def names(self) -> list[str]:
        return names_starting(self.location, "")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise MediaAwayError(MISSING) from error
        except PermissionError as error:
            raise MediaAwayError(_FORBIDDEN) from error
        except OSError as error:
            raise MediaAwayError(f"it cannot be read ({error.strerror}). Check the path and the disk.") from error


@dataclass(frozen=True)
class S3File:
    uri: str
    access: s3.S3Access
    layout: Layout = _ONE_FILE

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
        return Stream(RangeReader(partial(self._fetch, etag=head["e_tag"]), head["size"]), READ_AHEAD)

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

    def relative(self, path: str) -> MediaFile:
        bucket, key = s3.split(self.uri)
        return S3File(f"{s3.SCHEME}{bucket}{posixpath.normpath(f'/{key}/{path}'.replace('//', '/'))}", self.access)

    def names(self) -> list[str]:
        with suppress(MediaAwayError), self._reading() as (bucket, key):
            listing = bucket.list_with_delimiter(key or None)
            keys = [*listing["common_prefixes"], *(entry["path"] for entry in listing["objects"])]
            return sorted(map(posixpath.basename, keys))
        return []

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
            raise MediaAwayError(MISSING) from error
        except (PermissionDeniedError, UnauthenticatedError) as error:
            raise MediaAwayError(_ARCHIVED if "<Code>InvalidObjectState<" in str(error) else _FORBIDDEN) from error
        except PreconditionError as error:
            raise MediaAwayError(_OVERWRITTEN) from error
        except GenericError as error:
            if re.search(r"redirect|status code: 40[04]", str(error)):  # Other buckets may be well.
                raise MediaAwayError("S3 turned the request away. Check the bucket's name and region.") from error
            raise UnavailableError(f"S3 cannot be read: {str(error).splitlines()[0]}") from error
