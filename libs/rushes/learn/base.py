"""Holds what the classifiers share: the forms of labels and answers, held-out scores, and calibration."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from array_api_compat import array_namespace
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rushes.learn import inputs
from rushes.learn.arrays import Array, sigmoid, to_host
from rushes.learn.calibration import platt
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats, Indices

FOLDS = 3


class MultiLabelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Scores each concept apart. A vector of more than two classes is taken as one concept for each."""

    def fit(self, X: Array, y: Any, groups: ArrayLike | None = None) -> Self:
        X = inputs.samples(self, X, fitting=True)
        Y, classes = inputs.labels(y, X.shape[0])
        self.multilabel_ = classes is None
        self.classes_ = np.arange(max(Y.shape[1], 2)) if classes is None else classes
        self._fit(X, Y, inputs.group_numbers(groups, len(Y)))
        return self

    def decision_function(self, X: Array) -> Array:
        """Return log-odds, of shape (n, concepts); or (n,) if `y` was a vector of two classes."""
        check_is_fitted(self)
        log_odds = self._log_odds(inputs.samples(self, X, fitting=False))
        return log_odds if self.multilabel_ or log_odds.shape[1] > 1 else log_odds[:, 0]

    def predict_proba(self, X: Array) -> Array:
        log_odds = self.decision_function(X)
        xp = array_namespace(log_odds)
        if self.multilabel_:
            return sigmoid(log_odds)
        probabilities = sigmoid(xp.stack([-log_odds, log_odds], axis=1) if log_odds.ndim == 1 else log_odds)
        return probabilities / xp.sum(probabilities, axis=1, keepdims=True)

    def predict(self, X: Array) -> NDArray[Any]:
        log_odds = to_host(self.decision_function(X))
        if self.multilabel_:
            return (log_odds > 0).astype(int)
        return np.asarray(self.classes_[(log_odds > 0).astype(int) if log_odds.ndim == 1 else log_odds.argmax(axis=1)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags

    @abstractmethod
    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None: ...

    @abstractmethod
    def _log_odds(self, X: Array) -> Array: ...


class BaseClassifier(MultiLabelClassifier):
    """A detector for each concept on one kind of feature, calibrated on scores that are out of sample.

    Attributes
    ----------
    machine_ : all that is needed to give the log-odds of new samples.
    held_out_ : the log-odds of each training sample, from a model that did not see its group.
    """

    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None:
        lacking = np.flatnonzero(~((Y == 1).any(axis=0) & (Y == 0).any(axis=0)))
        if len(lacking):
            warnings.warn(
                f"Columns {lacking} lack positives or negatives, so nothing is learnt for them.", stacklevel=3
            )
        machine, held_out = self._learn(X, Y, groups)
        slope, offset = platt(held_out, Y, beside=machine.bias)
        self.machine_ = machine.then(slope, offset)
        self.held_out_ = held_out * slope.astype(held_out.dtype) + offset.astype(held_out.dtype)

    def _log_odds(self, X: Array) -> Array:
        return self.machine_(X)

    @abstractmethod
    def _learn(self, X: Array, Y: Floats, groups: Indices) -> tuple[KernelMachine, Floats]:
        """Return the uncalibrated machine, and its held-out scores."""


def cross_validate(score: Callable[[Indices, Indices], Floats], Y: Floats, groups: Indices) -> Floats:
    """Return every sample's scores, from `score(training rows, held-out rows)`. With one group, they are in sample."""
    fold, scores = _folds(Y, groups), np.zeros(Y.shape, np.float32)
    for number in np.unique(fold):
        train, test = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        scores[test] = score(train if len(train) else test, test)
    return scores


def _folds(Y: Floats, groups: Indices) -> Indices:
    """Return each sample's fold. Groups are dealt out in order of their rarest concept, so every fold has its share."""
    rarity = np.argsort(np.argsort(np.sum(Y == 1, axis=0), kind="stable"))
    rarest = np.full(groups.max() + 1, len(rarity))
    np.minimum.at(rarest, groups, np.where(Y == 1, rarity, len(rarity)).min(axis=1))
    return np.argsort(np.argsort(rarest, kind="stable"))[groups] % FOLDS
