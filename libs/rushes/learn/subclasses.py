"""Splits classes into subclasses, and finds where AGSDA should project each. That needs no kernel, only counts."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from rushes.types.arrays import Floats, Indices


def split(X: Floats, classes: Indices, count: int, seed: int) -> Indices:
    """Return each sample's subclass. k-means makes `count` in each class, or fewer if samples repeat."""
    numbers = classes * count
    for members in (np.flatnonzero(classes == label) for label in np.unique(classes)):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            numbers[members] += KMeans(min(count, len(members)), n_init=1, random_state=seed).fit_predict(X[members])
    return np.unique(numbers, return_inverse=True)[1]


def targets(classes: Indices, subclasses: Indices) -> Floats:
    """Return targets of shape (n, subclasses - 1): orthonormal columns that sum to zero, most discriminant first."""
    total, sizes = len(classes), np.bincount(subclasses)
    class_of = np.zeros(len(sizes), np.intp)
    class_of[subclasses] = classes
    core = -np.sqrt(np.outer(sizes, sizes)) * (class_of[:, None] != class_of) / total
    np.fill_diagonal(core, 1 - np.bincount(classes)[class_of] / total)
    vectors = np.linalg.eigh(core)[1][:, :0:-1]  # all but the one whose eigenvalue is zero
    vectors *= np.where(vectors[-1] < 0, -1, 1)  # so that, of two classes, the second is on the positive side
    return np.asarray(vectors / np.sqrt(sizes)[:, None])[subclasses]
