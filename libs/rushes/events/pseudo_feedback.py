"""Pseudo-relevance feedback: the words pick examples by how they look, and AGSDA learns how those move.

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
_SEED_SHARE, _LEAST_SEEDS, _MOST_SEEDS = 0.03, 4, 12
_RIDGE = 2.0
_ROUNDS = 3
_WEIGHT = 3.0  # log-odds for each standard deviation
_AGREEMENT = 0.2  # the least correlation of motion's held-out scores with the words', beyond what luck gives
_LOWEST_GATE = -4.0


def with_feedback(
    model: EventModel,
    candidates: Sequence[Window],
    read_motion: MotionReader,
    calibration: Calibration,
    *,
    forced: bool = False,
) -> EventModel:
    """A model of one described event, with a second judge if that helps. `candidates` hold its likeliest windows."""
    said = model.keyframe_log_odds(candidates, calibration)[:, 0] if candidates else np.zeros(0)
    order = _spread(candidates, np.argsort(-said, kind="stable"))
    seeds = int(np.clip(_SEED_SHARE * len(order), _LEAST_SEEDS, _MOST_SEEDS))
    if len(order) < 5 * seeds or said[order[seeds - 1]] <= 0:
        return model
    gate = max(said[order[:_SHORTLIST][-1]], _LOWEST_GATE)
    short, rest = order[said[order] >= gate][:_SHORTLIST], np.flatnonzero(said < gate)
    rows = np.sort(np.concatenate([short, np.random.default_rng(0).permutation(rest)[:_BACKGROUND]]))
    moving, seen = motion([candidates[row] for row in rows], read_motion)
    if seen.sum() < 5 * seeds:
        return model
    windows, moving, said = [candidates[row] for row in rows[seen]], moving[seen], said[rows[seen]]
    groups = _groups(windows, said, seeds)

    fused, enough = said, _AGREEMENT + 2 / np.sqrt(len(said))
    for done in range(_ROUNDS):
        agsda, held_out = _learn(moving, fused, seeds, groups)
        if not (done or forced or (np.ptp(held_out) and np.corrcoef(held_out, said)[0, 1] > enough)):
            return model
        scale = _WEIGHT * standardise(held_out[:, None])[0]
        shift = -scale * np.median(held_out)  # so that an ordinary clip stays level with those that are not watched
        fused = said + scale * held_out + shift
    # A match must now move somewhat as the seeds do; less so where most of those watched were matches themselves.
    bar = max(float(np.median((fused - said)[np.argsort(-fused)[:seeds]]) / 2 * np.mean(said <= 0)), 0)
    second = EventClassifier(agsda.machine_.then(scale, shift), np.array([0, 0, 1], np.float32), np.ones(1, np.float32))
    return replace(model, words=(replace(model.words[0], shift=bar),), second=second, gates=np.array([gate - bar]))


def _learn(X: Floats, scores: Floats, seeds: int, groups: Indices) -> tuple[AGSDA, Floats]:
    """The best are taught as positives, the next as many are passed over, and the rest are negatives."""
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    labels = np.where(ranks < seeds, 1.0, np.where(ranks < 2 * seeds, np.nan, 0.0))
    agsda = AGSDA(ridge=_RIDGE).fit(X, labels[:, None], groups)
    return agsda, agsda.held_out_[:, 0]


def _spread(candidates: Sequence[Window], order: Indices) -> Indices:
    """The best window of each shot; and few enough of each video that one programme does not fill the shortlist."""
    most = -(-_SHORTLIST // max(len({timeline for timeline, _ in candidates}), 1))
    shots: defaultdict[Timeline, set[int]] = defaultdict(set)
    kept = []
    for row in order:
        timeline, beat = candidates[row]
        if len(shots[timeline]) < most and timeline.shots[beat] not in shots[timeline]:
            shots[timeline].add(timeline.shots[beat])
            kept.append(row)
    return np.array(kept, np.intp)


def _groups(windows: Sequence[Window], said: Floats, seeds: int) -> Indices:
    """Videos; or shots, if the seeds are from too few videos to leave one out."""
    by_video = len({windows[row][0] for row in np.argsort(-said)[:seeds]}) > 2
    return numbered(timeline if by_video else (timeline, timeline.shots[beat]) for timeline, beat in windows)
