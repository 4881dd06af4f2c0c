"""Holds subtitles as a file states them, before they are put on a video's clock."""

from collections.abc import Sequence
from dataclasses import dataclass

from rushes.types.timecode import Timecode


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str  # without markup, and with a line break between rows


@dataclass(frozen=True)
class Script:
    cues: Sequence[Cue]
    language: str = ""
    timecode: Timecode | None = None  # how the file counts, if its times are timecodes, as seconds since midnight
    programme_start: float | None = None
