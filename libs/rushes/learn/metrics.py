"""Measures how good a ranking is. Labels are 1, 0, and NaN for a sample that is passed over."""

import numpy as np
from numpy.typing import ArrayLike

from rushes.types.arrays import Floats


def precision_and_recall(labels: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """Return the precision and the recall at each positive, best first."""
    ranks = ranks_of_positives(labels, scores)
    hits = np.arange(1.0, len(ranks) + 1)
    return hits / ranks, hits / max(len(ranks), 1)


def average_precision(labels: ArrayLike, scores: ArrayLike, k: int | None = None) -> float:
    """Return AP@k: the precision at each positive among the first k, over the most that k could hold.

    It is NaN with no positive. A positive ranks below every negative that ties with it, so a constant score gains
    nothing from the order given.

    >>> round(average_precision([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1]), 3)
    0.833
    """
    return at_ranks(ranks_of_positives(labels, scores), k)


def at_ranks(ranks: ArrayLike, k: int | None = None) -> float:
    """Return AP@k, given the rank of each positive in rising order."""
    ranks = np.asarray(ranks)
    kept = ranks if k is None else ranks[ranks <= k]
    possible = min(len(ranks), k or len(ranks))
    return float(np.sum(np.arange(1, len(kept) + 1) / kept) / possible) if possible else float("nan")


def average_precisions(labels: Floats, scores: Floats, k: int | None = None) -> Floats:
    """Return AP@k for each column."""
    return np.array([average_precision(*pair, k) for pair in zip(labels.T, scores.T, strict=True)])


def mean_average_precision(labels: Floats, scores: Floats, k: int | None = None) -> float:
    """Return the mean AP@k of the columns that have a positive: how well each concept ranks the shots."""
    by_column = average_precisions(labels, scores, k)
    return float(by_column[~np.isnan(by_column)].mean()) if not np.isnan(by_column).all() else float("nan")


def map_at_3(labels: Floats, scores: Floats) -> float:
    """Return the mean AP@3 of the rows that have a positive: how well each shot's three best concepts describe it."""
    return mean_average_precision(labels.T, scores.T, 3)


def paired_t_test(first: ArrayLike, second: ArrayLike) -> float:
    """Return the two-sided p-value that two methods' figures, one for each concept, have the same mean."""
    from scipy.special import stdtr

    differences = np.subtract(first, second, dtype=np.float64)
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0


def ranks_of_positives(labels: ArrayLike, scores: ArrayLike) -> Floats:
    """Return the rank of each positive, counted from 1, in rising order."""
    labels, scores = np.asarray(labels), np.asarray(scores)
    positives, negatives = np.sort(scores[labels == 1])[::-1], np.sort(scores[labels == 0])
    negatives_above = len(negatives) - np.searchsorted(negatives, positives)
    return np.asarray(np.arange(1.0, len(positives) + 1) + negatives_above)
