"""Reads sound and subtitles in a process of its own."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from rushes.errors import InvalidArgumentError
from rushes.media.channels import channels
from rushes.media.live.reading import open_segments, sound_between
from rushes.media.opening import open_recording
from rushes.media.soundtrack import tracks_in
from rushes.media.video import Video
from rushes.store.catalog.records import SubtitleFile
from rushes.words.speech.finding import RATE, blocks
from rushes.words.subtitles import files
from rushes.words.subtitles.embedded import embedded
from rushes_services.pipeline.products import Annotations
from rushes_services.platform.child_processes import serve
from rushes_services.speech.protocol import Event, Listen, ListenLive, ReadFiles, Request


def answer(request: Request, send: Callable[[Event], None]) -> None:
    if isinstance(request, ReadFiles):
        for file in request.files:
            send(_read(file, request))
        return
    if isinstance(request, ListenLive):
        _listen_live(request, send)
        return
    with open_recording(request.file) as media:
        if isinstance(media, Video) and isinstance(request, Listen):
            for block in blocks(channels(media, RATE, request.duration), tracks_in(media)):
                send(block)
        elif isinstance(media, Video):
            tracks, warnings = embedded(media)
            send(Annotations(tuple(tracks)))
            send(Annotations(warnings=tuple(warnings)))


def _listen_live(request: ListenLive, send: Callable[[Event], None]) -> None:
    with open_segments(request.segments.contents(), request.segments.origin, request.segments.info) as video:
        sound = sound_between(video, RATE, request.start, request.end)
        for block in blocks([sound], tracks_in(video)):
            utterances = [replace(each, start=request.start + each.start) for each in block.utterances]
            send(replace(block, utterances=utterances))


def _read(file: SubtitleFile, request: ReadFiles) -> Annotations:
    doubts: list[str] = []
    try:
        if file.problem:
            raise InvalidArgumentError(file.problem)
        video_name = PurePath(file.beside or request.video_path).name
        track = files.read(file.data, file.name, request.info, video_name, doubts.append, request.encoding)
    except InvalidArgumentError as error:
        return Annotations(warnings=(f"The subtitles {file.name} were not read: {error}",))
    warnings = tuple(f"The subtitles {file.name} may have wrong letters: {doubt}" for doubt in doubts)
    return Annotations((track,) if track else (), warnings)


if __name__ == "__main__":
    serve(answer)
