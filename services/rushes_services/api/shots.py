"""Reads a video's shots, a page at a time."""

from rushes.store.catalog.records import Video
from rushes.v1 import video_pb2
from rushes_services.runtime import messages
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.tags import TrainedTags
from rushes_services.runtime.topology import CASCADE, DECODE

_CHUNK_STRIDE = 10**6  # A position is a chunk's number times this, plus a shot's place in the chunk.


def page_of_shots(
    parts: Parts, video: Video, position: int, size: int | None
) -> tuple[list[video_pb2.Shot], int | None]:
    """Up to `size` shots from `position` on, and the position of the next, if there is one."""
    run = video.serving or video.run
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
