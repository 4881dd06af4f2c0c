"""Defines the names in a video's words, the roles of its screen text, and the limit on the files that bring words."""

from dataclasses import dataclass
from enum import StrEnum

from rushes.types.annotations import Annotation
from rushes.types.stored import stored

MAX_SUBTITLE_BYTES = 16 * 2**20  # the largest subtitle file that is read

# Attributes of a line of speech: the words that the recogniser doubted, and its text before names were respelt.
DOUBTFUL, HEARD = "doubtful", "heard"


@stored("name kind")
@dataclass(frozen=True)
class Entity:
    name: str
    kind: str  # person, organisation, place or other


class ScreenRole(StrEnum):
    """What a piece of screen text is for. Its annotation has this as the attribute `role`."""

    NAME = "name"  # a name banner, with the attributes `person` and, if it gives their role, `job`
    HEADLINE = "headline"
    CAPTION = "caption"  # a burnt-in subtitle
    CRAWL = "crawl"  # a ticker of other news, whether it slides or flips
    FURNITURE = "furniture"  # the station's own: logos, clocks, web addresses and the programme's name
    OTHER = "other"  # signs, slates, credits, maps and charts


def role_of(line: Annotation) -> ScreenRole:
    """Return the role of a piece of screen text. Text that was read before roles were told apart has none."""
    return ScreenRole(line.attributes.get("role", ScreenRole.OTHER))
