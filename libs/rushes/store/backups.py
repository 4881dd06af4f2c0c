"""Takes a backup of a library while it runs, and restores it.

A backup is a folder or a prefix in a bucket, with the catalog as one SQLite file, the blobs that it needs, and a list
of every file's digest. `backup.json` is written last, so a backup that has one is whole. The search index is not in
it, since that is built again from the blobs.
"""

import hashlib
import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy import select

from rushes.errors import InvalidArgumentError
from rushes.store.blobs import Blobs
from rushes.store.catalog import Catalog
from rushes.store.catalog.backups import HOLD_SECONDS, check_empty, copy_catalog, count_rows
from rushes.store.catalog.database import Database
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import sources, videos
from rushes.store.s3 import S3Access
from rushes.types.stored import stored

FORMAT = 1

_SUMMARY, _DIGESTS, _CATALOG, _BLOBS = "backup.json", "SHA256SUMS", "catalog.sqlite", "blobs/"
_FILES_AT_ONCE, _BATCH_SIZE = 8, 256
_MAX_NAMED_FILES = 5
_SMALL_BYTES = 2**24

T = TypeVar("T")


@stored("format time rows files size digests")
@dataclass(frozen=True)
class Summary:
    """What a backup holds."""

    format: int
    time: float
    rows: dict[str, int]  # by table
    files: int
    size: int  # bytes
    digests: str  # the SHA-256 of the list of digests


def back_up(catalog: Catalog, blobs: Blobs, target: Blobs) -> Summary:
    """Copy the library as it is at one moment into an empty place. It may go on working meanwhile."""
    if next(target.each_key(), None) is not None:
        raise InvalidArgumentError(f"{target.locate('')} is not empty, and was left as it is. Name a new folder.")
    started = catalog.database.now()
    with _held(catalog) as keep_held, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _CATALOG)
        with closing(Database(path)) as snapshot:
            snapshot.migrate()
            copy_catalog(catalog.database, snapshot, keep_held)
            rows, is_needed = count_rows(snapshot), _needed_by(snapshot)

        def copy(key: str) -> tuple[str, str, int] | None:
            try:
                return _BLOBS + key, *_store(blobs.pieces(key), blobs.size(key), target, _BLOBS + key, keep_held)
            except FileNotFoundError:  # It was garbage already, and was being swept.
                return None

        files = size = 0
        with Path(folder, _DIGESTS).open("w", encoding="utf-8") as digests:
            needed = (key for key in blobs.each_key() if is_needed(key))
            copied = filter(None, _in_parallel(copy, needed))
            for key, digest, length in chain([(_CATALOG, *_store_file(path, target))], copied):
                digests.write(f"{digest}  {key}\n")
                files, size = files + 1, size + length
        keep_held()
        summary = Summary(FORMAT, started, rows, files, size, _store_file(Path(folder, _DIGESTS), target)[0])
        target.put(_SUMMARY, json.dumps(to_json(summary), indent=1).encode())
    return summary


def verify(backup: Blobs) -> Summary:
    """Read all of a backup. Raise InvalidArgumentError unless every file is there, and is as it was written."""
    summary = _summary(backup)
    _check_files(backup, summary, lambda key, pieces: _digest(pieces))
    return summary


def restore(backup: Blobs, catalog: Catalog, blobs: Blobs) -> Summary:
    """Fill an empty library from a backup, checking each file and then the rows. If it is cut short, run it again."""
    summary = _summary(backup)
    check_empty(catalog.database)
    with tempfile.TemporaryDirectory() as folder:
        staging = Blobs(folder, S3Access())

        def put_back(key: str, pieces: Iterable[bytes]) -> str:
            target, own_key = (blobs, key.removeprefix(_BLOBS)) if key.startswith(_BLOBS) else (staging, key)
            _store(pieces, backup.size(key), target, own_key)
            return _digest(target.pieces(own_key))  # as it now lies there

        _check_files(backup, summary, put_back)
        with closing(Database(Path(folder, _CATALOG))) as snapshot:
            snapshot.migrate()
            copy_catalog(snapshot, catalog.database)
            expected = count_rows(snapshot)
    if differing := [table for table, count in count_rows(catalog.database).items() if count != expected[table]]:
        raise InvalidArgumentError(
            f"The table {differing[0]} is not as in the backup. Stop any server, and restore into a new place."
        )
    return summary


@contextmanager
def _held(catalog: Catalog) -> Iterator[Callable[[], None]]:
    """Keep the library's garbage from being swept. Give a function that must be called every few minutes."""
    backup_id, renewed = catalog.backups.begin(), time.monotonic()

    def keep_held() -> None:
        nonlocal renewed
        if time.monotonic() - renewed > HOLD_SECONDS / 10:
            renewed = time.monotonic()
            catalog.backups.renew(backup_id)

    try:
        yield keep_held
    except BaseException:
        catalog.backups.end(backup_id, is_complete=False)
        raise
    catalog.backups.end(backup_id, is_complete=True)


def _needed_by(snapshot: Database) -> Callable[[str], bool]:
    """Return the test of a blob's key. Those of later videos and uploads, and a run's passing samples, are left out."""
    with snapshot.reading() as connection:
        video_ids = set(connection.scalars(select(videos.c.id).where(videos.c.run_id != "")))
        uploads = set(connection.scalars(select(sources.c.uri).where(sources.c.uploaded)))

    def is_needed(key: str) -> bool:
        match key.split("/"):
            case ["videos", video_id, folder, *_]:
                return video_id in video_ids and not folder.startswith("samples-")
            case ["uploads", *_]:
                return key in uploads
        return True

    return is_needed


def _summary(backup: Blobs) -> Summary:
    text = backup.find(_SUMMARY)
    if text is None:
        raise InvalidArgumentError(
            f"{backup.locate('')} has no {_SUMMARY}, so it is no backup, or one that was cut short."
        )
    try:
        values = json.loads(text)
        if values["format"] > FORMAT:
            raise InvalidArgumentError("This backup was taken by a later release. Upgrade Rushes to read it.")
        return from_json(Summary, values)
    except (ValueError, KeyError, TypeError):
        raise InvalidArgumentError(f"The backup is damaged: its {_SUMMARY} cannot be read.") from None


def _check_files(backup: Blobs, summary: Summary, digest_of: Callable[[str, Iterable[bytes]], str]) -> None:
    """Have every file read. Raise InvalidArgumentError, naming some, if any is missing or has another digest."""

    def fault(line: bytes) -> str:
        digest, _, key = line.decode().rstrip("\n").partition("  ")
        try:
            return "" if digest_of(key, backup.pieces(key)) == digest else f"{key} has changed"
        except FileNotFoundError:
            return f"{key} is missing"

    with tempfile.TemporaryFile() as digests:
        with suppress(FileNotFoundError):
            digests.writelines(backup.pieces(_DIGESTS))
        digests.seek(0)
        if hashlib.file_digest(digests, "sha256").hexdigest() != summary.digests:
            raise InvalidArgumentError(f"The backup is damaged: its {_DIGESTS} is missing or has changed.")
        digests.seek(0)
        faults = list(filter(None, _in_parallel(fault, iter(digests))))
    if faults:
        more = f", and so have {len(faults) - _MAX_NAMED_FILES:,} more" if faults[_MAX_NAMED_FILES:] else ""
        raise InvalidArgumentError(f"The backup is damaged: {'; '.join(faults[:_MAX_NAMED_FILES])}{more}.")


def _store(
    pieces: Iterable[bytes], size: int, target: Blobs, key: str, on_piece: Callable[[], None] = lambda: None
) -> tuple[str, int]:
    """Store a file, and return its digest and its size."""
    digest = hashlib.sha256()

    def passing() -> Iterator[bytes]:
        for piece in pieces:
            on_piece()
            digest.update(piece)
            yield piece

    if size < _SMALL_BYTES:
        target.put(key, b"".join(passing()))
    else:
        with tempfile.TemporaryFile() as file:  # One store cannot be read from inside another's upload.
            file.writelines(passing())
            target.put_file(key, file)
    return digest.hexdigest(), size


def _store_file(path: Path, target: Blobs) -> tuple[str, int]:
    with path.open("rb") as file:
        return _store(iter(lambda: file.read(2**23), b""), path.stat().st_size, target, path.name)


def _digest(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _in_parallel(work: Callable[..., T], items: Iterator[object]) -> Iterator[T]:
    with ThreadPoolExecutor(_FILES_AT_ONCE, "backup") as pool:
        while batch := list(islice(items, _BATCH_SIZE)):
            yield from pool.map(work, batch)
