"""Serves the routes that carry files: pictures, video, uploads and exports."""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any
from urllib.parse import quote

from google.protobuf import message_factory
from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.v1 import enrichment_pb2, library_pb2, live_pb2
from rushes_services.web.gateway import JSON, Gateway, encoded
from rushes_services.web.uploads import UploadRoute, fill_in

_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_MAX_RANGE_BYTES = 8 * 2**20  # A paused player would otherwise hold one of the server's streams for ever.
_PIECE_BYTES = 2**20
# With Vary, a browser shows nothing from its cache to whoever comes after the user has signed out.
_CACHE_HEADERS = {"Cache-Control": "private, max-age=86400, immutable", "Vary": "Cookie, Authorization"}


class Transfers:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def keyframe(self, request: Request) -> Response:
        call_request = library_pb2.GetKeyframeRequest(name=request.path_params["name"])
        answer = await self._gateway.call(request, "Library/GetKeyframe", call_request)
        return Response(answer.jpeg, headers=_CACHE_HEADERS, media_type="image/jpeg")

    async def still(self, request: Request) -> Response:
        call_request = library_pb2.GetKeyframeRequest(**request.path_params)
        answer = await self._gateway.call(request, "Library/GetKeyframe", call_request)
        return Response(answer.jpeg, media_type="image/jpeg")

    async def preview(self, request: Request) -> Response:
        video, piece = request.path_params["video"], min(request.path_params["piece"], 2**31 - 1)
        answer = await self._gateway.call(
            request, "Live/GetPreview", live_pb2.GetPreviewRequest(video=video, piece=piece)
        )
        return Response(answer.data, media_type="video/mp4")

    async def picture(self, request: Request) -> Response:
        call_request = enrichment_pb2.GetPictureRequest(
            **{name: request.query_params.get(name, "") for name in ("provider", "picture")}
        )
        answer = await self._gateway.call(request, "Enrichment/GetPicture", call_request)
        return Response(answer.data, headers=_CACHE_HEADERS, media_type=answer.media_type)

    async def video(self, request: Request) -> Response:
        """Answer with a range of what a browser can play, or of one of its further sound tracks."""
        video, track = request.path_params["video"], request.path_params.get("track", 0)
        playback = await self._gateway.call(request, "Library/GetPlayback", library_pb2.GetPlaybackRequest(video=video))
        if track and track >= len(playback.sound_tracks):
            raise NotFoundError("The video has no such sound track.")
        if not (size := playback.sound_tracks[track].size_bytes if track else playback.size_bytes):
            raise NotFoundError("The video has nothing that a browser can play.")
        start, end, status, headers = 0, size, 200, {"Accept-Ranges": "bytes"}
        if (byte_range := _RANGE.fullmatch(request.headers.get("range", ""))) and any(byte_range.groups()):
            start = int(byte_range[1]) if byte_range[1] else max(size - int(byte_range[2]), 0)
            end = min(int(byte_range[2]) + 1 if all(byte_range.groups()) else start + _MAX_RANGE_BYTES, size)
            if start >= end:
                return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
            status, headers["Content-Range"] = 206, f"bytes {start}-{end - 1}/{size}"
        read = library_pb2.ReadProxyRequest(
            video=video, offset=start, limit=end - start, or_original=True, sound_track=track
        )
        headers |= {"Content-Length": str(end - start), "Content-Type": "audio/mp4" if track else playback.media_type}
        return await _streamed(self._gateway.stream(request, "Library/ReadProxy", read), lambda _: headers, status)

    async def export(self, request: Request) -> Response:
        def headers(first: Any) -> dict[str, str]:
            name = f"attachment; filename*=UTF-8''{quote(first.file_name, safe='')}"
            return {"Content-Type": first.media_type, "Content-Disposition": name}

        call_request = await self._gateway.body(request, "Exports/Export")
        return await _streamed(self._gateway.stream(request, "Exports/Export", call_request), headers)

    async def upload(self, route: UploadRoute, request: Request) -> Response:
        message_class: Any = message_factory.GetMessageClass(self._gateway.method(route.call).input_type)
        first = message_class()
        header = getattr(first, route.header) if route.header else first
        fill_in(header, request.query_params.multi_items())
        header.SetInParent()
        if isinstance(header, library_pb2.UploadHeader):
            header.size_bytes = _content_length(request)

        async def messages() -> AsyncIterator[Message]:
            yield first
            async for piece in request.stream():
                for offset in range(0, len(piece), _PIECE_BYTES):
                    yield message_class(data=piece[offset : offset + _PIECE_BYTES])

        answer = await self._gateway.upload(request, route.call, messages())
        return await encoded(answer, as_json=JSON in request.headers.get("accept", ""))


def _content_length(request: Request) -> int:
    size = request.headers.get("content-length", "")
    if not (size.isdecimal() and len(size) < 18):
        raise InvalidArgumentError("An upload needs a Content-Length.")
    return int(size)


async def _streamed(
    answers: AsyncIterator[Any], headers: Callable[[Any], Mapping[str, str]], status: int = 200
) -> Response:
    """Return a streamed response. The first piece is awaited here, so that a refusal can still have its own status."""
    first = await anext(answers)

    async def pieces() -> AsyncIterator[bytes]:
        yield first.data
        async for answer in answers:
            yield answer.data

    return StreamingResponse(pieces(), status, headers(first))
