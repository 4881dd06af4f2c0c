"""Writes an OpenTimelineIO timeline, in which each clip keeps its own rate."""

from collections.abc import Sequence
from typing import Any

from opentimelineio import core, opentime, schema

from rushes.export.clips import Clip
from rushes.export.plain import line, lines
from rushes.export.timeline import Edit, Timeline
from rushes.types.timecode import Timecode


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline = Timeline.of(clips)
    picture, sound = schema.Track("V1", kind="Video"), schema.Track("A1", kind="Audio")
    for edit in timeline.edits:
        shown = _clip(edit)
        picture.append(shown)
        sound.append(_clip(edit) if edit.source.master.format.channels else schema.Gap(duration=shown.duration()))
        before, after = edit.clip.handles
        chosen = _range(edit.source.timecode, range(edit.frames.start + before, edit.frames.stop - after))
        shown.markers.append(schema.Marker(edit.clip.label, chosen, comment=edit.clip.comment))
        shown.metadata["rushes"] = _details(edit.clip)
    start = _range(timeline.timecode, range(0)).start_time
    text: str = core.serialize_json_to_string(schema.Timeline(line(title), [picture, sound], start), indent=1)
    return text.encode()


def _clip(edit: Edit) -> Any:
    master, track = edit.source.master, edit.source.timecode
    media = schema.ExternalReference(master.url, _range(track, range(edit.source.length)))
    media.name = master.file_name
    return schema.Clip(edit.clip.label, media, _range(track, edit.frames))


def _range(track: Timecode, frames: range) -> Any:
    rate = float(track.rate)
    start = opentime.RationalTime(track.first_frame + frames.start, rate)
    return opentime.TimeRange(start, opentime.RationalTime(len(frames), rate))


def _details(clip: Clip) -> dict[str, object]:
    return {
        "video_id": line(clip.master.id),
        "house_id": line(clip.master.house_id),
        "reel": clip.master.reel,
        "start_timecode": clip.master.info.start_timecode,  # OTIO's own times do not say whether frames are dropped.
        "note": lines(clip.note),
        "tags": [line(tag) for tag in clip.tags],
        "score": None if clip.score is None else float(clip.score),
        "box": clip.box and [float(side) for side in clip.box],
    }
