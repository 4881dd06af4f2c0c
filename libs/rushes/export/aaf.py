"""Writes an AAF composition that links to its masters, and holds no media."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aaf2

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.timeline import Edit, Source, Timeline
from rushes.types.timecode import Timecode

_SLOTS = {1: ("picture", 1), 2: ("sound", 1), 3: ("sound", 2)}  # a master's: kind and track number, by id
_TIMECODE_SLOT, _MARKER_SLOT = 4, 5
_COMPOSITION_SLOT_OFFSET = 10  # Without it, OpenTimelineIO hangs the markers on a master's slot.
_MAX_TEXT_LENGTH = 16_000  # characters; a property holds 64 KB of UTF-16
_SAMPLE_RATE = 48_000


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline = Timeline.of(clips)
    with TemporaryDirectory() as folder:
        path = Path(folder, "timeline.aaf")
        with aaf2.open(str(path), "w") as file:
            _Writer(file).compose(title, timeline)
        return path.read_bytes()


class _Writer:
    """A clip refers to a master mob, that to a file mob for each track, and those to the mob with the timecode."""

    def __init__(self, file: Any) -> None:
        self._create, self._mobs = file.create, file.content.mobs

    def compose(self, title: str, timeline: Timeline) -> None:
        masters = {source.master.id: self._master(source) for source in timeline.sources}
        rate = timeline.timecode.rate
        composition = self._mob("CompositionMob", line(title))
        composition.usage = "Usage_TopLevel"
        for slot, (kind, _) in _SLOTS.items():
            parts = [self._part(edit, masters[edit.source.master.id], slot) for edit in timeline.edits]
            self._slot(composition, _COMPOSITION_SLOT_OFFSET + slot, rate, self._sequence(kind, parts, timeline.length))
        self._timecode(composition, timeline.timecode, timeline.length)
        markers = self._create.EventMobSlot(_MARKER_SLOT)
        markers.edit_rate = str(rate)
        markers["PhysicalTrackNumber"].value = 1
        markers.segment = self._sequence("DescriptiveMetadata", [self._marker(edit) for edit in timeline.edits])
        composition.slots.append(markers)

    def _part(self, edit: Edit, master: Any, slot: int) -> Any:
        """Return an edit's component in one slot. It counts at the rate of that slot, and not at the master's."""
        kind = _SLOTS[slot][0]
        if kind == "sound" and edit.source.master.is_photo:
            return self._create.Filler(kind, len(edit.record))
        return self._create.SourceClip(edit.conformed.start, len(edit.conformed), master.mob_id, slot, kind)

    def _marker(self, edit: Edit) -> Any:
        marker = self._create.DescriptiveMarker()
        marker.media_kind, marker.length = "DescriptiveMetadata", 1
        marker["Position"].value = edit.record.start
        marker["DescribedSlots"].value = {_COMPOSITION_SLOT_OFFSET + 1}
        marker["Comment"].value = f"{edit.clip.label}\n{edit.clip.comment}".strip()[:_MAX_TEXT_LENGTH]
        return marker

    def _master(self, source: Source) -> Any:
        master, rate, length = source.master, source.timecode.rate, source.length
        mob, origin = self._mob("MasterMob", master.name), self._mob("SourceMob", master.file_name)
        origin.descriptor = self._descriptor("ImportDescriptor", master.url)
        self._timecode(origin, source.timecode, length)
        for slot, (kind, _) in _SLOTS.items():
            if kind == "picture" or not master.is_photo:
                file = self._mob("SourceMob", master.file_name)
                file.descriptor = self._picture(source) if kind == "picture" else self._sound(source)
                self._slot(origin, slot, rate, self._create.SourceClip(0, length, media_kind=kind))
                self._slot(file, slot, rate, self._create.SourceClip(0, length, origin.mob_id, slot, kind))
                self._slot(mob, slot, rate, self._create.SourceClip(0, length, file.mob_id, slot, kind))
        if house_id := line(master.house_id):
            mob.comments["House ID"] = house_id[:_MAX_TEXT_LENGTH]
        return mob

    def _picture(self, source: Source) -> Any:
        info = source.master.info
        return self._descriptor(
            "CDCIDescriptor",
            source.master.url,
            SampleRate=str(source.timecode.rate),
            Length=source.length,
            StoredWidth=info.width,
            StoredHeight=info.height,
            ImageAspectRatio=f"{info.width}/{info.height}",
            FrameLayout="FullFrame",
            VideoLineMap=[0, 0],
            ComponentWidth=8,
            HorizontalSubsampling=2,
        )

    def _sound(self, source: Source) -> Any:
        return self._descriptor(
            "PCMDescriptor",
            source.master.url,
            SampleRate=_SAMPLE_RATE,
            AudioSamplingRate=_SAMPLE_RATE,
            Length=round(source.length / source.timecode.rate * _SAMPLE_RATE),
            Channels=1,
            QuantizationBits=16,
            BlockAlign=2,
            AverageBPS=2 * _SAMPLE_RATE,
        )

    def _descriptor(self, kind: str, url: str, **properties: object) -> Any:
        descriptor, locator = self._create.from_name(kind), self._create.NetworkLocator()
        locator["URLString"].value = url[:_MAX_TEXT_LENGTH]
        descriptor["Locator"].append(locator)
        for name, value in properties.items():
            descriptor[name].value = value
        return descriptor

    def _mob(self, kind: str, name: str) -> Any:
        mob = self._create.from_name(kind, name[:_MAX_TEXT_LENGTH] or "Untitled")
        self._mobs.append(mob)
        return mob

    def _sequence(self, kind: str, parts: list[Any], length: int | None = None) -> Any:
        sequence = self._create.Sequence(kind, length)
        sequence.components.value = parts
        return sequence

    def _timecode(self, mob: Any, track: Timecode, length: int) -> None:
        timecode = self._create.Timecode(max(round(track.rate), 1), track.drop_frame, length)
        timecode.start = track.first_frame
        self._slot(mob, _TIMECODE_SLOT, track.rate, timecode)

    def _slot(self, mob: Any, slot_id: int, rate: Fraction, segment: Any) -> None:
        slot = self._create.TimelineMobSlot(slot_id, segment=segment, edit_rate=str(rate))
        slot["PhysicalTrackNumber"].value = (
            1 if slot_id == _TIMECODE_SLOT else _SLOTS[slot_id % _COMPOSITION_SLOT_OFFSET][1]
        )
        mob.slots.append(slot)
