"""Defines what the hits of a search are counted and narrowed by."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

# The sources of a hit on a person that are not tracks: a banner that names them, or a scene whose words speak of them.
BANNER, MENTION = "banner", "mention"


class RangeKind(StrEnum):
    """Says what a name has to do with a range of a video. The values are stored."""

    PERSON = "person"  # They speak, or are seen.
    SPEAKING = "speaking"
    SEEN = "seen"
    ON_CAMERA = "on camera"  # They speak and are seen.
    MENTION = "mention"  # They are spoken of.
    SOUND = "sound"


@dataclass(frozen=True)
class NamedRange:
    """Says that a person or a sound is in the seconds `[start, end)` of a video."""

    kind: RangeKind
    name: str
    start: float
    end: float


@dataclass(frozen=True)
class VideoFacets:
    """Holds a video's values of each facet, apart from its shots' concepts."""

    date: datetime.date
    paths: list[str]  # of its copies
    fields: Mapping[str, str]
    languages: list[str]  # of its speech and its subtitles, such as "de"
    ranges: list[NamedRange]
    last_date: datetime.date | None = None  # of a date that is partial
