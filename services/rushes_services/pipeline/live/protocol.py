"""Defines the requests that the process which cuts a feed into segments takes, and the events that it sends back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rushes.media.live.reading import Excerpt
from rushes.types.recordings import MediaSegment, Resumption, StreamFormat
from rushes_services.platform.child_processes import WantsBytes


@dataclass(frozen=True)
class Connect:
    """Asks for the segments of a stream, until it drops out."""

    url: str = field(repr=False)
    listen: bool
    hosts: Sequence[str]
    resumption: Resumption | None


@dataclass(frozen=True)
class ReadBytes:
    """Asks for the segments of the bytes that the parent will be asked for."""


@dataclass(frozen=True)
class Join:
    """Asks for the bytes of a recording's master."""

    segments: Excerpt
    on_air: float


Request = Connect | ReadBytes | Join
Event = StreamFormat | MediaSegment | WantsBytes | bytes
