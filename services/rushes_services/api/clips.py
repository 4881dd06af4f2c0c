"""Turns an export's request into its clips."""

from collections.abc import Iterator, Sequence
from functools import cache

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.export.clips import Clip, Master
from rushes.store.catalog.records import State, Video
from rushes.text import fold
from rushes.types.annotations import TrackName
from rushes.v1 import exports_pb2 as pb
from rushes_services.api.editing.shots import outline_of, page_of_shots
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.platform import limits

_UNITS = ("shot", "scene", "chapter", *TrackName)
_FULL = "`rushes reindex --profile full` finds them, if it has any."


def master(app: AppContext, video: Video) -> Master:
    if not (video.serving and video.serving.info):
        raise InvalidArgumentError(f"{video.sources[0].path} is not indexed yet: it is {video.run.state}.")
    path = app.masters.path_for_export(video)
    return Master(video.id, path, video.serving.info, video.metadata.title, video.metadata.house_id)


def listed(app: AppContext, given: Sequence[pb.Clip]) -> Iterator[Clip]:
    find = cache(lambda name: master(app, app.catalog.videos.get(name)))
    for number, clip in enumerate(given, 1):
        limits.at_most(limits.QUERY, clip.name, f"The name of clip {number}")
        limits.at_most(10 * limits.QUERY, clip.note, f"The note of clip {number}")
        limits.at_most(100, clip.tags, f"Clip {number}", "tags")
        of = find(clip.video)
        if not 0 <= clip.start < min(clip.end, of.info.duration):
            span = f"from {clip.start:g} s to {clip.end:g} s"
            raise InvalidArgumentError(f"Clip {number} runs {span}, and {of.name} lasts {of.info.duration:g} s.")
        box = (clip.box.x, clip.box.y, clip.box.width, clip.box.height) if clip.HasField("box") else None
        score, tags = clip.score if clip.HasField("score") else None, tuple(tag[: limits.NAME] for tag in clip.tags)
        yield Clip(of, clip.start, min(clip.end, of.info.duration), clip.name, clip.note, tags, score, box)


def segments(app: AppContext, video: Video, by: str, track: str) -> list[Clip]:
    of = master(app, video)
    if by not in _UNITS:
        raise InvalidArgumentError(f"A video is exported by {', '.join(_UNITS)}; not by {by[:40]!r}.")
    if by == "shot":
        shots = enumerate(page_of_shots(app, video, 0, None)[0], 1)
        return [Clip(of, s.start, s.end, f"Shot {n}", tags=tuple(c.name for c in s.concepts[:5])) for n, s in shots]
    if by in list(TrackName):
        return _lines(app, video, TrackName(by), track)
    if not (found := getattr(outline_of(app, video), f"{by}s")):
        raise NotFoundError(f"{of.name} has no {by}s yet. {_advice(video)}")
    return [
        Clip(
            of,
            one.start,
            one.end,
            one.title or f"{by.title()} {n}",
            note=one.description,
            tags=tuple(dict.fromkeys([*(e.name for e in one.entities), *one.keywords])),
        )
        for n, one in enumerate(found, 1)
    ]


def _advice(video: Video) -> str:
    if video.run.stopped or video.run.state is State.INDEXING:
        return "Some of its stages have not finished, and `rushes show` says why."
    return _FULL


def _lines(app: AppContext, video: Video, source: TrackName, wanted: str) -> list[Clip]:
    of, tracks = master(app, video), [track for track in tracks_of(app, video.serving) if track.name == source]
    if not tracks:
        raise NotFoundError(f"{of.name} has no lines of the kind {source}. {_advice(video)}")
    named = [
        one for one in tracks if fold(wanted) in (fold(one.origin), fold(one.language), one.language.split("-")[0])
    ]
    if wanted and not named:
        has = ", ".join(" ".join(filter(None, (one.origin, one.language and f"({one.language})"))) for one in tracks)
        raise NotFoundError(f"{of.name} has no such track. It has {has}.")
    # Speech in several languages is one transcript; subtitles in several are not.
    chosen = named[:1] if wanted else tracks if source is TrackName.SPEECH else tracks[:1]
    return sorted(
        (Clip(of, one.start, one.end, one.text) for track in chosen for one in track.annotations), key=lambda c: c.start
    )
