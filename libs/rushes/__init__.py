"""Open video indexing and search for broadcasters."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rushes.client import Client, mark
    from rushes.v1.detectors_pb2 import Kit, Label, View
    from rushes.v1.exports_pb2 import Clip
    from rushes.v1.video_pb2 import Box, Filter, Metadata

__all__ = ["Box", "Client", "Clip", "Filter", "Kit", "Label", "Metadata", "View", "mark"]


def __getattr__(name: str) -> object:
    """Loads gRPC only for those who use it, so that the command line and the decoder start quickly."""
    if name not in __all__:
        raise AttributeError(name)
    from rushes import client

    return getattr(client, name)
