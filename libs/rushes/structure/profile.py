"""Chapters by a programme's profile (LinkedTV D1.6, section 2.2): its bumper, its name banners, and dissolves."""

from collections.abc import Sequence

import numpy as np

from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices, Mask
from rushes.types.ranges import TimeRange


def shots_showing(board: Storyboard, spans: Sequence[TimeRange]) -> Mask:
    """Return which shots are mostly inside one of the ranges, or hold most of one."""
    shown = np.zeros(len(board), bool)
    for start, end in spans:
        shared = np.minimum(board.ends, end) - np.maximum(board.starts, start)
        shown |= shared > np.minimum(board.ends - board.starts, end - start) / 2
    return shown


def introduced(banners: Mask, edges: Indices) -> Indices:
    """Return the first shot of each item that has a name banner. `edges` are the shots at which an item may start.

    An item starts at the last dissolve before its banner. Any dissolve after that, with no banner, is part of it.
    """
    edges = np.union1d(edges, 0)
    return np.unique(edges[np.searchsorted(edges, np.flatnonzero(banners), "right") - 1])
