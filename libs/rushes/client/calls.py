"""What all of the client's calls share."""

import os
from collections.abc import Callable, Iterator
from typing import BinaryIO, Protocol, TypeVar

from rushes.connection import Connection

Name = str | os.PathLike[str]  # a video's id, or a path that was indexed

PAGE = 1000

_PIECE = 2**20  # bytes


class _Paged(Protocol):
    page_token: str


class _Page(Protocol):
    next_page_token: str


Request = TypeVar("Request", bound=_Paged)
Response = TypeVar("Response", bound=_Page)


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
    """Text that protobuf accepts: bytes that are not UTF-8 are spelt out, as the server spells them."""
    return os.fsencode(name if isinstance(name, str) else os.path.normpath(name)).decode(errors="backslashreplace")


def pieces(file: BinaryIO) -> Iterator[bytes]:
    """gRPC reads these on a thread of its own, which may outlive the call and the file."""
    while not file.closed and (piece := file.read(_PIECE)):
        yield piece
