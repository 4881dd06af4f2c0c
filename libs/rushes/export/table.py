"""Writes CSV for spreadsheets, with a row for each clip."""

import csv
import io
import re
from collections.abc import Sequence

from rushes.export.clips import Clip
from rushes.export.plain import line
from rushes.types.rights import Rights, RightsRange, RightsStatus

_COLUMNS = "name title house_id in out start end frame_rate score tags note box path video_id speaker"
_RIGHTS_COLUMNS = "clip title house_id in out status holder territories expires credit inherited"
_CUE_COLUMNS = (
    "Cue",
    "Programme",
    "House ID",
    "In",
    "Out",
    "Duration",
    "Use",
    "Title",
    "Composer",
    "Publisher",
    "ISRC",
)
# Where the list separator is a semicolon, Excel starts a cell at each one, quoted or not.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def write(title: str, clips: Sequence[Clip]) -> bytes:
    return table([_COLUMNS.split(), *map(_row, clips)])


def write_cue_sheet(title: str, clips: Sequence[Clip]) -> bytes:
    """Write the start of a music cue sheet. What only a person can know of each piece is left for them to fill in."""
    rows = []
    for number, clip in enumerate(clips, 1):
        timecode, frames = clip.master.info.timecode, clip.frames
        minutes, seconds = divmod(round(clip.end - clip.start), 60)
        duration = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        times = timecode.label(frames.start), timecode.label(frames.stop), duration
        known = [
            str(number),
            as_text(clip.master.name),
            as_text(clip.master.house_id),
            *times,
            as_text(", ".join(clip.tags)),
        ]
        rows.append(known + [""] * (len(_CUE_COLUMNS) - len(known)))
    return table([_CUE_COLUMNS, *rows])


def write_rights(title: str, clips: Sequence[Clip]) -> bytes:
    """Write a row for each part of each clip that has rights of its own."""
    rows = []
    for number, clip in enumerate(clips, 1):
        master, timecode = clip.master, clip.master.info.timecode
        for part in clip.rights or [RightsRange(clip.start, clip.end, Rights())]:
            rights, origin = part.rights, (part.source_id or "yes") if part.is_inherited else ""
            terms = rights.status or RightsStatus.UNKNOWN, rights.holder, rights.territories, rights.expires
            where = master.name, master.house_id, timecode.at(part.start), timecode.at(part.end)
            rows.append([str(number), *map(as_text, (*where, *terms, rights.credit, origin))])
    return table([_RIGHTS_COLUMNS.split(), *rows])


def table(rows: Sequence[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes the local code page.


def _row(clip: Clip) -> list[str]:
    master, track, frames = clip.master, clip.master.info.timecode, clip.frames
    return [
        *map(as_text, (clip.name, master.title, master.house_id)),
        track.label(frames.start),
        track.label(frames.stop),
        f"{clip.start:.3f}",
        f"{clip.end:.3f}",
        f"{float(track.rate):.5g}",
        "" if clip.score is None else f"{clip.score:.4f}",
        as_text(", ".join(clip.tags)),
        as_text(clip.note),
        as_text(" ".join(str(round(side)) for side in clip.box or ())),
        as_text(master.path),
        as_text(master.id),
        as_text(clip.speaker),
    ]


def as_text(text: str) -> str:
    """Return a cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", line(text))
