"""Lays editors' shots and chapters over those that were found."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from rushes.segment.shots import Shot
from rushes.store.catalog.edits import SHOT, Item
from rushes.store.catalog.records import Run
from rushes.types.hits import PICTURE, KeyframeRecord, SegmentHit
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope
from rushes.types.timecode import Timecode
from rushes.v1 import video_pb2 as pb
from rushes_services.api.editing import items
from rushes_services.api.ranking import Query, Row
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.shots import nearest

_SLACK = 2e-3  # seconds; Matroska rounds its times to the millisecond
_AT_ONCE = 2000  # videos in one statement


def shots(found: Sequence[pb.Shot], edited: Sequence[Item], timecode: Timecode) -> list[pb.Shot]:
    spans, starts = _spans(edited), [shot.start for shot in found]
    kept = [start for start in (*starts, found[-1].end) if not _covering(spans, start, _SLACK)]
    edges = sorted({*kept, *(edge for span in spans for edge in span)})

    def shot(start: float, end: float) -> pb.Shot:
        parts = found[max(bisect_right(starts, start + _SLACK) - 1, 0) : bisect_left(starts, end - _SLACK)]
        tags = sorted((tag for part in parts for tag in part.concepts), key=lambda tag: tag.score)
        own = parts and abs(parts[0].start - start) <= _SLACK
        transition = parts[0].transition if own else pb.Transition(kind="cut", start=start, end=start)
        return pb.Shot(
            start=start,
            end=end,
            timecode=timecode.at(start),
            transition=transition if start else None,
            keyframes=[one for part in parts for one in part.keyframes if start - _SLACK <= one.time < end - _SLACK],
            concepts=sorted({tag.name: tag for tag in tags}.values(), key=lambda tag: -tag.score)[:16],
        )

    return [shot(start, end) for start, end in pairwise(edges) if end - start > _SLACK]


def chapter(item: Item, outline: pb.Outline, timecode: Timecode) -> pb.Segment:
    """With the keywords and names of the scenes that are mostly in it, or that hold most of it."""
    own, start, end = items.message(item).chapter, item.content.start, item.content.end
    segment = pb.Segment(
        start=start, end=end, timecode=timecode.at(start), title=own.title, description=own.description
    )
    scenes = [
        s for s in outline.scenes if min(s.end, end) - max(s.start, start) > min(s.end - s.start, end - start) / 2
    ]
    segment.keywords.extend(list(dict.fromkeys(word for scene in scenes for word in scene.keywords))[:8])
    segment.entities.extend(list({one.name: one for scene in scenes for one in scene.entities}.values())[:12])
    return segment


def thumbnail(item: Item, found: Sequence[Shot]) -> float | None:
    """The time of a chapter's keyframe: the nearest to the one that was chosen, or else to its middle."""
    own, start, end = items.message(item).chapter, item.content.start, item.content.end
    wanted = own.thumbnail if own.HasField("thumbnail") else (start + end) / 2
    times = [one for shot in found if shot.start < end - _SLACK and start + _SLACK < shot.end for one in shot.keyframes]
    return nearest(times, wanted, start, end) if times else None


def recut(app: AppContext, query: Query) -> Query:
    """Gives each hit that is a shot the range that editors have given that."""

    def find(scope: SearchScope, limit: int) -> Sequence[Row]:
        rows, by_video = query.find(scope, limit), defaultdict[str, list[Item]](list)
        ids = list({entry.video_id for _, entry in rows})
        for at in range(0, len(ids), _AT_ONCE):
            for item in app.catalog.edits.of(ids[at : at + _AT_ONCE], SHOT):
                by_video[item.video_id].append(item)
        videos = app.catalog.videos.get_many(list(by_video))
        edited = {video.id: (video.serving, _spans(by_video[video.id])) for video in videos}
        return [
            (score, _recut(entry, *edited[entry.video_id]) if entry.video_id in edited else entry)
            for score, entry in rows
        ]

    return replace(query, find=find) if query.finds_shots else query


def recutter(app: AppContext) -> Callable[[KeyframeRecord], KeyframeRecord]:
    """The same for one entry at a time. It reads each video's cuts once, so it serves one request."""

    @cache
    def cuts(video_id: str, run_id: str) -> tuple[Run | None, list[TimeRange]]:
        spans = _spans(app.catalog.edits.of([video_id], SHOT))
        return app.catalog.runs.get(run_id) if spans else None, spans

    return lambda entry: _recut(entry, *cuts(entry.video_id, entry.run_id))


def _recut(entry: KeyframeRecord, run: Run | None, spans: Sequence[TimeRange]) -> KeyframeRecord:
    if not (run and run.info) or SegmentHit.of(entry).sources[0] != PICTURE:
        return entry
    start, end = _covering(spans, entry.time + _SLACK, 0) or (
        max([entry.start, *(end for _, end in spans if end <= entry.time + _SLACK)]),
        min([entry.end, *(start for start, _ in spans if start > entry.time)]),
    )
    return replace(entry, start=start, end=end, start_timecode=run.info.timecode.at(start))


def _spans(edited: Sequence[Item]) -> list[TimeRange]:
    return [(item.content.start, item.content.end) for item in edited]


def _covering(spans: Sequence[TimeRange], time: float, slack: float) -> TimeRange | None:
    at = bisect_right(spans, (time + slack, float("inf"))) - 1
    return spans[at] if at >= 0 and time < spans[at][1] + slack else None
