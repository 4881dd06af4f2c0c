"""Finds the subtitles and the metadata that lie beside a video, and the videos that lie beside such a file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from rushes.errors import BadMediaError, PermissionDeniedError
from rushes.filenames.subtitles import beside, video_stems, videos_of
from rushes.store.catalog.records import SubtitleFile
from rushes.store.catalog.subtitles import MAX_SUBTITLE_FILES
from rushes.store.files import MediaFile
from rushes.types.words import MAX_SUBTITLE_BYTES

_TTML = re.compile(rb"www\.w3\.org/(ns/ttml|2006/\d\d/ttaf1)")


@dataclass(frozen=True)
class Sidecars:
    subtitles: list[SubtitleFile]
    ebucore: dict[str, bytes]  # documents, by name


def sidecars(video: MediaFile, allow: Callable[[str], object] = lambda uri: None) -> Sidecars | None:
    """Return the files, or None if the video's folder cannot be listed, which says nothing of what lies there.

    `allow` raises PermissionDeniedError for a file that may not be read.
    """
    name = PurePath(video.path)
    near = video.neighbours(name.stem)
    if not near:  # A listing would at least have the video itself.
        return None
    found = Sidecars([], {})
    for neighbour in beside(name.name, near)[:MAX_SUBTITLE_FILES]:
        file = _read(near[neighbour], allow)
        head = file.data[: 2**16].replace(b"\0", b"")
        if not file.name.lower().endswith(".xml") or _TTML.search(head):
            found.subtitles.append(file)
        elif b"ebuCoreMain" in head:
            found.ebucore[file.name] = file.data
    return found


def subtitled_by(subtitles: MediaFile) -> list[MediaFile]:
    name = PurePath(subtitles.path).name
    near = subtitles.neighbours(PurePath(video_stems(name)[-1]).stem)
    return [near[neighbour] for neighbour in videos_of(name, near)]


def _read(file: MediaFile, allow: Callable[[str], object]) -> SubtitleFile:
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
    return SubtitleFile(name, data, problem)
