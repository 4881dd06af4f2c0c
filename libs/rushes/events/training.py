"""From examples to a model. Motion is kept only for the events that gain from it, on held-out clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from rushes.detect.training import quality_warnings, unlabel_likely_positives
from rushes.events.examples import Examples
from rushes.events.model import EventClassifier, EventModel
from rushes.events.representation import MotionReader, WindowFeatures, motion
from rushes.events.tuning import fit_classifier
from rushes.events.zero_shot import ZeroShotScorer
from rushes.features.calibration import Calibration
from rushes.learn import AGSDA
from rushes.learn.metrics import average_precision, average_precisions
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import DetectorSummary

_WATCHED = 60  # drawn windows whose motion is extracted: this many of the hardest, and as many others
_SUSPECT, _CLEANSINGS = 0.6, 2
_GAIN = 0.1  # of the AP that the keyframes leave to be won
_TELLING = 0.6  # the share of the negatives that a positive outranks
_GATE_ROOM = 2.0  # log-odds under the weakest positives
_GATES = (-7.0, -4.0)  # the lowest and the highest
_EVIDENCE = 6  # concepts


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
) -> tuple[EventModel, list[DetectorSummary]]:
    """`use_motion` overrules validation."""
    features = WindowFeatures.of(examples.windows, reference_bank.vectors, calibration)
    said = np.stack([own.log_odds(features) for own in words], axis=1)
    doubtful, settings = bool(examples.drawn.any()), _settings(examples, features)

    def judge(parts: Sequence[Floats], labels: Floats, rows: Indices) -> tuple[EventClassifier, Floats]:
        evidence = said[rows] if use_words else None
        return fit_classifier(
            parts, evidence, labels, examples.near[rows], settings[rows], calibration.events, doubtful=doubtful
        )

    def cleansed(parts: Sequence[Floats], rows: Indices) -> tuple[EventClassifier, Floats]:
        """Each judge has its own suspects: a clip that looks like nothing special may move like the event."""
        labels, fitted = examples.labels[rows], judge(parts, examples.labels[rows], rows)
        for _ in range(_CLEANSINGS if doubtful else 0):
            fitted = judge(parts, unlabel_likely_positives(labels, examples.drawn[rows], fitted[1], _SUSPECT), rows)
        return fitted

    labels, (first, glance) = examples.labels, cleansed(features.parts(), np.arange(len(said)))
    second, gates, final = None, np.full(len(words), np.inf), glance.copy()
    if use_motion or (use_motion is None and average_precisions(labels, glance).min() < 1):
        rows = _worth_watching(examples, glance)
        moving, seen = motion([examples.windows[row] for row in rows], read_motion)
        if all(((labels[rows[seen]] == side).sum(axis=0) >= 2).all() for side in (0, 1)):
            rows = rows[seen]
            second, closer = cleansed([*(part[rows] for part in features.parts()), moving[seen]], rows)
            own = labels[rows]
            gains = _tells(own, moving[seen], settings[rows]) if doubtful else _gains(own, glance[rows], closer)
            gates = np.where(gains | bool(use_motion), _gates(labels[rows], glance[rows]), np.inf)
            final[rows] = np.where(glance[rows] >= gates, closer, glance[rows])

    explained = tuple(_explained(own, features, labels[:, at], reference_bank) for at, own in enumerate(words))
    model = EventModel(
        examples.events, explained, reference_bank.vectors, first, second if np.isfinite(gates).any() else None, gates
    )
    return model, [_summary(model, examples, column, final[:, column], said[:, column]) for column in range(len(words))]


def _settings(examples: Examples, features: WindowFeatures) -> Indices:
    """Groups for validation. Videos that were shot in one place give each other away, so they are left out together.

    The bar for that is raised until every event has positives and negatives in enough groups.
    """
    groups, likeness = examples.groups, features.embeddings @ features.embeddings.T
    for bar in features.calibration.events.same_place_similarities:
        merged = connected_components((likeness > bar) | (groups[:, None] == groups))[1]
        sides = (merged[own == side] for own in examples.labels.T for side in (0, 1))
        if all(np.bincount(side).max() <= len(side) / 2 for side in sides):
            return np.asarray(merged)
    return groups


def _worth_watching(examples: Examples, glance: Floats) -> Indices:
    """All that was labelled, and some of what was drawn."""
    labelled = (~np.isnan(examples.labels) & ~examples.drawn).any(axis=1)
    drawn = np.flatnonzero(~labelled)
    hardest = drawn[np.argsort(-glance[drawn].max(axis=1))]
    return np.unique(np.concatenate([np.flatnonzero(labelled), hardest[:_WATCHED], drawn[:_WATCHED]]))


def _gates(labels: Floats, glance: Floats) -> Floats:
    weakest = np.nanquantile(np.where(labels == 1, glance, np.nan), 0.02, axis=0)
    return np.asarray((weakest - _GATE_ROOM).clip(*_GATES))


def _gains(labels: Floats, before: Floats, after: Floats) -> Mask:
    without, with_motion = average_precisions(labels, before), average_precisions(labels, after)
    return np.asarray(with_motion > without + _GAIN * (1 - without))


def _tells(labels: Floats, moving: Floats, groups: Indices) -> Mask:
    """Whether motion alone sets an event's held-out clips apart.

    This is the test where negatives were drawn. AP would count each true hit among those against the better judge.
    """
    alone = AGSDA(ridge=1.0).fit(moving, labels, groups).held_out_
    pairs = zip(alone.T, labels.T, strict=True)
    return np.array([np.mean(own[said == 1, None] > own[said == 0]) > _TELLING for own, said in pairs])


def _explained(
    words: ZeroShotScorer, features: WindowFeatures, labels: Floats, reference_bank: ReferenceBank
) -> ZeroShotScorer:
    """With the concepts that most set its examples apart, which are a hit's evidence."""
    lead = features.model_vectors[labels == 1].mean(axis=0) - features.model_vectors[labels == 0].mean(axis=0)
    best = np.array([at for at in np.argsort(-lead)[:_EVIDENCE] if lead[at] > 0.05], np.intp)
    return replace(
        words,
        concepts=tuple(reference_bank.names[at] for at in best),
        concept_vectors=reference_bank.vectors[best].astype(np.float32),
        thresholds=np.zeros(len(best), np.float32),
        weights=lead[best] / lead[best].sum(),
    )


def _summary(model: EventModel, examples: Examples, column: int, held_out: Floats, said: Floats) -> DetectorSummary:
    labels, words = examples.labels[:, column], model.words[column]
    trained, text_only = (average_precision(labels, own) for own in (held_out, said))
    return DetectorSummary(
        name=model.events[column],
        column=column,
        positives=examples.count_clips(labels == 1),
        negatives=examples.count_clips(labels == 0),
        drawn=examples.count_clips(examples.drawn[:, column]),
        held_out_ap=round(trained, 4),
        text_only_ap=round(text_only, 4),
        parts=("keyframes", "motion") if np.isfinite(model.gates[column]) else ("keyframes",),
        warnings=(*examples.warnings[column], *quality_warnings(labels, trained, text_only)),
        concepts=tuple(
            ConceptScore(name, round(float(w), 3)) for name, w in zip(words.concepts, words.weights, strict=True)
        ),
    )
