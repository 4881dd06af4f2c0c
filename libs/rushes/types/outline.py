"""Defines a video's outline: its scenes and chapters, and what each is about."""

from dataclasses import dataclass
from typing import Literal

from rushes.types.ranges import TimeRange
from rushes.types.stored import stored
from rushes.types.words import Entity

Basis = Literal["profile", "stories", "bumper", "anchor", "scenes"]

MAX_KEYWORDS, MAX_ENTITIES = 8, 12  # of one segment


@stored("start end keyframe title keywords entities summary summary_range")
@dataclass(frozen=True)
class Segment:
    """A scene or a chapter."""

    start: float
    end: float
    keyframe: float | None  # the time of its thumbnail; none if it is all black
    title: str = ""
    keywords: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    summary: str = ""  # one or two of its own sentences
    summary_range: TimeRange | None = None  # from the start of the first to the end of the last


@stored("start end length codes")
@dataclass(frozen=True)
class PassageEmbedding:
    """The meaning of a few sentences of a chapter."""

    start: float
    end: float
    length: int  # of its text, in bytes
    codes: bytes  # the direction of its embedding, as a signed byte for each dimension


@stored("scenes chapters basis titles embeddings passage_model")
@dataclass(frozen=True)
class Outline:
    scenes: tuple[Segment, ...]
    chapters: tuple[Segment, ...]
    basis: Basis = "scenes"
    titles: tuple[tuple[float, float], ...] = ()  # when slates and credits are on screen
    embeddings: tuple[PassageEmbedding, ...] = ()
    passage_model: str = ""  # the model that made the embeddings; none if they were not made
