from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import grpc
import numpy as np

from rushes.detect.model import Stage
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.features.devices import gpu_memory
from rushes.learn.arrays import placed
from rushes.store.catalog.records import Job, JobState
from rushes.types.detectors import Kind
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce, JobRunner
from rushes_services.pipeline.model_store import MAX_LOADED_MODELS
from rushes_services.pipeline.products import ModelScores
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import AGSDA, DCNN
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.wire import messages

_MAX_ATTEMPTS = 3


class Agsda(stages_pb2_grpc.AgsdaServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._stages = lru_cache(MAX_LOADED_MODELS)(self._load_onto_device)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[ModelScores]]:
        """Score every keyframe with the encoder's stage, since all have an embedding. The cascade asks for the rest."""
        for task in tasks:
            task.require_model(self._app.settings.model)
        read = {task: task.read(DCNN) for task in tasks}
        embeddings = {task: vectors for task, vectors in read.items() if len(vectors)}
        results: dict[Task, ModelScores] = {task: ModelScores({}) for task in tasks}
        for key in self._app.live_models() if embeddings else ():
            for stage in (stage for stage in self._stages(key) if stage.on_embeddings):
                scores = stage.probabilities([np.concatenate(list(embeddings.values()))])
                ends = np.cumsum([len(vectors) for vectors in embeddings.values()])
                for task, task_scores in zip(embeddings, np.split(scores, ends[:-1]), strict=True):
                    results[task].by_model[key] = task_scores
        return (Result(task, results[task]) for task in tasks)

    def ScoreFeatures(
        self, request: stages_pb2.ScoreFeaturesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.ScoreFeaturesResponse:
        stages = self._stages(request.model)
        if not 0 <= request.stage < len(stages):
            raise InvalidArgumentError(f"The model's stages are numbered from 0 to {len(stages) - 1}.")
        stage = stages[request.stage]
        pairs = zip(request.features, stage.machines, strict=False)
        features = [messages.rows(matrix, machine.centre.shape[0]) for matrix, machine in pairs]
        if len(request.features) != len(stage.features) or len(set(map(len, features))) > 1:
            names = ", ".join(feature.name for feature in stage.features)
            raise InvalidArgumentError(f"Send a matrix for each of {names}, all with the same rows.")
        return stages_pb2.ScoreFeaturesResponse(scores=messages.matrix(stage.probabilities(features)))

    def _load_onto_device(self, key: str) -> list[Stage]:
        on_device = placed(np.zeros(1, np.float32), self._app.settings.device)
        return [stage.beside(on_device) for stage in self._app.model_store.model(key).stages]


def _train(app: AppContext, job: Job, announce: Announce) -> None:
    from rushes_services.agsda.training import Training  # slow to import

    for _ in range(_MAX_ATTEMPTS):
        with suppress(FileNotFoundError, NotFoundError):  # A video that it was reading has been swept.
            return Training(app, job, announce).run()
    raise NotFoundError("Videos kept being deleted or indexed from scratch while it read them. Train again later.")


def build(app: AppContext) -> Service:
    agsda, trainer = Agsda(app), JobRunner(Kind.CONCEPT, JobState.TRAINING, partial(_train, app), app)
    metrics.GPU_MEMORY.set_function(gpu_memory)
    return Service(
        servicers=[agsda],
        workers={AGSDA: agsda},
        listeners={app.topics.jobs(JobState.TRAINING): trainer.handle},
    )
