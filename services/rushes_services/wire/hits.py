"""Turns what has been found into the API's hits and matches."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from rushes.store.catalog.matches import Match
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Video
from rushes.types.detectors import Kind
from rushes.types.hits import FILTER, KeyframeRecord, NearMiss, Quote, Scored, SegmentHit, Still, keyframe_key
from rushes.types.search import SearchScope
from rushes.v1 import search_pb2 as pb
from rushes.v1 import video_pb2
from rushes.v1.detectors_pb2 import DETECTOR_KIND_SEARCH
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DECODE, HANDCRAFTED
from rushes_services.wire import messages, rights

if TYPE_CHECKING:
    from rushes.search.links.linker import Link


def hit(app: AppContext, video: Video, record: KeyframeRecord, score: float, folder: str = "") -> pb.Hit:
    def keyframe(of: KeyframeRecord | Still) -> video_pb2.Keyframe:
        return video_pb2.Keyframe(
            name=of.keyframe, time=of.time, timecode=of.timecode, path=app.blobs.locate(of.keyframe)
        )

    segment = SegmentHit.of(record)
    moment, moment_timecode = segment.moment()
    info = (video.serving or video.run).info
    started = video.recording.started if video.recording else None
    return pb.Hit(
        video_id=video.id,
        path=video.path_in(folder),
        path_reused=video.is_path_reused,
        title=video.metadata.title,
        house_id=video.metadata.house_id,
        start=record.start,
        end=record.end,
        timecode=record.start_timecode,
        score=score,
        keyframe=keyframe(record) if record.keyframe else None,
        concepts=messages.scores(record.concepts),
        evidence=map(keyframe, segment.evidence),
        box=segment.box and messages.box(segment.box),
        track=[pb.TimedBox(time=time, box=messages.box(box)) for time, box in segment.track],
        sources=segment.sources,
        words=map(line, segment.words),
        match=not isinstance(record, NearMiss),
        moment=moment,
        moment_timecode=moment_timecode,
        video_duration=info.duration if info else 0,
        video_timecode=info.start_timecode if info else "",
        video_date=video.date or "",
        air_time=None if started is None else messages.timestamp(started + moment),
    )


def whole_video(app: AppContext, video: Video, folder: str = "") -> pb.Hit:
    """Return the hit for a searchable video that has passed a filter."""
    return hit(app, video, whole_video_record(video), 1, folder)


def whole_video_record(video: Video) -> SegmentHit:
    assert video.serving is not None
    assert video.serving.info is not None
    info = video.serving.info
    time = info.poster or 0.0
    return SegmentHit(
        run_id=video.serving.id,
        video_id=video.id,
        keyframe="" if info.poster is None else keyframe_key(video.serving.folders[DECODE.name], time),
        time=time,
        timecode=info.timecode.at(time),
        start=0,
        end=info.duration,
        start_timecode=info.start_timecode,
        sources=(FILTER,),
    )


def hits(
    app: AppContext,
    scored: Sequence[Scored],
    scope: SearchScope,
    folder: str = "",
    other_uses: Sequence[Sequence[Scored]] = (),
) -> list[pb.Hit]:
    """Return the hits' messages, each with any other uses, and without those of videos that have just left."""
    groups = [[first, *uses] for first, uses in zip(scored, other_uses or [()] * len(scored), strict=True)]
    videos = _videos(app, (record for group in groups for _, record in group), scope, folder)
    by_group = [
        [
            hit(app, videos[record.video_id], record, score, folder)
            for score, record in group
            if record.video_id in videos
        ]
        for group in groups
    ]
    allowed = set(map(id, rights.add_to_hits(app, chain.from_iterable(by_group), scope)))
    listed = []
    for group in by_group:
        if uses := [use for use in group if id(use) in allowed]:
            uses[0].other_uses.extend(uses[1:])
            listed.append(uses[0])
    return listed


def links(app: AppContext, related: Sequence["Link"], scope: SearchScope, folder: str = "") -> list[pb.Link]:
    """Return the links' messages, without those to videos that have just left the library."""
    videos = _videos(app, (link.hit for link in related), scope, folder)
    listed = [
        pb.Link(
            hit=hit(app, videos[link.hit.video_id], link.hit, link.relation.score, folder),
            keywords=link.relation.keywords,
            likeness=link.relation.likeness,
            why=link.relation.why,
        )
        for link in related
        if link.hit.video_id in videos
    ]
    allowed = rights.add_to_hits(app, (link.hit for link in listed), scope)
    return [link for link in listed if link.hit in allowed]


def segment_hit(run_id: str, appearance: pb.Hit) -> SegmentHit:
    """Return the hit that the message of an object's appearance stands for."""
    still, boxes = appearance.keyframe, [appearance.box, *(timed.box for timed in appearance.track)]
    box, *track = ((box.x, box.y, box.width, box.height) for box in boxes)
    return SegmentHit(
        run_id,
        appearance.video_id,
        *(still.name, still.time, still.timecode),
        *(appearance.start, appearance.end, appearance.timecode),
        box=box,
        track=tuple(zip((timed.time for timed in appearance.track), track, strict=True)),
    )


def occurrence(app: AppContext, video: Video, kind: Kind, seen: Occurrence) -> pb.Occurrence:
    return pb.Occurrence(name=seen.name, kind=messages.kind(kind), hit=hit(app, video, seen.hit, seen.score))


def matches(app: AppContext, recorded: Sequence[Match], scope: SearchScope) -> list[pb.Match]:
    """Return the messages of those matches whose videos are in the scope."""
    videos = _videos(app, (match.finding.occurrence.hit for match in recorded), scope)
    kept = [match for match in recorded if match.finding.occurrence.hit.video_id in videos]
    listed = [match_message(app, videos[match.finding.occurrence.hit.video_id], match) for match in kept]
    rights.add_to_hits(app, (match.hit for match in listed), scope)
    return listed


def unsearched(app: AppContext, scope: SearchScope) -> tuple[str, ...]:
    """Return the warning, if one is due, that objects could not be looked for in some videos."""
    count = app.catalog.searchable.count_lacking(HANDCRAFTED.name, scope)
    advice = "were not searched: they have no keypoints yet. Reindex them with the full profile."
    return (f"{count:,} of the videos {advice}",) if count else ()


def _videos(
    app: AppContext, records: Iterable[KeyframeRecord], scope: SearchScope, folder: str = ""
) -> dict[str, Video]:
    ids = list({record.video_id for record in records})
    return {video.id: video for video in app.catalog.searchable.videos(ids, scope, folder)}


def match_message(app: AppContext, video: Video, match: Match) -> pb.Match:
    occurrence = match.finding.occurrence
    return pb.Match(
        id=match.id,
        number=match.number,
        kind=messages.kind(match.finding.kind) if match.finding.kind else DETECTOR_KIND_SEARCH,
        saved_search=match.search_id,
        name=occurrence.name,
        version=match.finding.version,
        hit=hit(app, video, occurrence.hit, occurrence.score),
        time=messages.timestamp(match.time),
    )


def line(quote: Quote) -> video_pb2.Line:
    message = video_pb2.Line(**{name: value for name, value in vars(quote).items() if name != "highlights"})
    message.highlights.extend(video_pb2.Highlight(start=start, end=end) for start, end in quote.highlights)
    return message
