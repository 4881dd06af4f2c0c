"""Provides the Python client. Its methods return the messages of `rushes.v1` and raise `rushes.errors.RushesError`."""

import os
from pathlib import Path
from typing import Self

from rushes.client.access import AccessCalls
from rushes.client.archive import ArchiveCalls
from rushes.client.bins import BinCalls
from rushes.client.calls import as_text
from rushes.client.concepts import ConceptCalls
from rushes.client.detectors import DetectorCalls
from rushes.client.editing import EditingCalls
from rushes.client.enrichment import EnrichmentCalls
from rushes.client.exports import ExportCalls
from rushes.client.library import Lane, LibraryCalls, Profile, SortBy, State
from rushes.client.live import LiveCalls
from rushes.client.people import PeopleCalls
from rushes.client.programmes import ProgrammeCalls
from rushes.client.search import SearchCalls, Unit, mark
from rushes.client.sounds import SoundCalls
from rushes.connection import Connection
from rushes.v1.bins_pb2 import BinClip
from rushes.v1.detectors_pb2 import Kit, Label, View
from rushes.v1.exports_pb2 import Clip, SuiteOptions
from rushes.v1.video_pb2 import Box, Filter, Metadata, Rights

__all__ = [
    "BinClip",
    "Box",
    "Client",
    "Clip",
    "Filter",
    "Kit",
    "Label",
    "Lane",
    "Metadata",
    "Profile",
    "Rights",
    "SortBy",
    "State",
    "SuiteOptions",
    "Unit",
    "View",
    "as_text",
    "mark",
]


class Client(
    LibraryCalls,
    SearchCalls,
    ExportCalls,
    BinCalls,
    EditingCalls,
    EnrichmentCalls,
    ConceptCalls,
    DetectorCalls,
    ProgrammeCalls,
    PeopleCalls,
    SoundCalls,
    ArchiveCalls,
    LiveCalls,
    AccessCalls,
):
    """Talks to `rushes serve`.

    with Client("localhost:50051") as rushes:
        video = rushes.upload("news.mp4").video
        rushes.wait(video.id)
        for hit in rushes.search("a reporter in the rain", limit=5):
            print(hit.path, hit.timecode)
    """

    def __init__(
        self, address: str = "localhost:50051", *, token: str = "", tls: bool | Path = False, author: str = ""
    ) -> None:
        """`tls` is True to trust the system's certificate authorities, or a file of others to trust.

        Changes are signed with `author`, or else with the user's login name.
        """
        super().__init__(Connection(address, token, tls, author or os.environ.get("USER", "")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()
