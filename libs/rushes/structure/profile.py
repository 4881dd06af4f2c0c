"""Chapters by a programme's profile (LinkedTV D1.6, section 2.2): its bumper, its name banners, and dissolves."""

from collections.abc import Sequence

import numpy as np

from rushes.learn.arrays import Indices, Mask
from rushes.media.excerpts import Span
from rushes.segment.shots import TransitionKind
from rushes.structure.storyboard import Storyboard


def shots_showing(board: Storyboard, spans: Sequence[Span]) -> Mask:
    """The shots that are mostly inside one of the spans, or that hold most of one."""
    shown = np.zeros(len(board), bool)
    for start, end in spans:
        shared = np.minimum(board.ends, end) - np.maximum(board.starts, start)
        shown |= shared > np.minimum(board.ends - board.starts, end - start) / 2
    return shown


def introduced(board: Storyboard, banners: Mask, known: Indices, candidates: Indices | None = None) -> Indices:
    """The first shot of each item that has a name banner.

    An item runs from one dissolve to another with a banner between. So it starts at the last dissolve before its
    banner, and any later dissolve is part of it. `known` boundaries count as dissolves; `candidates` replace those.
    """
    if candidates is None:
        kinds = (shot.transition and shot.transition.kind for shot in board.shots)
        candidates = np.flatnonzero([kind not in (None, TransitionKind.CUT) for kind in kinds])
    edges = np.union1d(candidates, np.append(known, 0))
    return np.unique(edges[np.searchsorted(edges, np.flatnonzero(banners), "right") - 1])
