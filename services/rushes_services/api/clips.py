"""Turns an export's request into its clips."""

from collections.abc import Iterator, Sequence
from functools import cache

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.export.clips import Clip, Master
from rushes.store.catalog.records import State, Video
from rushes.text import fold
from rushes.types.annotations import Track, TrackSpec, in_order
from rushes.v1 import exports_pb2 as pb
from rushes_services.api.editing.shots import outline_of, page_of_shots
from rushes_services.api.scopes import visible_video
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.stages import TRACKS
from rushes_services.platform import limits

_UNITS = ("shot", "scene", "chapter", *TRACKS)


def master(app: AppContext, video: Video) -> Master:
    if not (video.serving and video.serving.info):
        raise InvalidArgumentError(f"{video.sources[0].path} is not indexed yet: it is {video.run.state}.")
    path = app.masters.path_for_export(video)
    return Master(video.id, path, video.serving.info, video.metadata.title, video.metadata.house_id)


def listed(app: AppContext, given: Sequence[pb.Clip]) -> Iterator[Clip]:
    find = cache(lambda name: master(app, visible_video(app, name)))
    for number, clip in enumerate(given, 1):
        limits.at_most(limits.QUERY, clip.name, f"The name of clip {number}")
        limits.at_most(10 * limits.QUERY, clip.note, f"The note of clip {number}")
        limits.at_most(100, clip.tags, f"Clip {number}", "tags")
        source = find(clip.video)
        if not 0 <= clip.start < min(clip.end, source.info.duration):
            span = f"from {clip.start:g} s to {clip.end:g} s"
            raise InvalidArgumentError(
                f"Clip {number} runs {span}, and {source.name} lasts {source.info.duration:g} s."
            )
        box = (clip.box.x, clip.box.y, clip.box.width, clip.box.height) if clip.HasField("box") else None
        score = clip.score if clip.HasField("score") else None
        tags = tuple(tag[: limits.NAME] for tag in clip.tags)
        yield Clip(source, clip.start, min(clip.end, source.info.duration), clip.name, clip.note, tags, score, box)


def segments(app: AppContext, video: Video, by: str, wanted: str) -> list[Clip]:
    """Return a clip for each shot, scene or chapter of a video, or for each annotation on the track `by`."""
    source = master(app, video)
    if by not in _UNITS:
        raise InvalidArgumentError(f"A video is exported by {', '.join(_UNITS)}; not by {by[:40]!r}.")
    if by == "shot":
        return _shots(app, video, source)
    if by in TRACKS:
        return _annotations(app, video, source, TRACKS[by], wanted)
    return _scenes_or_chapters(app, video, source, by)


def _shots(app: AppContext, video: Video, source: Master) -> list[Clip]:
    shots, _ = page_of_shots(app, video, 0, None)
    clips = []
    for number, shot in enumerate(shots, 1):
        tags = tuple(concept.name for concept in shot.concepts[:5])
        clips.append(Clip(source, shot.start, shot.end, f"Shot {number}", tags=tags))
    return clips


def _scenes_or_chapters(app: AppContext, video: Video, source: Master, by: str) -> list[Clip]:
    outline = outline_of(app, video)
    clips = []
    for number, segment in enumerate(outline.scenes if by == "scene" else outline.chapters, 1):
        title = segment.title or f"{by.title()} {number}"
        tags = dict.fromkeys([*(entity.name for entity in segment.entities), *segment.keywords])
        clips.append(Clip(source, segment.start, segment.end, title, segment.description, tuple(tags)))
    if not clips:
        raise NotFoundError(f"{source.name} has no {by}s yet. {_advice(video)}")
    return clips


def _annotations(app: AppContext, video: Video, source: Master, spec: TrackSpec, wanted: str) -> list[Clip]:
    tracks = tracks_of(app, video.serving, [spec.name])
    if not tracks:
        raise NotFoundError(f"{source.name} has nothing on the track {spec.name}. {_advice(video)}")
    if wanted:
        tracks = [_named(tracks, wanted, source)]
    elif spec.has_alternatives:
        tracks = tracks[:1]
    clips = []
    for _, annotation in in_order(tracks):
        score = (
            None if spec.has_words else annotation.score
        )  # A recogniser's confidence says nothing of a clip's worth.
        clips.append(Clip(source, annotation.start, annotation.end, annotation.text, score=score, box=annotation.box))
    return clips


def _named(tracks: Sequence[Track], wanted: str, source: Master) -> Track:
    """Return the first track whose origin or language is `wanted`."""
    for track in tracks:
        if fold(wanted) in (fold(track.origin), fold(track.language), track.language.split("-")[0]):
            return track
    names = [f"{track.origin} ({track.language})".strip() if track.language else track.origin for track in tracks]
    raise NotFoundError(f"{source.name} has no such track. It has {', '.join(names)}.")


def _advice(video: Video) -> str:
    if video.run.stopped or video.run.state is State.INDEXING:
        return "Some of its stages have not finished, and each says why."
    return "Reindexing it with the full profile finds them, if it has any."
