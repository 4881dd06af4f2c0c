"""Stores keyframes, arrays, proxies and uploads in a folder or a bucket. A blob appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import obstore
from obstore.store import LocalStore, S3Store

from rushes.store import s3

_PART_BYTES = 16 * 2**20  # S3 allows 10,000 parts, so this allows 156 GiB; larger blobs get larger parts.


class Blobs:
    def __init__(self, location: str, access: s3.S3Access) -> None:
        self._location = location.rstrip("/")
        self._store: LocalStore | S3Store
        if location.startswith(s3.SCHEME):
            self._store = s3.open_bucket(access, *s3.split(location))
        else:
            self._store = LocalStore(location, mkdir=True)

    def put(self, key: str, data: bytes) -> None:
        self._store.put(key, data)

    def put_stream(self, key: str, pieces: Iterable[bytes], size: int) -> None:
        """Store about `size` bytes in bounded memory. If `pieces` raises, nothing is stored."""
        part = max(_PART_BYTES, size // 9000)
        self._store.put(key, iter(pieces), use_multipart=True, chunk_size=part, max_concurrency=2)

    @contextmanager
    def writing(self, key: str) -> Iterator[Callable[[bytes], object]]:
        """Give a function that adds to a blob of up to 300 GiB. If the block raises, nothing is stored."""
        writer = obstore.open_writer(self._store, key, buffer_size=2 * _PART_BYTES, max_concurrency=2)
        yield writer.write
        writer.close()

    def put_file(self, key: str, file: BinaryIO) -> None:
        """Store all that has been written to a file."""
        size = file.tell()
        file.seek(0)
        self.put_stream(key, iter(lambda: file.read(_PART_BYTES), b""), size)

    def get(self, key: str) -> bytes:
        """Return a blob, or raise FileNotFoundError if there is none with this key."""
        return bytes(self._store.get(key).bytes())

    def find(self, key: str) -> bytes | None:
        try:
            return self.get(key)
        except FileNotFoundError:
            return None

    def copy(self, source: str, target: str) -> None:
        """Copy a blob by way of a temporary file, since S3's own copy stops at 5 GB."""
        with tempfile.TemporaryFile() as file:
            file.writelines(self.pieces(source))
            self.put_file(target, file)

    def get_range(self, key: str, start: int, end: int) -> bytes:
        return bytes(self._store.get_range(key, start=start, end=end))

    def keys(self, folder: str = "") -> list[str]:
        return list(self.each_key(folder))

    def each_key(self, folder: str = "") -> Iterator[str]:
        return (entry["path"] for page in self._store.list(folder or None) for entry in page)

    def size(self, key: str) -> int:
        return self._store.head(key)["size"]

    def pieces(self, key: str) -> Iterator[bytes]:
        """Return a blob in pieces, or raise FileNotFoundError."""
        return map(bytes, self._store.get(key).stream())

    def delete_folder(self, folder: str) -> None:
        if isinstance(self._store, LocalStore):
            with suppress(FileNotFoundError):  # This also takes the half-written files that a kill leaves.
                shutil.rmtree(Path(self._location, folder))
        elif keys := self.keys(folder):
            self._store.delete(keys)

    def locate(self, key: str) -> str:
        """Return the blob's path on this machine, or its s3:// URI."""
        return f"{self._location}/{key}"
