"""Labels each shot with its size, from its keyframes' stored embeddings."""

from collections.abc import Iterator, Sequence

from rushes.errors import UnavailableError
from rushes.features.framing.shot_size import PROMPTS, ShotSizeClassifier, shipped_prompt_vectors
from rushes.store.catalog.records import WHOLE
from rushes.types.annotations import Annotation, Track
from rushes.types.arrays import Vectors
from rushes.types.framing import SIZE_TRACK
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.stages import DCNN, DECODE
from rushes_services.pipeline.work import Result, Task
from rushes_services.wire import messages

_TIMEOUT_SECONDS = 600  # The first call may have to wait for the model.


class ShotSizeWorker:
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._model = app.settings.model
        self._classifier = Lazy(self._make_classifier)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        for task in tasks:
            task.require_model(self._model)
            track = Track(SIZE_TRACK, tuple(self._annotate(task)))
            yield Result(task, Annotations((track,)))

    def _annotate(self, task: Task) -> Iterator[Annotation]:
        for number in sorted(self._app.catalog.runs.chunks_done(task.run, DECODE.name) - {WHOLE}):
            task.checkpoint()
            vectors = task.outputs.read(DCNN, number)
            for shot, rows in task.outputs.read(DECODE, number).rows():
                if shot.keyframes and (labelled := self._classifier().classify(vectors[rows])):
                    size, score = labelled
                    yield Annotation(shot.start, shot.end, size.value, score=score)

    def _make_classifier(self) -> ShotSizeClassifier:
        vectors = shipped_prompt_vectors(self._model)
        if vectors is None:
            vectors = self._embed_prompts()
        return ShotSizeClassifier(vectors, self._app.calibration.text.temperature)

    def _embed_prompts(self) -> Vectors:
        requests = [stages_pb2.MapTextRequest(text=prompt) for prompt in PROMPTS]
        with self._app.peers.call("mapper") as channel:
            mapper = stages_pb2_grpc.MapperStub(channel)
            replies = [mapper.MapText(request, timeout=_TIMEOUT_SECONDS) for request in requests]
        if others := {reply.model for reply in replies} - {self._model}:
            raise UnavailableError(f"The services have different models: {min(others)} and {self._model}.")
        return messages.vectors([reply.embedding for reply in replies])
