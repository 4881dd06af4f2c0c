"""Fits many small linear models at once by Newton's method: one for each concept, on a few numbers a sample."""

from collections.abc import Callable

import numpy as np

from rushes.learn.arrays import blocks, sigmoid
from rushes.types.arrays import Floats

Loss = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]  # (outputs, targets) -> value, slope, curvature

_MAX_STEPS = 100
_BLOCK_SIZE = 2**15  # samples times concepts: few enough to stay in the processor's cache
_TOLERANCE = 1e-7  # what a step still promises, as a share of the objective


def logistic(outputs: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the logistic loss with its slope and curvature. Targets are probabilities."""
    probability = sigmoid(outputs)
    value = np.maximum(outputs, 0) + np.log1p(np.exp(-np.abs(outputs))) - targets * outputs
    return value, probability - targets, probability * (1 - probability)


def squared_hinge(outputs: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the squared hinge loss with its slope and curvature. Targets are 1 and 0."""
    side = 2 * targets - 1
    shortfall = np.maximum(1 - side * outputs, 0)
    return shortfall**2, -2 * side * shortfall, 2 * np.sign(shortfall)


def fit_each(Z: Floats, targets: Floats, loss: Loss, prior: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Return, for each concept, the w and b that minimise Σ loss(z·w + b) + penalty |w - prior|² / 2.

    Z has shape (n, concepts, d), `targets` (n, concepts) with NaN for no label, and `prior` (concepts, d).
    """
    Z, targets = Z.transpose(1, 2, 0), targets.T
    batches = blocks(len(Z), max(_BLOCK_SIZE // Z.shape[2], 1))
    solutions = np.concatenate([_minimise(Z[batch], targets[batch], loss, prior[batch], penalty) for batch in batches])
    return solutions[:, :-1], solutions[:, -1]


def _minimise(Z: Floats, targets: Floats, loss: Loss, prior: Floats, penalty: float) -> Floats:
    Z = np.ascontiguousarray(np.concatenate([Z, np.ones_like(Z[:, :1])], axis=1), np.float64)
    known, targets = ~np.isnan(targets), np.ascontiguousarray(np.nan_to_num(targets), np.float64)
    prior = np.pad(prior, ((0, 0), (0, 1)))
    penalties = np.append(np.full(Z.shape[1] - 1, penalty), 1e-6)  # The bias is all but free.

    def evaluate(w: Floats) -> tuple[Floats, Floats, Floats]:
        value, slope, curvature = (known * part for part in loss((w[:, None] @ Z)[:, 0], targets))
        return (
            value.sum(axis=1) + (w - prior) ** 2 @ penalties / 2,
            (Z @ slope[..., None])[..., 0] + penalties * (w - prior),
            (Z * curvature[:, None]) @ Z.mT + np.diag(penalties),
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
