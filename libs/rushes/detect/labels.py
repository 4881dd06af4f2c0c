"""Labels, the table in which people write them, and the ways in which they write times."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rushes.errors import InvalidArgumentError
from rushes.text import fold
from rushes.typed_files import GUESSED, CodePage, Row, read_table
from rushes.types.media import MediaInfo
from rushes.types.stored import stored

_UNITS = ("time", "tc", "timecode", "s", "sec", "seconds")
_COLUMNS = {
    "file": ("files", "file name", "path", "file path", "video", "video id", "clip", "image", "photo"),
    "start": ("in", "tc in", "timecode in", "from", *(f"start {unit}" for unit in _UNITS)),
    "end": ("out", "tc out", "timecode out", "to", *(f"end {unit}" for unit in _UNITS)),
    "label": ("labels", "present"),
}
_YES, _NO = ["yes", "y", "true", "1", "1.0", "x", "positive"], ["no", "n", "false", "0", "0.0", "-1", "negative"]
_NEAR = ["near", "near miss", "near-miss", "nearmiss", "near_miss", "related"]
_ID = re.compile(r"[0-9a-f]{16}", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):(?=[0-5]\d(?!\d)))?(\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?: ?s)?")
_TIME = re.compile(r"[\d:;.,]+ ?s?")
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_ABOUT_TIME = re.compile(r"(?<![a-z])(start|begin|end|stop|time|tc|frame(?!.?rate)|duration|length)", re.IGNORECASE)
_MAX_NAMED_PROBLEMS = 5  # in one message


@dataclass(frozen=True)
class Label:
    """A label as it was written, before its video is found and its times are read."""

    video: str
    concept: str  # or event; none for a background example
    start: str
    end: str
    absent: bool
    origin: str
    near: bool = False  # absent, but something like it is there


@stored("video_id concept start end absent origin near")
@dataclass(frozen=True)
class LabelledRange:
    """A label whose video has been found, and whose times have been read. An empty one is the shot at that moment."""

    video_id: str
    concept: str
    start: float
    end: float
    absent: bool
    origin: str
    near: bool = False

    @property
    def length(self) -> float:
        return round(self.end - self.start, 4)


def read_labels(
    path: Path,
    on_ignored: Callable[[str], None] = lambda heading: None,
    of: Literal["concept", "event"] = "concept",
    code_page: CodePage = GUESSED,
) -> list[Label]:
    rows = read_table(path, _COLUMNS | {of: (f"{of}s", f"{of} name")}, on_ignored, code_page)
    if not any(row.cells[of] for row in rows):
        raise InvalidArgumentError(f"{path} names no {of}. It needs a column `{of}`, and rows under it.")
    _check_other_columns(rows, path)
    labels, problems, near = [], [], _NEAR if of == "event" else []
    for row in rows:
        cells, origin = row.cells, f"{path.name[-150:]}, line {row.line}"
        answer = fold(cells["label"])
        if not cells["file"]:
            problems.append(f"{origin}: it names no file.")
        elif answer not in ("", *_YES, *_NO, *near):
            advice = "Write yes, no or near." if near else "Write yes or no."
            problems.append(f"{origin}: `label` is {cells['label'][:40]!r}. {advice}")
        else:
            video, absent = _video(cells["file"], path), answer in (*_NO, *near)
            labels.append(Label(video, cells[of], cells["start"], cells["end"], absent, origin, answer in near))
    refuse(problems)
    return labels


def _check_other_columns(rows: list[Row], path: Path) -> None:
    """Refuse an unknown column that seems to hold answers or times. Ignoring it would train on the wrong shots."""
    filled = {column for row in rows for column, cell in row.cells.items() if cell}
    for heading in dict.fromkeys(heading for row in rows for heading in row.others):
        values = {fold(row.others.get(heading, "")) for row in rows} - {""}
        if "label" not in filled and values <= {*_YES, *_NO, *_NEAR} and values - {*_YES}:
            meant = "`label`"
        elif {"start", "end"} - filled and _ABOUT_TIME.search(heading) and values and all(map(_TIME.fullmatch, values)):
            meant = "`start` or `end`"
        else:
            continue
        raise InvalidArgumentError(f"{path}: the column {heading!r} looks like {meant}. Rename it, or delete it.")


def is_video_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def _video(cell: str, table: Path) -> str:
    if is_video_id(cell):
        return cell.lower()
    written = cell if "/" in cell else cell.replace("\\", "/")
    return cell if "://" in cell else os.path.normpath(table.absolute().parent / os.path.expanduser(written))  # noqa: PTH111


def span(label: Label, video_id: str, info: MediaInfo) -> LabelledRange:
    """Return the range of its video that a label covers. Raises InvalidArgumentError if it is outside the video."""
    start, end = 0.0, info.duration
    if label.start.strip():
        start = end = seconds(label.start, info)
    if label.end.strip():
        end = seconds(label.end, info)
    if start >= info.duration:
        first = info.start_timecode
        raise InvalidArgumentError(
            f"{label.start} is not in the video, which starts at {first} and lasts {info.duration:.2f} s."
        )
    if end < start:
        raise InvalidArgumentError(f"it ends at {label.end}, before it starts at {label.start}.")
    return LabelledRange(
        video_id,
        " ".join(label.concept.split()),
        start,
        min(end, info.duration),
        label.absent,
        label.origin,
        label.near,
    )


def seconds(written: str, info: MediaInfo) -> float:
    """Return a written time as seconds from the first frame.

    A time that would be outside the video is read the other way, if that puts it inside. So for a video that starts at
    10:00:00:00, both 10:00:05:00 and 00:00:05:00 are 5, and so are 0:05 and 10:00:05.
    """
    track, text = info.timecode, written.strip()
    whole = text.replace(",", "")
    if _THOUSANDS.fullmatch(text) and int(whole) <= info.duration:
        raise InvalidArgumentError(f"{text} could be {whole} seconds or {text.replace(',', '.')}. Write one of those.")
    try:
        if clock := _CLOCK.fullmatch(text):
            hours, minutes, rest = (float(part.replace(",", ".")) for part in clock.groups("0"))
            readings = [3600 * hours + 60 * minutes + rest]
            if clock[1] and hours < 24 and minutes < 60:
                readings.append(track.time_of(f"{hours:.0f}:{minutes:02.0f}:{int(rest):02}:00") + rest % 1)
        else:
            readings = [track.time_of(text), type(track)(track.rate, drop_frame=track.drop_frame).time_of(text)]
    except ValueError:
        raise InvalidArgumentError(
            f"{text[:40]!r} is not a time in this video. Write seconds, or a timecode such as {info.start_timecode}."
        ) from None
    return round(next((time for time in readings if time <= info.duration), min(readings)), 6)


def refuse(problems: list[str]) -> None:
    """Raise one error that names the first few problems, if there are any."""
    if problems:
        named, rest = " ".join(problems[:_MAX_NAMED_PROBLEMS]), problems[_MAX_NAMED_PROBLEMS:]
        raise InvalidArgumentError(f"{named} There are {len(rest):,} more." if rest else named)
