"""Trains a model of events from examples. Motion is kept only for the events that gain from it, on held-out clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from rushes.detect.evaluation import HeldOutScores
from rushes.detect.training import unlabel_likely_positives
from rushes.events.examples import Examples
from rushes.events.model import EventClassifier, EventModel
from rushes.events.representation import MotionReader, WindowFeatures, motion
from rushes.events.tuning import fit_classifier
from rushes.events.zero_shot import ZeroShotScorer
from rushes.features.calibration import Calibration
from rushes.learn import AGSDA
from rushes.learn.metrics import average_precisions
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import DetectorSummary

_DRAWN_WITH_MOTION = 60  # drawn windows whose motion is extracted: this many of the hardest, and as many others
_LIKELY_POSITIVE_FRACTION, _RELABELLING_ROUNDS = 0.6, 2
_MIN_GAIN = 0.1  # of the AP that the keyframes leave to be won
_MIN_MOTION_AUC = 0.6  # the share of the negatives that a positive outranks
_GATE_MARGIN = 2.0  # log-odds under the weakest positives
_GATE_RANGE = (-7.0, -4.0)  # the lowest and the highest
_MAX_EVIDENCE = 6  # concepts


@dataclass(frozen=True)
class ReferenceBank:
    names: Sequence[str]
    vectors: Floats


def train(
    examples: Examples,
    words: Sequence[ZeroShotScorer],
    reference_bank: ReferenceBank,
    read_motion: MotionReader,
    calibration: Calibration,
    *,
    use_motion: bool | None = None,
    use_words: bool = True,
) -> tuple[EventModel, list[HeldOutScores]]:
    """Return a model of the examples' events, and each one's held-out scores. `use_motion` overrules validation."""
    features = WindowFeatures.of(examples.windows, reference_bank.vectors, calibration)
    text_scores = np.stack([scorer.log_odds(features) for scorer in words], axis=1)
    noisy, groups = bool(examples.drawn.any()), _location_groups(examples, features)

    def fit(parts: Sequence[Floats], labels: Floats, rows: Indices) -> tuple[EventClassifier, Floats]:
        evidence = text_scores[rows] if use_words else None
        return fit_classifier(
            parts, evidence, labels, examples.near[rows], groups[rows], calibration.events, doubtful=noisy
        )

    def fit_relabelled(parts: Sequence[Floats], rows: Indices) -> tuple[EventClassifier, Floats]:
        """Fit a classifier, and again without the drawn negatives that it takes for positives.

        Each classifier finds its own, since a clip that looks like nothing special may move like the event.
        """
        labels, fitted = examples.labels[rows], fit(parts, examples.labels[rows], rows)
        for _ in range(_RELABELLING_ROUNDS if noisy else 0):
            fitted = fit(
                parts,
                unlabel_likely_positives(labels, examples.drawn[rows], fitted[1], _LIKELY_POSITIVE_FRACTION),
                rows,
            )
        return fitted

    labels, (first, first_scores) = examples.labels, fit_relabelled(features.parts(), np.arange(len(text_scores)))
    second, gates, final = None, np.full(len(words), np.inf), first_scores.copy()
    if use_motion or (use_motion is None and average_precisions(labels, first_scores).min() < 1):
        rows = _rows_for_motion(examples, first_scores)
        motions, has_motion = motion([examples.windows[row] for row in rows], read_motion)
        if all(((labels[rows[has_motion]] == side).sum(axis=0) >= 2).all() for side in (0, 1)):
            rows = rows[has_motion]
            second, second_scores = fit_relabelled(
                [*(part[rows] for part in features.parts()), motions[has_motion]], rows
            )
            row_labels = labels[rows]
            gains = (
                _motion_separates(row_labels, motions[has_motion], groups[rows])
                if noisy
                else _gains(row_labels, first_scores[rows], second_scores)
            )
            gates = np.where(gains | bool(use_motion), _gates(labels[rows], first_scores[rows]), np.inf)
            final[rows] = np.where(first_scores[rows] >= gates, second_scores, first_scores[rows])

    explained = tuple(
        _with_evidence(scorer, features, labels[:, column], reference_bank) for column, scorer in enumerate(words)
    )
    model = EventModel(
        examples.events, explained, reference_bank.vectors, first, second if np.isfinite(gates).any() else None, gates
    )
    by_event = zip(labels.T, examples.drawn.T, final.T, text_scores.T, strict=True)
    return model, [HeldOutScores.of(truth, drawn, examples.clips, *scores) for truth, drawn, *scores in by_event]


def _location_groups(examples: Examples, features: WindowFeatures) -> Indices:
    """Return validation groups in which videos that were shot in one place are left out together.

    Such videos give each other away. The threshold for "one place" is raised until every event has positives and
    negatives in enough groups.
    """
    groups, similarity = examples.groups, features.embeddings @ features.embeddings.T
    for threshold in features.calibration.events.same_place_similarities:
        merged = connected_components((similarity > threshold) | (groups[:, None] == groups))[1]
        sides = (merged[column == side] for column in examples.labels.T for side in (0, 1))
        if all(np.bincount(side).max() <= len(side) / 2 for side in sides):
            return np.asarray(merged)
    return groups


def _rows_for_motion(examples: Examples, first_scores: Floats) -> Indices:
    """Return the windows whose motion is worth reading: all that were labelled, and some that were drawn."""
    labelled = (~np.isnan(examples.labels) & ~examples.drawn).any(axis=1)
    drawn = np.flatnonzero(~labelled)
    hardest = drawn[np.argsort(-first_scores[drawn].max(axis=1))]
    return np.unique(
        np.concatenate([np.flatnonzero(labelled), hardest[:_DRAWN_WITH_MOTION], drawn[:_DRAWN_WITH_MOTION]])
    )


def _gates(labels: Floats, first_scores: Floats) -> Floats:
    weakest = np.nanquantile(np.where(labels == 1, first_scores, np.nan), 0.02, axis=0)
    return np.asarray((weakest - _GATE_MARGIN).clip(*_GATE_RANGE))


def _gains(labels: Floats, before: Floats, after: Floats) -> Mask:
    without, with_motion = average_precisions(labels, before), average_precisions(labels, after)
    return np.asarray(with_motion > without + _MIN_GAIN * (1 - without))


def _motion_separates(labels: Floats, motions: Floats, groups: Indices) -> Mask:
    """Return whether motion alone sets each event's held-out clips apart.

    This is the test where negatives were drawn. AP would count each true hit among those against the better classifier.
    """
    alone = AGSDA(ridge=1.0).fit(motions, labels, groups).held_out_
    pairs = zip(alone.T, labels.T, strict=True)
    return np.array(
        [np.mean(scores[truth == 1, None] > scores[truth == 0]) > _MIN_MOTION_AUC for scores, truth in pairs]
    )


def _with_evidence(
    words: ZeroShotScorer, features: WindowFeatures, labels: Floats, reference_bank: ReferenceBank
) -> ZeroShotScorer:
    """Return the scorer with the concepts that most set the event's examples apart, which are a hit's evidence."""
    lead = features.model_vectors[labels == 1].mean(axis=0) - features.model_vectors[labels == 0].mean(axis=0)
    best = np.array([index for index in np.argsort(-lead)[:_MAX_EVIDENCE] if lead[index] > 0.05], np.intp)
    return replace(
        words,
        concepts=tuple(reference_bank.names[index] for index in best),
        concept_vectors=reference_bank.vectors[best].astype(np.float32),
        thresholds=np.zeros(len(best), np.float32),
        weights=lead[best] / lead[best].sum(),
    )


def summarise(model: EventModel, examples: Examples, held_out: Sequence[HeldOutScores]) -> list[DetectorSummary]:
    """Return a summary of each event that `train` has learnt."""
    return [_summary(model, examples, column, scores) for column, scores in enumerate(held_out)]


def _summary(model: EventModel, examples: Examples, column: int, held_out: HeldOutScores) -> DetectorSummary:
    labels, words = examples.labels[:, column], model.words[column]
    trained, text_only = held_out.average_precisions()
    return DetectorSummary(
        name=model.events[column],
        column=column,
        positives=examples.count_clips(labels == 1),
        negatives=examples.count_clips(labels == 0),
        drawn=examples.count_clips(examples.drawn[:, column]),
        held_out_ap=trained,
        text_only_ap=text_only,
        parts=("keyframes", "motion") if np.isfinite(model.gates[column]) else ("keyframes",),
        warnings=(*examples.warnings[column], *held_out.warnings()),
        evaluation=held_out.evaluation(),
        concepts=tuple(
            ConceptScore(name, round(float(weight), 3))
            for name, weight in zip(words.concepts, words.weights, strict=True)
        ),
    )
