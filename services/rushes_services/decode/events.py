"""What the decoder's process tells the service."""

from dataclasses import dataclass

from rushes.media.facts import Facts
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot


@dataclass(frozen=True)
class Progress:
    """Comes first, and then every second or so."""

    facts: Facts
    time: float


@dataclass(frozen=True)
class Keyframe:
    """Comes before its shot."""

    time: float
    jpeg: bytes


@dataclass(frozen=True)
class Finished:
    facts: Facts


Event = Progress | Keyframe | Shot | Cue | Finished
