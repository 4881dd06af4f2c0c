"""Makes chapters for a programme that gives no sign of them, from runs of scenes that belong together."""

import numpy as np

from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices

_MIN_SECONDS, _MAX_SECONDS = 15.0, 1800.0
_MIN_SHARE = 0.03  # of the programme
_CHAPTER_PENALTY = 1.5  # of one more chapter: seconds of footage, at the programme's usual distance from its mean


def grouped(board: Storyboard, scenes: Indices, known: Indices) -> Indices:
    """Return the first shots of the chapters that leave least variance, with a penalty for each (Potapov and others).

    Each starts at one of the `scenes`, and all that are `known` are kept.
    """
    lengths = np.minimum(board.ends - board.starts, 10)  # One long take is not worth more than a few shots.
    centred = board.shot_embeddings - np.average(board.shot_embeddings, axis=0, weights=lengths)
    edges = np.union1d(np.union1d(scenes, known), [0, len(board)])
    sums = np.vstack([np.zeros(centred.shape[1]), np.cumsum(centred * lengths[:, None], axis=0)])[edges]
    weights, times = np.append(0, np.cumsum(lengths))[edges], np.append(board.starts, board.ends[-1])[edges]
    spread = np.average(np.sum(centred**2, axis=1), weights=lengths)
    penalty = _CHAPTER_PENALTY * max(spread, board.calibration.min_variance) * np.log(2 + weights[-1] / 10)

    shortest = max(_MIN_SECONDS, _MIN_SHARE * (times[-1] - times[0]))
    best, before = np.full(len(edges), -np.inf), np.zeros(len(edges), np.intp)
    best[0] = 0
    for end in range(1, len(edges)):
        since = known[known < edges[end]].max(initial=0)
        earliest = max(int(np.searchsorted(times, times[end] - _MAX_SECONDS)), int(np.searchsorted(edges, since)))
        first = min(earliest, end - 1)
        explained = np.sum((sums[end] - sums[first:end]) ** 2, axis=1) / (weights[end] - weights[first:end])
        scores = best[first:end] + explained - penalty * np.where(times[end] - times[first:end] < shortest, 100, 1)
        best[end], before[end] = scores.max(), first + np.argmax(scores)
    starts = [len(edges) - 1]
    while starts[-1]:
        starts.append(before[starts[-1]])
    return np.asarray(edges[starts[:0:-1]])
