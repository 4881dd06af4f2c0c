"""Holds the base classifiers that learn each concept by itself."""

from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from rushes.learn.arrays import Array, to_host
from rushes.learn.base import BaseClassifier, cross_validate
from rushes.learn.kernel import KernelMachine, gaussian, median_gamma
from rushes.learn.linear import Design, LinearClassifier, logistic_regression, minimise, ridge_shrink
from rushes.types.arrays import Floats, Indices

MAX_KERNEL_SAMPLES = 20_000


class LinearSVM(LinearClassifier):
    """Minimises the squared hinge loss + |w|² / 2C."""

    def __init__(self, *, C: float = 0.3, tol: float = 1e-3, max_iter: int = 500) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        X, side = design.matrix, np.nan_to_num(2 * Y - 1)

        def gradient(W: Floats) -> Floats:
            return np.asarray(X.T @ (-2 * side * np.maximum(1 - side * (X @ W), 0)))

        start = np.zeros((X.shape[1], Y.shape[1]), X.dtype)
        start[-1] = side.mean(axis=0) / X[0, -1]
        return minimise(gradient, ridge_shrink(0.5 / self.C), start, 2 * design.curvature, self.tol, self.max_iter)


class LogisticBag(LinearClassifier):
    """Averages the log-odds of logistic regressions, which each see all positives and their own share of negatives."""

    def __init__(
        self, *, models: int = 5, C: float = 10.0, tol: float = 1e-3, max_iter: int = 500, random_state: Any = 0
    ) -> None:
        self.models = models
        self.C = C
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _solve(self, design: Design, Y: Floats) -> tuple[Floats, int]:
        random = check_random_state(self.random_state)
        share = np.maximum(1 / self.models, np.sum(Y == 1, axis=0) / np.maximum(np.sum(Y == 0, axis=0), 1))
        place = random.uniform(size=(len(Y), 1))
        shares = ((place + model / self.models) % 1 < share for model in range(self.models))
        bag = np.hstack([np.where((Y == 1) | taken, Y, np.nan) for taken in shares])
        W, steps = logistic_regression(design, bag, self.C, self.tol, self.max_iter)
        return W.reshape(len(W), self.models, -1).mean(axis=1), steps


class KernelSVM(BaseClassifier):
    """Fits an SVM for each concept, all on one Gaussian kernel matrix. `width` is as in `AGSDA`."""

    def __init__(self, *, C: float = 1.0, width: float = 1.0) -> None:
        self.C = C
        self.width = width

    def _learn(self, X: Array, Y: Floats, groups: Indices) -> tuple[KernelMachine, Floats]:
        if len(Y) > MAX_KERNEL_SAMPLES:
            raise ValueError(f"A kernel SVM takes at most {MAX_KERNEL_SAMPLES:,} samples. AGSDA takes any number.")
        centre = to_host(X).mean(axis=0)
        samples = to_host(X) - centre
        gamma = median_gamma(samples) / self.width
        gram = gaussian(samples, samples, gamma).astype(np.float64, copy=False)

        def score(train: Indices, test: Indices) -> Floats:
            weights, bias = self._solve(gram[np.ix_(train, train)], Y[train])
            return np.asarray(gram[np.ix_(test, train)] @ weights + bias)

        weights, bias = self._solve(gram, Y)
        support = np.flatnonzero(weights.any(axis=1))
        machine = KernelMachine(centre, weights[support], bias, samples[support], gamma)
        return machine.beside(X), cross_validate(score, Y, groups)

    def _solve(self, gram: Floats, Y: Floats) -> tuple[Floats, Floats]:
        weights, bias = np.zeros(Y.shape), np.where((Y == 0).any(axis=0), -1.0, 1.0)
        for concept in np.flatnonzero((Y == 1).any(axis=0) & (Y == 0).any(axis=0)):
            rows = np.flatnonzero(~np.isnan(Y[:, concept]))
            labelled_gram = gram if len(rows) == len(Y) else gram[np.ix_(rows, rows)]
            svm = SVC(C=self.C, kernel="precomputed").fit(labelled_gram, Y[rows, concept])
            weights[rows[svm.support_], concept], bias[concept] = svm.dual_coef_[0], svm.intercept_[0]
        return weights, bias
