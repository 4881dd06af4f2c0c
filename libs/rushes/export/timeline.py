"""Lays clips end to end, in whole frames."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from rushes.export.clips import Clip, Master
from rushes.export.refusals import Refusal, by_cause
from rushes.types.timecode import Timecode

PHOTO_SECONDS = 5
NTSC = Fraction(1000, 1001)

_TIMECODE_RATES = (24, 25, 30, 48, 50, 60)  # frames in a second of timecode


@dataclass(frozen=True)
class Source:
    """A master as a timeline sees it. A photo runs at the timeline's rate."""

    master: Master
    timecode: Timecode
    length: int  # frames


@dataclass(frozen=True)
class Edit:
    """One clip in its place on a timeline."""

    clip: Clip
    source: Source
    frames: range  # of the source, at its own rate
    conformed: range  # the same stretch of the source, at the timeline's rate
    record: range  # of the timeline

    @property
    def chosen(self) -> range:
        """Return the frames without the handles, at the timeline's rate and counted from the edit's first."""
        before, after = (round(count * len(self.record) / len(self.frames)) for count in self.clip.handles)
        first = min(before, len(self.record) - 1)
        return range(first, max(len(self.record) - after, first + 1))


@dataclass(frozen=True)
class Timeline:
    """Clips laid end to end. The timeline starts at 01:00:00:00, and has the rate that most of its clips have."""

    timecode: Timecode
    sources: list[Source]
    edits: list[Edit]

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Self:
        """Lay out clips, of which there must be one at least."""
        masters = {clip.master.id: clip.master for clip in clips}
        tracks = {key: exact_track(master) for key, master in masters.items() if not master.is_photo}
        record = _record_track([tracks[clip.master.id] for clip in clips if clip.master.id in tracks])
        sources = {key: _source(master, tracks.get(key), record) for key, master in masters.items()}
        edits, position = [], 0
        for clip in clips:
            source = sources[clip.master.id]
            frames, ratio = _frames(clip, source), record.rate / source.timecode.rate
            # Rounding inwards shows no frame of the shots on either side.
            first = math.ceil(frames.start * ratio)
            conformed = range(first, max(math.floor(frames.stop * ratio), first + 1))
            edits.append(Edit(clip, source, frames, conformed, range(position, position + len(conformed))))
            position += len(conformed)
        return cls(record, list(sources.values()), edits)

    @property
    def length(self) -> int:
        return self.edits[-1].record.stop

    @property
    def channels(self) -> int:
        """Return how many tracks of sound it needs."""
        return max(source.master.format.channels for source in self.sources)

    @property
    def typical(self) -> Source:
        """Return the source whose picture the timeline has: the first video of its own rate."""
        return min(
            self.sources, key=lambda source: (source.master.is_photo, source.timecode.rate != self.timecode.rate)
        )


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    """Return why the clips cannot be laid on any timeline."""
    if not clips:
        return [Refusal("There are no clips, and a timeline needs one.")]
    return by_cause(clip.past_the_end for clip in clips)


def mixed_rates(timeline: Timeline, called: str) -> list[Refusal]:
    """Return why a list that has one rate of timecode, and is `called` so in a sentence, cannot state the clips."""

    def cause(source: Source) -> str:
        rate, usual, name = source.timecode.rate, timeline.timecode.rate, source.master.name
        if source.master.is_photo:  # It takes the others' rate, so it is never to blame.
            return ""
        if round(rate) not in _TIMECODE_RATES:
            return f"{called} counts 24, 25, 30, 48, 50 or 60 frames a second, and {name} has {float(rate):.5g}."
        if rate != usual and round(usual) in _TIMECODE_RATES:
            return f"{called} has one frame rate, here {float(usual):.5g}, and {name} has {float(rate):.5g}."
        return ""

    return by_cause(cause(edit.source) for edit in timeline.edits)


def exact_track(master: Master) -> Timecode:
    """Return a master's timecode at its exact rate, since some files state 30000/1001 as 29.97."""
    track = master.info.timecode
    ntsc = round(track.rate) * NTSC
    return replace(track, rate=ntsc) if math.isclose(track.rate, ntsc, rel_tol=2e-6) else track


def _record_track(tracks: list[Timecode]) -> Timecode:
    tracks = tracks or [Timecode(Fraction(25))]
    counts = Counter(track.rate for track in tracks)
    usual = max(tracks, key=lambda track: counts[track.rate])
    return Timecode.starting_at("01:00:00;00" if usual.drop_frame else "01:00:00:00", usual.rate)


def _source(master: Master, track: Timecode | None, record: Timecode) -> Source:
    if track is None:
        return Source(master, replace(record, first_frame=0), PHOTO_SECONDS * max(round(record.rate), 1))
    return Source(master, track, round(master.info.duration * track.rate))


def _frames(clip: Clip, source: Source) -> range:
    if clip.master.is_photo:
        return range(source.length)
    return range(min(clip.frames.start, source.length - 1), min(clip.frames.stop, source.length))
