from collections.abc import Iterator, Sequence
from functools import lru_cache

import grpc
import numpy as np

from rushes.concepts.context import in_context
from rushes.concepts.margins import ConceptBank
from rushes.errors import InvalidArgumentError
from rushes.features.registry import encoder_spec
from rushes.types.arrays import Floats
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.cascade.cascades import run_cascades
from rushes_services.cascade.shot_size import ShotSizeWorker
from rushes_services.peers import features
from rushes_services.peers.concepts import embedded_concepts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Chunk, Scores
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import AGSDA, CASCADE, DCNN, DECODE, SHOT_SIZE
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import limits
from rushes_services.wire import messages


class Cascade(stages_pb2_grpc.CascadeServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._bank_at = lru_cache(maxsize=1)(self._fetch_bank)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Scores]]:
        for task in tasks:
            model, bank = self._bank(task.run.recipe.model)
            task.require_model(model)
            chunk, vectors = task.read(DECODE), task.read(DCNN).reshape(-1, bank.vectors.shape[1])
            scores = Scores(
                tags=tuple(bank.tags(vectors[rows]) for _, rows in chunk.rows()),
                background=tuple(bank.background(vectors).tolist()),
                background_in_context=tuple(bank.background_in_context(in_context(vectors, chunk.keyframes)).tolist()),
                by_model=self._detect(task, chunk, vectors) if AGSDA.name in task.run.folders and len(vectors) else {},
            )
            yield Result(task, scores)

    def ScoreConcepts(
        self, request: stages_pb2.ScoreConceptsRequest, _: grpc.ServicerContext
    ) -> stages_pb2.ScoreConceptsResponse:
        limits.at_most(limits.PAGE, request.embeddings, "The request", "embeddings")
        bank = self._bank(self._app.settings.model)[1]
        width = bank.vectors.shape[1]
        if {len(embedding.values) for embedding in request.embeddings} != {width}:
            raise InvalidArgumentError(f"Send one or more embeddings of {width} values, as EmbedImages gives.")
        response = stages_pb2.ScoreConceptsResponse()
        for vector in messages.vectors(request.embeddings):
            response.results.add(concepts=messages.scores(bank.tags(vector[None])))
        return response

    def RunCascades(
        self, request: stages_pb2.RunCascadesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.RunCascadesResponse:
        keyframes, embeddings = features.checked(request.keyframes, limits.PAGE), messages.rows(request.embeddings)
        if len(keyframes) != len(embeddings):
            raise InvalidArgumentError("Send an embedding for each keyframe.")
        scores = run_cascades(self._app, request.model, keyframes, embeddings)
        return stages_pb2.RunCascadesResponse(scores=messages.matrix(scores))

    def _detect(self, task: Task, chunk: Chunk, vectors: Floats) -> dict[str, Floats]:
        keyframes, known = list(map(task.outputs.keyframe_key, chunk.keyframes)), task.read(AGSDA).by_model
        return {
            key: run_cascades(self._app, key, keyframes, vectors, known.get(key), task.checkpoint)
            for key in self._app.live_models()
        }

    def _bank(self, model: str) -> tuple[str, ConceptBank]:
        return self._bank_at(model, self._app.catalog.concepts.revision())

    def _fetch_bank(self, *_version: object) -> tuple[str, ConceptBank]:
        concepts, phrases = embedded_concepts(self._app), embedded_concepts(self._app, phrases=True)
        return concepts[0].model, ConceptBank(
            names=[concept.name for concept in concepts],
            vectors=messages.vectors([concept.embedding for concept in concepts]),
            thresholds=np.array([concept.bar for concept in concepts], np.float32),
            is_reference=np.array([concept.yardstick for concept in concepts]),
            phrases=messages.vectors([phrase.embedding for phrase in phrases]),
            calibration=encoder_spec(concepts[0].model).calibration.text,
        )


def build(app: AppContext) -> Service:
    cascade = Cascade(app)
    return Service(servicers=[cascade], workers={CASCADE: cascade, SHOT_SIZE: ShotSizeWorker(app)})
