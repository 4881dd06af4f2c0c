"""Fits one event classifier by AGSDA, and chooses its few hyperparameters by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rushes.concepts.margins import unit
from rushes.detect.refining import best_threshold
from rushes.detect.stages import fit_name_weights
from rushes.events.model import EventClassifier
from rushes.events.representation import joined, scales
from rushes.features.calibration import EventCalibration
from rushes.learn import AGSDAClassifier
from rushes.learn.arrays import logit, sigmoid
from rushes.learn.metrics import mean_average_precision
from rushes.types.arrays import Floats, Indices, Mask

_RIDGE, _SMOOTH_RIDGE = 0.2, 0.5
_MIN_GAIN = 0.005  # MAP, which a choice needs to replace the usual one
_FEW_GROUPS = 8  # groups with positives
_TEXT_PRIOR_WITH_MOTION = 0.3  # scales the words' prior weight, in a classifier that reads motion too
_THRESHOLD_SHARE = 0.5  # of the best F1


@dataclass(frozen=True)
class Hyperparameters:
    ridge: float
    motion: float = 0.7  # its share of the distances, if there is any; embeddings and model vectors halve the rest
    near: float = 0.0  # what a near miss is taught as: a negative, a positive, or not at all


def fit_classifier(
    parts: Sequence[Floats],
    text_scores: Floats | None,
    labels: Floats,
    near: Mask,
    groups: Indices,
    calibration: EventCalibration,
    *,
    doubtful: bool,
) -> tuple[EventClassifier, Floats]:
    """Return a classifier, and its log-odds for each sample with that sample's group left out.

    `text_scores` are the words' log-odds, if they count. With `doubtful` labels few choices are made, since validation
    would reward learning their errors.
    """
    few = min(len(np.unique(groups[column == 1])) for column in labels.T) < _FEW_GROUPS
    has_motion = len(parts) > 2

    @cache
    def fit(choice: Hyperparameters) -> tuple[Floats, AGSDAClassifier]:
        share = choice.motion if has_motion else 0
        part_scales = scales(parts, [(1 - share) / 2, (1 - share) / 2, share][: len(parts)])
        taught = np.where(near, choice.near, labels)
        return part_scales, AGSDAClassifier(ridge=choice.ridge, folds=few).fit(
            joined(parts, part_scales), taught, groups
        )

    def held_out_map(choice: Hyperparameters) -> float:
        return mean_average_precision(labels, fit(choice)[1].held_out_)

    best = Hyperparameters(ridge=_SMOOTH_RIDGE if doubtful else _RIDGE)
    options: dict[str, tuple[float, ...]] = {"near": (np.nan, 1.0) if near.any() else ()}
    if not (few or doubtful):
        options |= {"ridge": (0.05, 1.0), "motion": (0.4,) if has_motion else ()}
    for name, values in options.items():
        rivals = (replace(best, **{name: value}) for value in values)
        best = max([best, *rivals], key=lambda choice: held_out_map(choice) + _MIN_GAIN * (choice == best))

    part_scales, classifier = fit(best)
    if text_scores is not None:
        scale, text_weights, offset = fit_name_weights(
            classifier.held_out_, text_scores, labels, _TEXT_PRIOR_WITH_MOTION if has_motion else 1
        )
        held_out = scale * classifier.held_out_ + offset + text_weights * text_scores
    else:
        scale, (text_weights, offset) = np.ones(labels.shape[1]), np.zeros((2, labels.shape[1]))
        held_out = classifier.held_out_.astype(np.float64)
    thresholds = logit(
        np.array([best_threshold(*pair, _THRESHOLD_SHARE) for pair in zip(labels.T, sigmoid(held_out).T, strict=True)])
    )
    centres, floors = _familiar(parts[0], labels, calibration.familiarity_allowance)
    event_classifier = EventClassifier(
        classifier.machine_.then(scale, offset - thresholds), part_scales, text_weights, centres, floors
    )
    return event_classifier, held_out - thresholds


def _familiar(embeddings: Floats, labels: Floats, allowance: float) -> tuple[Floats, Floats]:
    """Return each event's centre, and a similarity to it that is under all its positives' and most negatives'."""
    centres = unit((labels == 1).T @ embeddings)
    similarity = embeddings @ centres.T
    negatives = np.nanquantile(np.where(labels == 0, similarity, np.nan), 0.25, axis=0)
    return centres, np.minimum(negatives, np.min(similarity, axis=0, where=labels == 1, initial=1) - allowance)
