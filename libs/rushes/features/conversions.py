"""Keeps models in the forms that their runtimes read, so that only the first process has to convert one."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs


@contextmanager
def converted(source: Path, kind: str, convert: Callable[[Path], object]) -> Iterator[Path]:
    """Give a folder that `convert` has filled from a file. Open its files inside this context.

    The folder is kept in the user's cache until the file changes. If `convert` changes, give it another `kind`.
    A user who has no cache to write to gets a folder that is made afresh each time.
    """
    source = source.resolve()
    identity = repr((source, source.stat().st_size, source.stat().st_mtime_ns))
    cache = platformdirs.user_cache_path("rushes")
    folder = cache / f"{kind}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if os.path.isdir(folder):  # noqa: PTH112  Path's own raises for a home that is closed to this user.
        yield folder
    elif os.access(cache, os.W_OK):
        _fill(folder, convert)
        yield folder
    else:
        with tempfile.TemporaryDirectory() as scratch:
            convert(Path(scratch))
            yield Path(scratch)


def _fill(folder: Path, convert: Callable[[Path], object]) -> None:
    """Make the folder whole or not at all, even if the power fails."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        convert(draft)
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        with suppress(OSError):  # Another process was quicker.
            draft.rename(folder)
