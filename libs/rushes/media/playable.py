"""Decides whether web browsers can play a video as it is, and keep to its timing."""

from rushes.media import hdr
from rushes.media.video import Video

# For each container: the media type to serve it as, and the codecs that browsers know in it.
_BROWSER_FORMATS = {
    "mov,mp4,m4a,3gp,3g2,mj2": ("video/mp4", {"h264", "aac", "mp3"}),
    "matroska,webm": ("video/webm", {"vp8", "vp9", "opus", "vorbis"}),
}
_MAX_BIT_RATE = 40e6  # bits a second


def media_type(video: Video) -> str:
    return _BROWSER_FORMATS[video.container.format.name][0]


def obstacle(video: Video) -> str | None:
    """Return why a browser cannot play the video, or None if it can. This reads the first frame."""
    container = video.container
    if container.format.name not in _BROWSER_FORMATS:
        return f"its container is {container.format.long_name}"
    _, codecs = _BROWSER_FORMATS[container.format.name]
    for stream in (video.stream, *container.streams.audio):
        codec = stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"
        if codec not in codecs:
            return f"its {stream.type} is {codec}, in {container.format.long_name}"
    first = next(video.frames()).stored
    obstacles = {
        f"its pixels are {first.format.name}": first.format.name not in ("yuv420p", "yuvj420p"),
        "it is Matroska": media_type(video) == "video/webm" and not video.raw_header.is_webm,
        "it is interlaced": first.interlaced_frame,
        "it is HDR": first.color_trc in hdr.TRANSFERS,
        "it has several picture tracks": video.stream.index != container.streams.video[0].index,
        "it has several sound tracks": len(container.streams.audio) > 1,
        "it is in several files": len(video.demuxer.starts) > 1 or bool(video.sound_files),
        "its bit rate is too high to stream": (container.bit_rate or 0) > _MAX_BIT_RATE,
        "it has no index to seek by": not container.duration,
        # Browsers differ over which frames of such files they show, and when.
        "it has an edit list": any(entry.is_discard for entry in video.stream.index_entries),
        "its clock does not start at its first frame": abs(first.time or 0) > 0.002,
    }
    return next((reason for reason, applies in obstacles.items() if applies), None)
