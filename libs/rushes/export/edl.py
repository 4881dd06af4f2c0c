"""Writes a CMX 3600 edit decision list."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.timeline import Edit, Source, Timeline
from rushes.types.timecode import Timecode

MAX_EVENTS = 999

_RESERVED_REELS = ("AX", "AUX", "BL", "BLK", "BLACK", "BARS")  # Readers take these for signals, not reels.


def write(title: str, clips: Sequence[Clip]) -> bytes:
    if len(clips) > MAX_EVENTS:
        raise _refusal(f"holds {MAX_EVENTS} events, and there are {len(clips)} clips")
    timeline = Timeline.of(clips)
    _check(timeline)
    return "".join(f"{text}\r\n" for text in _statements(title, timeline)).encode()


def _statements(title: str, timeline: Timeline) -> Iterator[str]:
    reels, mode = _reels(timeline.sources), _mode(timeline.timecode)
    yield f"TITLE: {line(title)[:70]}"
    yield mode
    for number, edit in enumerate(timeline.edits, 1):
        master, track = edit.source.master, edit.source.timecode
        yield ""
        if _mode(track) != mode:
            mode = _mode(track)
            yield mode
        times = f"{_span(track, edit.frames)} {_span(timeline.timecode, edit.record)}"
        yield f"{number:03}  {reels[master.id]:8} {'V' if master.is_photo else 'AA/V':4}  C        {times}"
        yield f"* FROM CLIP NAME: {master.file_name}"
        yield f"* SOURCE FILE: {line(master.path)}"
        yield from (f"* COMMENT: {text}" for text in (line(edit.clip.name), *edit.clip.comment.split("\n")) if text)


def _mode(track: Timecode) -> str:
    return "FCM: DROP FRAME" if track.drop_frame else "FCM: NON-DROP FRAME"


def _span(track: Timecode, frames: range) -> str:
    return f"{track.label(frames.start)} {track.label(frames.stop)}"


def _reels(sources: list[Source]) -> dict[str, str]:
    """Name each master's reel: its house id or file name in eight letters and digits, numbered if that is taken."""
    reels, taken, numbers = {}, set(_RESERVED_REELS), count(1)
    for master in (source.master for source in sources):
        reel = stem = _letters(master.house_id) or _letters(PurePosixPath(master.path).stem) or "REEL"
        while reel in taken:
            reel = f"{stem[:4]}{next(numbers):04}"
        taken.add(reel)
        reels[master.id] = reel
    return reels


def _letters(text: str) -> str:
    return re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKD", text).upper())[:8]


def _check(timeline: Timeline) -> None:
    record = timeline.timecode
    for edit in timeline.edits:
        name, rate = edit.source.master.name, edit.source.timecode.rate
        if round(rate) not in (24, 25, 30):
            raise _refusal(f"counts 24, 25 or 30 frames a second, and {name} has {float(rate):.5g}")
        if rate != record.rate:
            raise _refusal(f"has one frame rate, here {float(record.rate):.5g}, and {name} has {float(rate):.5g}")
        if _is_ambiguous(edit):
            raise _refusal(f"has no dates, and the timecode of a clip of {name} passes midnight")
    if record.first_frame + timeline.length >= _frames_a_day(record):
        raise _refusal("has no dates, and the clips together run from 01:00:00:00 past midnight")


def _is_ambiguous(edit: Edit) -> bool:
    """Return whether an edit's out point reads as before its in point, or its labels occur twice in the master."""
    track, day = edit.source.timecode, _frames_a_day(edit.source.timecode)
    return (track.first_frame + edit.frames.start) % day + len(edit.frames) >= day or edit.frames.stop > day


def _frames_a_day(track: Timecode) -> int:
    return Timecode.starting_at("24:00:00;00" if track.drop_frame else "24:00:00:00", track.rate).first_frame


def _refusal(cause: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"An EDL {cause}. Export otio or xml instead.")
