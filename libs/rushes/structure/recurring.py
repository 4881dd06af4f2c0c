"""Finds the shots that a programme keeps coming back to between its items: a bumper, or the anchorperson."""

from collections.abc import Iterator

import numpy as np

from rushes.concepts.vocabulary import built_in
from rushes.learn.arrays import blocks
from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices, Mask

_MIN_RETURNS = 3
_MIN_ITEM_SECONDS = 12.0  # between two returns; any sooner is the same one
_MIN_SPREAD = 0.45  # of the programme, from the first return to the last
_MAX_SHARE = 0.6  # of its length

_MAX_BUMPER_SECONDS = 10.0
_SAME_STUDIO = 0.7  # the similarity of colours
_MIN_LINK_SECONDS = 3.0  # that an anchorperson speaks, as a rule
_OPENS_WITHIN = 0.25  # of the programme


def bumpers(board: Storyboard) -> Mask:
    """Return which shots are bumpers: the very same short shot, just as long each time."""
    is_bumper, lengths = np.zeros(len(board), bool), board.ends - board.starts
    for alike in _clusters(board, lengths <= _MAX_BUMPER_SECONDS, board.calibration.same_bumper):
        usual = np.median(lengths[alike])
        exact = alike[np.abs(lengths[alike] - usual) <= 0.3 + 0.05 * usual]
        if len(exact) >= 0.7 * len(alike) and _keeps_returning(board, exact):
            is_bumper[alike] = True
    return is_bumper


def anchors(board: Storyboard, among: Mask) -> Mask:
    """Return which shots show someone who speaks to the camera from one place, from early on.

    Two presenters, or two cameras, both count.
    """
    is_anchor, lengths = np.zeros(len(board), bool), board.ends - board.starts
    people = {concept.name for concept in built_in() if concept.group == "people"}
    speaks = np.array([any(tag.name in people for tag in tags) for tags in board.tags])
    for alike in _clusters(board, among, board.calibration.same_anchor):
        early = board.starts[alike[0]] - board.starts[0] <= _OPENS_WITHIN * (board.ends[-1] - board.starts[0])
        similarities = board.shot_embeddings[alike] @ board.shot_embeddings[alike].T
        fixed = np.median(similarities) >= board.calibration.fixed_camera
        if early and np.median(lengths[alike]) >= _MIN_LINK_SECONDS and (fixed or speaks[alike].mean() >= 0.5):
            is_anchor[alike] |= _keeps_returning(board, alike)
    return is_anchor


def returns(board: Storyboard, shots: Indices) -> Indices:
    """Return those of the shots that are not just more of the one before."""
    is_return = np.append(True, board.starts[shots[1:]] - board.ends[shots[:-1]] >= _MIN_ITEM_SECONDS)
    return np.asarray(shots[is_return[: len(shots)]])


def _keeps_returning(board: Storyboard, shots: Indices) -> bool:
    length = board.ends[-1] - board.starts[0]
    spread, share = board.ends[shots[-1]] - board.starts[shots[0]], np.sum(board.ends[shots] - board.starts[shots])
    is_frequent = len(returns(board, shots)) >= _MIN_RETURNS
    return bool(is_frequent and spread >= _MIN_SPREAD * length and share <= _MAX_SHARE * length)


def _clusters(board: Storyboard, among: Mask, same_embedding: float) -> Iterator[Indices]:
    """Yield clusters of a shot and all that are like it, those with most returns first. No shot is in two."""
    shots = np.flatnonzero(among)
    shot_embeddings, shot_colours = board.shot_embeddings[shots], board.shot_colours[shots]

    def alike(rows: slice) -> Mask:
        looks_alike = shot_embeddings[rows] @ shot_embeddings.T >= same_embedding
        return np.asarray(looks_alike & (shot_colours[rows] @ shot_colours.T >= _SAME_STUDIO))

    counts = [len(returns(board, shots[row])) for rows in blocks(len(shots), 1024) for row in alike(rows)]
    free = np.ones(len(shots), bool)
    for index in np.argsort(np.negative(counts), kind="stable").tolist():
        if free[index] and counts[index] >= _MIN_RETURNS:
            cluster = alike(slice(index, index + 1))[0] & free
            free &= ~cluster
            yield shots[cluster]
