"""Turns what has been found into the API's hits and matches."""

from collections.abc import Sequence

from rushes.store.catalog.matches import Match
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Video
from rushes.store.entries import Entry, Moment, Still
from rushes.v1 import search_pb2 as pb
from rushes.v1 import video_pb2
from rushes_services.runtime import messages
from rushes_services.runtime.parts import Parts


def hit(parts: Parts, video: Video, entry: Entry, score: float, folder: str = "") -> pb.Hit:
    def keyframe(of: Entry | Still) -> video_pb2.Keyframe:
        return video_pb2.Keyframe(
            name=of.keyframe, time=of.time, timecode=of.timecode, path=parts.blobs.locate(of.keyframe)
        )

    return pb.Hit(
        video_id=video.id,
        path=video.path_in(folder),
        title=video.metadata.title,
        house_id=video.metadata.house_id,
        start=entry.start,
        end=entry.end,
        timecode=entry.start_timecode,
        score=score,
        keyframe=keyframe(entry),
        concepts=messages.scores(entry.concepts),
        evidence=map(keyframe, entry.evidence if isinstance(entry, Moment) else ()),
    )


def occurrence(parts: Parts, video: Video, found: Occurrence) -> pb.Occurrence:
    return pb.Occurrence(event=found.name, hit=hit(parts, video, found.moment, found.score))


def matches(parts: Parts, found: Sequence[Match]) -> list[pb.Match]:
    """Without those of videos that have just left the library."""
    ids = list({match.finding.occurrence.moment.video_id for match in found})
    videos = {video.id: video for video in parts.catalog.videos.get_many(ids)}
    return [
        pb.Match(
            id=match.id,
            number=match.number,
            kind=messages.kind(match.finding.kind),
            name=what.name,
            version=match.finding.version,
            hit=hit(parts, videos[what.moment.video_id], what.moment, what.score),
            time=messages.timestamp(match.time),
        )
        for match in found
        if (what := match.finding.occurrence).moment.video_id in videos
    ]
