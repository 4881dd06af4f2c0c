"""Rushes is open video indexing and search for broadcasters."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rushes.client import Client, mark
    from rushes.v1.detectors_pb2 import Kit, Label, View
    from rushes.v1.exports_pb2 import Clip, SuiteOptions
    from rushes.v1.video_pb2 import Box, Filter, Metadata, Rights

__all__ = ["Box", "Client", "Clip", "Filter", "Kit", "Label", "Metadata", "Rights", "SuiteOptions", "View", "mark"]

# These libraries report to their makers by default. ONNX Runtime starts to as it is imported, too early for its own
# `disable_telemetry_events`. So they are turned off here, which runs first in every process that uses Rushes.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", OPENVINO_TELEMETRY_OPTOUT="1")


def __getattr__(name: str) -> object:
    """Load gRPC only for those who use it, so that the command line and the decoder start quickly."""
    if name not in __all__:
        raise AttributeError(name)
    from rushes import client

    return getattr(client, name)
