"""Blends each keyframe's embedding with those around it. A search by video compares the query with that blend."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_REACH = 15.0  # seconds each way


def in_context(vectors: NDArray[np.float32], times: Sequence[float]) -> NDArray[np.float32]:
    """Return each vector averaged with the mean of those near it in time, at length 1. `times` must rise.

    For a short clip this is the mean of its best frame and its average frame, which ranks clips better
    than either. In a long programme it keeps one good passage from drowning in the rest.
    """
    if not times:
        return vectors
    first = np.searchsorted(times, np.subtract(times, _REACH))
    last = np.searchsorted(times, np.add(times, _REACH), "right")
    totals = np.concatenate([np.zeros((1, vectors.shape[1])), np.cumsum(vectors, axis=0, dtype=np.float64)])
    blend = vectors + (totals[last] - totals[first]) / (last - first)[:, None]
    return np.asarray(blend / np.linalg.norm(blend, axis=1, keepdims=True), np.float32)
