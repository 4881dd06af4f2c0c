"""Ranks hits anew by those that a person has marked right and wrong, which is relevance feedback."""

import numpy as np

from rushes.features.calibration import PictureCalibration
from rushes.learn import AGSDA
from rushes.types.arrays import Floats, Mask

_RIDGE = 0.3
_MARK_WEIGHT = 8.0  # log-odds between the wrong and the right
_EXCLUDED_SHARE = 0.2  # of the library's sample, which is passed over: those most like the right ones


def reranked(
    candidates: Floats, prior: Floats, right: Mask, wrong: Mask, library: Floats, calibration: PictureCalibration
) -> Floats:
    """Return each candidate's log-odds: its prior, plus what AGSDA makes of the marks.

    Marks that are all wrong say nothing of what is right, so they only sink what is very like them.
    """
    if right.any():
        return np.asarray(prior + _MARK_WEIGHT * (_projection(candidates, right, wrong, library, calibration) - 0.25))
    if wrong.any():
        projection = _projection(candidates, wrong, right, library, calibration)
        return np.asarray(prior - 2 * _MARK_WEIGHT * np.maximum(projection - 0.6, 0))
    return prior


def _projection(
    candidates: Floats, these: Mask, others: Mask, library: Floats, calibration: PictureCalibration
) -> Floats:
    """Return a score for each candidate: 1 for a typical one of `these`, and 0 for the `others` and the library."""
    nearness = (library @ candidates[these].T).max(axis=1)
    background = library[
        (nearness <= np.quantile(nearness, 1 - _EXCLUDED_SHARE)) & (nearness < calibration.near_duplicate)
    ]
    X = np.vstack([candidates[these], candidates[others], background])
    if len(X) == these.sum():
        return np.ones(len(candidates))
    learnt = AGSDA(ridge=_RIDGE).fit(X, np.arange(len(X)) < these.sum()).transform(np.vstack([candidates, X]))[:, 0]
    marked_scores, other_scores = np.split(learnt[len(candidates) :], [these.sum()])
    return np.asarray(
        (learnt[: len(candidates)] - other_scores.mean()) / max(marked_scores.mean() - other_scores.mean(), 1e-9)
    )
