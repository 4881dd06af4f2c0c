"""The speech service."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

import grpc

from rushes.errors import BadMediaError, InvalidArgumentError, UnavailableError
from rushes.features.checkpoint import download
from rushes.store.files import MediaFile
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words import rarity
from rushes.words.lines import Source, Track
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, Utterance
from rushes.words.speech.whisper import Whisper
from rushes.words.terms import terms
from rushes_services.runtime import messages, metrics
from rushes_services.runtime.children import Children
from rushes_services.runtime.masters import master, named_file
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.products import Text
from rushes_services.runtime.service import Lazy, Service
from rushes_services.runtime.topology import SPEECH
from rushes_services.runtime.wholes import whole
from rushes_services.runtime.work import Result, Task
from rushes_services.speech.events import Event, Listen, ReadFiles, ReadStreams, Request

_LONGEST = 86400  # seconds


class Speech(stages_pb2_grpc.SpeechServicer):
    def __init__(self, parts: Parts, children: Children[Request, Event]) -> None:
        self._parts, self._settings, self._children = parts, parts.settings, children
        self._whisper = Lazy(self._load)  # not until someone speaks

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Text]]:
        for task in tasks:
            text = self._text(task)
            for track in text.tracks:
                metrics.LINES.labels(track.source).inc(len(track.lines))
            yield Result(task, text)

    def Transcribe(
        self, request: stages_pb2.TranscribeRequest, context: grpc.ServicerContext
    ) -> stages_pb2.LinesResponse:
        def checkpoint() -> None:
            if not context.is_active():
                raise UnavailableError("The caller has gone.")

        if self._settings.speech_model == "none":
            raise InvalidArgumentError("The server's speech_model is none.")
        with named_file(self._parts, request.uri) as file:
            return stages_pb2.LinesResponse(lines=messages.lines(self._heard(file, _LONGEST, checkpoint), None))

    def _text(self, task: Task) -> Text:
        assert task.run.facts is not None
        video, facts = self._parts.catalog.videos.get(task.run.video_id), task.run.facts
        files, name = self._parts.catalog.subtitles.of(video.id), PurePath(video.sources[-1].path).name
        found = self._subtitles(ReadFiles(files, facts, name), task) if files else []
        try:
            with master(self._parts, video.id) as file:
                found += self._subtitles(ReadStreams(file), task)
                if self._settings.speech_model != "none" and not any(_is_full(t) for one in found for t in one.tracks):
                    found.append(Text(tuple(self._heard(file, facts.duration, task.checkpoint))))
        except BadMediaError as error:  # The master may be on tape by now.
            if before := whole(self._parts, video.serving, SPEECH):
                found.append(Text(tuple(track for track in before.tracks if not PurePath(track.name).suffix)))
            else:
                found.append(Text(warnings=(f"Its speech was not listened to: {error}",)))
        distinct: dict[object, Track] = {}
        for track in (track for one in found for track in one.tracks):
            distinct.setdefault(track.lines, track)
        return Text(tuple(map(_with_language, distinct.values())), tuple(w for one in found for w in one.warnings))

    def _subtitles(self, request: Request, task: Task) -> list[Text]:
        """Whatever they do to their reader, they never fail the video."""
        found: list[Text] = []
        try:
            found.extend(one for one in self._children.run(request, task.checkpoint) if isinstance(one, Text))
        except RuntimeError as error:
            found.append(Text(warnings=(f"Some subtitles were not read ({error}). Save them as SRT, or report it.",)))
        metrics.BAD_SUBTITLES.inc(sum(len(one.warnings) for one in found if not one.tracks))
        return found

    def _heard(self, file: MediaFile, duration: float, checkpoint: Callable[[], None]) -> list[Track]:
        with closing(self._children.run(Listen(file, duration), checkpoint)) as events:
            spoken = (_counted(one) for some in events if isinstance(some, list) for one in some)
            if (first := next(spoken, None)) is None:
                return []
            return self._whisper().tracks(chain([first], spoken), self._settings.speech_languages, checkpoint)

    def _load(self) -> Whisper:
        name = models.chosen(self._settings.speech_model, self._settings.device)
        return Whisper(download(name, models.FILES), self._settings.device)


def _counted(utterance: Utterance) -> Utterance:
    metrics.SPEECH_SECONDS.inc(len(utterance.samples) / RATE)
    return utterance


def _is_full(track: Track) -> bool:
    """Forced subtitles hold only what is said in another language."""
    return "forced" not in terms(track.name)


def _with_language(track: Track) -> Track:
    return replace(
        track, language=track.language or rarity.language_of(t for one in track.lines for t in terms(one.text))
    )


def build(parts: Parts) -> Service:
    children = Children[Request, Event](f"{__package__}.child", hung_after=1500)
    speech = Speech(parts, children)
    for source in (Source.SUBTITLE, Source.SPEECH):
        metrics.LINES.labels(source)
    return Service(
        servicers={"Speech": (stages_pb2_grpc.add_SpeechServicer_to_server, speech)},
        workers={SPEECH: speech},
        close=children.close,
    )
