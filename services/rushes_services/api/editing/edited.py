"""Lays editors' shots and chapters over those that were found."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from rushes.segment.shots import Shot
from rushes.store.catalog.edits import Item
from rushes.structure.description.ranges import described_range
from rushes.types.outline import Outline, Segment
from rushes.types.ranges import TimeRange, range_at
from rushes.types.timecode import Timecode
from rushes.v1 import video_pb2 as pb
from rushes_services.api.editing import items
from rushes_services.pipeline.shots import nearest

_SLACK = 2e-3  # seconds; Matroska rounds its times to the millisecond


def shots(
    detected: Sequence[pb.Shot], edited: Sequence[Item], timecode: Timecode, name_at: Callable[[float], str]
) -> list[pb.Shot]:
    """Return the shots as editors have cut them. `name_at` names the keyframe at a time."""
    spans, starts = _spans(edited), [shot.start for shot in detected]
    kept = [start for start in (*starts, detected[-1].end) if not range_at(spans, start, _SLACK)]
    edges = sorted({*kept, *(edge for span in spans for edge in span)})

    def shot(start: float, end: float) -> pb.Shot:
        parts = detected[max(bisect_right(starts, start + _SLACK) - 1, 0) : bisect_left(starts, end - _SLACK)]
        tags = sorted((tag for part in parts for tag in part.concepts), key=lambda tag: tag.score)
        is_detected = parts and abs(parts[0].start - start) <= _SLACK
        transition = parts[0].transition if is_detected else pb.Transition(kind="cut", start=start, end=start)
        nearby = (keyframe for part in parts for keyframe in part.keyframes)
        keyframes = [keyframe for keyframe in nearby if start - _SLACK <= keyframe.time < end - _SLACK]
        if not keyframes and any(part.keyframes for part in parts):  # The new cut has left them all on its other side.
            keyframes = [pb.Keyframe(name=name_at(start), time=start, timecode=timecode.at(start))]
        return pb.Shot(
            start=start,
            end=end,
            timecode=timecode.at(start),
            transition=transition if start else None,
            keyframes=keyframes,
            concepts=sorted({tag.name: tag for tag in tags}.values(), key=lambda tag: -tag.score)[:16],
        )

    return [shot(start, end) for start, end in pairwise(edges) if end - start > _SLACK]


def chapter(item: Item, outline: Outline) -> Segment:
    """Return an editor's chapter, with its title and with the keywords, names and summary of what it holds."""
    described = described_range(outline, item.content.start, item.content.end)
    return replace(described, title=items.message(item).chapter.title)


def thumbnail(item: Item, detected: Sequence[Shot]) -> float | None:
    """Return the time of a chapter's keyframe: the nearest to the one that was chosen, or else to its middle."""
    typed, start, end = items.message(item).chapter, item.content.start, item.content.end
    wanted = typed.thumbnail if typed.HasField("thumbnail") else (start + end) / 2
    overlapping = (shot for shot in detected if shot.start < end - _SLACK and start + _SLACK < shot.end)
    times = [time for shot in overlapping for time in shot.keyframes]
    return nearest(times, wanted, start, end) if times else None


def _spans(edited: Sequence[Item]) -> list[TimeRange]:
    return [(item.content.start, item.content.end) for item in edited]
