"""Writes an AAF composition that links to its masters, and holds no media."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aaf2

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.timeline import Edit, Source, Timeline
from rushes.types.formats import FieldOrder, SoundStream
from rushes.types.timecode import Timecode

# A track is 0 for the pictures, or else the number of a channel of sound. Its slot's id is one more.
_PICTURE = 0
_TIMECODE_SLOT, _MARKER_SLOT = 2000, 2001
_COMPOSITION_SLOT_OFFSET = 1000  # Without it, OpenTimelineIO hangs the markers on a master's slot.
_MAX_TEXT_LENGTH = 16_000  # characters; a property holds 64 KB of UTF-16
_UMID_PREFIX = "060a2b340101010501010f2013000000"  # of one whose own part is made by no particular method
_FIRST_LINES = {1080: [21, 584], 576: [23, 336], 486: [21, 283], 480: [23, 285]}  # of each field, by the frame's lines
_TAPE_DAYS = 2  # A master that starts before midnight runs on past it.


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline = Timeline.of(clips)
    with TemporaryDirectory() as folder:
        path = Path(folder, "timeline.aaf")
        with aaf2.open(str(path), "w") as file:
            _Writer(file, timeline.channels).compose(title, timeline)
        return path.read_bytes()


class _Writer:
    """A clip refers to a master mob, that to a file mob for each track, and those to the tape, which has the timecode.

    Avid relinks by the tape's name and that timecode, or by a mob's id.
    """

    def __init__(self, file: Any, channels: int) -> None:
        self._create, self._mobs = file.create, file.content.mobs
        self._tracks = range(channels + 1)
        self._tapes: dict[tuple[str, Timecode], Any] = {}
        self._umids: set[str] = set()

    def compose(self, title: str, timeline: Timeline) -> None:
        masters = {source.master.id: self._master(source) for source in timeline.sources}
        rate = timeline.timecode.rate
        composition = self._mob("CompositionMob", line(title))
        composition.usage = "Usage_TopLevel"
        for track in self._tracks:
            parts = [self._part(edit, masters[edit.source.master.id], track) for edit in timeline.edits]
            sequence = self._sequence(_kind(track), parts, timeline.length)
            self._slot(composition, _COMPOSITION_SLOT_OFFSET + track + 1, track, rate, sequence)
        self._timecode(composition, timeline.timecode, timeline.length)
        markers = self._create.EventMobSlot(_MARKER_SLOT)
        markers.edit_rate = str(rate)
        markers["PhysicalTrackNumber"].value = 1
        markers.segment = self._sequence("DescriptiveMetadata", [self._marker(edit) for edit in timeline.edits])
        composition.slots.append(markers)

    def _part(self, edit: Edit, master: Any, track: int) -> Any:
        """Return an edit's component in one slot. It counts at the rate of that slot, and not at the master's."""
        if track > edit.source.master.format.channels:
            return self._create.Filler(_kind(track), len(edit.record))
        return self._clip(master, track, edit.conformed.start, len(edit.conformed))

    def _marker(self, edit: Edit) -> Any:
        marker = self._create.DescriptiveMarker()
        marker.media_kind, marker.length = "DescriptiveMetadata", 1
        marker["Position"].value = edit.record.start + edit.chosen.start
        marker["DescribedSlots"].value = {_COMPOSITION_SLOT_OFFSET + 1}
        marker["Comment"].value = f"{edit.clip.label}\n{edit.clip.comment}".strip()[:_MAX_TEXT_LENGTH]
        return marker

    def _master(self, source: Source) -> Any:
        master, rate, length = source.master, source.timecode.rate, source.length
        mob = self._mob("MasterMob", master.name, master.format.material_umid, _umid_for(master.id))
        tape = self._tape(source)
        descriptors = [self._picture(source)]
        descriptors += [self._sound(source, stream) for stream in master.format.sound for _ in range(stream.channels)]
        for track, descriptor in enumerate(descriptors):
            file = self._mob("SourceMob", master.file_name, _umid_for(master.id, track))
            file.descriptor = descriptor
            self._slot(file, track + 1, track, rate, self._clip(tape, track, source.timecode.first_frame, length))
            self._slot(mob, track + 1, track, rate, self._clip(file, track, 0, length))
        if house_id := line(master.house_id):
            mob.comments["House ID"] = house_id[:_MAX_TEXT_LENGTH]
        return mob

    def _tape(self, source: Source) -> Any:
        """Return a master's tape, which starts at midnight. Masters of one reel and one kind of timecode share it."""
        master, timecode = source.master, replace(source.timecode, first_frame=0)
        if (master.reel, timecode) not in self._tapes:
            own_umid = master.format.reel_umid if master.reel == master.format.reel else ""
            tape = self._mob("SourceMob", master.reel, own_umid, _umid_for(master.reel, timecode))
            tape.descriptor = self._create.TapeDescriptor()
            length = max(_TAPE_DAYS * 86400 * round(timecode.rate), source.timecode.first_frame + source.length)
            self._timecode(tape, timecode, length)
            for track in self._tracks:
                self._slot(
                    tape, track + 1, track, timecode.rate, self._create.SourceClip(0, length, media_kind=_kind(track))
                )
            self._tapes[master.reel, timecode] = tape
        return self._tapes[master.reel, timecode]

    def _picture(self, source: Source) -> Any:
        stored = source.master.format
        is_interlaced = stored.field_order is not FieldOrder.PROGRESSIVE
        descriptor = self._descriptor(
            "CDCIDescriptor",
            source.master.url,
            SampleRate=str(source.timecode.rate),
            Length=source.length,
            StoredWidth=stored.width,
            StoredHeight=stored.height // 2 if is_interlaced else stored.height,
            ImageAspectRatio=str(source.master.aspect_ratio),
            FrameLayout="SeparateFields" if is_interlaced else "FullFrame",
            VideoLineMap=_FIRST_LINES.get(stored.height, [1, 2]) if is_interlaced else [0, 0],
            ComponentWidth=8,
            HorizontalSubsampling=2,
        )
        if is_interlaced:
            descriptor["FieldDominance"].value = "FieldOne" if stored.field_order is FieldOrder.UPPER else "FieldTwo"
        return descriptor

    def _sound(self, source: Source, stream: SoundStream) -> Any:
        return self._descriptor(
            "PCMDescriptor",
            source.master.url,
            SampleRate=stream.sample_rate,
            AudioSamplingRate=stream.sample_rate,
            Length=round(source.length / source.timecode.rate * stream.sample_rate),
            Channels=1,
            QuantizationBits=stream.bits,
            BlockAlign=stream.bits // 8,
            AverageBPS=stream.bits // 8 * stream.sample_rate,
        )

    def _descriptor(self, kind: str, url: str, **properties: object) -> Any:
        descriptor, locator = self._create.from_name(kind), self._create.NetworkLocator()
        locator["URLString"].value = url[:_MAX_TEXT_LENGTH]
        descriptor["Locator"].append(locator)
        for name, value in properties.items():
            descriptor[name].value = value
        return descriptor

    def _mob(self, kind: str, name: str, *umids: str) -> Any:
        """Add a mob with the first of some ids that is given and is not taken, or else with a random one."""
        mob = self._create.from_name(kind, name[:_MAX_TEXT_LENGTH] or "Untitled")
        if umid := next((umid for umid in umids if umid and umid not in self._umids), None):
            self._umids.add(umid)
            mob.mob_id = aaf2.mobid.MobID("urn:smpte:umid:" + ".".join(umid[at : at + 8] for at in range(0, 64, 8)))
        self._mobs.append(mob)
        return mob

    def _clip(self, mob: Any, track: int, start: int, length: int) -> Any:
        return self._create.SourceClip(start, length, mob.mob_id, track + 1, _kind(track))

    def _sequence(self, kind: str, parts: list[Any], length: int | None = None) -> Any:
        sequence = self._create.Sequence(kind, length)
        sequence.components.value = parts
        return sequence

    def _timecode(self, mob: Any, track: Timecode, length: int) -> None:
        timecode = self._create.Timecode(max(round(track.rate), 1), track.drop_frame, length)
        timecode.start = track.first_frame
        self._slot(mob, _TIMECODE_SLOT, _PICTURE, track.rate, timecode)

    def _slot(self, mob: Any, slot_id: int, track: int, rate: Fraction, segment: Any) -> None:
        slot = self._create.TimelineMobSlot(slot_id, segment=segment, edit_rate=str(rate))
        slot["PhysicalTrackNumber"].value = max(track, 1)
        mob.slots.append(slot)


def _kind(track: int) -> str:
    return "picture" if track == _PICTURE else "sound"


def _umid_for(*key: object) -> str:
    """Return an id that is the same in every export, so that Avid knows a clip that it has already."""
    return _UMID_PREFIX + hashlib.sha256(repr(key).encode(errors="replace")).hexdigest()[:32]
