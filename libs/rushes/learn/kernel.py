"""Defines the Gaussian kernel, and the kernel machine that every base classifier is fitted to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from array_api_compat import array_namespace

from rushes.learn.arrays import Array, blocks, like, take, to_host
from rushes.types.arrays import Floats
from rushes.types.stored import stored

_BLOCK_ROWS = 2048  # of a kernel matrix at a time
_MAX_FLOAT32_WIDTHS = 30  # kernel widths from the centre, past which a difference of squares needs double precision
_MEDIAN_SAMPLE_SIZE = 400  # rows that the median distance is taken from


def gaussian(A: Array, B: Array, gamma: float) -> Array:
    """Return exp(-gamma |a - b|²), of shape (len(A), len(B)).

    Centre both first, or single precision loses the distances.
    """
    xp = array_namespace(A, B)
    rows, columns = gamma * xp.sum(A * A, axis=1)[:, None], gamma * xp.sum(B * B, axis=1)
    if A.dtype != xp.float64 and xp.any(columns > _MAX_FLOAT32_WIDTHS):
        return xp.astype(gaussian(xp.astype(A, xp.float64), xp.astype(B, xp.float64), gamma), A.dtype)
    exponent = A @ B.mT
    exponent *= 2 * gamma
    exponent -= rows
    exponent -= columns
    return xp.exp(exponent)


def median_gamma(X: Array) -> float:
    """Return one over the median squared distance between samples that differ. X must be centred.

    Most of a library may be one static view, and the distances within that are only noise. So a pair differs
    if it is a twentieth as far apart as those that make up the bulk of the spread.
    """
    spread = np.linspace(0, X.shape[0] - 1, min(X.shape[0], _MEDIAN_SAMPLE_SIZE)).astype(np.intp)
    sample = to_host(take(X, spread)).astype(np.float64)
    lengths = np.sum(sample**2, axis=1)
    distances = (lengths[:, None] + lengths - 2 * sample @ sample.T)[np.triu_indices(len(sample), 1)]
    distances = distances[distances > 1e-9 * lengths.max()]
    if not distances.size:
        return 1.0
    bulk = np.sum(distances**2) / np.sum(distances)
    return 1 / float(np.median(distances[distances > bulk / 20]))


@stored("centre weights bias support gamma")
@dataclass(frozen=True)
class KernelMachine:
    """The map x -> φ(x - centre) @ weights + bias. φ is the kernel against `support`; with none, the identity."""

    centre: Array  # (d,)
    weights: Array  # (len(support) or d, outputs)
    bias: Array  # (outputs,)
    support: Array | None = None  # centred
    gamma: float = 0.0

    def __call__(self, X: Array) -> Array:
        xp = array_namespace(self.bias)
        X = xp.astype(X, self.bias.dtype, copy=False) if type(X) is type(self.bias) else like(self.bias, to_host(X))
        parts = (X[rows, :] - self.centre for rows in blocks(X.shape[0], _BLOCK_ROWS))
        if self.support is not None:
            parts = (gaussian(part, self.support, self.gamma) for part in parts)
        return xp.concat([part @ self.weights for part in parts]) + self.bias

    def then(self, weights: Floats, bias: Floats) -> Self:
        """Return this machine followed by a linear map: a matrix, or a vector that scales each output."""
        after, offset = like(self.weights, weights), like(self.bias, bias)
        if np.ndim(weights) == 2:
            return replace(self, weights=self.weights @ after, bias=self.bias @ after + offset)
        return replace(self, weights=self.weights * after, bias=self.bias * after + offset)

    def beside(self, other: Array) -> Self:
        """Return the same machine, in the library and on the device of another array."""
        arrays = {name: value for name, value in vars(self).items() if hasattr(value, "ndim")}
        return replace(self, **{name: like(other, to_host(value)) for name, value in arrays.items()})
