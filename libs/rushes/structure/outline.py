"""A programme's scenes and chapters. Each kind tiles it, and a chapter is whole scenes. This is a stored format."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from rushes.concepts.vocabulary import uninformative
from rushes.structure import recurring
from rushes.structure.grouping import grouped
from rushes.structure.profile import introduced
from rushes.structure.scenes import scenes
from rushes.structure.storyboard import Storyboard
from rushes.types.arrays import Indices, Mask
from rushes.types.stored import stored
from rushes.types.words import Entity

Basis = Literal["profile", "bumper", "anchor", "scenes"]

_TITLE_WORDS = 3
_LEAST_CHAPTER = 3.0  # seconds


@stored("start end keyframe title keywords entities")
@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    keyframe: float | None  # the time of its thumbnail; none if it is all black
    title: str = ""
    keywords: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()


@stored("scenes chapters basis titles")
@dataclass(frozen=True)
class Outline:
    scenes: tuple[Segment, ...]
    chapters: tuple[Segment, ...]
    basis: Basis = "scenes"
    titles: tuple[tuple[float, float], ...] = ()  # when slates and credits are on screen


@dataclass(frozen=True)
class ProfileMatches:
    """The shots in which a profile's pictures were found."""

    bumpers: Mask
    banners: Mask
    dissolves: bool  # whether an item starts at one; if not, at any change of scene


def outline(board: Storyboard, duration: float, signs: ProfileMatches | None = None) -> Outline:
    if not len(board):
        return Outline(whole := (Segment(0, duration, None),), whole)
    scene_starts = scenes(board)
    basis, starts, furniture = _chapters(board, scene_starts, signs)
    starts = np.union1d(starts[board.ends[-1] - board.starts[starts] > _LEAST_CHAPTER], 0)
    starts = starts[np.append(True, np.diff(board.starts[starts]) > _LEAST_CHAPTER)]

    def segments(opening: Indices, titled: bool) -> tuple[Segment, ...]:
        times, edges = [0.0, *board.starts[opening[1:]].tolist(), duration], [*opening.tolist(), len(board)]
        bodies = [_body(first, end, furniture) for first, end in pairwise(edges)]
        titles = _titles(board, bodies) if titled else [""] * len(bodies)
        each = zip(pairwise(times), bodies, titles, strict=True)
        return tuple(Segment(start, end, _thumbnail(board, body), title) for (start, end), body, title in each)

    return Outline(segments(np.union1d(scene_starts, starts), False), segments(starts, True), basis)


def _chapters(board: Storyboard, scene_starts: Indices, signs: ProfileMatches | None) -> tuple[Basis, Indices, Mask]:
    """A bumper or an anchorperson opens its chapter. Also returns the shots that are those."""
    if signs and (signs.bumpers.any() or signs.banners.any()):
        opening = firsts(signs.bumpers)
        after = np.flatnonzero(np.append(False, signs.bumpers[:-1] & ~signs.bumpers[1:]))
        items = introduced(
            signs.banners & ~signs.bumpers, np.union1d(after, board.dissolves if signs.dissolves else scene_starts)
        )
        return "profile", np.union1d(opening, np.setdiff1d(items, after)), signs.bumpers
    bumpers = recurring.bumpers(board)
    anchors = recurring.anchors(board, ~bumpers)
    known = recurring.returns(board, np.flatnonzero(bumpers | anchors))
    if anchors.any():
        return "anchor", known, bumpers | anchors
    if bumpers.any():  # One part may hold several items, with dissolves between them.
        return "bumper", grouped(board, np.intersect1d(scene_starts, board.dissolves), known), bumpers
    return "scenes", grouped(board, scene_starts, known), bumpers


def firsts(shots: Mask) -> Indices:
    return np.flatnonzero(shots & ~np.append(False, shots[:-1]))


def _body(first: int, end: int, furniture: Mask) -> Indices:
    shots = np.arange(first, end)
    return shots if furniture[shots].all() else shots[~furniture[shots]]


def _thumbnail(board: Storyboard, shots: Indices) -> float:
    """A keyframe of the shot that is most like the rest."""
    typical = (board.ends - board.starts)[shots] @ board.shot_embeddings[shots]
    keyframes = board.shots[int(shots[np.argmax(board.shot_embeddings[shots] @ typical)])].keyframes
    return keyframes[(len(keyframes) - 1) // 2]


def _titles(board: Storyboard, chapters: list[Indices]) -> list[str]:
    """The concepts that each shows for longest, of those that the others do not all show."""
    shown = [defaultdict[str, float](float) for _ in chapters]
    for weights, shots in zip(shown, chapters, strict=True):
        for shot in shots.tolist():
            for tag in (tag for tag in board.tags[shot] if tag.name not in uninformative()):
                weights[tag.name] += (board.ends[shot] - board.starts[shot]) * (tag.score - 0.5) ** 2
    spread = Counter(name for weights in shown for name in _greatest(weights, 2 * _TITLE_WORDS))
    telling = ({name: own / max(spread[name], 1) ** 0.5 for name, own in weights.items()} for weights in shown)
    titles = (", ".join(_greatest(weights, _TITLE_WORDS)) for weights in telling)
    return [title[:1].upper() + title[1:] for title in titles]


def _greatest(weights: dict[str, float], count: int) -> list[str]:
    return sorted(weights, key=lambda name: -weights[name])[:count]
