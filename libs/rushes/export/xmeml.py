"""Writes Final Cut Pro 7 XML, which Premiere and Resolve import."""

import math
from collections.abc import Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rushes.export.clips import Clip, Master
from rushes.export.plain import line
from rushes.export.refusals import Refusal, by_cause
from rushes.export.timeline import NTSC, Edit, Source, Timeline, exact_track
from rushes.export.timeline import refusals as timeline_refusals
from rushes.types.media import MediaInfo
from rushes.types.timecode import Timecode

_TRACKS = (("video", 1), ("audio", 1), ("audio", 2))


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    return timeline_refusals(clips) + by_cause(_cause(clip.master) for clip in clips)


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline, root = Timeline.of(clips), Element("xmeml", version="4")
    sequence = _add(root, "sequence", name=line(title), duration=timeline.length)
    _rate(sequence, timeline.timecode.rate)
    _timecode(sequence, timeline.timecode)
    media = _add(sequence, "media")
    video, audio = _add(media, "video"), _add(media, "audio")
    rate = timeline.timecode.rate
    typical = min(timeline.sources, key=lambda source: (source.master.is_photo, source.timecode.rate != rate))
    _picture(_add(video, "format"), typical.master.info, rate)
    _fill([_add(video, "track"), _add(audio, "track"), _add(audio, "track")], timeline)
    indent(root, "\t")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{tostring(root, "unicode")}\n'.encode()


def _cause(master: Master) -> str:
    """Return why the XML cannot state a master's rate, or nothing if it can."""
    rate = exact_track(master).rate
    if master.is_photo or rate in (round(rate), round(rate) * NTSC):
        return ""
    return f"Final Cut XML has only whole and NTSC frame rates, and {master.name} has {float(rate):.5g}."


def _fill(tracks: list[Element], timeline: Timeline) -> None:
    files: dict[str, str] = {}
    audio_clips = 0
    for number, edit in enumerate(timeline.edits, 1):
        master = edit.source.master
        audio_clips += not master.is_photo
        ids = [f"{kind}{index}-{number}" for kind, index in _TRACKS[: 1 if master.is_photo else None]]
        for track, item_id, (kind, index) in zip(tracks, ids, _TRACKS, strict=False):
            is_new = master.id not in files
            item = _item(track, edit, timeline.timecode.rate)
            item.set("id", item_id)
            file = SubElement(item, "file", id=files.setdefault(master.id, f"file-{len(files) + 1}"))
            if is_new:
                _describe(file, edit.source)
            _add(item, "sourcetrack", mediatype=kind, trackindex=index)
            if kind == "video":
                _add(item, "marker", name=edit.clip.label, comment=edit.clip.comment, in_=edit.conformed.start, out=-1)
            for other, (other_kind, other_track) in zip(ids, _TRACKS, strict=False):
                place = number if other_kind == "video" else audio_clips
                _add(item, "link", linkclipref=other, mediatype=other_kind, trackindex=other_track, clipindex=place)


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
    _set(file, name=master.file_name, pathurl=master.url.replace("file:///", "file://localhost/"))
    _rate(file, source.timecode.rate)
    _set(file, duration=source.length)
    timecode = _timecode(file, source.timecode)
    if reel := line(master.house_id):
        _add(timecode, "reel", name=reel)
    media = _add(file, "media")
    _picture(_add(media, "video"), master.info, source.timecode.rate)
    if not master.is_photo:
        _add(_add(media, "audio", channelcount=2), "samplecharacteristics", depth=16, samplerate=48000)


def _picture(parent: Element, info: MediaInfo, rate: Fraction) -> None:
    picture = _add(parent, "samplecharacteristics", width=info.width, height=info.height, pixelaspectratio="square")
    _rate(picture, rate)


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
