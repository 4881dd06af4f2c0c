"""Finds scenes by the probabilistic scene transition graph (Sidiropoulos and others, 2011).

Shots that are alike and near each other are linked, and a cut that no link crosses ends a scene. No one threshold for
"alike" or "near" suits every programme. So many are drawn at random, and the graphs vote.
"""

from bisect import bisect_left

import numpy as np

from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Floats, Indices

_GRAPHS = 400  # of each kind
_REACH = (1, 5)  # shots
_MAX_LINK_SECONDS = 60.0  # between two shots
_ALIKE_COLOURS = (0.6, 0.9)
_COLOURS_SHARE = 0.35  # of the vote
_SHORT_SCENE_SECONDS, _SHORT_SCENE_VOTE = 5.0, 0.8  # A shorter scene needs that share of the vote.
_PAUSE_SECONDS = 1.0  # of black that end a scene whatever is on either side


def votes(board: Storyboard) -> Floats:
    """Return, for each shot, the share of the graphs in which it starts a scene."""
    rng = np.random.default_rng(0)
    by_embedding = _uncrossed(board, board.shot_embeddings, board.calibration.same_scene_range, rng)
    by_colours = _uncrossed(board, board.shot_colours, _ALIKE_COLOURS, rng)
    paused = board.starts[1:] - board.ends[:-1] >= _PAUSE_SECONDS
    return np.append(1.0, np.maximum((1 - _COLOURS_SHARE) * by_embedding + _COLOURS_SHARE * by_colours, paused))


def scenes(board: Storyboard, shares: Floats) -> Indices:
    """Return the first shot of each scene, given the shares of the vote."""
    firsts, times = np.flatnonzero(shares > 0.5).tolist(), np.append(board.starts, board.ends[-1])
    for shot in sorted((shot for shot in firsts if shares[shot] < _SHORT_SCENE_VOTE), key=lambda shot: shares[shot]):
        index = bisect_left(firsts, shot)
        around = times[[firsts[index - 1], shot, firsts[index + 1] if index + 1 < len(firsts) else -1]]
        if np.diff(around).min() < _SHORT_SCENE_SECONDS:
            del firsts[index]
    return np.array(firsts, np.intp)


def _uncrossed(board: Storyboard, vectors: Floats, alike: tuple[float, float], rng: np.random.Generator) -> Floats:
    """Return, for each cut, the share of random graphs in which no link crosses it."""
    # At [r, c] is the strongest link of r + 1 shots or fewer that crosses cut c.
    strongest = np.full((_REACH[1], len(board) - 1), -1.0)
    for reach in range(1, min(_REACH[1] + 1, len(board))):
        links = np.sum(vectors[reach:] * vectors[:-reach], axis=1)
        links[board.starts[reach:] - board.ends[:-reach] > _MAX_LINK_SECONDS] = -1
        for step in range(reach):
            crossed = strongest[reach - 1 :, step : step + len(links)]
            np.maximum(crossed, links, out=crossed)
    reaches, thresholds = rng.integers(_REACH[0], _REACH[1] + 1, _GRAPHS), rng.uniform(*alike, _GRAPHS)
    return np.asarray(np.mean(strongest[reaches - 1] < thresholds[:, None], axis=0))
