"""Writes FCPXML 1.8, which Final Cut Pro 10.4 and later, and Resolve, import."""

from collections.abc import Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from rushes.export.clips import Clip
from rushes.export.elements import add, document
from rushes.export.plain import line
from rushes.export.timeline import Edit, Source, Timeline
from rushes.types.formats import FieldOrder
from rushes.types.timecode import Timecode

_FIELD_ORDERS = {FieldOrder.UPPER: "upper first", FieldOrder.LOWER: "lower first"}


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline, root = Timeline.of(clips), Element("fcpxml", version="1.8")
    resources, record = add(root, "resources"), timeline.timecode
    _format(resources, "r0", timeline.typical, record.rate)
    assets = {}
    for number, source in enumerate(timeline.sources, 1):
        _format(resources, f"f{number}", source, None if source.master.is_photo else source.timecode.rate)
        _asset(resources, f"a{number}", f"f{number}", source)
        assets[source.master.id] = number

    project = add(
        add(add(root, "library"), "event", name=line(title) or "Rushes"), "project", name=line(title) or "Rushes"
    )
    sequence = add(
        project,
        "sequence",
        format="r0",
        duration=_time(timeline.length, record.rate),
        tcStart=_time(record.first_frame, record.rate),
        tcFormat=_mode(record),
        audioLayout="stereo",
        audioRate="48k",
    )
    spine = add(sequence, "spine")
    for edit in timeline.edits:
        _clip(spine, edit, assets[edit.source.master.id], record)
    return document(root, doctype=True)


def _format(resources: Element, format_id: str, source: Source, rate: Fraction | None) -> None:
    stored, info = source.master.format, source.master.info
    is_stretched = stored.pixel_shape != 1
    add(
        resources,
        "format",
        id=format_id,
        name=None if rate else "FFVideoFormatRateUndefined",
        frameDuration=rate and _time(1, rate),
        fieldOrder=_FIELD_ORDERS.get(stored.field_order),
        width=stored.width if is_stretched else info.width,
        height=stored.height if is_stretched else info.height,
        paspH=stored.pixel_shape.numerator if is_stretched else None,
        paspV=stored.pixel_shape.denominator if is_stretched else None,
    )


def _asset(resources: Element, asset_id: str, format_id: str, source: Source) -> None:
    master, track, sound = source.master, source.timecode, source.master.format.sound
    asset = add(
        resources,
        "asset",
        id=asset_id,
        name=master.file_name,
        src=master.url,
        start=_time(track.first_frame, track.rate),
        duration=_time(0 if master.is_photo else source.length, track.rate),
        hasVideo=1,
        format=format_id,
    )
    if sound:
        described = {
            "audioSources": len(sound),
            "audioChannels": master.format.channels,
            "audioRate": sound[0].sample_rate,
        }
        asset.attrib |= {name: str(value) for name, value in {"hasAudio": 1, **described}.items()}
    add(add(asset, "metadata"), "md", key="com.apple.proapps.studio.reel", value=master.reel)


def _clip(spine: Element, edit: Edit, number: int, record: Timecode) -> None:
    """Add a clip. Its offset and its duration are on the timeline's frames, and its start on its master's."""
    track, is_photo = edit.source.timecode, edit.source.master.is_photo
    first = track.first_frame + edit.frames.start
    clip = add(
        spine,
        "video" if is_photo else "asset-clip",
        name=edit.clip.label,
        ref=f"a{number}",
        offset=_time(record.first_frame + edit.record.start, record.rate),
        start=_time(first, track.rate),
        duration=_time(len(edit.record), record.rate),
        format=None if is_photo else f"f{number}",
        tcFormat=None if is_photo else _mode(track),
    )
    if track.rate != record.rate:  # Otherwise a rate that is near the timeline's is played faster or slower.
        add(clip, "conform-rate", scaleEnabled=0)
    start, frame = _time(first + edit.clip.handles[0], track.rate), _time(1, track.rate)
    add(clip, "marker", start=start, duration=frame, value=edit.clip.label, note=edit.clip.comment)


def _time(frames: int, rate: Fraction) -> str:
    return f"{frames / rate}s"


def _mode(track: Timecode) -> str:
    return "DF" if track.drop_frame else "NDF"
