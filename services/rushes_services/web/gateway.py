"""Passes a browser's calls on to the gRPC server, with its token, so that they meet the same checks as any other."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from functools import cached_property, wraps
from typing import Any

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from rushes import errors
from rushes.connection import ANY_REPLY, AUTHOR, CLIENT, MAX_REQUEST_BYTES, TooLargeError, check_size
from rushes.status import RETRY_SECONDS, from_rpc_error
from rushes_services.platform.access import Access
from rushes_services.platform.outages import as_outage

COOKIE = "rushes-viewing"
JSON, JSON_LINES = "application/json", "application/jsonl"
PROTOBUF = "application/x-protobuf"

_MAX_JSON_BYTES = 3 * MAX_REQUEST_BYTES  # JSON may spell a letter of two bytes with six.
_MAX_SIGN_IN_BYTES = 2**16  # Anybody may send these.
_REFUSAL_SECONDS = 1  # for which a stream's status waits on its first answer, which may be hours away
_CHANNEL_OPTIONS = (ANY_REPLY, ("grpc.enable_http_proxy", 0))
_STATUS = {
    errors.InvalidArgumentError: 400,
    errors.UnauthenticatedError: 401,
    errors.PermissionDeniedError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.BusyError: 429,
    errors.LimitError: 413,
    errors.UnavailableError: 503,
    errors.RushesError: 500,
}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(RETRY_SECONDS)}}

Endpoint = Callable[[Request], Awaitable[Response]]


class Gateway:
    def __init__(self, address: str, services: frozenset[str], access: Access) -> None:
        """Take the gRPC server's address, and the names of the services that browsers may call."""
        self._address, self._services, self._access = address, services, access
        # Uploads go by the blocking API. When a server refuses in the middle of a stream, asyncio's reports the write
        # that failed as an internal error, in place of the refusal.
        self._upload_channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)

    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        """Return the asyncio channel. It is made on first use, inside the server's event loop."""
        return grpc.aio.insecure_channel(self._address, _CHANNEL_OPTIONS)

    def guarded(self, endpoint: Endpoint) -> Endpoint:
        """Refuse a caller whom the server does not know, before any of the request is read or judged."""

        @wraps(endpoint)
        async def answer(request: Request) -> Response:
            await self._admit(request, "Editing/GetSession")  # Every known token may call it.
            return await endpoint(request)

        return explained(answer)

    def method(self, name: str) -> MethodDescriptor:
        """Return the method with a name such as Library/GetVideo."""
        service, _, method = name.partition("/")
        if service in self._services:
            methods = descriptor_pool.Default().FindServiceByName(f"rushes.v1.{service}").methods_by_name
            if method in methods:
                descriptor: MethodDescriptor = methods[method]
                return descriptor
        raise errors.NotFoundError(f"The API has no call {name[:100]!r}.")

    async def call(self, request: Request, name: str, message: Message) -> Any:
        """Return the one answer."""
        (answer,) = [answer async for answer in self.stream(request, name, message)]
        return answer

    async def stream(self, request: Request, name: str, message: Message) -> AsyncIterator[Any]:
        """Yield the answers. On the wire, a single answer is a stream of one."""
        channel: Any = self._channel
        call = channel.unary_stream(*self._signature(name))(message, metadata=_credentials(request))
        try:
            async for answer in call:
                yield answer
        except grpc.aio.AioRpcError as error:
            raise from_rpc_error(error, self._address) from None
        finally:
            call.cancel()

    async def upload(self, request: Request, name: str, messages: AsyncIterator[Message]) -> Any:
        """Send a stream of messages, and return the one answer. If the stream breaks, the call is cancelled."""
        await self._admit(request, name)
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        async def next_message() -> Message | None:
            try:
                return await anext(messages, None)
            except ClientDisconnect:
                call.cancel()  # Otherwise the server would take the part that came for the whole.
                return None

        def blocking() -> Iterator[Message]:
            while (message := asyncio.run_coroutine_threadsafe(next_message(), loop).result()) is not None:
                yield message

        def wake(_: object) -> None:
            with suppress(RuntimeError):  # The server has stopped, and its loop with it.
                loop.call_soon_threadsafe(ended.set)

        send = self._upload_channel.stream_unary(*self._signature(name))
        call = send.future(blocking(), metadata=_credentials(request))
        call.add_done_callback(wake)
        try:
            await ended.wait()
            return call.result()
        except grpc.FutureCancelledError:
            raise ClientDisconnect from None
        except grpc.RpcError as error:
            raise from_rpc_error(error, self._address) from None
        finally:
            call.cancel()

    async def any_call(self, request: Request, service: str = "") -> Response:
        """Answer a call that takes one message: with JSON or protobuf, or with a line of JSON for each of a stream."""
        method = self.method(name := service + request.path_params["name"])
        message = await self.body(request, name)
        if method.server_streaming:
            return await _json_lines(self.stream(request, name, message))
        return await encoded(await self.call(request, name, message), as_json=not _is_protobuf(request))

    async def body(self, request: Request, name: str) -> Message:
        """Return the request's body as the message that the call takes."""
        message = message_factory.GetMessageClass(self.method(name).input_type)()
        await self._admit(request, name)
        limit = MAX_REQUEST_BYTES if _is_protobuf(request) else _MAX_JSON_BYTES
        data = await _read(request, _MAX_SIGN_IN_BYTES if name.startswith("SignIn/") else limit)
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

    async def _admit(self, request: Request, name: str) -> None:
        """Refuse at once a caller whom the gRPC server would refuse."""
        authorization = dict(_credentials(request)).get("authorization", "")
        try:
            address = request.client.host if request.client else ""
            await run_in_threadpool(self._access.admit, name.partition("/")[2], authorization, address)
        except Exception as error:
            raise as_outage(error) or error from None

    def _signature(self, name: str) -> tuple[str, Callable[[Message], bytes], Callable[[bytes], Message]]:
        """Return a call's path, and the functions that write its requests and read its answers."""
        answer_class = message_factory.GetMessageClass(self.method(name).output_type)
        return f"/rushes.v1.{name}", lambda message: message.SerializeToString(), answer_class.FromString


async def encoded(answer: Message, *, as_json: bool) -> Response:
    if as_json:
        return Response(await run_in_threadpool(json_format.MessageToJson, answer), media_type=JSON)
    return Response(answer.SerializeToString(), media_type=PROTOBUF)


async def _json_lines(answers: AsyncIterator[Message]) -> Response:
    """Answer with {"result": ...} for each message. A failure that comes too late for a status is an {"error": ...}."""
    first = asyncio.ensure_future(anext(answers, None))
    await asyncio.wait([first], timeout=_REFUSAL_SECONDS)
    if first.done():
        first.result()  # which raises a refusal

    async def lines() -> AsyncIterator[str]:
        try:
            answer = await first
            while answer is not None:
                yield json.dumps({"result": json_format.MessageToDict(answer)}) + "\n"
                answer = await anext(answers, None)
        except errors.RushesError as error:
            yield json.dumps({"error": _refusal(error)}) + "\n"

    return StreamingResponse(lines(), media_type=JSON_LINES)


def _refusal(error: errors.RushesError) -> dict[str, str]:
    refusal = {"reason": error.reason, "message": str(error)}
    return refusal | {"appMessage": error.in_app} if error.in_app else refusal


async def _read(request: Request, max_bytes: int) -> bytes:
    data = bytearray()
    async for piece in request.stream():
        data += piece
        if len(data) > max_bytes:
            raise TooLargeError
    return bytes(data)


def explained(endpoint: Endpoint) -> Endpoint:
    """Wrap an endpoint, so that a RushesError is answered with its status, reason and message."""

    @wraps(endpoint)
    async def answer(request: Request) -> Response:
        try:
            return await endpoint(request)
        except ClientDisconnect:
            return Response(status_code=400)
        except errors.RushesError as error:
            status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
            return JSONResponse(_refusal(error), status, _HEADERS_BY_STATUS.get(status))

    return answer


def _is_protobuf(request: Request) -> bool:
    return request.headers.get("content-type") == PROTOBUF


def _credentials(request: Request) -> tuple[tuple[str, str], ...]:
    """Return the caller's token and name as gRPC metadata.

    A picture or a video cannot send a header, so those use the cookie.
    """
    cookie = request.cookies.get(COOKIE) if request.method != "POST" else None
    token = request.headers.get("authorization") or (cookie and f"Bearer {cookie}")
    sent = {"authorization": token, AUTHOR: request.headers.get(AUTHOR), CLIENT: request.headers.get(CLIENT)}
    return tuple((name, value) for name, value in sent.items() if value and value.isascii() and value.isprintable())
