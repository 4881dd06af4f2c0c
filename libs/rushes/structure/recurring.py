"""Finds the shots that a programme keeps coming back to between its items: a bumper, or the anchorperson."""

from collections.abc import Iterator

import numpy as np

from rushes.concepts.vocabulary import built_in
from rushes.learn.arrays import blocks
from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices, Mask

_LEAST_RETURNS = 3
_LEAST_ITEM = 12.0  # seconds between two returns; any sooner is the same one
_LEAST_SPREAD = 0.45  # of the programme, from the first return to the last
_MOST_SHARE = 0.6  # of its length

_LONGEST_BUMPER = 10.0  # seconds
_SAME_STUDIO = 0.7  # the similarity of colours
_LEAST_LINK = 3.0  # seconds that an anchorperson speaks, as a rule
_OPENS_WITHIN = 0.25  # of the programme


def bumpers(board: Storyboard) -> Mask:
    """The very same short shot, just as long each time."""
    found, lengths = np.zeros(len(board), bool), board.ends - board.starts
    for alike in _families(board, lengths <= _LONGEST_BUMPER, board.calibration.same_bumper, _SAME_STUDIO):
        usual = np.median(lengths[alike])
        exact = alike[np.abs(lengths[alike] - usual) <= 0.3 + 0.05 * usual]
        if len(exact) >= 0.7 * len(alike) and _keeps_returning(board, exact):
            found[alike] = True
    return found


def anchors(board: Storyboard, among: Mask) -> Mask:
    """Someone who speaks to the camera from one place, from early on. Two presenters, or two cameras, both count."""
    found, lengths = np.zeros(len(board), bool), board.ends - board.starts
    people = {concept.name for concept in built_in() if concept.group == "people"}
    speaks = np.array([any(tag.name in people for tag in tags) for tags in board.tags])
    for alike in _families(board, among, board.calibration.same_anchor, _SAME_STUDIO):
        early = board.starts[alike[0]] - board.starts[0] <= _OPENS_WITHIN * (board.ends[-1] - board.starts[0])
        fixed = (
            np.median(board.shot_embeddings[alike] @ board.shot_embeddings[alike].T) >= board.calibration.fixed_camera
        )
        if early and np.median(lengths[alike]) >= _LEAST_LINK and (fixed or speaks[alike].mean() >= 0.5):
            found[alike] |= _keeps_returning(board, alike)
    return found


def returns(board: Storyboard, shots: Indices) -> Indices:
    """Those of the shots that are not just more of the one before."""
    return np.asarray(
        shots[np.append(True, board.starts[shots[1:]] - board.ends[shots[:-1]] >= _LEAST_ITEM)[: len(shots)]]
    )


def _keeps_returning(board: Storyboard, shots: Indices) -> bool:
    length = board.ends[-1] - board.starts[0]
    spread, share = board.ends[shots[-1]] - board.starts[shots[0]], np.sum(board.ends[shots] - board.starts[shots])
    return bool(
        len(returns(board, shots)) >= _LEAST_RETURNS
        and spread >= _LEAST_SPREAD * length
        and share <= _MOST_SHARE * length
    )


def _families(board: Storyboard, among: Mask, same_looks: float, same_colours: float) -> Iterator[Indices]:
    """Each is a shot with all that are like it, and no shot is in two. Those of the most returns come first."""
    shots = np.flatnonzero(among)
    shot_embeddings, shot_colours = board.shot_embeddings[shots], board.shot_colours[shots]

    def alike(some: slice) -> Mask:
        return np.asarray(
            (shot_embeddings[some] @ shot_embeddings.T >= same_looks)
            & (shot_colours[some] @ shot_colours.T >= same_colours)
        )

    counts = [len(returns(board, shots[row])) for some in blocks(len(shots), 1024) for row in alike(some)]
    free = np.ones(len(shots), bool)
    for at in np.argsort(np.negative(counts), kind="stable").tolist():
        if free[at] and counts[at] >= _LEAST_RETURNS:
            family = alike(slice(at, at + 1))[0] & free
            free &= ~family
            yield shots[family]
