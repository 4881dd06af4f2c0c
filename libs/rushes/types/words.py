"""Defines a name that is found in a video's words, and the limit on the files that bring words."""

from dataclasses import dataclass

from rushes.types.stored import stored

MAX_SUBTITLE_BYTES = 16 * 2**20  # the largest subtitle file that is read


@stored("name kind")
@dataclass(frozen=True)
class Entity:
    name: str
    kind: str  # person, organisation, place or other
