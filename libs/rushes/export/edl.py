"""Writes a CMX 3600 edit decision list."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.refusals import Refusal, by_cause
from rushes.export.timeline import Edit, Source, Timeline, mixed_rates
from rushes.export.timeline import refusals as timeline_refusals
from rushes.types.timecode import Timecode

MAX_EVENTS = 999

_TRACKS = ("V", "B", "AA/V")  # for no sound, one channel, and more
_RESERVED_REELS = ("AX", "AUX", "BL", "BLK", "BLACK", "BARS")  # Readers take these for signals, not reels.


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    if len(clips) > MAX_EVENTS:
        return [Refusal(f"An EDL holds {MAX_EVENTS} events, and there are {len(clips):,} clips.")]
    if not clips:
        return timeline_refusals(clips)
    timeline = Timeline.of(clips)
    refused = timeline_refusals(clips) + mixed_rates(timeline, "An EDL") + by_cause(map(_why_ambiguous, timeline.edits))
    if timeline.length >= _frames_a_day(timeline.timecode):
        refused.append(Refusal("An EDL has no dates, and the clips together last a day or more."))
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
        yield f"{number:03}  {reels[master.id]:8} {_TRACKS[min(master.format.channels, 2)]:4}  C        {times}"
        yield f"* FROM CLIP NAME: {master.file_name}"
        yield f"* SOURCE FILE: {line(master.path)}"
        if master.tape not in ("", reels[master.id]):
            yield f"* TAPE NAME: {master.tape}"
        if any(edit.clip.handles):
            yield "* HANDLES: {} AND {} FRAMES".format(*edit.clip.handles)
        yield from (f"* COMMENT: {text}" for text in (line(edit.clip.name), *edit.clip.comment.split("\n")) if text)


def _mode(track: Timecode) -> str:
    return "FCM: DROP FRAME" if track.drop_frame else "FCM: NON-DROP FRAME"


def _span(track: Timecode, frames: range) -> str:
    return f"{track.label(frames.start)} {track.label(frames.stop)}"


def _reels(sources: list[Source]) -> dict[str, str]:
    """Name each master's reel in eight letters and digits. A name that another reel has taken ends in a number."""
    reels, taken, numbers = {}, set(_RESERVED_REELS), count(1)
    by_tape: dict[str, str] = {}
    for master in (source.master for source in sources):
        reel = stem = _letters(master.reel) or _letters(master.file_name.rpartition(".")[0]) or "REEL"
        while reel in taken:
            reel = f"{stem[:4]}{next(numbers):04}"
        reels[master.id] = by_tape.setdefault(master.tape, reel) if master.tape else reel
        taken.add(reels[master.id])
    return reels


def _letters(text: str) -> str:
    return re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKD", text).upper())[:8]


def _why_ambiguous(edit: Edit) -> str:
    """Timecode starts again at midnight, which a suite follows. It cannot tell a master's second day from its first."""
    if edit.frames.stop < _frames_a_day(edit.source.timecode):
        return ""
    return f"An EDL has no dates, and a clip of {edit.source.master.name} lies a day or more into it."


def _frames_a_day(track: Timecode) -> int:
    return Timecode.starting_at("24:00:00;00" if track.drop_frame else "24:00:00:00", track.rate).first_frame
