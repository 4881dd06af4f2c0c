"""Writes Final Cut Pro 7 XML, which Premiere and Resolve import."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement

from rushes.errors import LimitError
from rushes.export.clips import Clip, Master
from rushes.export.elements import document
from rushes.export.plain import line
from rushes.export.refusals import Refusal, by_cause
from rushes.export.timeline import NTSC, Edit, Source, Timeline, exact_track
from rushes.export.timeline import refusals as timeline_refusals
from rushes.types.formats import FieldOrder
from rushes.types.timecode import Timecode

_MAX_LINKS = 500_000  # Each of a clip's tracks has a link to every other.
_FIELD_DOMINANCE = {FieldOrder.PROGRESSIVE: "none", FieldOrder.UPPER: "upper", FieldOrder.LOWER: "lower"}
# The format has no number for the shape of a pixel, only a name for each size of picture that is stretched.
_PIXEL_SHAPES = {
    (720, 576): "PAL-601",
    (704, 576): "PAL-601",
    (720, 486): "NTSC-601",
    (720, 480): "NTSC-601",
    (704, 480): "NTSC-601",
    (960, 720): "HD-(960x720)",
    (1280, 1080): "HD-(1280x1080)",
    (1440, 1080): "HD-(1440x1080)",
}


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    if sum((1 + clip.master.format.channels) ** 2 for clip in clips) > _MAX_LINKS:
        return [Refusal(f"{len(clips):,} clips with so many channels of sound are too many for xml.", error=LimitError)]
    return timeline_refusals(clips) + by_cause(_cause(clip.master) for clip in clips)


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline, root = Timeline.of(clips), Element("xmeml", version="4")
    sequence = _add(root, "sequence", name=line(title), duration=timeline.length)
    _rate(sequence, timeline.timecode.rate)
    _timecode(sequence, timeline.timecode)
    media = _add(sequence, "media")
    video, audio = _add(media, "video"), _add(media, "audio")
    _picture(_add(video, "format"), timeline.typical.master, timeline.timecode.rate)
    _add(_add(audio, "format"), "samplecharacteristics", depth=16, samplerate=48000)
    _fill([_add(video, "track"), *(_add(audio, "track") for _ in range(timeline.channels))], timeline)
    return document(root, doctype=True)


def _cause(master: Master) -> str:
    """Return why the XML cannot state a master's rate, or nothing if it can."""
    rate = exact_track(master).rate
    if master.is_photo or rate in (round(rate), round(rate) * NTSC):
        return ""
    return f"Final Cut XML has only whole and NTSC frame rates, and {master.name} has {float(rate):.5g}."


def _fill(tracks: list[Element], timeline: Timeline) -> None:
    files: dict[str, str] = {}
    clips_on: Counter[tuple[str, int]] = Counter()  # by track
    for number, edit in enumerate(timeline.edits, 1):
        master = edit.source.master
        used = [("video", 1), *(("audio", channel) for channel in range(1, master.format.channels + 1))]
        clips_on.update(used)
        for track, (kind, index) in zip(tracks, used, strict=False):
            is_new = master.id not in files
            item = _item(track, edit, timeline.timecode.rate)
            item.set("id", f"{kind}{index}-{number}")
            file = SubElement(item, "file", id=files.setdefault(master.id, f"file-{len(files) + 1}"))
            if is_new:
                _describe(file, edit.source)
            _add(item, "sourcetrack", mediatype=kind, trackindex=index)
            if kind == "video":
                _marker(item, edit)
            for other_kind, other in used:
                place = clips_on[other_kind, other]
                linked = f"{other_kind}{other}-{number}"
                _add(item, "link", linkclipref=linked, mediatype=other_kind, trackindex=other, clipindex=place)


def _marker(item: Element, edit: Edit) -> None:
    """Mark the clip's first frame, or with handles all that was chosen."""
    first = edit.conformed.start
    end = first + edit.chosen.stop if any(edit.clip.handles) else -1
    _add(item, "marker", name=edit.clip.label, comment=edit.clip.comment, in_=first + edit.chosen.start, out=end)


def _item(track: Element, edit: Edit, rate: Fraction) -> Element:
    """Add a clip item. Premiere and Resolve count its `in` and `out` at the sequence's rate, whatever it states."""
    length = math.ceil(edit.source.length * rate / edit.source.timecode.rate)
    item = _add(track, "clipitem", name=edit.clip.label, enabled="TRUE", duration=max(length, edit.conformed.stop))
    _rate(item, rate)
    _set(item, start=edit.record.start, end=edit.record.stop, in_=edit.conformed.start, out=edit.conformed.stop)
    if edit.source.master.is_photo:
        _set(item, stillframe="TRUE")
    return item


def _describe(file: Element, source: Source) -> None:
    master = source.master
    _set(file, name=master.file_name, pathurl=_path_url(master))
    _rate(file, source.timecode.rate)
    _set(file, duration=source.length)
    _add(_timecode(file, source.timecode), "reel", name=master.tape or line(master.house_id))
    media = _add(file, "media")
    _picture(_add(media, "video"), master, source.timecode.rate)
    first = 1
    for stream in master.format.sound:  # Premiere does not link a file whose channels differ from these.
        audio = _add(media, "audio")
        _add(audio, "samplecharacteristics", depth=stream.bits, samplerate=stream.sample_rate)
        _set(audio, channelcount=stream.channels)
        for channel in range(first, first + stream.channels) if len(master.format.sound) > 1 else ():
            _add(audio, "audiochannel", sourcechannel=channel)
        first += stream.channels


def _path_url(master: Master) -> str:
    """Return a master's URL as Premiere writes it."""
    return re.sub(r"^(file://localhost/[A-Za-z]):", r"\1%3a", master.url.replace("file:///", "file://localhost/"))


def _picture(parent: Element, master: Master, rate: Fraction) -> None:
    """Describe a picture as it is stored. One whose pixels have no name is described as it is shown."""
    stored, info = master.format, master.info
    shape = _PIXEL_SHAPES.get((stored.width, stored.height)) if stored.pixel_shape != 1 else None
    width, height = (stored.width, stored.height) if shape else (info.width, info.height)
    is_wide_sd = shape is not None and shape.endswith("601") and info.width > 1.55 * info.height
    picture = _add(parent, "samplecharacteristics")
    _rate(picture, rate)
    _set(picture, width=width, height=height, anamorphic="TRUE" if is_wide_sd else "FALSE")
    _set(picture, pixelaspectratio=shape or "square", fielddominance=_FIELD_DOMINANCE[stored.field_order])


def _timecode(parent: Element, track: Timecode) -> Element:
    mode = "DF" if track.drop_frame else "NDF"
    timecode = _add(parent, "timecode", string=track.label(0), frame=track.first_frame, displayformat=mode)
    _rate(timecode, track.rate)
    return timecode


def _rate(parent: Element, rate: Fraction) -> None:
    _add(parent, "rate", timebase=round(rate), ntsc="FALSE" if rate == round(rate) else "TRUE")


def _add(parent: Element, tag: str, **children: str | int) -> Element:
    element = SubElement(parent, tag)
    _set(element, **children)
    return element


def _set(element: Element, **children: str | int) -> None:
    for tag, text in children.items():
        SubElement(element, tag.removesuffix("_")).text = str(text)
