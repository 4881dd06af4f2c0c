"""Finds a programme's scenes and chapters. Each kind tiles it, and a chapter is whole scenes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rushes.structure import recurring
from rushes.structure.grouping import grouped
from rushes.structure.scenes import scenes
from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices, Mask
from rushes.types.outline import Basis, Outline, Segment

_MIN_CHAPTER_SECONDS = 3.0


@dataclass(frozen=True)
class ProfileMatches:
    """The shots in which a programme profile's bumper and name banners were found (LinkedTV D1.6, section 2.2)."""

    bumpers: Mask
    banners: Mask
    dissolves: bool  # whether an item starts at one; if not, at any change of scene


def outline(board: Storyboard, duration: float, matches: ProfileMatches | None = None) -> Outline:
    if not len(board):
        whole = (Segment(0, duration, None),)
        return Outline(whole, whole)
    scene_starts = scenes(board)
    basis, starts, recurring_shots = _chapters(board, scene_starts, matches)
    starts = np.union1d(starts[board.ends[-1] - board.starts[starts] > _MIN_CHAPTER_SECONDS], 0)
    starts = starts[np.append(True, np.diff(board.starts[starts]) > _MIN_CHAPTER_SECONDS)]

    def segments(opening: Indices) -> tuple[Segment, ...]:
        times, edges = [0.0, *board.starts[opening[1:]].tolist(), duration], [*opening.tolist(), len(board)]
        bodies = [_body(first, end, recurring_shots) for first, end in pairwise(edges)]
        each = zip(pairwise(times), bodies, strict=True)
        return tuple(Segment(start, end, _thumbnail(board, body)) for (start, end), body in each)

    return Outline(segments(np.union1d(scene_starts, starts)), segments(starts), basis)


def _chapters(board: Storyboard, scene_starts: Indices, matches: ProfileMatches | None) -> tuple[Basis, Indices, Mask]:
    """Return what the chapters rest on, their first shots, and the shots of the bumpers or anchors that open them."""
    if matches and (matches.bumpers.any() or matches.banners.any()):
        opening = firsts(matches.bumpers)
        after = np.flatnonzero(np.append(False, matches.bumpers[:-1] & ~matches.bumpers[1:]))
        edges = np.union1d(after, board.dissolves if matches.dissolves else scene_starts)
        items = _introduced(matches.banners & ~matches.bumpers, edges)
        return "profile", np.union1d(opening, np.setdiff1d(items, after)), matches.bumpers
    bumpers = recurring.bumpers(board)
    anchors = recurring.anchors(board, ~bumpers)
    known = recurring.returns(board, np.flatnonzero(bumpers | anchors))
    if anchors.any():
        return "anchor", known, bumpers | anchors
    if bumpers.any():  # One part may hold several items, with dissolves between them.
        return "bumper", grouped(board, np.intersect1d(scene_starts, board.dissolves), known), bumpers
    return "scenes", grouped(board, scene_starts, known), bumpers


def _introduced(banners: Mask, edges: Indices) -> Indices:
    """Return the first shot of each item that has a name banner. `edges` are the shots at which an item may start.

    An item starts at the last dissolve before its banner. Any dissolve after that, with no banner, is part of it.
    """
    edges = np.union1d(edges, 0)
    return np.unique(edges[np.searchsorted(edges, np.flatnonzero(banners), "right") - 1])


def firsts(shots: Mask) -> Indices:
    """Return the first shot of each run of marked shots."""
    return np.flatnonzero(shots & ~np.append(False, shots[:-1]))


def _body(first: int, end: int, recurring_shots: Mask) -> Indices:
    """Return a segment's shots without its bumpers and anchors, unless it has no others."""
    shots = np.arange(first, end)
    return shots if recurring_shots[shots].all() else shots[~recurring_shots[shots]]


def _thumbnail(board: Storyboard, shots: Indices) -> float:
    """Return the time of a keyframe of the shot that is most like the rest."""
    typical = (board.ends - board.starts)[shots] @ board.shot_embeddings[shots]
    keyframes = board.shots[int(shots[np.argmax(board.shot_embeddings[shots] @ typical)])].keyframes
    return keyframes[(len(keyframes) - 1) // 2]
