"""Turns a classifier's held-out scores into log-odds, by Platt's scaling."""

import numpy as np

from rushes.learn.arrays import Array, like
from rushes.learn.newton import fit_each, logistic
from rushes.types.arrays import Floats

_MIN_SLOPE = 0.05  # for each standard deviation


def standardise(scores: Floats) -> tuple[Floats, Floats]:
    """Return the scale and shift that give each column a mean of 0 and a deviation of 1."""
    deviation = scores.std(axis=0, dtype=np.float64)
    scale = 1 / np.where(deviation > 1e-6 * np.abs(scores).max(axis=0), deviation, np.inf)
    return scale, -scale * scores.mean(axis=0, dtype=np.float64)


def softened(Y: Floats) -> Floats:
    """Return Platt's targets, which keep a few examples that separate perfectly from claiming certainty."""
    positives, negatives = np.count_nonzero(Y == 1, axis=0), np.count_nonzero(Y == 0, axis=0)
    low, high = 1 / (negatives + 2), (positives + 1) / (positives + 2)
    return np.asarray(Y * (high - low).astype(np.float32) + low.astype(np.float32), np.float32)


def platt(scores: Floats, Y: Floats, beside: Array | None = None) -> tuple[Floats, Floats]:
    """Return a slope and an offset for each column. The slope is positive, so bad luck never inverts a ranking.

    They are fitted on the device of the array `beside`, if there is one.
    """
    scale, shift = standardise(scores)
    standard = scores * scale.astype(scores.dtype) + shift.astype(scores.dtype)
    targets = softened(Y)
    if beside is not None:
        standard, targets = like(beside, standard), like(beside, targets)
    slope, offset = fit_each(standard[..., None], targets, logistic, np.ones((Y.shape[1], 1)), 0.1)
    slope, scale = np.maximum(slope[:, 0], _MIN_SLOPE), np.where(scale > 0, scale, 1)
    return slope * scale, slope * shift + offset
