"""Keeps trained models among the blobs. A model never changes, so it may be cached for ever."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from rushes import storage
from rushes.detect.labels import LabelledRange
from rushes.detect.model import Model, Stage
from rushes.detect.recipe import TrainingRecipe
from rushes.errors import NotFoundError
from rushes.store.blobs import Blobs
from rushes.store.catalog.detectors import model_folder
from rushes.types.events import EventSpec
from rushes.types.stored import stored
from rushes.v1.detectors_pb2 import SaveObjectRequest
from rushes_services.pipeline.products import Json

T = TypeVar("T")

REPORT = "report.html"
VIEWS = "views.binpb"
MAX_LIVE_MODELS = 100  # Each chunk is scored with all that are live.
MAX_LOADED_MODELS = 2 * MAX_LIVE_MODELS


@stored("spans exhaustive recipe")
@dataclass(frozen=True)
class TrainingSpec:
    """Says what a model is to be trained on. It is kept with the model."""

    spans: tuple[LabelledRange, ...]
    exhaustive: bool
    recipe: TrainingRecipe


@stored("spans exhaustive motion names name brief")
@dataclass(frozen=True)
class EventTrainingSpec:
    """Says what an event's model is made from: either labels, or a name and its brief."""

    spans: tuple[LabelledRange, ...] = ()
    exhaustive: bool = False
    motion: bool | None = None
    names: bool = True
    name: str = ""
    brief: EventSpec | None = None


class ModelStore:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.outline = lru_cache(MAX_LOADED_MODELS)(self._outline)

    def read(self, key: str, name: str) -> bytes:
        if key.isalnum() and len(key) < 100 and (data := self._blobs.find(f"{model_folder(key)}/{name}")):
            return data
        raise NotFoundError(f"There is no model {key[:40]!r}. It may have been removed.")

    def write(self, key: str, name: str, data: bytes) -> None:
        self._blobs.put(f"{model_folder(key)}/{name}", data)

    def store_spec(self, key: str, spec: TrainingSpec | EventTrainingSpec) -> None:
        self.write(key, "order.json", Json(type(spec)).encode(spec))

    def training_spec(self, key: str) -> TrainingSpec:
        return Json(TrainingSpec).decode(self.read(key, "order.json"))

    def event_spec(self, key: str) -> EventTrainingSpec:
        return Json(EventTrainingSpec).decode(self.read(key, "order.json"))

    def object_spec(self, key: str) -> SaveObjectRequest:
        return SaveObjectRequest.FromString(self.read(key, VIEWS))

    def store(self, key: str, model: object) -> None:
        self.write(key, "model.safetensors", storage.pack(model))

    def model(self, key: str) -> Model:
        return self.stored(key, Model)

    def stored(self, key: str, kind: type[T]) -> T:
        if isinstance(model := storage.unpack(self.read(key, "model.safetensors")), kind):
            return model
        raise NotFoundError(f"The model {key} is of another kind.")

    def _outline(self, key: str) -> Model:
        """Return a model without its base classifiers. Those are nearly all of its size, and only agsda runs them."""
        model = self.model(key)
        return replace(model, stages=tuple(Stage(stage.name, stage.features, ()) for stage in model.stages))
