"""What the service and the transcoder's process say to each other."""

from dataclasses import dataclass

from rushes.store.files import MediaFile


@dataclass(frozen=True)
class Request:
    file: MediaFile
    transcode: bool  # or only look


@dataclass(frozen=True)
class Verdict:
    """The answer to a look. A photo has neither field."""

    media_type: str = ""  # if browsers play it
    obstacle: str = ""  # if they do not


@dataclass(frozen=True)
class Progress:
    time: float


@dataclass(frozen=True)
class Written:
    """The proxy's bytes follow."""

    size: int


Event = Verdict | Progress | Written | bytes
