"""Reads sound and subtitles in a process of its own."""

from collections.abc import Callable
from pathlib import PurePath

from rushes.errors import InvalidArgumentError
from rushes.media.channels import channels
from rushes.media.opening import open_recording
from rushes.media.soundtrack import tracks_in
from rushes.media.video import Video
from rushes.store.catalog.records import SubtitleFile
from rushes.words.speech.finding import RATE, blocks
from rushes.words.subtitles import files
from rushes.words.subtitles.embedded import embedded
from rushes_services.pipeline.products import Annotations
from rushes_services.platform.child_processes import serve
from rushes_services.speech.protocol import Event, Listen, ReadFiles, Request


def answer(request: Request, send: Callable[[Event], None]) -> None:
    if isinstance(request, ReadFiles):
        for file in request.files:
            send(_read(file, request))
        return
    with open_recording(request.file) as media:
        if isinstance(media, Video) and isinstance(request, Listen):
            for block in blocks(channels(media, RATE, request.duration), tracks_in(media)):
                send(block)
        elif isinstance(media, Video):
            tracks, warnings = embedded(media)
            send(Annotations(tuple(tracks)))
            send(Annotations(warnings=tuple(warnings)))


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
