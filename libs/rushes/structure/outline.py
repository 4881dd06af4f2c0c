"""Finds a programme's scenes and chapters. Each kind tiles it, and a chapter is whole scenes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rushes.structure import recurring
from rushes.structure.grouping import grouped
from rushes.structure.narration import Narration
from rushes.structure.scenes import scenes, votes
from rushes.structure.stories import Pictures, story_starts
from rushes.structure.storyboard import Storyboard, firsts
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.outline import Basis, Outline, Segment

_MIN_CHAPTER_SECONDS = 3.0
_MIN_NARRATED_SHARE = 0.15  # of a programme that must have words, for its chapters to follow them


@dataclass(frozen=True)
class ProfileMatches:
    """The shots in which a programme profile's bumper and name banners were found (LinkedTV D1.6, section 2.2)."""

    bumpers: Mask
    banners: Mask
    dissolves: bool  # whether an item starts at one; if not, at any change of scene


@dataclass(frozen=True)
class _Chapters:
    basis: Basis
    starts: Floats  # in seconds
    studio: Mask  # the shots of the bumpers and anchors that open them


def outline(
    board: Storyboard, duration: float, matches: ProfileMatches | None = None, narration: Narration | None = None
) -> Outline:
    if not len(board):
        whole = (Segment(0, duration, None),)
        return Outline(whole, whole)
    scene_votes = votes(board)
    scene_starts = scenes(board, scene_votes)
    if matches and (matches.bumpers.any() or matches.banners.any()):
        chapters = _by_profile(board, scene_starts, matches)
    elif narration and narration.seconds_of_words(0, duration) >= _MIN_NARRATED_SHARE * duration:
        chapters = _by_stories(board, scene_votes, narration, duration)
    else:
        chapters = _by_pictures(board, scene_starts)

    starts = np.union1d(chapters.starts[board.ends[-1] - chapters.starts > _MIN_CHAPTER_SECONDS], board.starts[0])
    starts = starts[np.append(True, np.diff(starts) > _MIN_CHAPTER_SECONDS)]

    def segments(starts: Floats) -> tuple[Segment, ...]:
        ranges = pairwise([0.0, *starts[1:].tolist(), duration])
        return tuple(Segment(start, end, _thumbnail(board, start, end, chapters.studio)) for start, end in ranges)

    return Outline(segments(np.union1d(board.starts[scene_starts], starts)), segments(starts), chapters.basis)


def _by_profile(board: Storyboard, scene_starts: Indices, matches: ProfileMatches) -> _Chapters:
    after_bumpers = np.flatnonzero(np.append(False, matches.bumpers[:-1] & ~matches.bumpers[1:]))
    edges = np.union1d(after_bumpers, board.dissolves if matches.dissolves else scene_starts)
    items = _introduced(matches.banners & ~matches.bumpers, edges)
    opening = np.union1d(firsts(matches.bumpers), np.setdiff1d(items, after_bumpers))
    return _Chapters("profile", board.starts[opening], matches.bumpers)


def _by_stories(board: Storyboard, scene_votes: Floats, narration: Narration, duration: float) -> _Chapters:
    bumpers = recurring.bumpers(board)
    anchors = recurring.anchors(board, ~bumpers)
    starts = story_starts(Pictures(board, scene_votes, bumpers, anchors), narration, duration)
    return _Chapters("stories", starts, bumpers | anchors)


def _by_pictures(board: Storyboard, scene_starts: Indices) -> _Chapters:
    bumpers = recurring.bumpers(board)
    anchors = recurring.anchors(board, ~bumpers)
    known = recurring.returns(board, np.flatnonzero(bumpers | anchors))
    if anchors.any():
        return _Chapters("anchor", board.starts[known], bumpers | anchors)
    if bumpers.any():  # One part may hold several items, with dissolves between them.
        opening = grouped(board, np.intersect1d(scene_starts, board.dissolves), known)
        return _Chapters("bumper", board.starts[opening], bumpers)
    return _Chapters("scenes", board.starts[grouped(board, scene_starts, known)], bumpers)


def _introduced(banners: Mask, edges: Indices) -> Indices:
    """Return the first shot of each item that has a name banner. `edges` are the shots at which an item may start.

    An item starts at the last dissolve before its banner. Any dissolve after that, with no banner, is part of it.
    """
    edges = np.union1d(edges, 0)
    return np.unique(edges[np.searchsorted(edges, np.flatnonzero(banners), "right") - 1])


def _thumbnail(board: Storyboard, start: float, end: float, studio: Mask) -> float:
    """Return the time of a keyframe of the segment's most typical shot, which is not the studio if it has others.

    A segment that is part of a long, still shot may hold no keyframe. It then takes the nearest one of that shot.
    """
    shots, seconds = board.overlaps(start, end)
    if not studio[shots].all():
        shots, seconds = shots[~studio[shots]], seconds[~studio[shots]]
    embeddings = board.shot_embeddings[shots]
    keyframes = board.shots[int(shots[np.argmax(embeddings @ (seconds @ embeddings))])].keyframes
    inside = [time for time in keyframes if start <= time < end]
    return inside[(len(inside) - 1) // 2] if inside else min(keyframes, key=lambda time: abs(time - start))
