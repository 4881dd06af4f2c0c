"""Writes an Avid Log Exchange file, which fills a bin with a row for each clip."""

from collections.abc import Sequence

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.export.refusals import Refusal
from rushes.export.timeline import Edit, Timeline, mixed_rates
from rushes.export.timeline import refusals as timeline_refusals

_VIDEO_FORMATS = {1080: "1080", 720: "720", 576: "PAL", 486: "NTSC", 480: "NTSC"}  # by lines
_MAX_TAPE_CHARACTERS = 31
_MAX_CELL_CHARACTERS = 250


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    return timeline_refusals(clips) + (mixed_rates(Timeline.of(clips), "An ALE") if clips else [])


def write(title: str, clips: Sequence[Clip]) -> bytes:
    timeline = Timeline.of(clips)
    rows = [_row(edit) for edit in timeline.edits]
    heading = {
        "FIELD_DELIM": "TABS",
        "VIDEO_FORMAT": _VIDEO_FORMATS.get(timeline.typical.master.format.height, "CUSTOM"),
        "AUDIO_FORMAT": "48khz",
        "FPS": _rate(timeline.edits[0]),
    }
    lines = [
        *("Heading", *map("\t".join, heading.items()), ""),
        *("Column", "\t".join(rows[0]), ""),
        *("Data", *("\t".join(row.values()) for row in rows)),
    ]
    return "".join(f"{text}\r\n" for text in lines).encode()


def _row(edit: Edit) -> dict[str, str]:
    master, track = edit.source.master, edit.source.timecode
    return {
        "Name": edit.clip.label[:_MAX_CELL_CHARACTERS],
        "Tracks": "V" + "".join(f"A{channel}" for channel in range(1, master.format.channels + 1)),
        "Start": track.label(edit.frames.start),
        "End": track.label(edit.frames.stop),
        "FPS": _rate(edit),
        "Tape": master.reel[:_MAX_TAPE_CHARACTERS],
        "Source File": master.file_name,
        "Source Path": line(master.path),
        "House ID": line(master.house_id),
        "Programme": line(master.title)[:_MAX_CELL_CHARACTERS],
        "Shoot Date": master.recorded,
        "Comments": line(edit.clip.comment)[:_MAX_CELL_CHARACTERS],
    }


def _rate(edit: Edit) -> str:
    return f"{float(edit.source.timecode.rate):.5g}"
