from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain

import grpc

from rushes.errors import InvalidArgumentError, ModelError
from rushes.features.checkpoint import download
from rushes.store.catalog.records import Profile
from rushes.types.annotations import Track
from rushes.types.ranges import TimeRange
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, Block, Utterance
from rushes.words.speech.transcriber import Transcriber
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.service import Lazy, PeriodicTask, Service
from rushes_services.pipeline.stages import CAPTIONS, SOUNDS, SPEECH, SPELLING, SUBTITLES, VOICES
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.platform.callers import check_still_wanted
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.speech.following import LiveListener, SpeakerFollower, SpeechFollower
from rushes_services.speech.listening import Listener
from rushes_services.speech.protocol import Event, Listen, Request
from rushes_services.speech.sounds import Sounds
from rushes_services.speech.spelling import Spelling
from rushes_services.speech.subtitles import Captions, Subtitles
from rushes_services.speech.voices import Voices
from rushes_services.wire import annotations
from rushes_services.wire.named_files import named_file

MAX_SECONDS = 86400  # of a file that Transcribe is given


class Speech(stages_pb2_grpc.SpeechServicer):
    def __init__(self, app: AppContext, listener: Listener) -> None:
        self._app, self._settings, self._listener = app, app.settings, listener
        self._transcriber = Lazy(self._load)  # not until someone speaks

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return map(self._transcribe, tasks)

    def load_model(self) -> None:
        """With speech turned off there is nothing to wait for, since the next run will not have this stage."""
        if self._settings.speech_model != "none":
            self._transcriber()

    def Transcribe(
        self, request: stages_pb2.TranscribeRequest, context: grpc.ServicerContext
    ) -> stages_pb2.LinesResponse:
        checkpoint = partial(check_still_wanted, context)
        if self._settings.speech_model == "none":
            raise InvalidArgumentError("The server's speech_model is none.")
        with (
            named_file(self._app, request.uri) as file,
            closing(self._listener.decoded(Listen(file, MAX_SECONDS), checkpoint)) as blocks,
        ):
            tracks, _ = self.listen(blocks, checkpoint)
        return stages_pb2.LinesResponse(lines=annotations.lines(tracks))

    def _transcribe(self, task: Task) -> Result[Annotations]:
        info = task.run.info
        assert info is not None
        if self._settings.speech_model == "none":  # The run began before speech was turned off.
            raise ModelError("speech_model is none.")
        with closing(self._listener.blocks(task)) as blocks:
            tracks, unheard = self.listen(blocks, task.checkpoint)
        if not unheard:
            return Result(task, Annotations(tuple(tracks)))
        seconds = max(sum(end - start for start, end in unheard), 1)
        first = info.timecode.at(unheard[0][0])
        warning = f"{seconds:.0f} s of its speech could not be made out, first at {first}. Try a larger model."
        return Result(task, Annotations(tuple(tracks)), warnings=(warning,))

    def listen(self, blocks: Iterable[Block], checkpoint: Callable[[], None]) -> tuple[list[Track], list[TimeRange]]:
        """Return the transcript, and the ranges of speech that gave no words."""
        spoken = (_counted(utterance) for block in blocks for utterance in block.utterances)
        first = next(spoken, None)
        if first is None:
            return [], []
        return self._transcriber().transcribe(chain([first], spoken), self._settings.speech_languages, checkpoint)

    def _load(self) -> Transcriber:
        settings = self._settings
        whisper = download(models.chosen(settings.speech_model, settings.device), models.FILES)
        european = models.chosen_european(
            settings.european_speech_model, settings.speech_model, settings.device, settings.speech_languages
        )
        parakeet = None if european == "none" else download(european, models.PARAKEET_FILES)
        return Transcriber(whisper, settings.device, parakeet)


def _counted(utterance: Utterance) -> Utterance:
    metrics.SPEECH_SECONDS.inc(len(utterance.samples) / RATE)
    return utterance


def build(app: AppContext) -> Service:
    children = ChildProcesses[Request, Event](f"{__package__}.child", hung_after=1500, max_idle=app.workers)
    listener = Listener(app, children)
    speech, voices = Speech(app, listener), Voices(app, listener)
    live_children = ChildProcesses[Request, Event](f"{__package__}.live_child")
    live_listener = LiveListener(app, live_children)
    speakers = SpeakerFollower(app, live_listener, voices.load_model)
    has_tried = False

    def warm_up_for_channels() -> None:
        """Loading the models takes longer than the first words may wait. If it fails, the stage will say why."""
        nonlocal has_tried
        if not has_tried and any(channel.profile is Profile.FULL for channel in app.catalog.channels.all()):
            has_tried = True
            with suppress(ModelError):
                speech.load_model()

    def close() -> None:
        children.close()
        live_children.close()

    return Service(
        servicers=[speech],
        workers={
            SPEECH: speech,
            SUBTITLES: Subtitles(app, children),
            CAPTIONS: Captions(app, children),
            SPELLING: Spelling(app),
            VOICES: voices,
            SOUNDS: Sounds(app, listener),
        },
        followers={SPEECH: SpeechFollower(live_listener, speech.listen), VOICES: speakers},
        periodic_tasks=[
            PeriodicTask("idle-voices", 30, speakers.sessions.drop_idle),
            PeriodicTask("speech-for-channels", 10, warm_up_for_channels, needs_a_server=True),
        ],
        close=close,
    )
