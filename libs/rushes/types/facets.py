"""Defines what the hits of a search are counted and narrowed by."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

# The sources of a hit on a person: a banner that names them, or a scene whose words speak of them.
BANNER, MENTION = "banner", "mention"


@dataclass(frozen=True)
class PersonRange:
    """Says that a person is in the seconds `[start, end)` of a video."""

    name: str
    start: float
    end: float


@dataclass(frozen=True)
class VideoFacets:
    """Holds a video's values of each facet, apart from its shots' concepts."""

    date: date
    paths: list[str]  # of its copies
    fields: Mapping[str, str]
    languages: list[str]  # of its speech and its subtitles, such as "de"
    people: list[PersonRange]
