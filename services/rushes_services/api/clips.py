"""Turns an export's request into its clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePath

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.export.clips import Clip, Master
from rushes.export.refusals import Refusal, by_cause
from rushes.sounds.finding import MUSIC, SPEECH
from rushes.store.catalog.bins import Bin, BinClip
from rushes.store.catalog.records import Profile, State, Video
from rushes.text import fold
from rushes.types.annotations import Annotation, Track, TrackName, TrackSpec, in_order, main_tracks
from rushes.types.dates import DateSource
from rushes.types.ranges import shared_seconds
from rushes.types.speakers import SOUND_TRACK, SPEAKER_TRACK, speaker_label
from rushes.v1 import exports_pb2 as pb
from rushes.words.speech.sentences import subtitle_cues
from rushes_services.api.editing.shots import outline_of, page_of_shots
from rushes_services.api.scopes import visible_video, visible_videos
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.masters import NO_MEDIA
from rushes_services.pipeline.results import tracks_of, tracks_with_speakers, whole
from rushes_services.pipeline.stages import SOUNDS, TRACKS
from rushes_services.platform import limits

_UNITS = ("shot", "scene", "chapter", *TRACKS)
_MIN_BACKGROUND_SHARE = 0.25  # of a piece of music, that is under speech


@dataclass(frozen=True)
class Selection:
    """What a request asks to export."""

    title: str
    clips: Sequence[Clip]
    videos: Sequence[Video]  # that the clips are of
    places: Sequence[int]  # where each clip stands among all that were asked for
    # The rest are a bin's. The places in `left_out` count all of its clips.
    format: str = ""
    clip_ids: Sequence[str] = ()
    left_out: Sequence[Refusal] = ()


def select(app: AppContext, request: pb.ExportRequest) -> Selection:
    limits.at_most(limits.QUERY, request.title, "The title")
    if sum(map(bool, (request.video, request.clips, request.bin))) > 1:
        raise InvalidArgumentError("Give a video, clips or a bin, and only one of them.")
    if request.bin:
        return _of_bin(app, request)
    if not request.video:
        return _listed(app, request)
    video = visible_video(app, request.video)
    title = request.title or video.metadata.title or PurePath(video.sources[0].path).stem
    clips = _segments(app, video, request.by.lower() or "shot", request.track, request.format.lower())
    return Selection(title, clips, [video], range(len(clips)))


def bin_id(given: str) -> str:
    """Return a bin's id from a request, once it is fit to be looked up."""
    limits.at_most(limits.QUERY, given, "The bin's id")
    return given


def read_bin(app: AppContext, checked_id: str, *, removed: bool = False) -> tuple[Bin, list[BinClip]]:
    """Return a bin and its clips, without those of videos that the current call may not read."""
    return app.catalog.bins.with_clips(checked_id, app.caller_scope(), removed=removed)


def videos_by_id(app: AppContext, ids: Iterable[str]) -> dict[str, Video]:
    """Return those of the videos that the current call may read. An id may be given many times."""
    return {video.id: video for video in visible_videos(app, list(set(ids)))}


def check_texts(clip: pb.Clip, number: int) -> None:
    limits.at_most(limits.QUERY, clip.name, f"The name of clip {number}")
    limits.at_most(10 * limits.QUERY, clip.note, f"The note of clip {number}")
    limits.at_most(100, clip.tags, f"Clip {number}", "tags")


def _listed(app: AppContext, request: pb.ExportRequest) -> Selection:
    videos = []

    @cache
    def find(name: str) -> Master:
        video = visible_video(app, name)
        videos.append(video)
        return _master(app, video)

    clips = []
    for number, clip in enumerate(request.clips, 1):
        check_texts(clip, number)
        clips.append(_clip(clip, find(clip.video), f"Clip {number}"))
    return Selection(request.title or "Rushes", clips, videos, range(len(clips)))


def _of_bin(app: AppContext, request: pb.ExportRequest) -> Selection:
    """Select a bin's clips. One that no format could state is left out, so that it blocks nothing."""
    record, rows = read_bin(app, bin_id(request.bin))
    videos = videos_by_id(app, (row.video_id for row in rows))
    find = cache(lambda video_id: _master(app, videos[video_id]))

    def clip_of(row: BinClip) -> Clip:
        if row.video_id not in videos:
            raise InvalidArgumentError(f"{row.video_title} has been deleted from the library.")
        source = find(row.video_id)
        stored = pb.Clip.FromString(row.body)
        stored.name = stored.name or source.name
        return _clip(stored, source, "A clip")

    by_place = {}
    causes = [""] * len(rows)
    for place, row in enumerate(rows):
        try:
            by_place[place] = clip_of(row)
        except InvalidArgumentError as error:
            causes[place] = str(error)
    return Selection(
        title=request.title or record.name,
        clips=list(by_place.values()),
        videos=list(videos.values()),
        places=list(by_place),
        format=record.format,
        clip_ids=[row.id for row in rows],
        left_out=by_cause(causes),
    )


def _master(app: AppContext, video: Video) -> Master:
    if not video.has_media:
        raise InvalidArgumentError(f"{video.name} cannot be exported: {NO_MEDIA}")
    if not (video.serving and video.serving.info):
        raise InvalidArgumentError(f"{video.name} is not indexed yet: it is {video.run.state}.")
    path = app.masters.path_for_export(video)
    is_recording_day = video.date_source in (DateSource.CARD, DateSource.CAMERA, DateSource.HEADER)
    recorded = video.date if is_recording_day else video.serving.info.recorded
    return Master(video.id, path, video.serving.info, video.metadata, recorded=str(recorded or ""), size=video.size)


def _clip(clip: pb.Clip, source: Master, called: str) -> Clip:
    end = min(clip.end, source.info.duration)
    if not 0 <= clip.start < end:
        span = f"from {clip.start:g} s to {clip.end:g} s"
        raise InvalidArgumentError(f"{called} runs {span}, and {source.name} lasts {source.info.duration:g} s.")
    box = (clip.box.x, clip.box.y, clip.box.width, clip.box.height) if clip.HasField("box") else None
    score = clip.score if clip.HasField("score") else None
    tags = tuple(tag[: limits.NAME] for tag in clip.tags)
    return Clip(source, clip.start, end, clip.name, clip.note, tags, score, box)


def _segments(app: AppContext, video: Video, by: str, wanted: str, format_name: str) -> list[Clip]:
    """Return a clip for each shot, scene or chapter of a video, or for each annotation on the track `by`."""
    source = _master(app, video)
    if by not in _UNITS:
        raise InvalidArgumentError(f"A video is exported by {', '.join(_UNITS)}; not by {by[:40]!r}.")
    if format_name == "cuesheet":
        return _music_cues(app, video, source)
    if by == "shot":
        return _shots(app, video, source)
    if by in TRACKS:
        return _annotations(app, video, source, TRACKS[by], wanted, format_name)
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
        note = segment.description or segment.summary
        clips.append(Clip(source, segment.start, segment.end, title, note, tuple(tags)))
    if not clips:
        raise NotFoundError(f"{source.name} has no {by}s yet. {_advice(video)}")
    return clips


def _annotations(
    app: AppContext, video: Video, source: Master, spec: TrackSpec, wanted: str, format_name: str
) -> list[Clip]:
    tracks = tracks_with_speakers(app, video.serving, [spec.name])
    if not tracks:
        raise NotFoundError(f"{source.name} has nothing on the track {spec.name}. {_advice(video)}")
    if wanted and spec.name in (SPEAKER_TRACK, SOUND_TRACK):
        tracks = [_labelled(tracks[0], wanted, source)]
    elif wanted:
        tracks = _named(tracks, wanted, source)
    elif spec.has_alternatives:
        tracks = tracks[:1]
    else:
        tracks = main_tracks(tracks)
    annotations = [annotation for _, annotation in in_order(tracks)]
    if spec.name == TrackName.SPEECH and format_name in ("srt", "vtt"):
        annotations = [replace(cue, attributes=line.attributes) for line in annotations for cue in subtitle_cues(line)]
    clips = []
    for annotation in annotations:
        # A recogniser's confidence says nothing of a clip's worth.
        score = None if spec.has_words else annotation.score
        tags = tuple(annotation.attributes[name] for name in ("role", "person", "job") if name in annotation.attributes)
        speaker = speaker_label(annotation) if spec.has_words else ""
        start, end, text = annotation.start, annotation.end, _label(annotation)
        clips.append(Clip(source, start, end, text, tags=tags, score=score, box=annotation.box, speaker=speaker))
    return clips


def _label(annotation: Annotation) -> str:
    """Return an annotation's text. A turn whose speaker has no name goes by their id."""
    return annotation.text or speaker_label(annotation)


def _labelled(track: Track, wanted: str, source: Master) -> Track:
    """Return a track with only one speaker's turns, or one sound's ranges."""
    kept = tuple(annotation for annotation in track.annotations if fold(_label(annotation)) == fold(wanted))
    if not kept:
        labels = ", ".join(dict.fromkeys(map(_label, track.annotations)))
        raise NotFoundError(f"{source.name} has no such {track.name}. It has {labels}.")
    return replace(track, annotations=kept)


def _music_cues(app: AppContext, video: Video, source: Master) -> list[Clip]:
    """Return a clip for each piece of music, tagged as background if somebody speaks over much of it."""
    if whole(app, video.serving, SOUNDS) is None:
        raise NotFoundError(f"{source.name} has not been searched for music. Reindex it with the full profile.")
    sounds = [sound for track in tracks_of(app, video.serving, [SOUND_TRACK]) for sound in track.annotations]
    speech = [(sound.start, sound.end) for sound in sounds if sound.text == SPEECH]
    clips = []
    for music in (sound for sound in sounds if sound.text == MUSIC):
        spoken = sum(shared_seconds((music.start, music.end), span) for span in speech)
        use = "background" if spoken > _MIN_BACKGROUND_SHARE * (music.end - music.start) else "featured"
        clips.append(Clip(source, music.start, music.end, MUSIC, tags=(use,)))
    return clips


def _named(tracks: Sequence[Track], wanted: str, source: Master) -> list[Track]:
    """Return the tracks whose origin is `wanted`, or else the first in that language."""
    of_origin = [track for track in tracks if fold(track.origin) in (fold(wanted), f"sound track {fold(wanted)}")]
    in_language = [track for track in tracks if fold(wanted) in (fold(track.language), track.language.split("-")[0])]
    if of_origin or in_language:
        return of_origin or in_language[:1]
    names = [f"{track.origin} ({track.language})".strip() if track.language else track.origin for track in tracks]
    raise NotFoundError(f"{source.name} has no such track. It has {', '.join(names)}.")


def _advice(video: Video) -> str:
    if video.run.stopped or video.run.state is State.INDEXING:
        return "Some of its stages have not finished, and each says why."
    if video.run.recipe.profile is Profile.FULL:
        return "None were found when it was indexed."
    return "Reindexing it with the full profile finds them, if it has any."
