"""Writes a CMX 3600 edit decision list."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.refusals import Refusal, by_cause
from rushes.export.timeline import Edit, Source, Timeline
from rushes.export.timeline import refusals as timeline_refusals
from rushes.types.timecode import Timecode

MAX_EVENTS = 999

_RATES = (24, 25, 30)  # frames in a second of timecode
_RESERVED_REELS = ("AX", "AUX", "BL", "BLK", "BLACK", "BARS")  # Readers take these for signals, not reels.


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    if len(clips) > MAX_EVENTS:
        return [Refusal(f"An EDL holds {MAX_EVENTS} events, and there are {len(clips):,} clips.")]
    if not clips:
        return timeline_refusals(clips)
    timeline = Timeline.of(clips)
    record = timeline.timecode
    refused = timeline_refusals(clips) + by_cause(_cause(edit, record) for edit in timeline.edits)
    if record.first_frame + timeline.length >= _frames_a_day(record):
        refused.append(Refusal("An EDL has no dates, and the clips together run from 01:00:00:00 past midnight."))
    return refused


def write(title: str, clips: Sequence[Clip]) -> bytes:
    return "".join(f"{text}\r\n" for text in _statements(title, Timeline.of(clips))).encode()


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


def _cause(edit: Edit, record: Timecode) -> str:
    """Return why an EDL cannot state an edit, or nothing if it can."""
    master, rate = edit.source.master, edit.source.timecode.rate
    if master.is_photo:  # It takes the others' rate, so it is never to blame.
        return ""
    if round(rate) not in _RATES:
        return f"An EDL counts 24, 25 or 30 frames a second, and {master.name} has {float(rate):.5g}."
    if rate != record.rate and round(record.rate) in _RATES:
        return f"An EDL has one frame rate, here {float(record.rate):.5g}, and {master.name} has {float(rate):.5g}."
    if _is_ambiguous(edit):
        return f"An EDL has no dates, and the timecode of a clip of {master.name} passes midnight."
    return ""


def _is_ambiguous(edit: Edit) -> bool:
    """Return whether an edit's out point reads as before its in point, or its labels occur twice in the master."""
    track, day = edit.source.timecode, _frames_a_day(edit.source.timecode)
    return (track.first_frame + edit.frames.start) % day + len(edit.frames) >= day or edit.frames.stop > day


def _frames_a_day(track: Timecode) -> int:
    return Timecode.starting_at("24:00:00;00" if track.drop_frame else "24:00:00:00", track.rate).first_frame
