"""Runs the stage that splits speech into turns, and groups them by voice."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rushes.voices.diarization import diarize
from rushes.voices.encoder import VoiceEncoder
from rushes.voices.recognition import MIN_SECONDS
from rushes.words.speech.finding import Block
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Turns
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.stages import VOICES
from rushes_services.pipeline.work import Result, Task
from rushes_services.speech.listening import Listener


class Voices:
    def __init__(self, app: AppContext, listener: Listener) -> None:
        self._app = app
        self._listener = listener
        self.load_model = Lazy(VoiceEncoder)  # not until someone speaks

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Turns]]:
        return (self._listener.hear(task, self._turns) for task in tasks)

    def _turns(self, task: Task, blocks: Iterator[Block]) -> Turns:
        spoken = (utterance for block in blocks for utterance in block.main_utterances)
        first = next(spoken, None)
        if first is None:
            return Turns()
        found = diarize(chain([first], spoken), self.load_model())
        long_enough = [voice for voice in found.voices if voice.seconds >= MIN_SECONDS]
        self._app.catalog.voices.keep(task.run.video_id, task.run.folders[VOICES.name], long_enough, found.turns)
        return Turns(tuple(found.turns))
