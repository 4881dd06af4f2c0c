"""Embeds a video's passages for search by meaning. The stage `words` then puts them in the index."""

from collections.abc import Iterator, Sequence

from rushes.structure.meanings import embedded_passages
from rushes.types.meaning import EmbeddedPassages
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.stages import MEANING
from rushes_services.pipeline.work import Result, Task
from rushes_services.structure.memo import Memo
from rushes_services.structure.text_models import embedder


class Meaning:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def load_model(self) -> None:
        if self._app.settings.passage_model != "none":
            self._app.passage_encoder()

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[EmbeddedPassages]]:
        return (Result(task, self._embedded(task)) for task in tasks)

    def _embedded(self, task: Task) -> EmbeddedPassages:
        assert task.run.info is not None
        memo = Memo(self._app.blobs, task.run, MEANING)
        embed = embedder(self._app, memo, task.checkpoint)
        if embed is None:  # The run is from before it was turned off.
            return EmbeddedPassages()

        # This is read before the words, so that no passage passes for newer than it is.
        changes = self._app.catalog.refreshes.latest_changes(MEANING.name, [task.run.video_id])
        passages = tuple(embedded_passages(tracks_of(self._app, task.run), task.run.info.duration, embed))
        memo.save()
        return EmbeddedPassages(passages, self._app.settings.passage_model, changes.get(task.run.video_id, 0))
