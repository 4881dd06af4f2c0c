"""Timed text. This is a stored format."""

from dataclasses import dataclass
from enum import StrEnum

from rushes.types.stored import stored

MAX_SUBTITLE_BYTES = 16 * 2**20  # the largest subtitle file that is read


class Source(StrEnum):
    SUBTITLE = "subtitle"
    SPEECH = "speech"
    SCREEN = "screen"


@stored("start end text marks confidence")
@dataclass(frozen=True)
class Line:
    """Plain text with single spaces, said or shown during `[start, end)`."""

    start: float
    end: float
    text: str
    marks: tuple[tuple[int, float], ...] = ()  # where each word starts in the text, and when; only speech has them
    confidence: float | None = None  # from 0 to 1: how sure the recogniser was of the words; only speech has it


@stored("source lines language name")
@dataclass(frozen=True)
class Track:
    source: Source
    lines: tuple[Line, ...]  # in order of start
    language: str = ""  # a BCP 47 tag, if it is known
    name: str = ""  # the file or the stream that it came from


@stored("name kind")
@dataclass(frozen=True)
class Entity:
    name: str
    kind: str  # person, organisation, place or other
