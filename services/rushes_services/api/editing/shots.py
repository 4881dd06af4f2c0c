"""Reads a video's shots and its outline, as editors have left them."""

from rushes.store.catalog.edits import CHAPTER, SHOT
from rushes.store.catalog.records import Run, Video
from rushes.v1 import video_pb2
from rushes_services.api.editing import edited
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.results import whole
from rushes_services.pipeline.shots import shots_of, tagged_chunks
from rushes_services.pipeline.stages import STRUCTURE
from rushes_services.pipeline.tags import TrainedTags
from rushes_services.wire import messages, outlines

_CHUNK_STRIDE = 10**6  # A position is a chunk's number times this, plus a shot's place in the chunk.


def page_of_shots(
    app: AppContext, video: Video, position: int, size: int | None
) -> tuple[list[video_pb2.Shot], int | None]:
    """Return up to `size` shots from `position` on, and the position of the next shot if there is one."""
    run = video.serving or video.run
    if not (run.info and (changed := app.catalog.edits.of([video.id], SHOT))):
        return _detected_shots(app, run, position, size)
    detected, _ = _detected_shots(app, run, 0, None)
    all_shots = edited.shots(detected, changed, run.info.timecode) if detected else []
    end = len(all_shots) if size is None else position + size
    return all_shots[position:end], end if end < len(all_shots) else None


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
        segment = edited.chapter(item, detected, run.info.timecode)
        segments.append(segment)
        if (time := edited.thumbnail(item, shots)) is not None:
            segment.keyframe.CopyFrom(outlines.keyframe(app, run, time))
    return video_pb2.Outline(scenes=detected.scenes, chapters=segments, basis="editor")


def _detected_shots(
    app: AppContext, run: Run, position: int, size: int | None
) -> tuple[list[video_pb2.Shot], int | None]:
    outputs, trained = Outputs(app.blobs, run), TrainedTags(app, run)
    first, skip = divmod(position, _CHUNK_STRIDE)
    page: list[video_pb2.Shot] = []
    for number, chunk, tags in tagged_chunks(app, run, first):
        for index in range(skip if number == first else 0, len(chunk.shots)):
            if len(page) == size:
                return page, number * _CHUNK_STRIDE + index
            shot = chunk.shots[index]
            page.append(messages.shot(shot, chunk.timecode, trained.over(tags[index], shot)))
            for keyframe in page[-1].keyframes:
                keyframe.name = outputs.keyframe_key(keyframe.time)
                keyframe.path = app.blobs.locate(keyframe.name)
    return page, None
