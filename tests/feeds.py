"""Feeds: files as an encoder or a recorder would write them, and the segments that are cut from those."""

import io
import socket
import subprocess
from contextlib import contextmanager

from rushes.media.live.feeds import open_pipe
from rushes.media.live.segmenter import segments

# B-frames and open groups of pictures, as broadcast encoders make them. A group is longer than a segment.
BROADCAST = {"preset": "veryfast", "x264-params": "open-gop=1:keyint=60:scenecut=0"}


def cut(data, **options):
    """Returns the format and the segments of some bytes, which come in pieces of an awkward size."""
    file = io.BytesIO(data)
    with open_pipe(lambda: file.read(9973)) as (container, header):
        stream, *pieces = segments(container, header, **{"is_on_air": False} | options)
    return stream, pieces


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


@contextmanager
def sending(file, *output, rate=1, loops=0):
    """Sends a file as an encoder would, at `rate` times its own pace."""
    source = ["-readrate", str(rate), "-stream_loop", str(loops), "-i", str(file)]
    with subprocess.Popen(["ffmpeg", "-nostdin", "-v", "fatal", *source, "-c", "copy", *map(str, output)]) as sender:
        try:
            yield sender
        finally:
            sender.kill()


def free_udp_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
