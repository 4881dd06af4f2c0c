"""Re-ranks scores by their neighbours in time, since a concept seldom lasts one keyframe (Safadi and Quénot, 2011)."""

import numpy as np

from rushes.types.arrays import Floats, Indices


def rerank(scores: Floats, videos: Indices, pull: float | Floats = 0.4, reach: int = 2, power: float = 2.0) -> Floats:
    """Replace each score x with x^(1 - pull) z^pull, where z is the power mean of those within `reach` rows of it.

    `scores` has shape (keyframes, concepts), from 0 to 1. A video's rows are together, in order of time, and
    `videos` says which video each is from. A keyframe that is alone keeps its score. Each concept may have its
    own pull.

    >>> rerank(np.array([[0.9], [0.1], [0.9], [0.1]]), np.array([0, 0, 0, 1])).round(2).ravel().tolist()
    [0.83, 0.22, 0.83, 0.1]
    """
    raised = scores.astype(np.float64) ** power
    total, count = raised.copy(), np.ones((len(scores), 1))
    for gap in range(1, reach + 1):
        together = (videos[gap:] == videos[:-gap])[:, None]
        for here, there in ((np.s_[gap:], np.s_[:-gap]), (np.s_[:-gap], np.s_[gap:])):
            total[here] += together * raised[there]
            count[here] += together
    return np.asarray(scores ** (1 - pull) * (total / count) ** (pull / power), scores.dtype)
