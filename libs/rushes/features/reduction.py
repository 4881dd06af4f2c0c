"""Maps vectors linearly to fewer dimensions. Only arrays are kept after fitting, so that the maps can be stored."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rushes.types.arrays import Floats
from rushes.types.stored import stored

_FLOATS = [np.float64, np.float32]


@stored("components channels mean_ components_ n_features_in_ feature_names_in_")
class ChannelPCA(TransformerMixin, BaseEstimator):
    """Runs PCA on each colour channel's part of a descriptor. The channels share `components` evenly."""

    def __init__(self, *, components: int = 80, channels: int = 1) -> None:
        self.components = components
        self.channels = channels

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        descriptors = validate_data(self, X, dtype=_FLOATS, ensure_min_samples=2)
        shares = map(len, np.array_split(range(self.components), self.channels))
        parts = zip(np.split(descriptors, self.channels, axis=1), shares, strict=True)
        with np.errstate(invalid="ignore"):  # A channel may be flat, as the colour of old film is.
            axes = [PCA(min(share, *part.shape), svd_solver="covariance_eigh").fit(part) for part, share in parts]
        self.mean_, self.components_ = descriptors.mean(axis=0), block_diag(*(pca.components_ for pca in axes))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray((validate_data(self, X, dtype=_FLOATS, reset=False) - self.mean_) @ self.components_.T)


@stored("components terms random_state inputs_ weights_ n_features_in_ feature_names_in_")
class RandomProjection(TransformerMixin, BaseEstimator):
    """A very sparse projection that nearly keeps distances. Each output sums `terms` inputs, with random signs."""

    def __init__(self, *, components: int = 1024, terms: int = 64, random_state: Any = 0) -> None:
        self.components = components
        self.terms = terms
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        width, random = validate_data(self, X, dtype=_FLOATS).shape[1], check_random_state(self.random_state)
        self.inputs_ = random.randint(width, size=(self.components, self.terms), dtype=np.int32)
        self.weights_ = random.choice([-1, 1], self.inputs_.shape).astype(np.float32)
        self.weights_ *= np.sqrt(width / self.inputs_.size)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=_FLOATS, reset=False)
        return np.array([np.einsum("ct,ct->c", vector[self.inputs_], self.weights_) for vector in vectors])
