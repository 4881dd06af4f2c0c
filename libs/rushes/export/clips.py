"""Defines what is exported: clips, each of which is a stretch of a master."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Self

from rushes.errors import InvalidArgumentError
from rushes.export.plain import line, lines, percent_encoded
from rushes.types.formats import MediaFormat, SoundStream
from rushes.types.media import MediaInfo
from rushes.types.metadata import REEL, Metadata
from rushes.types.ranges import Box
from rushes.types.rights import RightsRange

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_STEREO = (SoundStream(2, is_mix=True),)


@dataclass(frozen=True)
class Master:
    """A video's original file.

    `path` is absolute, an s3:// URI, the name that an upload was sent under, or a path as a suite on Windows has it.
    """

    id: str
    path: str
    info: MediaInfo
    metadata: Metadata = field(default_factory=Metadata)
    chosen_reel: str = ""  # from the field that the caller has named
    recorded: str = ""  # the day, if it is known from more than the file's own date
    size: int = 0  # bytes

    @property
    def title(self) -> str:
        return self.metadata.title

    @property
    def house_id(self) -> str:
        return self.metadata.house_id

    @property
    def is_photo(self) -> bool:
        return self.info.is_photo

    @property
    def aspect_ratio(self) -> Fraction:
        """Return the shape of its picture as that is shown, such as 16/9."""
        return Fraction(self.info.width, self.info.height).limit_denominator(100)

    @property
    def format(self) -> MediaFormat:
        """Return its format. One that is not known is taken to be progressive and in stereo, with square pixels."""
        sound = () if self.is_photo else _STEREO
        return self.info.format or MediaFormat("", "", self.info.width, self.info.height, sound=sound)

    @property
    def file_name(self) -> str:
        return line(self._pure_path.name) or line(self.id)

    @property
    def name(self) -> str:
        return line(self.title) or self.file_name

    @property
    def tape(self) -> str:
        """Return the name of the tape or card that it shares with other masters, if one is known or was chosen."""
        own = "" if self.house_id else self.metadata.value_of(REEL) or self.format.reel
        return line(self.chosen_reel or own)

    @property
    def reel(self) -> str:
        """Return the name by which a suite relinks it."""
        return self.tape or line(self.house_id) or line(self._pure_path.stem) or line(self.id)

    @property
    def url(self) -> str:
        """Return the file's URL, which for an upload is relative."""
        if self.path.startswith("s3://"):
            return "s3://" + percent_encoded(self.path.removeprefix("s3://"))
        if self.path.startswith("\\\\"):  # a share
            return "file:" + percent_encoded(self._pure_path.as_posix())
        if _DRIVE.match(self.path):
            return f"file:///{self.path[:2]}{percent_encoded(self._pure_path.as_posix()[2:])}"
        return ("file://" if self.path.startswith("/") else "") + percent_encoded(self.path)

    @property
    def _pure_path(self) -> PurePath:
        is_windows = self.path.startswith("\\\\") or _DRIVE.match(self.path)
        return PureWindowsPath(self.path) if is_windows else PurePosixPath(self.path)


def mapped(path: str, mounts: Mapping[str, str]) -> str:
    r"""Return a path as a suite sees it. `mounts` leads from our folders to its own. The longest that fits counts.

    >>> mapped("/mnt/news/2026/six.mxf", {"/mnt": "/Volumes", "/mnt/news/": "N:\\"})
    'N:\\2026\\six.mxf'
    """
    folders = {f"{ours.rstrip('/')}/": theirs for ours, theirs in mounts.items()}
    ours = max(filter(path.startswith, folders), key=len, default=None)
    if ours is None:
        return path
    theirs, rest = folders[ours], path.removeprefix(ours)
    if "\\" in theirs or theirs.endswith(":"):
        return theirs.rstrip("\\/") + "\\" + rest.replace("/", "\\")
    return f"{theirs.rstrip('/')}/{rest}"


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
    said: str = ""  # the words that are spoken in it
    handles: tuple[int, int] = (0, 0)  # the frames at its two ends that were added to what was chosen
    rights: tuple[RightsRange, ...] = ()  # of its parts; none if nothing is known of any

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

    def with_handles(self, seconds: float) -> Self:
        """Return the clip with more of its master at both ends, as far as that goes."""
        info, frames = self.master.info, self.frames
        if self.master.is_photo or self.past_the_end or not seconds:
            return self
        wanted, length = round(seconds * info.frame_rate), round(info.duration * info.frame_rate)
        before, after = min(wanted, frames.start), max(min(wanted, length - frames.stop), 0)
        start, end = (float(frame / info.frame_rate) for frame in (frames.start - before, frames.stop + after))
        return replace(self, start=start, end=end, handles=(before, after))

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
    def rights_line(self) -> str:
        """Return all its different rights, in one line."""
        return line(" | ".join(dict.fromkeys(str(part.rights) for part in self.rights)))

    @property
    def comment(self) -> str:
        """Return the speaker, the note, the words that are said, the tags and the rights, each on lines of its own."""
        said = line(self.said)
        note = "" if said and line(self.note) in said else self.note  # A hit's note is the words that were found.
        tags, rights = ", ".join(map(line, self.tags)), self.rights_line and f"Rights: {self.rights_line}"
        return lines("\n".join([line(self.speaker), note, said and f"“{said}”", tags, rights]))
