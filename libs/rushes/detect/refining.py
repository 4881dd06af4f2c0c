"""Chooses what follows the cascades, by whether it helps on held-out scores."""

from collections.abc import Callable

import numpy as np

from rushes import learn
from rushes.detect.examples import Examples
from rushes.detect.model import Refinement, model_vectors
from rushes.detect.recipe import TrainingRecipe
from rushes.learn.base import MultiLabelClassifier, cross_validate
from rushes.learn.metrics import average_precisions, precision_and_recall
from rushes.learn.temporal import rerank
from rushes.types.arrays import Floats, Indices

_STACKERS: dict[str, Callable[[], MultiLabelClassifier]] = {
    "lp": learn.LabelPowerset,
    "ppt": lambda: learn.LabelPowerset(least=3),
    "tied-lp": learn.TiedPowerset,
    "clr": learn.CalibratedLabelRanking,
    "ml-knn": learn.MLkNN,
}
_SHARES = (0.25, 0.5)
_MAX_STACKED = 20_000  # samples
_MIN_MULTI_LABEL = 100  # samples that show two concepts or more
_SMOOTHING = 0.4
_MIN_GAIN = 0.01  # AP, for temporal re-ranking
_THRESHOLD_SHARE = 1 / 3  # of the best F1: a search would rather show one too many


def refine(scores: Floats, labels: Floats, examples: Examples, recipe: TrainingRecipe) -> tuple[Refinement, Floats]:
    """Return the best refinement, and the held-out scores after it, on the scale of `scores`."""
    stacker, share, scores = _stack(scores, labels, examples, recipe)
    passages = _passages(examples)
    gains = average_precisions(labels, rerank(scores, passages, _SMOOTHING)) - average_precisions(labels, scores)
    wanted = gains > _MIN_GAIN if recipe.temporal is None else np.full(len(gains), recipe.temporal)
    smoothing = np.where(wanted, _SMOOTHING, 0)
    scores = rerank(scores, passages, smoothing)
    thresholds = np.array([best_threshold(*pair, _THRESHOLD_SHARE) for pair in zip(labels.T, scores.T, strict=True)])
    return Refinement(thresholds, smoothing, stacker, share), scores


def _stack(
    first: Floats, labels: Floats, examples: Examples, recipe: TrainingRecipe
) -> tuple[MultiLabelClassifier | None, float, Floats]:
    """Return the second layer if it helps, its share, and the held-out scores with it.

    Which concepts go together can be learnt only from samples that are labelled for them all.
    """
    complete = np.asarray(~(np.isnan(labels) | examples.drawn).any(axis=1))
    worth_a_try = np.sum(complete & (np.sum(labels == 1, axis=1) > 1)) >= _MIN_MULTI_LABEL
    if recipe.stacking == "none" or not (recipe.stacking or worth_a_try):
        return None, 0.0, first
    vectors, usable = model_vectors(first), complete if worth_a_try else np.ones(len(first), bool)

    def fitted(rows: Indices) -> MultiLabelClassifier:
        rows = rows[usable[rows]] if usable[rows].any() else rows
        rows = rows[:: -(-len(rows) // _MAX_STACKED)]
        return _STACKERS[recipe.stacking or "tied-lp"]().fit(vectors[rows], labels[rows], examples.groups[rows])

    second = cross_validate(lambda train, test: fitted(train).predict_proba(vectors[test]), labels, examples.groups)
    fused = {share: (1 - share) * first + share * second for share in (_SHARES if recipe.stacking else (0.0, *_SHARES))}
    share = max(fused, key=lambda share: average_precisions(labels, fused[share]).mean())
    return fitted(np.arange(len(first))) if share else None, share, fused[share]


def _passages(examples: Examples) -> Indices:
    """Return the passage within which each sample is re-ranked.

    Only a chunk that is wholly in the training set shows what re-ranking would do, so each other sample is alone.
    Labelled ranges, without what lies between them, would make any smoothing look good.
    """
    names, chunks, counts = np.unique(
        [keyframe.passage for keyframe in examples.keyframes], return_inverse=True, return_counts=True
    )
    whole = counts[chunks] == [keyframe.passage_size for keyframe in examples.keyframes]
    return np.where(whole, chunks, len(names) + np.arange(len(chunks)))


def best_threshold(labels: Floats, scores: Floats, share: float) -> float:
    """Return a share of the best F1, as a threshold. Calibrated scores reach that F1 when cut at half of it."""
    precision, recall = precision_and_recall(labels, scores)
    # Where a detector knows nothing, every score is the prevalence.
    above_chance = min(2 * float(np.nanmean(labels)), 0.5)
    return max(share * float(np.max(2 * precision * recall / (precision + recall))), above_chance)
