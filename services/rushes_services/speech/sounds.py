"""Runs the stage that marks speech, music, silence and other sounds."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rushes.errors import ModelError
from rushes.features.checkpoint import download
from rushes.sounds import encoder
from rushes.sounds.finding import find_sounds
from rushes.types.annotations import Track
from rushes.types.speakers import SOUND_TRACK
from rushes.words.speech.finding import Block
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.sounds import write_embeddings
from rushes_services.pipeline.work import Result, Task
from rushes_services.speech.listening import Listener


class Sounds:
    def __init__(self, app: AppContext, listener: Listener) -> None:
        self._app = app
        self._listener = listener
        self._model = app.settings.sound_model
        self._encoder = Lazy(lambda: encoder.SoundEncoder(download(self._model, encoder.FILES)))

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return (self._listener.hear(task, self._sounds) for task in tasks)

    def load_model(self) -> None:
        """With sounds turned off there is nothing to wait for, since the next run will not have this stage."""
        if self._model != "none":
            self._encoder()

    def _sounds(self, task: Task, blocks: Iterator[Block]) -> Annotations:
        assert task.run.info is not None
        if self._model == "none":  # The run began before sounds were turned off.
            raise ModelError("sound_model is none.")
        first = next(blocks, None)
        if first is None:
            return Annotations()
        sounds, embeddings = find_sounds(chain([first], blocks), self._encoder(), task.run.info.duration)
        write_embeddings(self._app, task.run, embeddings)
        return Annotations((Track(SOUND_TRACK, tuple(sounds)),))
