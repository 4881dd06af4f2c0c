"""Holds what all of the client's calls share."""

import os
from collections.abc import Callable, Iterator
from typing import BinaryIO, Protocol, TypeVar

from rushes.connection import Connection

Name = str | os.PathLike[str]  # a video's id, or a path that was indexed

PAGE_SIZE = 1000

_PIECE_BYTES = 2**20


class _PagedRequest(Protocol):
    page_token: str


class _PagedResponse(Protocol):
    next_page_token: str


Request = TypeVar("Request", bound=_PagedRequest)
Response = TypeVar("Response", bound=_PagedResponse)


class Calls:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._calling = connection, connection.calling

    def _pages(self, call: Callable[[Request], Response], request: Request) -> Iterator[Response]:
        while True:
            with self._calling():
                page = call(request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token


def as_text(name: Name) -> str:
    """Return a name as text that protobuf accepts. Bytes that are not UTF-8 are spelt out as the server spells them."""
    return os.fsencode(name if isinstance(name, str) else os.path.normpath(name)).decode(errors="backslashreplace")


def pieces(file: BinaryIO) -> Iterator[bytes]:
    """Yield a file in pieces until it ends or is closed, since gRPC's reading thread may outlive the call."""
    while not file.closed and (piece := file.read(_PIECE_BYTES)):
        yield piece
