"""Looks names up in a folder. Listing it afresh for each of its files would take time that grows as their square."""

import time
from bisect import bisect_left
from functools import lru_cache
from pathlib import Path

from rushes.text import fold

_SETTLED_SECONDS = 3  # after which any change to a folder gives it another time


def names_starting(folder: Path, prefix: str) -> list[str]:
    """Return the names that start with `prefix` in any letter case, or none if the folder cannot be listed."""
    try:
        changed = folder.stat().st_ctime_ns
        names = _listing(folder, changed if time.time() - changed / 1e9 > _SETTLED_SECONDS else time.time_ns())
    except OSError:
        return []
    first, end = (bisect_left(names, (edge,)) for edge in (fold(prefix), fold(prefix) + "\U0010ffff"))
    return [name for _, name in names[first:end]]


@lru_cache(16)
def _listing(folder: Path, version: int) -> list[tuple[str, str]]:
    return sorted((fold(path.name), path.name) for path in folder.iterdir())
