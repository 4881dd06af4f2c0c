"""Names a shot's size and the camera's movement, and says which of those a search asks for."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

SIZE_TRACK, MOVEMENT_TRACK = "shotsize", "movement"


class ShotSize(StrEnum):
    CLOSE_UP = "close-up"
    MEDIUM = "medium"
    WIDE = "wide"
    AERIAL = "aerial"


class Movement(StrEnum):
    """A direction is the camera's: in a pan to the left, the scene moves to the right."""

    STATIC = "static"
    PAN_LEFT = "pan left"
    PAN_RIGHT = "pan right"
    TILT_UP = "tilt up"
    TILT_DOWN = "tilt down"
    ZOOM_IN = "zoom in"
    ZOOM_OUT = "zoom out"
    HANDHELD = "handheld"


Label = ShotSize | Movement
Labels = frozenset[Label]

# The values that each filter takes, with the labels that pass. An aerial is a wide shot too.
SIZE_CHOICES: Mapping[str, Labels] = {
    **{size.value: frozenset({size}) for size in ShotSize},
    "wide": frozenset({ShotSize.WIDE, ShotSize.AERIAL}),
}
MOVEMENT_CHOICES: Mapping[str, Labels] = {
    **{movement.replace(" ", "-"): frozenset({movement}) for movement in Movement},
    "pan": frozenset({Movement.PAN_LEFT, Movement.PAN_RIGHT}),
    "tilt": frozenset({Movement.TILT_UP, Movement.TILT_DOWN}),
    "zoom": frozenset({Movement.ZOOM_IN, Movement.ZOOM_OUT}),
}


@dataclass(frozen=True)
class FramingFilter:
    """Passes a keyframe that has a label from each `required` set, and no `excluded` one. It is false if empty."""

    required: tuple[Labels, ...] = ()
    excluded: Labels = frozenset()

    def __bool__(self) -> bool:
        return bool(self.required or self.excluded)

    def __and__(self, other: Self) -> Self:
        return type(self)(self.required + other.required, self.excluded | other.excluded)

    @property
    def wanted(self) -> Labels:
        """Return every label that is in a required set."""
        return frozenset[Label]().union(*self.required)


ANY_FRAMING = FramingFilter()
