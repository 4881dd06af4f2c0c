"""Learns how concepts go together, in a second layer. X is model vectors: the first layer's held-out scores.

An unlabelled concept counts as absent from a sample's label set.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import softmax

from rushes.learn.arrays import Array, blocks, logit, sigmoid, to_host
from rushes.learn.base import MultiLabelClassifier
from rushes.learn.kernel import KernelMachine
from rushes.learn.linear import Design, logistic_regression, minimise, ridge_shrink
from rushes.types.arrays import Floats, Indices
from rushes.types.stored import stored

_BLOCK = 512  # samples, or pairs of concepts, at a time


@stored("least most_sets C tol sets_ machine_ n_features_in_ feature_names_in_ multilabel_ classes_")
class LabelPowerset(MultiLabelClassifier):
    """Each set of labels that occurs is a class of one softmax regression. A concept sums the sets that hold it.

    With `least` above 1 this is PPT, the pruned form: a sample whose set is rarer than that counts for the largest
    sets within it that are not. Only the `most_sets` commonest are kept in any case.
    """

    def __init__(self, *, least: int = 1, most_sets: int = 2000, C: float = 3.0, tol: float = 3e-3) -> None:
        self.least = least
        self.most_sets = most_sets
        self.C = C
        self.tol = tol

    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None:
        label_sets = [frozenset(np.flatnonzero(row == 1).tolist()) for row in Y]
        counts = Counter(label_sets)
        common = [label_set for label_set, count in counts.most_common(self.most_sets) if count >= self.least]
        singles = [frozenset({concept}) for concept in range(Y.shape[1])]  # so that no concept is pruned away
        distinct = dict.fromkeys([*common, *singles, frozenset[int]()])
        sets = {label_set: place for place, label_set in enumerate(distinct)}
        largest_first = sorted(sets, key=len, reverse=True)
        parts = {label_set: [sets[part] for part in _cover(label_set, largest_first)] for label_set in counts}
        targets = np.zeros((len(Y), len(sets)), np.float32)
        for row, label_set in enumerate(label_sets):
            targets[row, parts[label_set]] = 1 / len(parts[label_set])
        used = targets.any(axis=0)
        self.sets_ = np.array([[concept in label_set for concept in range(Y.shape[1])] for label_set in sets])[used]
        self.machine_ = _softmax_regression(to_host(X), targets[:, used], self.C, self.tol)

    def _log_odds(self, X: Array) -> Floats:
        return logit(softmax(self.machine_(to_host(X)), axis=1) @ self.sets_)


def _cover(labels: frozenset[int], largest_first: list[frozenset[int]]) -> Iterator[frozenset[int]]:
    """Yield the largest known sets that together cover a set of labels."""
    left = set(labels)
    for part in largest_first:
        if part <= labels and (part & left or not labels):
            yield part
            left -= part
            if not left:
                return


def _softmax_regression(X: Floats, targets: Floats, C: float, tol: float) -> KernelMachine:
    design = Design.of(X)

    def gradient(W: Floats) -> Floats:
        parts = ((design.matrix[rows], targets[rows]) for rows in blocks(len(X), _BLOCK))
        return np.asarray(sum(part.T @ (softmax(part @ W, axis=1) - wanted) for part, wanted in parts))

    start = np.zeros((X.shape[1] + 1, targets.shape[1]), X.dtype)
    start[-1] = np.log(targets.mean(axis=0)) / design.matrix[0, -1]
    return design.machine(minimise(gradient, ridge_shrink(0.5 / C), start, design.curvature / 2, tol, 500)[0])


@stored("sharpness popularity most_sets sets_ bias_ n_features_in_ feature_names_in_ multilabel_ classes_")
class TiedPowerset(MultiLabelClassifier):
    """Label Powerset with no weights of its own, for when there are too few samples to learn a vector for each set.

    X has each concept's log-odds. A set's score is `sharpness` times the sum of its concepts' evidence, plus
    `popularity` times the logarithm of how often it occurs.
    """

    def __init__(self, *, sharpness: float = 0.7, popularity: float = 0.5, most_sets: int = 5000) -> None:
        self.sharpness = sharpness
        self.popularity = popularity
        self.most_sets = most_sets

    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None:
        if X.shape[1] != Y.shape[1]:
            raise ValueError("X must have a column of log-odds for each concept.")
        sets, counts = np.unique(Y == 1, axis=0, return_counts=True)
        common = np.argsort(-counts, kind="stable")[: self.most_sets]
        self.sets_ = sets[common]
        # As far as a set's count is trusted, its concepts' own priors must not be counted again.
        priors = self.popularity * logit((np.sum(Y == 1, axis=0) + 0.5) / (len(Y) + 1))
        self.bias_ = self.popularity * np.log(counts[common]) - self.sharpness * self.sets_ @ priors

    def _log_odds(self, X: Array) -> Floats:
        evidence = self.sharpness * to_host(X)
        sets, bias = self.sets_.astype(evidence.dtype), self.bias_.astype(evidence.dtype)
        parts = (softmax(evidence[rows] @ sets.T + bias, axis=1) @ sets for rows in blocks(len(evidence), _BLOCK))
        return logit(np.concatenate(list(parts)))


@stored("C pairs_ machine_ n_features_in_ feature_names_in_ multilabel_ classes_")
class CalibratedLabelRanking(MultiLabelClassifier):
    """A logistic regression for each pair of concepts, and for each concept against a neutral label (CLR).

    A concept's log-odds are those of its share of the votes, less those of the neutral label's.
    """

    def __init__(self, *, C: float = 3.0) -> None:
        self.C = C

    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None:
        design, worth = Design.of(to_host(X)), np.hstack([Y == 1, np.full((len(Y), 1), 0.5)])
        self.pairs_ = np.array(list(combinations(range(worth.shape[1]), 2)))
        weights = []
        for pairs in blocks(len(self.pairs_), _BLOCK):
            lead = worth[:, self.pairs_[pairs, 0]] - worth[:, self.pairs_[pairs, 1]]
            wins = np.where(lead == 0, np.nan, lead > 0).astype(design.matrix.dtype)
            weights.append(logistic_regression(design, wins, self.C)[0])
        self.machine_ = design.machine(np.hstack(weights))

    def _log_odds(self, X: Array) -> Floats:
        wins, labels = sigmoid(self.machine_(to_host(X))).T, self.pairs_.max() + 1
        votes = np.zeros((labels, wins.shape[1]), wins.dtype)
        np.add.at(votes, self.pairs_[:, 0], wins)
        np.add.at(votes, self.pairs_[:, 1], 1 - wins)
        shares = logit(votes.T / int(labels - 1))
        return np.asarray(shares[:, :-1] - shares[:, -1:])


@stored(
    "neighbours smoothing samples_ labels_ neighbours_ table_ n_features_in_ feature_names_in_ multilabel_ classes_"
)
class MLkNN(MultiLabelClassifier):
    """Bayes' rule on how many of a sample's nearest neighbours show each concept (Zhang and Zhou, 2007)."""

    def __init__(self, *, neighbours: int = 10, smoothing: float = 1.0) -> None:
        self.neighbours = neighbours
        self.smoothing = smoothing

    def _fit(self, X: Array, Y: Floats, groups: Indices) -> None:
        self.samples_, self.labels_ = to_host(X).copy(), Y == 1
        self.neighbours_ = min(self.neighbours, len(Y))
        counts = self._count(self.samples_, groups)

        def log_joint(among: Array) -> Floats:
            seen = np.array([np.sum(among & (counts == count), axis=0) for count in range(self.neighbours_ + 1)])
            likelihood = (seen + self.smoothing) / (seen + self.smoothing).sum(axis=0)
            return np.asarray(np.log(likelihood * (among.sum(axis=0) + self.smoothing)))

        self.table_ = log_joint(self.labels_) - log_joint(~self.labels_)  # (counts, concepts)

    def _log_odds(self, X: Array) -> Floats:
        return np.take_along_axis(self.table_, self._count(to_host(X)), axis=0)

    def _count(self, X: Floats, groups: Indices | None = None) -> Indices:
        """Return how many of each sample's neighbours show each concept.

        Given the `groups` of the training samples, those of its own group are a sample's last choice of neighbour.
        """
        counts, lengths = [], np.sum(self.samples_**2, axis=1)
        for rows in blocks(len(X), _BLOCK):
            distances = lengths - 2 * X[rows] @ self.samples_.T
            if groups is not None:
                distances[groups[rows, None] == groups] = np.inf
            nearest = np.argpartition(distances, self.neighbours_ - 1, axis=1)[:, : self.neighbours_]
            counts.append(self.labels_[nearest].sum(axis=1))
        return np.concatenate(counts)
