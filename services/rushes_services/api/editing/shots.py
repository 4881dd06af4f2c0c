"""Reads a video's shots and its outline, as editors have left them."""

from contextlib import suppress
from dataclasses import replace

from rushes.errors import BadMediaError
from rushes.segment.shots import Shot
from rushes.store.catalog.edits import CHAPTER, SHOT
from rushes.store.catalog.records import Run, Video
from rushes.types.outline import Outline
from rushes.types.timecode import Timecode
from rushes.v1 import video_pb2
from rushes_services.api.editing import edited, items
from rushes_services.peers.frames import FIRST_OF_EACH, frames
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.live.pictures import indexed_rows, tags_of
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.results import whole
from rushes_services.pipeline.shots import Tags, nearest_keyframe, shots_of, tagged_chunks
from rushes_services.pipeline.stages import STRUCTURE
from rushes_services.pipeline.tags import TrainedTags
from rushes_services.wire import messages, outlines

_CHUNK_STRIDE = 10**6  # A position is a chunk's number times this, plus a shot's place in the chunk.
_FIRST_FRAME_SECONDS = (-2e-3, 0.5)  # where, around a shot's start, its first frame is looked for
_SMALLEST_SIDE = 16  # pixels, of the grey frames that come with a still and are not used


def page_of_shots(
    app: AppContext, video: Video, position: int, size: int | None, start: float = 0
) -> tuple[list[video_pb2.Shot], int | None]:
    """Return up to `size` shots from `position` on, and the position of the next shot if there is one.

    Those that end by the time `start` are left out.
    """
    run = video.serving or video.run
    detected_shots = _live_shots if run.is_live else _detected_shots
    if not (run.info and (changed := app.catalog.edits.of([video.id], SHOT))):
        return detected_shots(app, run, position, size, start)
    detected, _ = detected_shots(app, run, 0, None, 0)
    name_at = Outputs(app.blobs, run).keyframe_key
    all_shots = edited.shots(detected, changed, run.info.timecode, name_at) if detected else []
    wanted = [shot for shot in all_shots if shot.end > start or not start]
    end = len(wanted) if size is None else position + size
    return wanted[position:end], end if end < len(wanted) else None


def stand_in_keyframe(app: AppContext, video: Video, name: str) -> bytes | None:
    """Return the JPEG of a keyframe that is not stored, since it is the first frame of an editor's shot.

    While the video's file is away, it is the nearest keyframe of the shot that was cut.
    """
    shots, _ = page_of_shots(app, video, 0, None)
    stand_ins = (keyframe for shot in shots for keyframe in shot.keyframes if not keyframe.path)
    time = next((keyframe.time for keyframe in stand_ins if keyframe.name == name), None)
    if time is None or video.serving is None:
        return None
    early, late = _FIRST_FRAME_SECONDS
    spans = [(max(time + early, 0), time + late)]
    with suppress(BadMediaError):
        # The decoder gives a still only for a frame's own time, which may not be a whole number of frames.
        for first in list(frames(app, video.id, spans, FIRST_OF_EACH, _SMALLEST_SIDE)):
            (still,) = frames(app, video.id, spans, FIRST_OF_EACH, _SMALLEST_SIDE, still=first.time)
            return still.jpeg
    return Outputs(app.blobs, video.serving).read_keyframe(nearest_keyframe(app, video.serving, time))


def outline_of(app: AppContext, video: Video) -> video_pb2.Outline:
    """Return a video's outline. Editors' chapters, if there are any, replace the detected ones."""
    if not ((run := video.serving) and run.info):
        return video_pb2.Outline()
    structure = whole(app, run, STRUCTURE)
    detected = outlines.message(app, run, structure) if structure else video_pb2.Outline()
    if not (chapters := app.catalog.edits.of([video.id], CHAPTER)):
        return detected
    shots, segments = list(shots_of(app, run)), []
    for item in chapters:
        chapter = edited.chapter(item, structure or Outline((), ()))
        segment = outlines.segment(app, run, replace(chapter, keyframe=edited.thumbnail(item, shots)))
        segment.description = items.message(item).chapter.description
        segments.append(segment)
    return video_pb2.Outline(scenes=detected.scenes, chapters=segments, basis="editor")


def _detected_shots(
    app: AppContext, run: Run, position: int, size: int | None, start: float
) -> tuple[list[video_pb2.Shot], int | None]:
    trained = TrainedTags(app, run)
    first, skip = divmod(position, _CHUNK_STRIDE)
    page: list[video_pb2.Shot] = []
    for number, chunk, tags in tagged_chunks(app, run, first):
        for index in range(skip if number == first else 0, len(chunk.shots)):
            if len(page) == size:
                return page, number * _CHUNK_STRIDE + index
            shot = chunk.shots[index]
            if shot.end > start or not start:
                page.append(_message(app, run, shot, chunk.timecode, trained.over(tags[index], shot)))
    return page, None


def _live_shots(
    app: AppContext, run: Run, position: int, size: int | None, start: float
) -> tuple[list[video_pb2.Shot], int | None]:
    remaining = found.shots(app, run, start)[position:]
    shots = remaining[:size]
    if not (shots and run.info):
        return [], None
    rows, trained = indexed_rows(app, run, shots), TrainedTags(app, run, since=shots[0].start)
    page = [_message(app, run, shot, run.info.timecode, trained.over(tags_of(shot, rows), shot)) for shot in shots]
    return page, position + len(shots) if len(shots) < len(remaining) else None


def _message(app: AppContext, run: Run, shot: Shot, timecode: Timecode, tags: Tags) -> video_pb2.Shot:
    message = messages.shot(shot, timecode, tags)
    for keyframe in message.keyframes:
        keyframe.name = Outputs(app.blobs, run).keyframe_key(keyframe.time)
        keyframe.path = app.blobs.locate(keyframe.name)
    return message
