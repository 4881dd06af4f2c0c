"""Says how a video can be played, and reads its proxy."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rushes.errors import InvalidArgumentError, MediaAwayError, NotFoundError
from rushes.store.catalog.records import WHOLE, State, Video
from rushes.types.recordings import PREVIEW_SECONDS, RecordingState
from rushes.v1.library_pb2 import ReadProxyRequest
from rushes.v1.video_pb2 import Playback
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live.stored import live_run_of
from rushes_services.pipeline.masters import NO_MEDIA
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import PROXY
from rushes_services.wire import messages

_PIECE_BYTES = 2**20
_SPARE_SECONDS = 0.1

_WHY_NO_PROXY = {
    Playback.SOURCE_NONE: "Videos get one when they are indexed with the full profile, and `proxies` is not none.",
    Playback.SOURCE_PENDING: "It is still being indexed.",
    Playback.SOURCE_ORIGINAL: "Browsers play the file itself. For one anyway, set proxies=all and reindex.",
}


def playback(app: AppContext, video: Video) -> Playback:
    if live_run_of(video) and video.serving:
        pieces = pieces_of(video)
        return Playback(
            source=Playback.SOURCE_LIVE, media_type="video/mp4", piece_seconds=PREVIEW_SECONDS, pieces=pieces
        )
    return _describe(app, video, _proxy_outputs(app, video))


def pieces_of(video: Video) -> int:
    """Return how many pieces of a recording's preview can be made. Each needs a little of the next one's sound."""
    if video.recording is None:
        return 0
    arrived = video.recording.arrived
    if video.recording.state is RecordingState.RECORDING:
        return max(math.floor((arrived - _SPARE_SECONDS) / PREVIEW_SECONDS), 0)
    return math.ceil((arrived - 0.05) / PREVIEW_SECONDS)


def _describe(app: AppContext, video: Video, outputs: Outputs | None) -> Playback:
    if outputs:
        product = outputs.read(PROXY, WHOLE)
        if product.proxy_size:
            path = app.blobs.locate(outputs.proxy_key)
            return Playback(
                source=Playback.SOURCE_PROXY,
                media_type=product.media_type,
                path=path,
                size_bytes=product.proxy_size,
                reason=product.reason,
                sound_tracks=[messages.sound_track(sound.track, sound.size) for sound in product.sounds],
            )
        if product.media_type:
            return _original(app, video, product.media_type)
    elif video.run.state is State.INDEXING and PROXY.name in video.run.folders:
        return Playback(source=Playback.SOURCE_PENDING)
    elif not video.has_media:
        return Playback(source=Playback.SOURCE_NONE, reason=NO_MEDIA)
    elif PROXY.name in video.run.stopped:
        return Playback(source=Playback.SOURCE_NONE, reason=video.run.notes[PROXY.name].reason)
    return Playback(source=Playback.SOURCE_NONE)


def _original(app: AppContext, video: Video, media_type: str) -> Playback:
    try:
        with app.masters.for_request(video.id) as file:
            path = file.path
    except MediaAwayError as error:
        return Playback(source=Playback.SOURCE_NONE, reason=f"its file is away: {error}")
    return Playback(source=Playback.SOURCE_ORIGINAL, media_type=media_type, path=path, size_bytes=video.size)


def read_proxy(app: AppContext, video: Video, request: ReadProxyRequest) -> Iterator[bytes]:
    offset, limit, track = request.offset, request.limit, request.sound_track
    outputs = _proxy_outputs(app, video)
    media = _describe(app, video, outputs)
    readable = media.source == Playback.SOURCE_PROXY or (
        request.or_original and media.source == Playback.SOURCE_ORIGINAL
    )
    if outputs is None or not readable:
        cause = (
            f"it cannot be played: {media.reason}"
            if media.reason
            else f"it has no proxy. {_WHY_NO_PROXY[media.source]}"
        )
        raise NotFoundError(messages.naming(video.sources[0].path or video.name, cause))
    if track and not 0 < track < len(media.sound_tracks):
        raise NotFoundError(messages.naming(video.sources[0].path, f"its proxy has no further sound track {track}."))
    size = media.sound_tracks[track].size_bytes if track else media.size_bytes
    if not 0 <= offset <= size or limit < 0:
        raise InvalidArgumentError(f"The offset must be from 0 to {size}, and the limit at least 0.")
    end = min(offset + (limit or size), size)
    pieces = ((start, min(start + _PIECE_BYTES, end)) for start in range(offset, end, _PIECE_BYTES))
    if media.source == Playback.SOURCE_ORIGINAL:
        with app.masters.for_request(video.id) as file, file.open() as stream:
            stream.seek(offset)
            yield from (stream.read(last - first) for first, last in pieces)
        return
    key = outputs.sound_key(track) if track else outputs.proxy_key
    try:
        yield from (app.blobs.get_range(key, *piece) for piece in pieces)
    except FileNotFoundError:
        raise NotFoundError("The video has just been deleted or indexed again.") from None


def _proxy_outputs(app: AppContext, video: Video) -> Outputs | None:
    for run in filter(None, (video.serving, video.run)):
        if PROXY.name in run.folders and app.catalog.runs.chunks_done(run, PROXY.name):
            return Outputs(app.blobs, run)
    if fallback := video.run.fallbacks.get(PROXY.name):
        return Outputs(app.blobs, replace(video.run, folders={PROXY.name: fallback.folder}))
    return None
