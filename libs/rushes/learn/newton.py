"""Newton's method for many small linear models at once: one for each concept, on a few numbers a sample."""

from collections.abc import Callable

import numpy as np

from rushes.learn.arrays import blocks, sigmoid
from rushes.types.arrays import Floats

Loss = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]  # (outputs, targets) -> value, slope, curvature

_MOST_STEPS = 100
_AT_ONCE = 2**15  # samples times concepts: few enough to stay in the processor's cache
_SETTLED = 1e-7  # what a step still promises, as a share of the objective


def logistic(outputs: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Targets are probabilities."""
    chance = sigmoid(outputs)
    value = np.maximum(outputs, 0) + np.log1p(np.exp(-np.abs(outputs))) - targets * outputs
    return value, chance - targets, chance * (1 - chance)


def squared_hinge(outputs: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """Targets are 1 and 0."""
    side = 2 * targets - 1
    short = np.maximum(1 - side * outputs, 0)
    return short**2, -2 * side * short, 2 * np.sign(short)


def fit_each(Z: Floats, targets: Floats, loss: Loss, prior: Floats, penalty: float) -> tuple[Floats, Floats]:
    """For each concept, the w and b that minimise Σ loss(z·w + b) + penalty |w - prior|² / 2.

    Z has shape (n, concepts, d), `targets` (n, concepts) with NaN for no label, and `prior` (concepts, d).
    """
    found = np.concatenate(
        [
            _minimise(Z[:, some].transpose(1, 2, 0), targets[:, some].T, loss, prior[some], penalty)
            for some in blocks(Z.shape[1], max(_AT_ONCE // len(Z), 1))
        ]
    )
    return found[:, :-1], found[:, -1]


def _minimise(Z: Floats, targets: Floats, loss: Loss, prior: Floats, penalty: float) -> Floats:
    Z = np.ascontiguousarray(np.concatenate([Z, np.ones_like(Z[:, :1])], axis=1), np.float64)
    known, targets = ~np.isnan(targets), np.ascontiguousarray(np.nan_to_num(targets), np.float64)
    prior = np.pad(prior, ((0, 0), (0, 1)))
    stiffness = np.append(np.full(Z.shape[1] - 1, penalty), 1e-6)  # The bias is all but free.

    def at(w: Floats) -> tuple[Floats, Floats, Floats]:
        value, slope, curvature = (known * part for part in loss((w[:, None] @ Z)[:, 0], targets))
        return (
            value.sum(axis=1) + (w - prior) ** 2 @ stiffness / 2,
            (Z @ slope[..., None])[..., 0] + stiffness * (w - prior),
            (Z * curvature[:, None]) @ Z.mT + np.diag(stiffness),
        )

    w, pace = np.zeros_like(prior, np.float64), np.ones(len(prior))
    value, gradient, hessian = at(w)
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        if np.all(np.sum(step * gradient, axis=1) <= _SETTLED * value):
            break
        trial = w - pace[:, None] * step
        there = at(trial)
        better = there[0] <= value
        for kept, new in zip((w, value, gradient, hessian), (trial, *there), strict=True):
            kept[better] = new[better]
        pace = np.where(better, 1, pace / 2)
    return w
