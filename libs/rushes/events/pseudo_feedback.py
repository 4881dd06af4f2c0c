"""Applies pseudo-relevance feedback: the words pick examples by how they look, and AGSDA learns how those move.

Learning their looks again would only repeat what the words said. Motion is a second opinion, so the feedback can also
be tested without labels: it is kept only if it foretells the words' ranking of clips that it has not seen.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rushes.events.model import EventClassifier, EventModel
from rushes.events.representation import MotionReader, Window, motion
from rushes.events.timeline import Timeline
from rushes.features.calibration import Calibration
from rushes.learn import AGSDA
from rushes.learn.arrays import numbered
from rushes.learn.calibration import standardise
from rushes.types.arrays import Floats, Indices

_SHORTLIST, _BACKGROUND = 300, 40  # windows
_SEED_SHARE, _MIN_SEEDS, _MAX_SEEDS = 0.03, 4, 12
_RIDGE = 2.0
_ROUNDS = 3
_WEIGHT = 3.0  # log-odds for each standard deviation
_MIN_CORRELATION = 0.2  # of motion's held-out scores with the words', beyond what luck gives
_MIN_GATE = -4.0


def with_feedback(
    model: EventModel,
    candidates: Sequence[Window],
    read_motion: MotionReader,
    calibration: Calibration,
    *,
    forced: bool = False,
) -> EventModel:
    """Return the model of a described event, with a classifier of motion if that helps.

    `candidates` must hold the event's likeliest windows.
    """
    text_scores = model.keyframe_log_odds(candidates, calibration)[:, 0] if candidates else np.zeros(0)
    order = _spread(candidates, np.argsort(-text_scores, kind="stable"))
    seeds = int(np.clip(_SEED_SHARE * len(order), _MIN_SEEDS, _MAX_SEEDS))
    if len(order) < 5 * seeds or text_scores[order[seeds - 1]] <= 0:
        return model
    gate = max(text_scores[order[:_SHORTLIST][-1]], _MIN_GATE)
    short, rest = order[text_scores[order] >= gate][:_SHORTLIST], np.flatnonzero(text_scores < gate)
    rows = np.sort(np.concatenate([short, np.random.default_rng(0).permutation(rest)[:_BACKGROUND]]))
    motions, has_motion = motion([candidates[row] for row in rows], read_motion)
    if has_motion.sum() < 5 * seeds:
        return model
    windows, motions, text_scores = (
        [candidates[row] for row in rows[has_motion]],
        motions[has_motion],
        text_scores[rows[has_motion]],
    )
    groups = _groups(windows, text_scores, seeds)

    fused, enough = text_scores, _MIN_CORRELATION + 2 / np.sqrt(len(text_scores))
    for round_number in range(_ROUNDS):
        agsda, held_out = _learn(motions, fused, seeds, groups)
        if not (round_number or forced or (np.ptp(held_out) and np.corrcoef(held_out, text_scores)[0, 1] > enough)):
            return model
        scale = _WEIGHT * standardise(held_out[:, None])[0]
        shift = -scale * np.median(held_out)  # so that an ordinary clip stays level with those that are not watched
        fused = text_scores + scale * held_out + shift
    # A match must now move somewhat as the seeds do; less so where most of those watched were matches themselves.
    threshold = max(
        float(np.median((fused - text_scores)[np.argsort(-fused)[:seeds]]) / 2 * np.mean(text_scores <= 0)), 0
    )
    second = EventClassifier(agsda.machine_.then(scale, shift), np.array([0, 0, 1], np.float32), np.ones(1, np.float32))
    return replace(
        model, words=(replace(model.words[0], shift=threshold),), second=second, gates=np.array([gate - threshold])
    )


def _learn(X: Floats, scores: Floats, seeds: int, groups: Indices) -> tuple[AGSDA, Floats]:
    """Fit AGSDA with the best as positives, the next as many passed over, and the rest as negatives."""
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    labels = np.where(ranks < seeds, 1.0, np.where(ranks < 2 * seeds, np.nan, 0.0))
    agsda = AGSDA(ridge=_RIDGE).fit(X, labels[:, None], groups)
    return agsda, agsda.held_out_[:, 0]


def _spread(candidates: Sequence[Window], order: Indices) -> Indices:
    """Return the best window of each shot, and so few of each video that no programme fills the shortlist."""
    per_video = -(-_SHORTLIST // max(len({timeline for timeline, _ in candidates}), 1))
    shots: defaultdict[Timeline, set[int]] = defaultdict(set)
    kept = []
    for row in order:
        timeline, beat = candidates[row]
        if len(shots[timeline]) < per_video and timeline.shots[beat] not in shots[timeline]:
            shots[timeline].add(timeline.shots[beat])
            kept.append(row)
    return np.array(kept, np.intp)


def _groups(windows: Sequence[Window], text_scores: Floats, seeds: int) -> Indices:
    """Return validation groups: videos, or shots if the seeds are from too few videos to leave one out."""
    by_video = len({windows[row][0] for row in np.argsort(-text_scores)[:seeds]}) > 2
    return numbered(timeline if by_video else (timeline, timeline.shots[beat]) for timeline, beat in windows)
