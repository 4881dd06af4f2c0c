"""Defines the messages between the proxy service and the transcoder's process."""

from dataclasses import dataclass

from rushes.store.files import MediaFile
from rushes_services.pipeline.transcoding import Written


@dataclass(frozen=True)
class Request:
    file: MediaFile
    transcode: bool  # If not, the file is only inspected.


@dataclass(frozen=True)
class Verdict:
    """Says whether browsers can play a file. A photo has neither field."""

    media_type: str = ""  # if browsers play it
    obstacle: str = ""  # if they do not


@dataclass(frozen=True)
class Progress:
    time: float


Event = Verdict | Progress | Written | bytes
