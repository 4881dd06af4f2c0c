"""Finds the subtitle files that lie beside a video, and the videos that lie beside a subtitle file."""

from collections.abc import Callable
from pathlib import PurePath

from rushes.errors import BadMediaError, PermissionDeniedError
from rushes.filenames.subtitles import beside, video_stems, videos_of
from rushes.store.catalog.records import SubtitleFile
from rushes.store.catalog.subtitles import MAX_SUBTITLE_FILES
from rushes.store.files import MediaFile
from rushes.types.words import MAX_SUBTITLE_BYTES


def sidecars(video: MediaFile, allow: Callable[[str], object] = lambda uri: None) -> list[SubtitleFile] | None:
    """Return the files, or None if the video's folder cannot be listed, which says nothing of what lies there.

    `allow` raises PermissionDeniedError for a file that may not be read.
    """
    name = PurePath(video.path)
    near = video.neighbours(name.stem)
    if not near:  # A listing would at least have the video itself.
        return None
    files = (_read(near[neighbour], allow) for neighbour in beside(name.name, near)[:MAX_SUBTITLE_FILES])
    return list(filter(None, files))


def subtitled_by(subtitles: MediaFile) -> list[MediaFile]:
    name = PurePath(subtitles.path).name
    near = subtitles.neighbours(PurePath(video_stems(name)[-1]).stem)
    return [near[neighbour] for neighbour in videos_of(name, near)]


def _read(file: MediaFile, allow: Callable[[str], object]) -> SubtitleFile | None:
    """Read a subtitle file. Return None for XML that is not subtitles, such as an asset manager's metadata."""
    name, data, problem = PurePath(file.path).name, b"", ""
    try:
        allow(file.uri)
        file.stat()
        with file.open() as stream:
            data = stream.read(MAX_SUBTITLE_BYTES + 1)
    except PermissionDeniedError:
        problem = "it is a link to a file outside the server's media folders."
    except BadMediaError as error:
        problem = str(error)
    if name.lower().endswith(".xml") and b"www.w3.org/" not in data[: 2**16].replace(b"\0", b""):
        return None
    return SubtitleFile(name, data, problem)
