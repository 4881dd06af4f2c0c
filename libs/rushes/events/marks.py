"""Relevance feedback: ranks hits anew by those that a person has marked right and wrong."""

import numpy as np

from rushes.learn import AGSDA
from rushes.learn.arrays import Floats, Mask

_RIDGE = 0.3
_TRUST = 8.0  # log-odds between the wrong and the right
_SUSPECT = 0.2  # of the library's sample, which is passed over: those most like the right ones


def reranked(candidates: Floats, prior: Floats, right: Mask, wrong: Mask, library: Floats) -> Floats:
    """Log-odds for each candidate's vector: what it had, with what AGSDA makes of the marks.

    With none marked right, the best that are not marked stand in. What the marks say nothing of stays as it was.
    """
    taught = right.copy()
    if not right.any():
        taught[np.argsort(np.where(wrong, np.inf, -prior), kind="stable")[: min(3, np.sum(~wrong))]] = True
    if not taught.any():
        return prior
    likeness = (library @ candidates[taught].T).max(axis=1)
    background = library[(likeness <= np.quantile(likeness, 1 - _SUSPECT)) & (likeness < 0.95)]
    X = np.vstack([candidates[taught], candidates[wrong], background])
    if len(X) == taught.sum():
        return prior
    learnt = AGSDA(ridge=_RIDGE).fit(X, np.arange(len(X)) < taught.sum()).transform(np.vstack([candidates, X]))[:, 0]
    ours, theirs = np.split(learnt[len(candidates) :], [taught.sum()])
    share = (learnt[: len(candidates)] - theirs.mean()) / max(ours.mean() - theirs.mean(), 1e-9)
    return np.asarray(prior + _TRUST * (share - 0.25))
