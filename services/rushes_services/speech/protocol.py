"""Defines the requests that the reader's process takes, and the events that it sends back."""

from collections.abc import Sequence
from dataclasses import dataclass

from rushes.media.live.reading import Excerpt
from rushes.store.catalog.records import SubtitleFile
from rushes.store.files import MediaFile
from rushes.types.media import MediaInfo
from rushes.words.speech.finding import Block
from rushes_services.pipeline.products import Annotations


@dataclass(frozen=True)
class Listen:
    """Asks for a file's sound with the speech in it, which comes in blocks."""

    file: MediaFile
    duration: float


@dataclass(frozen=True)
class ListenLive:
    """Asks for some seconds of a recording's sound, in blocks that are timed by the recording's clock."""

    segments: Excerpt
    start: float
    end: float


@dataclass(frozen=True)
class ReadStreams:
    """Asks for the subtitles inside a file."""

    file: MediaFile


@dataclass(frozen=True)
class ReadFiles:
    files: Sequence[SubtitleFile]
    info: MediaInfo
    video_path: str  # for the files that lay beside no copy
    encoding: str | None  # of the files that are not Unicode


Request = Listen | ListenLive | ReadStreams | ReadFiles
Event = Annotations | Block  # Warnings that come with no tracks are of subtitles that were not read.
