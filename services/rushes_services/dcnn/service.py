import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import grpc
import numpy as np
from safetensors.numpy import load

from rushes.detect.features import Feature, features_of, needing_torch
from rushes.errors import InvalidArgumentError
from rushes.features.devices import gpu_memory
from rushes.features.encoders import ImageEncoder
from rushes.types.arrays import Floats, Vectors
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.dcnn.crops import CropsWorker
from rushes_services.dcnn.keyframes import keyframe_pictures
from rushes_services.peers import features
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.earlier_models import EarlierModels
from rushes_services.pipeline.service import Lazy, Service
from rushes_services.pipeline.stages import CROPS, DCNN, DECODE, Stage
from rushes_services.pipeline.work import Result, Task, Worker
from rushes_services.platform import metrics
from rushes_services.wire import messages
from rushes_services.wire.photos import photo

if TYPE_CHECKING:
    from rushes.features.pictures import Pictures

_MAX_IMAGES = 256


class Dcnn(stages_pb2_grpc.DcnnServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._model = app.settings.model
        self._network = lru_cache(maxsize=8)(self._load)
        self._network_lock = threading.Lock()  # A network takes every core, or the whole GPU.
        self.encoder = Lazy(lambda: ImageEncoder(app.checkpoint(), app.settings.device))
        self.earlier = EarlierModels(app, "dcnn", lambda earlier: ImageEncoder(earlier, app.settings.device))

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Vectors]]:
        for task in tasks:
            task.require_model(self._model)
        keyframes = {task: task.read(DECODE).keyframes for task in tasks}
        vectors = self.encoder().stream(keyframe_pictures(keyframes))
        for task in tasks:
            yield Result(task, np.array(list(islice(vectors, len(keyframes[task]))), np.float32))

    def load_model(self) -> ImageEncoder:
        return self.encoder()

    def EmbedImages(
        self, request: stages_pb2.EmbedImagesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.EmbedImagesResponse:
        if not 1 <= len(request.images) <= _MAX_IMAGES:
            raise InvalidArgumentError(f"Send from 1 to {_MAX_IMAGES} images.")
        model = request.model or self._model
        encoder = self.encoder() if model == self._model else self.earlier.get(model)
        vectors = encoder.stream(photo(image).picture for image in request.images)
        return stages_pb2.EmbedImagesResponse(embeddings=map(messages.embedding, vectors), model=model)

    def DescribeKeyframes(
        self, request: stages_pb2.DescribeKeyframesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.DescribeKeyframesResponse:
        return features.answer(self._app.blobs, request, "dcnn", self._describe)

    def _describe(self, feature: Feature, pictures: "Pictures") -> Floats:
        if features_of(feature.name)[0].kind != "network":
            raise InvalidArgumentError(f"{feature.name} is not a timm network.")
        with self._network_lock:
            return self._network(feature)(pictures)

    def _load(self, feature: Feature) -> Callable[["Pictures"], Floats]:
        device = self._app.settings.device
        if not feature.tuned:
            return feature.pretrained(device).transform
        with needing_torch():
            from rushes.features.backbone import Backbone

        backbone = Backbone(feature.network, device)
        backbone.load(load(self._app.model_store.read(feature.fitted, feature.weights_file)))
        return backbone.features


def build(app: AppContext) -> Service:
    dcnn = Dcnn(app)
    metrics.DESCRIBED.labels("dcnn")
    metrics.GPU_MEMORY.set_function(gpu_memory)
    workers: dict[Stage[Vectors], Worker[Vectors]] = {DCNN: dcnn, CROPS: CropsWorker(app, dcnn.encoder)}
    return Service(servicers=[dcnn], workers=workers, periodic_tasks=[dcnn.earlier.upkeep], warm_up=dcnn.encoder)
