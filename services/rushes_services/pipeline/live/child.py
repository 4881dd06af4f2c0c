"""Cuts feeds into segments, and joins segments into masters, in a process of its own."""

from collections.abc import Callable

from rushes.media.live.feeds import open_pipe, open_stream
from rushes.media.live.joining import write_master
from rushes.media.live.reading import open_segments
from rushes.media.live.segmenter import segments
from rushes_services.pipeline.live.protocol import Connect, Event, Join, Request
from rushes_services.platform.child_processes import next_bytes, serve


def answer(request: Request, send: Callable[[Event], None]) -> None:
    if isinstance(request, Join):
        with open_segments(request.segments.contents(), request.segments.origin, request.segments.info) as video:
            write_master(video, request.on_air, send)
    elif isinstance(request, Connect):
        with open_stream(request.url, listen=request.listen, hosts=request.hosts) as (container, header):
            for event in segments(container, header, is_on_air=True, resumption=request.resumption):
                send(event)
    else:
        with open_pipe(next_bytes) as (container, header):
            for event in segments(container, header, is_on_air=False):
                send(event)


if __name__ == "__main__":
    serve(answer, is_live=True)
