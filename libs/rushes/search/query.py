"""What is searched for. These are plain values, which print and compare."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from rushes.detect.labels import LabelledRange

LeafKind = Literal["text", "concept", "event", "object"]


@dataclass(frozen=True)
class Leaf:
    """Plain text, or the name of a concept, an event or a saved object."""

    kind: LeafKind
    words: str


@dataclass(frozen=True)
class Join:
    """Two queries whose matches are joined in time."""

    operator: Literal["AND", "OR", "NOT", "THEN"]
    left: "Leaf | Join"
    right: "Leaf | Join"
    gap: float = 0.0  # for THEN, the most seconds between the two


@dataclass(frozen=True)
class Picture:
    """A photo, with any text that says how the hits should differ from it."""

    image: bytes = field(repr=False)
    text: Leaf | None = None


Query = Leaf | Join | Picture


class Unit(StrEnum):
    """What one hit stands for."""

    SHOT = "shot"
    SCENE = "scene"
    VIDEO = "video"


@dataclass(frozen=True)
class SearchRequest:
    """All that decides a ranking, apart from its scope."""

    query: Query
    unit: Unit = Unit.SHOT
    sources: tuple[str, ...] = ()  # where text is looked for; none means everywhere
    marks: tuple[LabelledRange, ...] = ()  # earlier hits that a person has marked right or wrong
    rank_all: bool = False  # If so, hits under the threshold are kept too.
