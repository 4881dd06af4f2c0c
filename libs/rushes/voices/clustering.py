"""Groups the steps of a recording by voice, without being told how many voices there are."""

import numpy as np

from rushes.types.arrays import Floats, Indices, Mask, Vectors
from rushes.voices.similarity import corrected, cosines

STEP_SECONDS = 0.3  # of speech, for which there is one embedding

_FIRST_SIMILARITY = 0.76  # The first groups are small, so that few have two voices.
_SAME_SIMILARITY = 0.92
_MIN_SECONDS = 2.5  # A voice with less speech is as a rule a scrap of another, such as a laugh or a change of turn.
_SCRAP_SIMILARITY = 0.75
_CHANGE_COST = 0.3  # in the units of a cosine. A change at a pause costs half.
_ROUNDS = 3


def grouped(embeddings: Vectors, follows_pause: Mask) -> Indices:
    """Return a voice for each step, numbered from 0. Time and memory grow with the square of the steps."""
    from scipy.cluster.hierarchy import fcluster, linkage  # Every command would pay a fifth of a second for it.

    if len(embeddings) < 2:
        return np.zeros(len(embeddings), np.intp)
    voices = fcluster(linkage(embeddings, "average", "cosine"), 1 - _FIRST_SIMILARITY, "distance") - 1
    change_costs = np.where(follows_pause, _CHANGE_COST / 2, _CHANGE_COST)
    for _ in range(_ROUNDS):
        sums, _ = totals(embeddings, voices)
        _, voices = np.unique(_best_path(cosines(embeddings, sums), change_costs), return_inverse=True)
        voices = merged(*totals(embeddings, voices))[voices]
    return np.asarray(voices)


def totals(embeddings: Floats, voices: Indices) -> tuple[Floats, Floats]:
    """Return the sum of each voice's embeddings, and its seconds."""
    sums = np.zeros((voices.max() + 1, embeddings.shape[1]))
    np.add.at(sums, voices, embeddings)
    return sums, np.bincount(voices) * STEP_SECONDS


def merged(sums: Floats, seconds: Floats) -> Indices:
    """Join the groups that are one voice, the likest first. Return the voice of each, numbered from 0."""
    sums, seconds = sums.copy(), seconds.copy()
    voices = np.arange(len(sums))
    similarities = corrected(cosines(sums, sums), seconds, seconds)
    np.fill_diagonal(similarities, -np.inf)
    while pair := _next_pair(similarities, seconds):
        kept, absorbed = pair
        voices[voices == absorbed] = kept
        sums[kept] += sums[absorbed]
        seconds[kept] += seconds[absorbed]
        (row,) = corrected(cosines(sums[[kept]], sums), seconds[[kept]], seconds)
        is_other = (voices == np.arange(len(sums))) & (voices != kept)
        similarities[kept] = similarities[:, kept] = np.where(is_other, row, -np.inf)
        similarities[absorbed] = similarities[:, absorbed] = -np.inf
    return np.unique(voices, return_inverse=True)[1]


def is_same_voice(similarity: float, seconds: float) -> bool:
    """Return whether two groups are one voice, given their corrected similarity and the seconds of the shorter."""
    return similarity >= (_SCRAP_SIMILARITY if seconds < _MIN_SECONDS else _SAME_SIMILARITY)


def _next_pair(similarities: Floats, seconds: Floats) -> tuple[int, int] | None:
    """Return two groups that are one voice, or else a voice and a scrap of it."""
    nearest, best = similarities.argmax(axis=1), similarities.max(axis=1)
    scraps = np.flatnonzero((seconds < _MIN_SECONDS) & (best >= _SCRAP_SIMILARITY))
    if best.max() >= _SAME_SIMILARITY:
        group = best.argmax()
    elif len(scraps):
        group = scraps[seconds[scraps].argmin()]
    else:
        return None
    return int(nearest[group]), int(group)


def _best_path(scores: Floats, change_costs: Floats) -> Indices:
    """Return the voice at each step that gives the highest sum of scores, less the costs of changing (Viterbi)."""
    staying = np.arange(scores.shape[1])
    came_from = np.zeros(scores.shape, np.intp)
    best = scores[0]
    for step in range(1, len(scores)):
        after_change = best.max() - change_costs[step]
        came_from[step] = np.where(after_change > best, best.argmax(), staying)
        best = np.maximum(best, after_change) + scores[step]
    path = [int(best.argmax())]
    for step in range(len(scores) - 1, 0, -1):
        path.append(came_from[step, path[-1]])
    return np.array(path[::-1])
