"""Aggregates a picture's many local descriptors into one vector.

X has shape (pictures, descriptors, d). With shape (pictures, d), each picture has one descriptor.
"""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from rushes.types.arrays import Floats
from rushes.types.stored import stored


class Aggregator(TransformerMixin, BaseEstimator, ABC):
    """The base of the encodings. Each vector is square-rooted, which tames repeating patterns, and has length 1."""

    def __init__(self, *, words: int = 64, random_state: Any = 0) -> None:
        self.words = words
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        pooled = np.concatenate(self._sets(X, fitting=True))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # A rough codebook does as well.
            self._learn(pooled, min(self.words, len(pooled)))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        vectors = np.array([self._encode(descriptors).ravel() for descriptors in self._sets(X, fitting=False)])
        return np.asarray(normalize(np.sign(vectors) * np.sqrt(np.abs(vectors))))

    def _sets(self, X: ArrayLike, *, fitting: bool) -> Floats:
        sets = check_array(X, allow_nd=True, dtype=[np.float64, np.float32], estimator=self)
        validate_data(self, X if sets.ndim == 2 else sets[0], reset=fitting, skip_check_array=True)
        return np.asarray(sets).reshape(len(sets), -1, sets.shape[-1])

    @abstractmethod
    def _learn(self, descriptors: Floats, words: int) -> None: ...

    @abstractmethod
    def _encode(self, descriptors: Floats) -> Floats: ...


@stored("words random_state words_ n_features_in_ feature_names_in_")
class VLAD(Aggregator):
    """Sums, for each word of a codebook, how its nearest descriptors differ from it. A vector has words * d values."""

    def _learn(self, descriptors: Floats, words: int) -> None:
        clusters = KMeans(words, n_init=1, max_iter=30, random_state=self.random_state).fit(descriptors)
        self.words_ = clusters.cluster_centers_

    def _encode(self, descriptors: Floats) -> Floats:
        nearest = np.argmin(np.sum(self.words_**2, axis=1) - 2 * descriptors @ self.words_.T, axis=1)
        members = np.eye(len(self.words_), dtype=descriptors.dtype)[nearest].T
        return np.asarray(members @ (descriptors - self.words_[nearest]))


@stored("words random_state weights_ means_ variances_ n_features_in_ feature_names_in_")
class FisherVector(Aggregator):
    """Measures how descriptors pull on a Gaussian mixture's means and deviations. A vector has 2 * words * d values."""

    def _learn(self, descriptors: Floats, words: int) -> None:
        floor = 1e-3 * float(descriptors.var(axis=0).mean()) or 1.0
        mixture = GaussianMixture(
            words, covariance_type="diag", reg_covar=floor, max_iter=30, random_state=self.random_state
        ).fit(descriptors)
        self.weights_, self.means_, self.variances_ = mixture.weights_, mixture.means_, mixture.covariances_

    def _encode(self, descriptors: Floats) -> Floats:
        means, variances, squares = self.means_, self.variances_, descriptors**2
        constant = np.log(self.weights_) - np.sum(means**2 / variances + np.log(variances), axis=1) / 2
        shares = softmax(constant + descriptors @ (means / variances).T - squares @ (0.5 / variances).T, axis=1).T
        mass, first, second = shares.sum(axis=1, keepdims=True), shares @ descriptors, shares @ squares
        on_means = (first - mass * means) / np.sqrt(variances)
        on_deviations = ((second - 2 * first * means + mass * means**2) / variances - mass) / np.sqrt(2)
        return np.asarray(np.stack([on_means, on_deviations]) / np.sqrt(self.weights_)[:, None], descriptors.dtype)
