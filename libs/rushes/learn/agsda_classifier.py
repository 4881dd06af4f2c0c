"""Implements the default concept detector, which is AGSDA followed by a linear SVM."""

from typing import Any

import numpy as np
from scipy.linalg import block_diag
from sklearn.base import clone

from rushes.learn.agsda import AGSDA
from rushes.learn.arrays import Array, take, to_host
from rushes.learn.base import BaseClassifier, cross_validate
from rushes.learn.calibration import standardise
from rushes.learn.kernel import KernelMachine
from rushes.learn.linear import LinearClassifier
from rushes.learn.newton import fit_each, squared_hinge
from rushes.types.arrays import Floats, Indices


class AGSDAClassifier(BaseClassifier):
    """Fits a linear SVM for each concept on its held-out AGSDA projections, and Platt's scaling on that.

    Parameters
    ----------
    head : a linear classifier, such as `LassoMTL()`, that takes the place of the SVMs and sees the projections of
        all the concepts.
    folds : hold samples out by three folds, not one group at a time. It takes longer, and needs one subclass.
        With a handful of positives it is fairer: one that is left out alone is scored from fewer examples than
        the negatives that it is ranked against.

    The others are those of `AGSDA`.

    >>> X, Y = np.array([[0.0], [0.1], [0.2], [0.8], [0.9], [1.0]]), np.repeat([[1, 0], [0, 1]], 3, axis=0)
    >>> AGSDAClassifier().fit(X, Y).predict([[0.05], [0.95]]).tolist()
    [[1, 0], [0, 1]]
    """

    def __init__(
        self,
        *,
        subclasses: int = 1,
        ridge: float = 0.3,
        width: float = 1.0,
        search: bool = False,
        most_exact: int = 10_000,
        landmarks: int = 4096,
        head: LinearClassifier | None = None,
        folds: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.subclasses = subclasses
        self.ridge = ridge
        self.width = width
        self.search = search
        self.most_exact = most_exact
        self.landmarks = landmarks
        self.head = head
        self.folds = folds
        self.random_state = random_state

    def _learn(self, X: Array, Y: Floats, groups: Indices) -> tuple[KernelMachine, Floats]:
        agsda = AGSDA(**{name: getattr(self, name) for name in AGSDA().get_params()}).fit(X, Y, groups)
        self.ridge_, self.width_ = agsda.ridge_, agsda.width_
        Z = _by_folds(agsda, X, Y, groups) if self.folds else agsda.held_out_
        scale, shift = standardise(Z)
        machine, Z = agsda.machine_.then(scale, shift), Z * scale.astype(Z.dtype) + shift.astype(Z.dtype)
        if self.head is not None:
            head = clone(self.head).fit(Z, Y, groups)
            linear = head.machine_
            return machine.then(linear.weights, linear.bias - linear.centre @ linear.weights), head.held_out_
        if self.subclasses == 1:  # On one direction an SVM only scales and shifts, which calibration does anyway.
            return machine, Z
        Z, targets = Z.reshape(*Y.shape, -1), agsda.targets_.reshape(*Y.shape, -1)
        towards_positives = np.einsum("nc,ncd->cd", Y == 1, targets)
        prior = towards_positives / np.linalg.norm(towards_positives, axis=1, keepdims=True).clip(1e-12)
        weights, bias = fit_each(Z, Y, squared_hinge, prior, 1.0)
        return machine.then(block_diag(*weights).T, bias), (np.sum(Z * weights, axis=2) + bias).astype(Z.dtype)


def _by_folds(fitted: AGSDA, X: Array, Y: Floats, groups: Indices) -> Floats:
    """Return each sample's projection by a copy of `fitted` that was trained on the other folds."""
    if fitted.subclasses > 1:
        raise ValueError("Folds need one subclass: each fold would find different ones.")
    agsda = clone(fitted).set_params(ridge=fitted.ridge_, width=fitted.width_, search=False)

    def score(train: Indices, test: Indices) -> Floats:
        projections = to_host(agsda.fit(take(X, train), Y[train]).transform(take(X, test)))
        return np.asarray(projections * np.sqrt(len(train) / len(Y)))  # Fewer samples have larger targets.

    return cross_validate(score, Y, groups)
