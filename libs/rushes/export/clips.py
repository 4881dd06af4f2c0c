"""Defines what is exported: clips, each of which is a stretch of a master."""

import math
from dataclasses import dataclass
from pathlib import PurePosixPath

from rushes.errors import InvalidArgumentError
from rushes.export.plain import line, lines, percent_encoded
from rushes.types.media import MediaInfo
from rushes.types.ranges import Box


@dataclass(frozen=True)
class Master:
    """A video's original file. `path` is absolute, an s3:// URI, or the name that an upload was sent under."""

    id: str
    path: str
    info: MediaInfo
    title: str = ""
    house_id: str = ""

    @property
    def is_photo(self) -> bool:
        return round(self.info.duration * self.info.frame_rate) <= 1

    @property
    def file_name(self) -> str:
        return line(PurePosixPath(self.path).name) or line(self.id)

    @property
    def name(self) -> str:
        return line(self.title) or self.file_name

    @property
    def url(self) -> str:
        """Return the file's URL, which for an upload is relative."""
        if self.path.startswith("s3://"):
            return "s3://" + percent_encoded(self.path.removeprefix("s3://"))
        return ("file://" if self.path.startswith("/") else "") + percent_encoded(self.path)


@dataclass(frozen=True)
class Clip:
    """A stretch of a master: the seconds `[start, end)`, counted from its first frame."""

    master: Master
    start: float
    end: float
    name: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    score: float | None = None
    box: Box | None = None
    speaker: str = ""  # who says the words that are its name

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end < math.inf:
            raise InvalidArgumentError(
                f"A clip of {self.master.name} runs from {self.start:g} s to {self.end:g} s. "
                "Give a start of 0 or more, and an end after it."
            )
        if self.box and not all(map(math.isfinite, self.box)):
            raise InvalidArgumentError(f"A clip of {self.master.name} has the box {self.box}. Give it in pixels.")

    @property
    def frames(self) -> range:
        """Return the clip's frames, rounded to the nearest and counted from the master's first. There is always one."""
        rate = self.master.info.frame_rate
        first = round(self.start * rate)
        return range(first, max(round(self.end * rate), first + 1))

    @property
    def past_the_end(self) -> str:
        """Return a sentence that says so if the clip starts after its video has ended, and otherwise nothing."""
        master = self.master
        if master.is_photo or self.start < master.info.duration:
            return ""
        return f"A clip starts {self.start:g} s into {master.name}, which lasts {master.info.duration:g} s."

    @property
    def label(self) -> str:
        return line(self.name) or self.master.name

    @property
    def comment(self) -> str:
        """Return the speaker, the note and the tags, each on lines of its own."""
        return lines(f"{line(self.speaker)}\n{self.note}\n{', '.join(map(line, self.tags))}")
