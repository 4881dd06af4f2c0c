"""Holds the classifiers that learn all the concepts together. The loss is logistic, and W has a column for each."""

import numpy as np

from rushes.learn.linear import Design, LinearClassifier, minimise
from rushes.types.arrays import Floats


class LassoMTL(LinearClassifier):
    """Minimises loss + sparsity |W|₁ + ridge |W|². All the concepts share one sparsity."""

    def __init__(self, *, sparsity: float = 0.01, ridge: float = 0.1, tol: float = 1e-3, max_iter: int = 500) -> None:
        self.sparsity = sparsity
        self.ridge = ridge
        self.tol = tol
        self.max_iter = max_iter

    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        def shrink(W: Floats, step: float) -> Floats:
            W[:-1] -= W[:-1].clip(-step * self.sparsity, step * self.sparsity)
            W[:-1] /= 1 + 2 * step * self.ridge
            return W

        gradient = design.logistic_gradient(Y)
        return minimise(gradient, shrink, design.start(Y), design.curvature / 4, self.tol, self.max_iter)


class AMTL(LinearClassifier):
    """W = L + S, minimising loss + low_rank |L|_trace + outliers Σ |s_t|₂ (Chen, Zhou and Ye, 2011).

    L is what the concepts share, and S has a column only for a concept that is unlike the rest.
    `parts_` holds the two. With few examples, `outliers` is lowered to half of what would leave W empty.
    """

    def __init__(self, *, low_rank: float = 3.0, outliers: float = 3.0, tol: float = 1e-3, max_iter: int = 500) -> None:
        self.low_rank = low_rank
        self.outliers = outliers
        self.tol = tol
        self.max_iter = max_iter

    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        def shrink(parts: Floats, step: float) -> Floats:
            shared, specific = parts[:, :-1]
            values, directions = _spectrum(shared)
            shared[:] = shared @ ((directions * _soft_threshold_share(values, step * self.low_rank)) @ directions.T)
            specific *= _soft_threshold_share(np.linalg.norm(specific, axis=0), step * outliers)
            return parts

        gradient_of_sum, start = design.logistic_gradient(Y), np.stack([design.start(Y) / 2] * 2)
        outliers = min(self.outliers, float(np.linalg.norm(gradient_of_sum(start.sum(axis=0)), axis=0).max()) / 2)

        def gradient(parts: Floats) -> Floats:
            return gradient_of_sum(parts.sum(axis=0))

        self.parts_, steps = minimise(gradient, shrink, start, design.curvature / 2, self.tol, self.max_iter)
        return self.parts_.sum(axis=0), steps


class CMTL(LinearClassifier):
    """Pulls the concepts' weights into clusters (Zhou, Chen and Ye, 2011).

    Minimises loss + strength η(1 + η) tr(W (ηI + M)⁻¹ Wᵀ), where M relaxes the assignment to clusters:
    tr M = clusters and 0 ⪯ M ⪯ I. The best M for a W has a closed form, so only W is searched for.
    """

    def __init__(
        self, *, clusters: int = 8, strength: float = 0.1, eta: float = 0.5, tol: float = 1e-3, max_iter: int = 500
    ) -> None:
        self.clusters = clusters
        self.strength = strength
        self.eta = eta
        self.tol = tol
        self.max_iter = max_iter

    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        loss_gradient, weight = design.logistic_gradient(Y), self.strength * self.eta * (1 + self.eta)

        def gradient(W: Floats) -> Floats:
            values, directions = _spectrum(W[:-1])
            shares = self._shares(values)
            self.assignment_ = (directions * shares) @ directions.T
            total = loss_gradient(W)
            total[:-1] += 2 * weight * W[:-1] @ ((directions / (self.eta + shares)) @ directions.T).astype(W.dtype)
            return total

        lipschitz = design.curvature / 4 + 2 * weight / self.eta
        return minimise(gradient, lambda W, step: W, design.start(Y), lipschitz, self.tol, self.max_iter)

    def _shares(self, values: Floats) -> Floats:
        """Return M's eigenvalues: clip(level * value - η, 0, 1), at the level where they sum to `clusters`."""
        values = values + 1e-9 * (values.max() or 1)
        levels = np.sort(np.concatenate([self.eta / values, (1 + self.eta) / values]))  # where the sum bends
        totals = (levels[:, None] * values - self.eta).clip(0, 1).sum(axis=1)
        return np.asarray(np.interp(self.clusters, totals, levels) * values - self.eta).clip(0, 1)


def _spectrum(W: Floats) -> tuple[Floats, Floats]:
    """Return W's singular values and right singular vectors, computed from its small side."""
    wide = W.astype(np.float64)
    squares, directions = np.linalg.eigh(wide.T @ wide)
    return np.sqrt(squares.clip(0)), directions


def _soft_threshold_share(lengths: Floats, cut: float) -> Floats:
    """Return the share of each length that is left when `cut` is taken off it."""
    return np.asarray(np.maximum(lengths - cut, 0) / np.maximum(lengths, 1e-30))
