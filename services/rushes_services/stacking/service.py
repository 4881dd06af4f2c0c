from collections.abc import Iterator, Sequence

import grpc
import numpy as np

from rushes.errors import InvalidArgumentError
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import ModelScores
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import CASCADE, STACKING
from rushes_services.pipeline.work import Result, Task
from rushes_services.wire import messages


class Stacking(stages_pb2_grpc.StackingServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[ModelScores]]:
        for task in tasks:
            first_layer, model = task.read(CASCADE).by_model, self._app.model_store.without_classifiers
            refined = {
                key: model(key).refinement(first_layer[key], np.zeros(len(first_layer[key]), np.intp))
                for key in first_layer.keys() & self._app.live_models()
            }
            yield Result(task, ModelScores(refined))

    def RefineScores(
        self, request: stages_pb2.RefineScoresRequest, _: grpc.ServicerContext
    ) -> stages_pb2.RefineScoresResponse:
        model = self._app.model_store.without_classifiers(request.model)
        scores = messages.rows(request.scores, len(model.concepts))
        passages = np.array(request.passages or range(len(scores)))
        if len(passages) != len(scores) or scores.min() < 0 or scores.max() > 1:
            raise InvalidArgumentError("Send scores from 0 to 1, and a passage for every row or for none.")
        return stages_pb2.RefineScoresResponse(scores=messages.matrix(model.refinement(scores, passages)))


def build(app: AppContext) -> Service:
    stacking = Stacking(app)
    return Service(servicers=[stacking], workers={STACKING: stacking})
