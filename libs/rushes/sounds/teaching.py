"""Learns a new sound from a few marked ranges, and finds it among the embeddings that were kept."""

from collections.abc import Iterator

import numpy as np

from rushes.learn.arrays import sigmoid
from rushes.sounds import network
from rushes.sounds.finding import Embeddings, Rule, ranges
from rushes.types.annotations import Annotation
from rushes.types.arrays import Vectors

_MAX_SECONDS_A_MARK = 20
_MIN_COVERED_SECONDS = 0.5  # of a second, for a mark to include it
_INVERSE_PENALTY = 100.0
_RULE = Rule(sure=0.5, faint=0.25, min_sure_seconds=1)  # A few marks make a detector that is seldom sure.


def marked_vectors(embeddings: Embeddings, start: float, end: float) -> Vectors:
    """Return the embeddings of a range, or some that are spread over it. A moment stands for the second it is in."""
    covered = np.minimum(embeddings.seconds + 1, end) - np.maximum(embeddings.seconds, start)
    is_marked = (covered >= _MIN_COVERED_SECONDS) | (embeddings.seconds == int((start + end) / 2))
    marked: Vectors = embeddings.vectors[is_marked]
    return marked[:: -(-len(marked) // _MAX_SECONDS_A_MARK) or 1]


def fitted(right: Vectors, wrong: Vectors) -> Vectors:
    """Return a logistic regression's weights, with its bias last. It is fitted against sound of every kind as well."""
    from rushes.learn.linear import Design, logistic_regression  # It brings scikit-learn, which is slow to import.

    samples = np.vstack([network.standardised(right), network.standardised(wrong), network.background()])
    labels = (np.arange(len(samples)) < len(right)).astype(np.float32)[:, None]
    design = Design.of(samples)
    solution, _ = logistic_regression(design, labels, _INVERSE_PENALTY)
    weights = solution[:-1, 0] / design.scale
    bias = solution[-1, 0] * design.matrix[0, -1] - design.centre @ weights
    return np.append(weights, bias).astype(np.float32)


def taught_ranges(name: str, weights: Vectors, embeddings: Embeddings) -> Iterator[Annotation]:
    probabilities = np.zeros(embeddings.seconds.max(initial=0) + 1)
    probabilities[embeddings.seconds] = sigmoid(network.standardised(embeddings.vectors) @ weights[:-1] + weights[-1])
    return ranges(name, probabilities, _RULE)
