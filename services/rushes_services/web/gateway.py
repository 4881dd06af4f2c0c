"""Passes a browser's calls on to the gRPC server, with its token, so that they meet the same gate as any other."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cached_property, wraps
from typing import Any

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from rushes import errors
from rushes.connection import ANY_REPLY, AUTHOR, MAX_REQUEST_BYTES, TooLargeError, check_size
from rushes.status import from_rpc_error
from rushes.v1.editing_pb2 import GetSessionRequest

COOKIE = "rushes-viewing"
PROTOBUF = "application/x-protobuf"

_MAX_JSON_BYTES = 3 * MAX_REQUEST_BYTES  # JSON may spell a letter of two bytes with six.
_MAX_UNCHECKED_BYTES = 2**20  # of a body whose token has not been looked at
_STATUS = {
    errors.InvalidArgumentError: 400,
    errors.UnauthenticatedError: 401,
    errors.PermissionDeniedError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    TooLargeError: 413,
    errors.LimitError: 429,
    errors.UnavailableError: 503,
    errors.RushesError: 500,
}

Endpoint = Callable[[Request], Awaitable[Response]]


class Gateway:
    def __init__(self, address: str, services: frozenset[str]) -> None:
        """`services` are the names of those that browsers may call."""
        self._address, self._services = address, services

    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        """Made on first use, inside the server's event loop."""
        options = [ANY_REPLY, ("grpc.enable_http_proxy", 0)]
        return grpc.aio.insecure_channel(self._address, options)

    def method(self, name: str) -> MethodDescriptor:
        """By a name such as Library/GetVideo."""
        service, _, method = name.partition("/")
        if service in self._services:
            methods = descriptor_pool.Default().FindServiceByName(f"rushes.v1.{service}").methods_by_name
            if method in methods:
                found: MethodDescriptor = methods[method]
                return found
        raise errors.NotFoundError(f"The API has no call {name[:100]!r}.")

    async def call(self, request: Request, name: str, *messages: Message | AsyncIterator[Message]) -> Any:
        """The one answer."""
        (answer,) = [one async for one in self.stream(request, name, *messages)]
        return answer

    async def stream(
        self, request: Request, name: str, *messages: Message | AsyncIterator[Message]
    ) -> AsyncIterator[Any]:
        """On the wire every kind of call is a stream each way."""
        method = self.method(name)
        answers = message_factory.GetMessageClass(method.output_type).FromString
        channel: Any = self._channel
        call = channel.stream_stream(f"/rushes.v1.{name}", lambda one: one.SerializeToString(), answers)(
            _each(messages), metadata=_credentials(request)
        )
        try:
            async for answer in call:
                yield answer
        except grpc.aio.AioRpcError as error:
            raise from_rpc_error(error, self._address) from None
        finally:
            call.cancel()

    async def any_call(self, request: Request) -> Response:
        """One message in and one out, as JSON or as protobuf."""
        method = self.method(name := request.path_params["name"])
        if method.server_streaming:
            raise errors.InvalidArgumentError(f"{name} sends a stream. Call it over gRPC.")
        answer = await self.call(request, name, await self.body(request, name))
        if _is_protobuf(request):
            return Response(answer.SerializeToString(), media_type=PROTOBUF)
        return Response(await run_in_threadpool(json_format.MessageToJson, answer), media_type="application/json")

    async def body(self, request: Request, name: str) -> Message:
        """Return the request's body as the message that the call takes."""
        message = message_factory.GetMessageClass(self.method(name).input_type)()
        data = await self._read(request, MAX_REQUEST_BYTES if _is_protobuf(request) else _MAX_JSON_BYTES)
        try:
            if _is_protobuf(request):
                message.ParseFromString(data)
            else:
                await run_in_threadpool(json_format.Parse, data or b"{}", message)
        except (json_format.ParseError, DecodeError, UnicodeError, RecursionError) as error:
            raise errors.InvalidArgumentError(
                f"The request is not a {message.DESCRIPTOR.name}: {error!a:.300}"
            ) from None
        check_size(message)
        return message

    async def _read(self, request: Request, max_bytes: int) -> bytes:
        """Return the body. Only a caller whom the server knows can make it hold a large one."""
        data, admitted = bytearray(), False
        async for piece in request.stream():
            data += piece
            if len(data) > max_bytes:
                raise TooLargeError
            if len(data) > _MAX_UNCHECKED_BYTES and not admitted:
                await self.call(request, "Editing/GetSession", GetSessionRequest())
                admitted = True
        return bytes(data)


def explained(endpoint: Endpoint) -> Endpoint:
    """Answers a RushesError with its status, reason and message."""

    @wraps(endpoint)
    async def answer(request: Request) -> Response:
        try:
            return await endpoint(request)
        except ClientDisconnect:
            return Response(status_code=400)
        except errors.RushesError as error:
            status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
            return JSONResponse({"reason": error.reason, "message": str(error)}, status)

    return answer


def _is_protobuf(request: Request) -> bool:
    return request.headers.get("content-type") == PROTOBUF


def _credentials(request: Request) -> tuple[tuple[str, str], ...]:
    """A picture or a video cannot send a header, so those have the cookie."""
    cookie = request.cookies.get(COOKIE) if request.method != "POST" else None
    token = request.headers.get("authorization") or (cookie and f"Bearer {cookie}")
    sent = {"authorization": token, AUTHOR: request.headers.get(AUTHOR)}
    return tuple((name, value) for name, value in sent.items() if value and value.isascii() and value.isprintable())


async def _each(messages: tuple[Message | AsyncIterator[Message], ...]) -> AsyncIterator[Message]:
    for message in messages:
        if isinstance(message, Message):
            yield message
        else:
            async for one in message:
                yield one
