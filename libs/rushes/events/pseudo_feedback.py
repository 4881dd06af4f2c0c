"""Applies pseudo-relevance feedback: the words pick examples, and kernel machines learn how those look and move.

Each machine is weighted by its *trust*, which needs no labels: how well it finds the examples from one place when it
has learnt only from other places. Examples that have nothing in common but their recording earn none.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.stats import linregress

from rushes.concepts.margins import unit
from rushes.events.appearance import AppearanceFeedback
from rushes.events.model import EventClassifier, EventModel
from rushes.events.representation import MotionReader, Window, WindowFeatures, motion
from rushes.events.timeline import Timeline
from rushes.features.calibration import Calibration
from rushes.learn.arrays import numbered, sigmoid
from rushes.learn.kernel import KernelMachine, median_gamma
from rushes.learn.ridge import ExactRidge
from rushes.types.arrays import Floats, Indices

_MIN_WINDOWS = 20
_MAX_EXAMPLES = 16  # windows that count as more right than wrong
_LABEL_SLOPE = 2.0  # of the sigmoid that turns log-odds into a soft label
_MIN_PLACES = 3  # that the examples must span, for some to be left out
_FORCED_TRUST = 0.5
_MIN_MOTION_EXAMPLES = 8
_MIN_MOTION_TRUST = 0.1  # under which motion is not worth its decoding
_MIN_GATE = -4.0  # log-odds under which motion is never read


@dataclass(frozen=True)
class _Settings:
    best: int  # windows that are learnt from
    others: int  # and this many more, drawn from the rest
    width: float  # the kernel's, as a multiple of the median squared distance
    ridge: float
    rounds: int
    weight: float  # log-odds between the labels 0 and 1, at full trust


_APPEARANCE = _Settings(best=700, others=300, width=4.0, ridge=0.3, rounds=1, weight=15.0)
_MOTION = _Settings(best=300, others=40, width=1.0, ridge=2.0, rounds=3, weight=25.0)


@dataclass(frozen=True)
class _Sample:
    """Windows to learn from, with their scores so far."""

    windows: list[Window]
    embeddings: Floats
    scores: Floats
    places: Indices

    @classmethod
    def of(cls, windows: list[Window], model: EventModel, calibration: Calibration) -> Self:
        features = WindowFeatures.of(windows, model.reference_bank, calibration)
        scores = model.words[0].log_odds(features)
        return cls(windows, features.embeddings, scores, _places(windows, features, scores))


def with_feedback(
    model: EventModel,
    candidates: Sequence[Window],
    read_motion: MotionReader,
    calibration: Calibration,
    *,
    forced: bool = False,
) -> EventModel:
    """Return the model of a described event, corrected by what its best hits have in common.

    `candidates` must hold the event's likeliest windows. If none of them matches, there is nothing to learn from.
    `forced` has appearance and motion count even where they earn no trust.
    """
    least_trust = _FORCED_TRUST if forced else 0.0
    model = _with_appearance(model, candidates, calibration, least_trust)
    return _with_motion(model, candidates, read_motion, calibration, least_trust)


def _with_appearance(
    model: EventModel, candidates: Sequence[Window], calibration: Calibration, least_trust: float
) -> EventModel:
    windows, _ = _shortlist(model, candidates, calibration, _APPEARANCE)
    if not windows:
        return model
    sample = _Sample.of(windows, model, calibration)
    machine, _ = _learn(sample.embeddings, sample.scores, sample.places, _APPEARANCE, least_trust)
    raised = sample.scores + machine(sample.embeddings)[:, 0]
    feedback = AppearanceFeedback(machine, unit(sample.embeddings - machine.centre), raised)
    shift = _shift(sample.scores, feedback(sample.embeddings, sample.scores))
    return replace(model, words=(replace(model.words[0], feedback=feedback, shift=shift),))


def _with_motion(
    model: EventModel,
    candidates: Sequence[Window],
    read_motion: MotionReader,
    calibration: Calibration,
    least_trust: float,
) -> EventModel:
    windows, gate = _shortlist(model, candidates, calibration, _MOTION, _MIN_GATE)
    if not windows:
        return model
    sample = _Sample.of(windows, model, calibration)
    matched_places = sample.places[sample.scores > 0]
    if not least_trust and (len(matched_places) < _MIN_MOTION_EXAMPLES or len(set(matched_places)) < _MIN_PLACES):
        return model
    motions, has_motion = motion(windows, read_motion)
    motions, scores, places = motions[has_motion], sample.scores[has_motion], sample.places[has_motion]
    if not _can_teach(scores):
        return model
    machine, trust = _learn(motions, scores, places, _MOTION, least_trust)
    if trust < _MIN_MOTION_TRUST:
        return model
    shift = _shift(scores, scores + machine(motions)[:, 0])
    words = replace(model.words[0], shift=model.words[0].shift + shift)
    second = EventClassifier(machine, np.array([0, 0, 1], np.float32), np.ones(1, np.float32))
    return replace(model, words=(words,), second=second, gates=np.array([gate - shift]))


def _shortlist(
    model: EventModel, candidates: Sequence[Window], calibration: Calibration, size: _Settings, floor: float = -np.inf
) -> tuple[list[Window], float]:
    """Return the best windows over `floor` with a sample of the rest, and the score that divides the two.

    There are no windows if they could teach nothing.
    """
    if not candidates:
        return [], floor
    scores = model.keyframe_log_odds(candidates, calibration)[:, 0]
    best = _spread(candidates, np.argsort(-scores, kind="stable"), size.best)[: size.best]
    gate = max(float(scores[best[-1]]), floor)
    others = np.random.default_rng(0).permutation(np.flatnonzero(scores < gate))[: size.others]
    rows = np.sort(np.concatenate([best[scores[best] >= gate], others]))
    return [candidates[row] for row in rows] if _can_teach(scores[rows]) else [], gate


def _can_teach(scores: Floats) -> bool:
    return len(scores) >= _MIN_WINDOWS and bool(scores.max() > 0)


def _spread(candidates: Sequence[Window], order: Indices, count: int) -> Indices:
    """Return the best window of each shot, and so few of each video that no programme fills the first `count`."""
    per_video = -(-count // len({timeline for timeline, _ in candidates}))
    shots: defaultdict[Timeline, set[int]] = defaultdict(set)
    kept = []
    for row in order:
        timeline, beat = candidates[row]
        if len(shots[timeline]) < per_video and timeline.shots[beat] not in shots[timeline]:
            shots[timeline].add(timeline.shots[beat])
            kept.append(row)
    return np.array(kept, np.intp)


def _places(windows: Sequence[Window], features: WindowFeatures, scores: Floats) -> Indices:
    """Return validation groups: windows that look like one place, joined with the others of their video.

    If the best windows are from too few videos to leave one out, they are joined only with the others of their shot.
    """
    by_video = len({windows[row][0] for row in np.argsort(-scores)[:_MAX_EXAMPLES]}) >= _MIN_PLACES
    groups = numbered(timeline if by_video else (timeline, timeline.shots[beat]) for timeline, beat in windows)
    alike = features.embeddings @ features.embeddings.T > features.calibration.events.same_place_similarities[0]
    return np.asarray(connected_components(alike | (groups[:, None] == groups))[1])


def _learn(
    X: Floats, scores: Floats, places: Indices, settings: _Settings, least_trust: float
) -> tuple[KernelMachine, float]:
    """Return a machine that gives the log-odds to add, which are 0 for an ordinary window, and its trust.

    It is AGSDA's kernel ridge regression, with soft labels as its targets. Each round takes those from the scores as
    the round before has corrected them. Only the first round tells the trust, since later ones agree with themselves.
    """
    centre = X.mean(axis=0)
    centred = X - centre
    gamma = median_gamma(centred) / settings.width
    ridge = ExactRidge(centred, gamma, settings.ridge)

    def fit(targets: Floats) -> tuple[Floats, Floats]:
        duals, weights = ridge.solve(targets[:, None])
        return weights, targets - ridge.errors_left_out(duals, places)[:, 0]

    labels = _soft_labels(scores)
    weights, held_out = fit(labels)
    trust = max(_trust(labels, held_out), least_trust)
    scale = settings.weight * trust
    for _ in range(settings.rounds - 1):
        weights, held_out = fit(_soft_labels(scores + scale * (held_out - np.median(held_out))))
    bias = np.array([-scale * np.median(held_out)], np.float32)
    return KernelMachine(centre, scale * weights, bias, centred, gamma), trust


def _soft_labels(scores: Floats) -> Floats:
    """Return how far each window is an example, less the mean. To be one, it must both match and be among the best."""
    threshold = max(np.sort(scores)[-_MAX_EXAMPLES], 0)
    labels = sigmoid(_LABEL_SLOPE * (scores - threshold))
    return np.asarray(labels - labels.mean(), np.float32)


def _trust(labels: Floats, held_out: Floats) -> float:
    """Return the slope of the labels on their held-out predictions, less its standard error, from 0 to 1."""
    if not (np.ptp(labels) and np.ptp(held_out)):
        return 0.0
    line = linregress(held_out.astype(np.float64), labels.astype(np.float64))
    return float(np.clip(line.slope - line.stderr, 0, 1))


def _shift(before: Floats, after: Floats) -> float:
    """Return the least change of threshold by which as many windows match as before.

    Feedback says which windows are the best, but only the words can say how many show the event.
    """
    ranked = np.append(np.sort(after)[::-1], -np.inf)
    count = np.count_nonzero(before > 0)
    margin = min(ranked[count - 1] - ranked[count], 1) / 2
    return float(np.clip(0, ranked[count] + margin, ranked[count - 1] - margin))
