"""Reads a video's shots and its outline, as editors have left them."""

from rushes.store.catalog.edits import CHAPTER, SHOT
from rushes.store.catalog.records import Run, Video
from rushes.v1 import video_pb2
from rushes_services.api import edited
from rushes_services.runtime import messages, outlines
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.tags import TrainedTags
from rushes_services.runtime.topology import CASCADE, DECODE, STRUCTURE
from rushes_services.runtime.wholes import whole

_CHUNK_STRIDE = 10**6  # A position is a chunk's number times this, plus a shot's place in the chunk.


def page_of_shots(
    parts: Parts, video: Video, position: int, size: int | None
) -> tuple[list[video_pb2.Shot], int | None]:
    """Up to `size` shots from `position` on, and the position of the next, if there is one."""
    run = video.serving or video.run
    if not (run.facts and (changed := parts.catalog.edits.of([video.id], SHOT))):
        return _as_found(parts, run, position, size)
    found, _ = _as_found(parts, run, 0, None)
    every = edited.shots(found, changed, run.facts.timecode) if found else []
    end = len(every) if size is None else position + size
    return every[position:end], end if end < len(every) else None


def outline_of(parts: Parts, video: Video) -> video_pb2.Outline:
    """With the editors' chapters, if there are any."""
    if not ((run := video.serving) and run.facts):
        return video_pb2.Outline()
    found = outlines.message(parts, run, made) if (made := whole(parts, run, STRUCTURE)) else video_pb2.Outline()
    if not (chapters := parts.catalog.edits.of([video.id], CHAPTER)):
        return found
    shots, _ = _as_found(parts, run, 0, None)
    segments = (edited.chapter(one, found, shots, run.facts.timecode) for one in chapters)
    return video_pb2.Outline(scenes=found.scenes, chapters=segments, basis="editor")


def _as_found(parts: Parts, run: Run, position: int, size: int | None) -> tuple[list[video_pb2.Shot], int | None]:
    outputs = Outputs(parts.blobs, run)
    decoded, scored = (parts.catalog.runs.chunks_done(run, stage.name) for stage in (DECODE, CASCADE))
    number, skip = divmod(position, _CHUNK_STRIDE)
    trained = TrainedTags(parts, run)
    page: list[video_pb2.Shot] = []
    while number in decoded:
        chunk = outputs.read(DECODE, number)
        tags = outputs.read(CASCADE, number).tags if number in scored else None
        for place in range(skip, len(chunk.shots)):
            if len(page) == size:
                return page, number * _CHUNK_STRIDE + place
            shot = chunk.shots[place]
            page.append(messages.shot(shot, chunk.timecode, trained.over(tags[place] if tags else (), shot)))
            for keyframe in page[-1].keyframes:
                keyframe.name = outputs.keyframe_key(keyframe.time)
                keyframe.path = parts.blobs.locate(keyframe.name)
        number, skip = number + 1, 0
    return page, None
