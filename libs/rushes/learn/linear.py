"""Fits linear models of all the concepts at once, by accelerated proximal gradient: two matrix products a step."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rushes.learn.arrays import Array, sigmoid, to_host
from rushes.learn.base import BaseClassifier, cross_validate
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats, Indices


@dataclass(frozen=True)
class Design:
    """Samples that are centred and scaled to a mean squared length of 1, so that a penalty suits any feature.

    The last column is constant, and its weight is the bias.
    """

    matrix: Floats  # (n, d + 1)
    centre: Floats
    scale: float
    curvature: float  # the greatest eigenvalue of matrixᵀ matrix

    @classmethod
    def of(cls, X: Floats) -> Self:
        centre = X.mean(axis=0)
        scale = float(np.sqrt(np.sum((X - centre) ** 2) / len(X))) or 1.0
        standard = (X - centre) / scale
        direction = np.random.default_rng(0).standard_normal(X.shape[1:]).astype(X.dtype)
        for _ in range(30):  # the power method, which comes from below
            direction = standard.T @ (standard @ (direction / max(float(np.linalg.norm(direction)), 1e-30)))
        curvature = 1.1 * float(np.linalg.norm(direction)) or 1.0
        constant = np.full((len(X), 1), np.sqrt(curvature / len(X)), X.dtype)
        return cls(np.hstack([standard, constant]), centre, scale, curvature)

    def logistic_gradient(self, Y: Floats) -> Callable[[Floats], Floats]:
        """Return the gradient of the summed logistic loss. Its Lipschitz constant is a quarter of the curvature."""
        known, targets = ~np.isnan(Y), np.nan_to_num(Y)
        return lambda W: self.matrix.T @ (known * (sigmoid(self.matrix @ W) - targets))

    def start(self, Y: Floats) -> Floats:
        """Return the weights to start from: zero, with each concept's prior log-odds as its bias."""
        W = np.zeros((self.matrix.shape[1], Y.shape[1]), self.matrix.dtype)
        W[-1] = np.log((np.sum(Y == 1, axis=0) + 0.5) / (np.sum(Y == 0, axis=0) + 0.5)) / self.matrix[0, -1]
        return W

    def machine(self, W: Floats) -> KernelMachine:
        return KernelMachine(self.centre, W[:-1] / self.scale, W[-1] * self.matrix[0, -1])


def minimise(
    gradient: Callable[[Floats], Floats],
    shrink: Callable[[Floats, float], Floats],
    start: Floats,
    lipschitz: float,
    tol: float,
    max_iter: int,
) -> tuple[Floats, int]:
    """Run FISTA with restarts until the projected gradient is `tol` of the first. Return W and the steps taken.

    `shrink(W, step)` is the penalty's proximal map, and may work in place.
    """
    W = ahead = start
    momentum, first_move = 1.0, 0.0
    for steps in range(1, max_iter + 1):  # noqa: B007
        new = shrink(ahead - gradient(ahead) / lipschitz, 1 / lipschitz)
        moved = float(np.linalg.norm(new - ahead))
        if np.vdot(ahead - new, new - W) > 0:
            momentum = 1.0
        following = (1 + (1 + 4 * momentum**2) ** 0.5) / 2
        W, ahead, momentum = new, new + (momentum - 1) / following * (new - W), following
        first_move = first_move or moved
        if moved <= tol * first_move:
            break
    return W, steps


def ridge_shrink(penalty: float) -> Callable[[Floats, float], Floats]:
    """Return the proximal map of penalty |W|², which leaves the bias alone."""

    def shrink(W: Floats, step: float) -> Floats:
        W[:-1] /= 1 + 2 * step * penalty
        return W

    return shrink


def logistic_regression(
    design: Design, Y: Floats, C: float, tol: float = 3e-3, max_iter: int = 300
) -> tuple[Floats, int]:
    """Fit a regression for each column of Y, minimising loss + |w|² / 2C. Return W and the steps taken."""
    gradient, shrink = design.logistic_gradient(Y), ridge_shrink(0.5 / C)
    return minimise(gradient, shrink, design.start(Y), design.curvature / 4, tol, max_iter)


class LinearClassifier(BaseClassifier):
    """A linear classifier, held out by three folds. `weights_` is the solution on the `Design`, before calibration."""

    def _learn(self, X: Array, Y: Floats, groups: Indices) -> tuple[KernelMachine, Floats]:
        samples = to_host(X)

        def fitted(rows: Indices) -> KernelMachine:
            design = Design.of(samples[rows])
            self.weights_, self.n_iter_ = self._solve(design, Y[rows].astype(samples.dtype))
            return design.machine(self.weights_)

        held_out = cross_validate(lambda train, test: fitted(train)(samples[test]), Y, groups)
        return fitted(np.arange(len(Y))).beside(X), held_out

    @abstractmethod
    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        """Return weights of shape (d + 1, concepts), and the steps taken."""
