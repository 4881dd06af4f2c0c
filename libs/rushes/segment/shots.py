"""Defines shots and transitions as values. Times are seconds from the first frame."""

from dataclasses import dataclass
from enum import StrEnum

from rushes.types.stored import stored


class TransitionKind(StrEnum):
    CUT = "cut"
    DISSOLVE = "dissolve"
    FADE = "fade"
    WIPE = "wipe"


@stored("kind start end")
@dataclass(frozen=True)
class Transition:
    """The frames `[start, end)` that belong to neither shot alone. A cut has none."""

    kind: TransitionKind
    start: float
    end: float


@stored("start end transition keyframes")
@dataclass(frozen=True)
class Shot:
    """The frames `[start, end)`. Shots tile a video: a gradual transition is split at its middle."""

    start: float
    end: float
    transition: Transition | None  # into this shot; None for the first
    keyframes: tuple[float, ...]  # their times; none if the shot is black
