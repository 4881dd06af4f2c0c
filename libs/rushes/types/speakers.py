"""Defines who speaks when, and where each name came from."""

from dataclasses import dataclass, field
from enum import StrEnum

from rushes.types.annotations import Annotation
from rushes.types.arrays import Vectors
from rushes.types.ranges import TimeRange
from rushes.types.stored import stored

SPEAKER_TRACK, SOUND_TRACK = "speaker", "sound"
# Attributes of a line of speech or subtitles: the id of its speaker within the video, and their name if it is known.
SPEAKER, SPEAKER_NAME = "speaker", "speaker_name"


class NameSource(StrEnum):
    BANNER = "banner"  # a name banner in this video
    VOICE = "voice"  # a voice like that of somebody who is named elsewhere
    EDITOR = "editor"


@stored("name source time video_id author")
@dataclass(frozen=True)
class Naming:
    """A speaker's name, and its evidence. An editor's may be empty, which says that the automatic one was wrong."""

    name: str
    source: NameSource
    time: float  # of the banner, of the edit, or of the voice that this one is like
    video_id: str = ""  # that has the other voice
    author: str = ""  # of the edit


@stored("start end voice naming")
@dataclass(frozen=True)
class Turn:
    """A stretch in which one person speaks."""

    start: float
    end: float
    voice: int  # Turns that sound alike have the same number. They count from 1, in the order of their first turns.
    naming: Naming | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def name(self) -> str:
        return self.naming.name if self.naming else ""


@dataclass(frozen=True)
class Voice:
    """One voice of a video, as it is kept for recognising people across the library."""

    number: int
    seconds: float  # of its speech
    sample: TimeRange  # its longest turn
    embedding: Vectors = field(compare=False, repr=False)


def speaker_label(annotation: Annotation) -> str:
    """Return what to call the speaker of a line: their name, or else their id. It is empty if there is none."""
    return annotation.attributes.get(SPEAKER_NAME) or annotation.attributes.get(SPEAKER, "")
