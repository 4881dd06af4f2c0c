"""Describes what is searched for, in plain values which print and compare."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from rushes.detect.labels import LabelledRange
from rushes.types.facets import RangeKind

LeafKind = Literal["text", "concept", "event", "object", "framing"]


@dataclass(frozen=True)
class Leaf:
    """Searches for plain text; for the name of a concept, an event or a saved object; or by framing alone."""

    kind: LeafKind
    words: str


@dataclass(frozen=True)
class Join:
    """Joins the matches of two queries in time."""

    operator: Literal["AND", "OR", "NOT", "THEN"]
    left: "Query"
    right: "Query"
    gap: float = 0.0  # for THEN, the most seconds between the two


@dataclass(frozen=True)
class Picture:
    """Searches for what is like a photo. Any text says how the hits should differ from it."""

    image: bytes = field(repr=False)
    text: Leaf | None = None


@dataclass(frozen=True)
class Named:
    """Searches for the ranges in which a person or a sound is."""

    kind: RangeKind
    name: str


Query = Leaf | Join | Picture


class Unit(StrEnum):
    """Says what one hit stands for."""

    SHOT = "shot"
    SCENE = "scene"
    VIDEO = "video"


class Order(StrEnum):
    """Says which hit comes first."""

    BEST = "best"
    NEWEST = "newest"
    OLDEST = "oldest"


@dataclass(frozen=True)
class SearchRequest:
    """Holds all that decides a ranking, apart from its scope."""

    query: Query | Named
    unit: Unit = Unit.SHOT
    sources: tuple[str, ...] = ()  # where text is looked for; none means everywhere
    marks: tuple[LabelledRange, ...] = ()  # earlier hits that a person has marked right or wrong
    rank_all: bool = False  # If so, hits under the threshold are kept too.
    named: tuple[Named, ...] = ()  # the people and sounds that must all be in a hit
    tags: tuple[str, ...] = ()  # concepts with which a hit's shot must all be tagged
    order: Order = Order.BEST
    group_copies: bool = False  # If so, the same footage in several videos is one hit, with its other uses.
