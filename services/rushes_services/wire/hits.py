"""Turns what has been found into the API's hits and matches."""

from collections.abc import Sequence

from rushes.store.catalog.matches import Match
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Video
from rushes.types.detectors import Kind
from rushes.types.hits import KeyframeRecord, Quote, SegmentHit, Still
from rushes.v1 import search_pb2 as pb
from rushes.v1 import video_pb2
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import HANDCRAFTED
from rushes_services.wire import messages


def hit(app: AppContext, video: Video, entry: KeyframeRecord, score: float, folder: str = "") -> pb.Hit:
    def keyframe(of: KeyframeRecord | Still) -> video_pb2.Keyframe:
        return video_pb2.Keyframe(
            name=of.keyframe, time=of.time, timecode=of.timecode, path=app.blobs.locate(of.keyframe)
        )

    found = SegmentHit.of(entry)
    return pb.Hit(
        video_id=video.id,
        path=video.path_in(folder),
        path_reused=video.sources[0].replaced,
        title=video.metadata.title,
        house_id=video.metadata.house_id,
        start=entry.start,
        end=entry.end,
        timecode=entry.start_timecode,
        score=score,
        keyframe=keyframe(entry) if entry.keyframe else None,
        concepts=messages.scores(entry.concepts),
        evidence=map(keyframe, found.evidence),
        box=found.box and messages.box(found.box),
        track=[pb.TimedBox(time=time, box=messages.box(box)) for time, box in found.track],
        sources=found.sources,
        words=map(_line, found.words),
    )


def hits(app: AppContext, rows: Sequence[tuple[float, KeyframeRecord]], folder: str = "") -> list[pb.Hit]:
    """Without those of videos that have just left the library."""
    ids = list({entry.video_id for _, entry in rows})
    videos = {video.id: video for video in app.catalog.videos.get_many(ids, folder)}
    return [hit(app, videos[entry.video_id], entry, score, folder) for score, entry in rows if entry.video_id in videos]


def moment(run_id: str, appearance: pb.Hit) -> SegmentHit:
    """An object's hit, turned back."""
    still, boxes = appearance.keyframe, [appearance.box, *(one.box for one in appearance.track)]
    box, *track = ((one.x, one.y, one.width, one.height) for one in boxes)
    return SegmentHit(
        run_id,
        appearance.video_id,
        *(still.name, still.time, still.timecode),
        *(appearance.start, appearance.end, appearance.timecode),
        box=box,
        track=tuple(zip((one.time for one in appearance.track), track, strict=True)),
    )


def occurrence(app: AppContext, video: Video, kind: Kind, found: Occurrence) -> pb.Occurrence:
    return pb.Occurrence(name=found.name, kind=messages.kind(kind), hit=hit(app, video, found.moment, found.score))


def matches(app: AppContext, found: Sequence[Match]) -> list[pb.Match]:
    """Without those of videos that have just left the library."""
    ids = list({match.finding.occurrence.moment.video_id for match in found})
    videos = {video.id: video for video in app.catalog.videos.get_many(ids)}
    return [
        pb.Match(
            id=match.id,
            number=match.number,
            kind=messages.kind(match.finding.kind),
            name=what.name,
            version=match.finding.version,
            hit=hit(app, videos[what.moment.video_id], what.moment, what.score),
            time=messages.timestamp(match.time),
        )
        for match in found
        if (what := match.finding.occurrence).moment.video_id in videos
    ]


def unsearched(app: AppContext) -> tuple[str, ...]:
    count = app.catalog.videos.count_lacking(HANDCRAFTED.name)
    advice = "were not searched: they have no keypoints yet. `rushes reindex --profile full` gives any that lack them."
    return (f"{count:,} of the videos {advice}",) if count else ()


def _line(quote: Quote) -> video_pb2.Line:
    line = video_pb2.Line(**{name: value for name, value in vars(quote).items() if name != "highlights"})
    line.highlights.extend(video_pb2.Highlight(start=start, end=end) for start, end in quote.highlights)
    return line
