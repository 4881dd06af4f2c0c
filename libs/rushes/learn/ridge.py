"""Solves (K + λI) W = V for any number of targets from one factorisation, and leaves samples out without another.

Everything here is the array API's matrix product, so it runs where the samples lie.
"""

from abc import ABC, abstractmethod

import numpy as np
from array_api_compat import array_namespace, device

from rushes.learn.arrays import Array, blocks, take
from rushes.learn.kernel import gaussian
from rushes.types.arrays import Indices

_LEAF_ROWS = 128  # A block this small is factorised directly
_BLOCK_ROWS = 2048


class Ridge(ABC):
    support: Indices  # the samples that a new one is compared with

    @abstractmethod
    def solve(self, targets: Array) -> tuple[Array, Array]:
        """Return (K + λI)⁻¹ V, and the weights over `support` that project a new sample."""

    @abstractmethod
    def inverse_blocks(self, groups: Indices) -> Array:
        """Return the diagonal blocks of (K + λI)⁻¹, of shape (g, size, size), for samples of shape (g, size)."""

    def errors_left_out(self, duals: Array, groups: Indices) -> Array:
        """Return by how much each sample's projection would miss its target, had its whole group not been there.

        For a group G that is ([(K + λI)⁻¹]_GG)⁻¹ w_G. Groups of one size are solved together.
        """
        xp, sizes = array_namespace(duals), np.bincount(groups)[groups]
        order, errors = np.lexsort((groups, sizes)), []
        for size in np.unique(sizes).tolist():
            alike = order[sizes[order] == size].reshape(-1, size)
            for members in (alike[part] for part in blocks(len(alike), max(_BLOCK_ROWS // size, 1))):
                group_duals = xp.reshape(take(duals, members.ravel()), (*members.shape, -1))
                inverse = self.inverse_blocks(members)
                error = group_duals / inverse if size == 1 else xp.linalg.solve(inverse, group_duals)
                errors.append(xp.reshape(error, (members.size, -1)))
        return take(xp.concat(errors), np.argsort(order))


class ExactRidge(Ridge):
    """Solves exactly. It takes memory for two or three matrices of n by n."""

    def __init__(self, X: Array, gamma: float, ridge: float) -> None:
        self.support = np.arange(X.shape[0])
        self._root = inverse_root(gaussian(X, X, gamma), ridge)

    def solve(self, targets: Array) -> tuple[Array, Array]:
        duals = self._root @ (self._root.mT @ targets)
        return duals, duals

    def inverse_blocks(self, groups: Indices) -> Array:
        return _outer(self._root, groups)


class LandmarkRidge(Ridge):
    """Solves for Nyström's approximation of K. It takes memory for one matrix of n by the number of landmarks."""

    def __init__(self, X: Array, gamma: float, ridge: float, landmarks: Indices) -> None:
        xp, points = array_namespace(X), take(X, landmarks)
        self.support, self._ridge = landmarks, max(ridge, _min_ridge(X))
        whiten = inverse_root(gaussian(points, points, gamma), 0)
        features = xp.empty((X.shape[0], len(landmarks)), dtype=X.dtype, device=device(X))  # K ≈ F Fᵀ
        for rows in blocks(X.shape[0], _BLOCK_ROWS):
            features[rows, :] = gaussian(X[rows, :], points, gamma) @ whiten
        root = inverse_root(features.mT @ features, self._ridge)
        for rows in blocks(X.shape[0], _BLOCK_ROWS):
            features[rows, :] = features[rows, :] @ root
        self._basis, self._whiten, self._root = features, whiten, root  # (K + λI)⁻¹ = (I - basis basisᵀ) / λ

    def solve(self, targets: Array) -> tuple[Array, Array]:
        along = self._basis.mT @ targets
        return (targets - self._basis @ along) / self._ridge, self._whiten @ (self._root @ along)

    def inverse_blocks(self, groups: Indices) -> Array:
        return (_identity(groups.shape[1], self._basis) - _outer(self._basis, groups)) / self._ridge


def inverse_root(matrix: Array, ridge: float) -> Array:
    """Return the upper triangle R with R Rᵀ = (matrix + ridge I)⁻¹, which is the inverse of Cholesky's factor.

    It overwrites `matrix`. The ridge is raised, if need be, above the rounding error, so that repeated samples cannot
    break it.
    """
    _invert(matrix, 0, matrix.shape[0], max(ridge, _min_ridge(matrix)))
    return matrix


def _invert(A: Array, start: int, end: int, ridge: float) -> None:
    """Invert a block's factor in place by Schur complements, since the array API has no triangular solve."""
    xp, whole = array_namespace(A), slice(start, end)
    if end - start <= _LEAF_ROWS:
        lower = xp.linalg.cholesky(A[whole, whole] + ridge * _identity(end - start, A))
        A[whole, whole] = xp.linalg.inv(lower).mT
        return
    middle = (start + end) // 2
    top, bottom = slice(start, middle), slice(middle, end)
    _invert(A, start, middle, ridge)
    coupling = A[bottom, top] @ A[top, top]
    A[bottom, bottom] = A[bottom, bottom] - coupling @ coupling.mT
    _invert(A, middle, end, ridge)
    A[top, bottom] = -(A[top, top] @ coupling.mT) @ A[bottom, bottom]
    A[bottom, top] = 0


def _min_ridge(array: Array) -> float:
    return float(8 * array.shape[0] * array_namespace(array).finfo(array.dtype).eps)


def _identity(size: int, other: Array) -> Array:
    return array_namespace(other).eye(size, dtype=other.dtype, device=device(other))


def _outer(matrix: Array, groups: Indices) -> Array:
    rows = array_namespace(matrix).reshape(take(matrix, groups.ravel()), (*groups.shape, -1))
    return rows @ rows.mT
