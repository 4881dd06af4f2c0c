"""Fits many small linear models at once by Newton's method: one for each concept, on a few numbers a sample."""

from collections.abc import Callable

import numpy as np
from array_api_compat import array_namespace, device, is_numpy_array

from rushes.learn.arrays import Array, blocks, like, sigmoid, to_host
from rushes.types.arrays import Floats

Loss = Callable[[Array, Array], tuple[Array, Array, Array]]  # (outputs, targets) -> value, slope, curvature

_MAX_STEPS = 100
# Samples times concepts at once: few enough to stay in a processor's cache, and enough to keep a GPU busy.
_HOST_BLOCK_SIZE, _DEVICE_BLOCK_SIZE = 2**15, 2**22
_TOLERANCE = 1e-7  # what a step still promises, as a share of the objective


def logistic(outputs: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Return the logistic loss with its slope and curvature. Targets are probabilities."""
    xp = array_namespace(outputs)
    probability, size = sigmoid(outputs), xp.abs(outputs)
    value = (outputs + size) / 2 + xp.log1p(xp.exp(-size)) - targets * outputs
    return value, probability - targets, probability * (1 - probability)


def squared_hinge(outputs: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Return the squared hinge loss with its slope and curvature. Targets are 1 and 0."""
    xp = array_namespace(outputs)
    side = 2 * targets - 1
    shortfall = xp.maximum(1 - side * outputs, xp.zeros_like(outputs))
    return shortfall**2, -2 * side * shortfall, 2 * xp.sign(shortfall)


def fit_each(Z: Array, targets: Array, loss: Loss, prior: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Return, for each concept, the w and b that minimise Σ loss(z·w + b) + penalty |w - prior|² / 2.

    Z has shape (n, concepts, d), `targets` (n, concepts) with NaN for no label, and `prior` (concepts, d).
    The passes over the samples run on the device that Z and the targets lie on.
    """
    xp = array_namespace(Z, targets)
    Z, targets = xp.permute_dims(Z, (1, 2, 0)), targets.mT
    block_size = _HOST_BLOCK_SIZE if is_numpy_array(Z) else _DEVICE_BLOCK_SIZE
    batches = blocks(Z.shape[0], max(block_size // Z.shape[2], 1))
    solutions = np.concatenate(
        [_minimise(Z[batch, ...], targets[batch, :], loss, prior[batch], penalty) for batch in batches]
    )
    return solutions[:, :-1], solutions[:, -1]


def _minimise(Z: Array, targets: Array, loss: Loss, prior: Floats, penalty: float) -> Floats:
    xp = array_namespace(Z)
    Z, targets = _in_doubles(xp.concat([Z, xp.ones_like(Z[:, :1, :])], axis=1)), _in_doubles(targets)
    is_unknown = xp.isnan(targets)
    known, targets = xp.astype(~is_unknown, xp.float64), xp.where(is_unknown, xp.zeros_like(targets), targets)
    prior = np.pad(prior, ((0, 0), (0, 1)))
    penalties = np.append(np.full(Z.shape[1] - 1, penalty), 1e-6)  # The bias is all but free.

    def evaluate(w: Floats) -> tuple[Floats, Floats, Floats]:
        outputs = (like(Z, w[:, None]) @ Z)[:, 0, :]
        value, slope, curvature = (known * part for part in loss(outputs, targets))
        return (
            to_host(xp.sum(value, axis=1)) + (w - prior) ** 2 @ penalties / 2,
            to_host(Z @ slope[..., None])[..., 0] + penalties * (w - prior),
            to_host((Z * curvature[:, None, :]) @ Z.mT) + np.diag(penalties),
        )

    w, step_size = np.zeros_like(prior, np.float64), np.ones(len(prior))
    value, gradient, hessian = evaluate(w)
    for _ in range(_MAX_STEPS):
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        if np.all(np.sum(step * gradient, axis=1) <= _TOLERANCE * value):
            break
        trial = w - step_size[:, None] * step
        at_trial = evaluate(trial)
        better = at_trial[0] <= value
        for kept, new in zip((w, value, gradient, hessian), (trial, *at_trial), strict=True):
            kept[better] = new[better]
        step_size = np.where(better, 1, step_size / 2)
    return w


def _in_doubles(array: Array) -> Array:
    """Return a copy in double precision whose last axis is contiguous, whatever the order of the original."""
    xp = array_namespace(array)
    copy = xp.empty(array.shape, dtype=xp.float64, device=device(array))
    copy[...] = xp.astype(array, xp.float64)
    return copy
