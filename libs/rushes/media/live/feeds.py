"""Opens a feed: bytes that are still being made, or a stream at an address that an admin has given."""

import io
import shutil
import ssl
import subprocess
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import av
import httpx2
from av.container import InputContainer

from rushes.errors import BadMediaError
from rushes.media.header import SIZE_LIMIT
from rushes.media.pyav import ANY_TAGS
from rushes.media.raw_header import RawHeader

SILENCE_SECONDS = 5.0  # after which a stream is taken to have dropped out

_CONNECT_SECONDS = 20.0  # A picture must have come by then, and some encoders send a keyframe every ten.
_PLAYLIST_SILENCE_SECONDS = 30.0
_MAX_DOWNLOAD_BYTES = 2**28
_MAX_REDIRECTS = 5
_HEAD_BYTES = 2**17
# A file that is not finished has no index from which to tell when each picture is shown.
_OPTIONS = {"fflags": "+genpts", "skip_clear": "1", "resync_size": str(2**31 - 1), "analyzeduration": "12000000"}
_PROTOCOLS = {
    "udp": ("mpegts", "udp", {"fifo_size": "500000", "overrun_nonfatal": "1", "buffer_size": str(2**23)}),
    "rtmp": ("live_flv", "rtmp,tcp", {}),
    "rtmps": ("live_flv", "rtmps,tls,tcp", {}),
    "rtsp": ("rtsp", "rtsp,rtp,udp,tcp", {"rtsp_transport": "tcp"}),
    "rtsps": ("rtsp", "rtsps,rtp,tls,tcp", {"rtsp_transport": "tcp"}),
}
_LISTENING = {"rtmp": {"listen": "1"}, "rtsp": {"rtsp_flags": "listen", "listen_timeout": "20"}}

Opened = tuple[InputContainer, RawHeader]


class _Pipe:
    """A file that cannot seek, and that waits for its bytes. It remembers how it began."""

    def __init__(self, next_piece: Callable[[], bytes]) -> None:
        self._next_piece = next_piece
        self._piece = io.BytesIO()
        self._has_ended = False
        self.head = b""

    def read(self, size: int) -> bytes:
        while not (data := self._piece.read(size)) and not self._has_ended:
            piece = self._next_piece()
            self._piece, self._has_ended = io.BytesIO(piece), not piece
            self.head += piece[: _HEAD_BYTES - len(self.head)]
        return data


@contextmanager
def open_pipe(next_piece: Callable[[], bytes]) -> Iterator[Opened]:
    """Open the bytes that a function gives, until it gives none. They can make FFmpeg open nothing else."""
    pipe: Any = _Pipe(next_piece)
    options = {"format_whitelist": "mpegts,mxf,mov,matroska,flv,nut", "protocol_whitelist": "none"}
    try:
        container = _open(pipe, options)
    except av.FFmpegError as error:
        raise BadMediaError("it is not MPEG-TS, MXF or fragmented MP4.") from error
    with container:
        yield container, RawHeader.read(io.BytesIO(pipe.head))


@contextmanager
def open_stream(url: str, *, listen: bool = False, hosts: Collection[str] = ()) -> Iterator[Opened]:
    """Open a stream. Raise BadMediaError if it is not there; the message never has the URL, which may hold a key.

    With `listen`, wait at the address for a sender. A playlist may lead only to its own server, or to `hosts`.
    """
    scheme = urlsplit(url).scheme.lower()
    with ExitStack() as stack:
        try:
            if scheme == "srt":
                container, _ = stack.enter_context(_open_srt(url, listen))
            elif scheme in _PROTOCOLS:
                container = stack.enter_context(_open_directly(url, scheme, listen))
            else:
                container = stack.enter_context(_open_playlist(url, hosts))
        except av.FFmpegError as error:
            is_silent = isinstance(error, av.error.ExitError | av.error.TimeoutError)
            raise BadMediaError("nothing is being sent." if is_silent else f"{error.strerror}.") from None
        yield container, RawHeader(None, is_webm=False)


def _open_directly(url: str, scheme: str, listen: bool) -> InputContainer:
    kind, protocols, options = _PROTOCOLS[scheme]
    options = options | {"protocol_whitelist": protocols} | (_LISTENING.get(scheme, {}) if listen else {})
    if "tls" in protocols:
        options |= {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or ""}
    return _open(url, options, format=kind, timeout=(_CONNECT_SECONDS, SILENCE_SECONDS))


def _open(source: Any, options: Mapping[str, str], **more: Any) -> InputContainer:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The demuxer did not use")  # Every format is given a transport stream's.
        container: InputContainer = av.open(
            source, "r", options=SIZE_LIMIT, container_options={**_OPTIONS, **options}, **more, **ANY_TAGS
        )
    return container


@contextmanager
def _open_srt(url: str, listen: bool) -> Iterator[Opened]:
    """Have the program ffmpeg pass on an SRT stream's bytes, since the FFmpeg inside PyAV is built without SRT."""
    program = shutil.which("ffmpeg")
    if program is None:
        raise BadMediaError("SRT needs the program ffmpeg. Install it on the machine that records.")
    waits = ["-rw_timeout", f"{SILENCE_SECONDS * 1e6:.0f}"]
    waits += ["-mode", "listener", "-listen_timeout", f"{_CONNECT_SECONDS * 1e6:.0f}"] if listen else []
    source = ["-protocol_whitelist", "srt", "-f", "data", "-raw_packet_size", "65536", *waits, "-i", url]
    command = [program, "-nostdin", *source, "-map", "0", "-c", "copy", "-flush_packets", "1", "-f", "data", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0) as process:
        output = process.stdout
        assert output is not None
        try:
            first = [output.read(2**16)]
            if not first[0]:
                raise BadMediaError("nothing is being sent, or the passphrase is wrong, or this ffmpeg lacks SRT.")
            with open_pipe(lambda: first.pop() if first else output.read(2**16)) as opened:
                yield opened
        finally:
            process.kill()


@contextmanager
def _open_playlist(url: str, hosts: Collection[str]) -> Iterator[InputContainer]:
    """Open HLS. FFmpeg has no network of its own here: it asks for each file, and gets only those that are allowed."""
    options = {"live_start_index": "-1", "http_persistent": "0", "http_multiple": "0", "extension_picky": "0"}
    options |= {"protocol_whitelist": "none", "format_whitelist": "hls,mpegts,mov,aac,ac3,eac3,mp3,webvtt"}
    with httpx2.Client(timeout=SILENCE_SECONDS) as client:
        downloader = _Downloader(client, {urlsplit(url).netloc.rpartition("@")[2].lower(), *hosts})
        url, playlist = downloader.get(url)
        playlist.name = url  # type: ignore[misc]  # Its entries are relative to this.
        with _open(
            playlist, options, format="hls", timeout=_PLAYLIST_SILENCE_SECONDS, io_open=downloader.open
        ) as container:
            if container.duration:  # It would be recorded again at each connection.
                raise BadMediaError("its playlist has ended.")
            yield container


class _Downloader:
    def __init__(self, client: httpx2.Client, hosts: Collection[str]) -> None:
        self._client, self._hosts = client, hosts
        self._failure: BadMediaError | None = None

    def open(self, url: str, _flags: int, options: Mapping[str, str]) -> BinaryIO:
        """Give FFmpeg a file. After one failure it gets no more, or it would wait on the playlist for the next."""
        if self._failure:
            raise self._failure
        is_part = "end_offset" in options
        headers = {"Range": f"bytes={options['offset']}-{int(options['end_offset']) - 1}"} if is_part else {}
        try:
            return self.get(url, headers)[1]
        except BadMediaError as error:
            self._failure = error
            raise

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> tuple[str, BinaryIO]:
        """Return where a file was found, after any redirects, and its bytes."""
        for _ in range(_MAX_REDIRECTS):
            self._check(url)
            try:
                with self._client.stream("GET", url, headers=headers) as response:
                    if response.next_request is None:
                        return url, _body(response)
                    url = str(response.next_request.url)
            except httpx2.HTTPError as error:
                raise BadMediaError(f"its server cannot be reached ({type(error).__name__}).") from None
        raise BadMediaError("its server redirects too often.")

    def _check(self, url: str) -> None:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2].lower()
        if parts.scheme not in ("http", "https"):
            raise BadMediaError("its playlist is encrypted, or names something that is not on the web.")
        if host not in self._hosts:
            raise BadMediaError(f"it leads to the server {host[:100]!r}. To allow that, add it to the channel's hosts.")


def _body(response: httpx2.Response) -> BinaryIO:
    if not response.is_success:
        raise BadMediaError(f"its server answers {response.status_code}.")
    body = io.BytesIO()
    for piece in response.iter_bytes():
        if body.write(piece) and body.tell() > _MAX_DOWNLOAD_BYTES:
            raise BadMediaError("it is not an HLS playlist, or one of its segments is over 256 MiB.")
    body.seek(0)
    return body
