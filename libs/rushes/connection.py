"""Opens a gRPC channel to a Rushes server, and sends a token with each call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import grpc
from google.protobuf.message import Message

from rushes.errors import LimitError
from rushes.status import from_rpc_error

AUTHOR = "rushes-author"  # the header in which a caller may give a name
CLIENT = "rushes-client"  # the header in which a browser gives a random id of its own

MAX_REQUEST_BYTES = 32 * 2**20  # room for eight pictures of 3 MiB, or for a subtitle file of 16 MiB
# Each call limits its own reply, in items. A limit in bytes could only refuse what the caller was allowed to ask for.
ANY_REPLY = ("grpc.max_receive_message_length", -1)

_OPTIONS = (
    ANY_REPLY,
    ("grpc.enable_http_proxy", 0),  # A proxy meant for the web would get the token.
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),  # A pod that is replaced has a new address.
    ("grpc.lb_policy_name", "round_robin"),
)


class TooLargeError(LimitError):
    """A request has more bytes than any call takes."""

    def __init__(self) -> None:
        super().__init__(f"The request is past the limit of {MAX_REQUEST_BYTES // 2**20} MiB. Send it in parts.")


def check_size(request: Message) -> None:
    """Raise TooLargeError for a request that the server's transport would drop before Rushes could explain why."""
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise TooLargeError


class Connection:
    """A channel to one server. With `tls`, that is checked against the system's authorities, or a file of them."""

    def __init__(self, address: str, token: str = "", tls: bool | Path = False, author: str = "") -> None:
        self.address = address
        if tls:
            trusted = grpc.ssl_channel_credentials(tls.read_bytes() if isinstance(tls, Path) else None)
            channel = grpc.secure_channel(address, trusted, _OPTIONS)
        else:
            channel = grpc.insecure_channel(address, _OPTIONS)
        sent = {"authorization": token and f"Bearer {token}", AUTHOR: quote(author, errors="replace")}
        metadata = tuple((name, value) for name, value in sent.items() if value)
        self.channel = grpc.intercept_channel(channel, _Outgoing(metadata))

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Turn the gRPC errors that are raised inside the block into RushesError."""
        try:
            yield
        except grpc.RpcError as error:
            raise from_rpc_error(error, self.address) from None

    def close(self) -> None:
        self.channel.close()


class _Outgoing(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor, grpc.StreamUnaryClientInterceptor):
    """Checks a request's size, and adds the token: gRPC's own call credentials refuse to travel without TLS."""

    def __init__(self, metadata: tuple[tuple[str, str], ...]) -> None:
        self._metadata = metadata

    def _intercept(self, continuation: Callable[..., Any], details: Any, request: Any) -> Any:
        if isinstance(request, Message):  # The client's streams are sent in small pieces.
            check_size(request)
        return continuation(details._replace(metadata=self._metadata or details.metadata), request)

    intercept_unary_unary = intercept_unary_stream = intercept_stream_unary = _intercept  # type: ignore[assignment]
