"""Finds the file that a video was indexed from, and makes sure that it still is that video."""

from collections.abc import Iterator
from contextlib import contextmanager

from rushes.errors import BadMediaError
from rushes.store.catalog.records import Video
from rushes.store.files import MediaFile, media_file
from rushes_services.runtime import messages
from rushes_services.runtime.access import Role, caller
from rushes_services.runtime.parts import Parts

_CHANGED = "it has changed since it was queued. Index it again when it is complete."


@contextmanager
def master(parts: Parts, video_id: str) -> Iterator[MediaFile]:
    """The newest copy that holds the video's bytes. Raises BadMediaError if there is none, or it changes meanwhile."""
    video = parts.catalog.videos.get(video_id)
    file, stamp = _find(parts, video)
    yield file
    if not _intact(file, stamp, video):
        raise BadMediaError(_CHANGED)


@contextmanager
def named_file(parts: Parts, uri: str) -> Iterator[MediaFile]:
    """The file that a caller has named, if they may. Whatever is wrong with it is said with its name."""
    file = parts.places.file(uri, anywhere=caller.get() is Role.OWNER)
    try:
        file.stat()
        yield file
    except BadMediaError as error:
        raise BadMediaError(messages.naming(file.path, error)) from error


def _find(parts: Parts, video: Video) -> tuple[MediaFile, str]:
    problem = BadMediaError(_CHANGED)
    for source in reversed(video.sources):
        try:
            file = media_file(parts.blobs.locate(source.uri) if source.uploaded else source.uri, parts.s3)
            stamp = file.stat().stamp
            if source.uploaded or _intact(file, source.stamp, video):
                return file, stamp
        except BadMediaError as error:
            problem = error
    raise problem


def _intact(file: MediaFile, stamp: str, video: Video) -> bool:
    return file.stat().stamp == stamp or file.fingerprint() == video.fingerprint
