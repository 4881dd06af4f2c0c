"""Compares voices, each of which is the mean of the embeddings of its windows."""

import numpy as np

from rushes.types.arrays import Floats

# The mean of little speech still depends on what was said, so it is less like any other, its own speaker's too.
_NOISE_SECONDS = 0.6


def cosines(first: Floats, second: Floats) -> Floats:
    """Return the cosine of each row of `first` with each row of `second`."""
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return np.asarray(first @ second.T / np.maximum(lengths, 1e-9))


def corrected(similarities: Floats, first_seconds: Floats, second_seconds: Floats) -> Floats:
    """Return the cosines that voices would have if each had been heard at length: Spearman's disattenuation."""
    return np.asarray(similarities / np.sqrt(np.outer(_reliability(first_seconds), _reliability(second_seconds))))


def _reliability(seconds: Floats) -> Floats:
    return (seconds + _NOISE_SECONDS) / (seconds + 2 * _NOISE_SECONDS)
