"""Combines one concept's stage classifiers by their mean: the baselines of the cascade."""

from abc import ABC, abstractmethod
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted

from rushes.learn import inputs
from rushes.learn.metrics import at_ranks, ranks_of_positives
from rushes.learn.plan import Plan
from rushes.types.arrays import Floats


class Combiner(ClassifierMixin, BaseEstimator, ABC):
    """Combines stages. X has a column for each: its probability for one concept, held out if X is for fitting.

    Attributes
    ----------
    plan_ : the stages in order, and their thresholds.
    """

    def fit(self, X: ArrayLike, y: Any) -> Self:
        scores = inputs.samples(self, X, fitting=True).clip(0, 1)
        Y, classes = inputs.labels(y if y is None else column_or_1d(y, warn=True), len(scores))
        if Y.shape[1] > 1 or classes is None:
            raise ValueError("Only binary classification is supported. Fit one combiner for each concept.")
        self.classes_, self.plan_ = classes, self._search(scores, Y[:, 0])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        probability = self.plan_.rank(inputs.samples(self, X, fitting=False).clip(0, 1))
        return np.stack([1 - probability, probability], axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on raw features, which are not probabilities
        return tags

    @abstractmethod
    def _search(self, scores: Floats, labels: Floats) -> Plan: ...


def gain(plan: Plan, scores: Floats, labels: Floats) -> float:
    """Return the paper's objective: the mean of AP at 50, at 100 and over all."""
    ranks = ranks_of_positives(labels, plan.rank(scores))
    return sum(at_ranks(ranks, k) for k in (50, 100, None)) / 3 if len(ranks) else 0.0


class LateFusion(Combiner):
    """Scores a sample by the mean of all the stages."""

    def _search(self, scores: Floats, labels: Floats) -> Plan:
        return _mean_of(tuple(range(scores.shape[1])))


class PrunedFusion(Combiner):
    """Scores by the mean of the stages that rank best together. Every subset is tried, so there may be at most 12."""

    def _search(self, scores: Floats, labels: Floats) -> Plan:
        stages = range(scores.shape[1])
        if len(stages) > 12:
            raise ValueError(f"{len(stages)} stages have too many subsets to try. Use a Cascade.")
        subsets = (subset for size in stages for subset in combinations(stages, size + 1))
        return max(map(_mean_of, subsets), key=lambda plan: gain(plan, scores, labels))


def _mean_of(stages: tuple[int, ...]) -> Plan:
    return Plan(stages, (0.0,) * (len(stages) - 1))
