"""Pseudo-relevance feedback: the words pick examples by how they look, and AGSDA learns how those move.

Learning their looks again would only repeat what the words said. Motion is a second opinion, so the feedback can also
be tested without labels: it is kept only if it foretells the words' ranking of clips that it has not seen.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rushes.events.model import EventModel, Judge
from rushes.events.representation import Looks, Watch, Window, joined, motion, scales
from rushes.events.timeline import Timeline
from rushes.learn import AGSDA
from rushes.learn.arrays import Floats, Indices
from rushes.learn.calibration import standardise

_SHORTLIST, _BACKGROUND = 200, 40  # windows
_FROM_ONE_VIDEO = 2  # windows, where there are videos enough
_SEED_SHARE, _LEAST_SEEDS, _MOST_SEEDS = 0.03, 4, 8
_SHARES = (0.075, 0.075, 0.85)  # of embeddings, model vectors and motion
_RIDGE = 3.0
_ROUNDS = 3
_WEIGHT = 2.5  # log-odds for each standard deviation
_AGREEMENT = 0.2  # the least correlation of motion's held-out scores with the words'
_LOWEST_GATE = -5.0


def with_feedback(model: EventModel, candidates: Sequence[Window], watch: Watch, *, forced: bool = False) -> EventModel:
    """A model of one described event, with a second judge if that helps. `candidates` hold its likeliest windows."""
    said = model.at_a_glance(candidates)[:, 0] if candidates else np.zeros(0)
    order = _spread(candidates, np.argsort(-said, kind="stable"))
    seeds = int(np.clip(_SEED_SHARE * len(order), _LEAST_SEEDS, _MOST_SEEDS))
    if len(order) < 5 * seeds or said[order[seeds - 1]] <= 0:
        return model
    gate = max(said[order[:_SHORTLIST][-1]], _LOWEST_GATE)
    short, rest = order[said[order] >= gate][:_SHORTLIST], np.flatnonzero(said < gate)
    rows = np.sort(np.concatenate([short, np.random.default_rng(0).permutation(rest)[:_BACKGROUND]]))
    moving, seen = motion([candidates[row] for row in rows], watch)
    if seen.sum() < 5 * seeds:
        return model
    windows, moving, said = [candidates[row] for row in rows[seen]], moving[seen], said[rows[seen]]
    groups = _groups(windows, said, seeds)

    second_opinion = _learn(moving, said, seeds, groups)[1]
    if not (forced or (np.ptp(second_opinion) and np.corrcoef(second_opinion, said)[0, 1] > _AGREEMENT)):
        return model
    parts = [*Looks.of(windows, model.yardstick).parts(), moving]
    X, fused = joined(parts, by := scales(parts, _SHARES)), said
    for _ in range(_ROUNDS):
        agsda, held_out = _learn(X, fused, seeds, groups)
        scale, shift = (_WEIGHT * own for own in standardise(held_out[:, None]))
        fused = said + scale * held_out + shift
    # Feedback reorders the matches. It should not make more of them than the words did.
    bar = max(np.sort(fused)[-np.sum(said > 0) or -1], 0)
    second = Judge(agsda.machine_.then(scale, shift - bar), by, np.ones(1, np.float32))
    return replace(model, second=second, gates=np.array([gate]))


def _learn(X: Floats, scores: Floats, seeds: int, groups: Indices) -> tuple[AGSDA, Floats]:
    """The best are taught as positives, the next as many are passed over, and the rest are negatives."""
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    labels = np.where(ranks < seeds, 1.0, np.where(ranks < 2 * seeds, np.nan, 0.0))
    agsda = AGSDA(ridge=_RIDGE).fit(X, labels[:, None], groups)
    return agsda, agsda.held_out_[:, 0]


def _spread(candidates: Sequence[Window], order: Indices) -> Indices:
    """So that one long programme does not fill the shortlist."""
    most = max(_FROM_ONE_VIDEO, -(-2 * _SHORTLIST // max(len({timeline for timeline, _ in candidates}), 1)))
    taken: Counter[Timeline] = Counter()
    kept = []
    for row in order:
        taken[timeline := candidates[row][0]] += 1
        if taken[timeline] <= most:
            kept.append(row)
    return np.array(kept, np.intp)


def _groups(windows: Sequence[Window], said: Floats, seeds: int) -> Indices:
    """Videos; or shots, if the seeds are from too few videos to leave one out."""
    by_video = len({windows[row][0] for row in np.argsort(-said)[:seeds]}) > 2
    numbers: dict[object, int] = {}
    keys = (timeline if by_video else (timeline, timeline.shots[beat]) for timeline, beat in windows)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
