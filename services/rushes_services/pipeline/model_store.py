"""Keeps trained models among the blobs. A model never changes, so it may be cached for ever."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from rushes import storage
from rushes.detect.evaluation import JudgedExamples
from rushes.detect.labels import LabelledRange
from rushes.detect.marks import LabelChange, grouped_by_video, labels_of_one
from rushes.detect.model import Model, Stage
from rushes.detect.recipe import TrainingRecipe
from rushes.errors import NotFoundError
from rushes.store.blobs import Blobs
from rushes.store.catalog.detectors import model_folder
from rushes.types.detectors import Kind
from rushes.types.events import EventSpec
from rushes.types.stored import stored
from rushes.v1.detectors_pb2 import SaveObjectRequest
from rushes_services.pipeline.products import Json

T = TypeVar("T")

REPORT = "report.html"
VIEWS = "views.binpb"
MAX_LIVE_MODELS = 100  # Each chunk is scored with all that are live.
MAX_LOADED_MODELS = 2 * MAX_LIVE_MODELS

_SPEC = "order.json"
_LABEL_CHANGE = "label-change.json"
_JUDGED_EXAMPLES = "judged-examples.json"
_MAX_LOADED_LABEL_SETS = 4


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
    """Says what an event's model is made from: labels, a brief, or both. It also holds an object's marks."""

    spans: tuple[LabelledRange, ...] = ()
    exhaustive: bool = False
    motion: bool | None = None
    names: bool = True
    name: str = ""
    brief: EventSpec | None = None


class ModelStore:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.without_classifiers = lru_cache(MAX_LOADED_MODELS)(self._without_classifiers)
        self._labelled_videos = lru_cache(MAX_LOADED_MODELS)(lambda kind, key: set(self._labels_by_video(kind, key)))
        self._labels_by_video = lru_cache(_MAX_LOADED_LABEL_SETS)(self._read_labels)
        self.labels_of = lru_cache(_MAX_LOADED_LABEL_SETS)(self._labels_of)

    def read(self, key: str, name: str) -> bytes:
        if key.isalnum() and len(key) < 100 and (data := self._blobs.find(f"{model_folder(key)}/{name}")):
            return data
        raise NotFoundError(f"There is no model {key[:40]!r}. It may have been removed.")

    def write(self, key: str, name: str, data: bytes) -> None:
        self._blobs.put(f"{model_folder(key)}/{name}", data)

    def store_spec(self, key: str, spec: TrainingSpec | EventTrainingSpec) -> None:
        self.write(key, _SPEC, Json(type(spec)).encode(spec))

    def training_spec(self, key: str) -> TrainingSpec:
        return Json(TrainingSpec).decode(self.read(key, _SPEC))

    def event_spec(self, key: str) -> EventTrainingSpec:
        return Json(EventTrainingSpec).decode(self.read(key, _SPEC))

    def spec(self, kind: Kind, key: str) -> TrainingSpec | EventTrainingSpec:
        """Return what a model was trained on. An object that has never been marked has an empty spec."""
        if kind is Kind.OBJECT:
            return self._find(key, _SPEC, EventTrainingSpec) or EventTrainingSpec()
        return self.training_spec(key) if kind is Kind.CONCEPT else self.event_spec(key)

    def has_spec(self, key: str) -> bool:
        return self._blobs.find(f"{model_folder(key)}/{_SPEC}") is not None

    def labels_in(self, kind: Kind, key: str, video_id: str) -> Sequence[LabelledRange]:
        """Return a trained model's labels in one video. For a video with none, as any new one is, nothing is read."""
        if video_id not in self._labelled_videos(kind, key):
            return ()
        return self._labels_by_video(kind, key).get(video_id, ())

    def store_label_change(self, key: str, change: LabelChange) -> None:
        self.write(key, _LABEL_CHANGE, Json(LabelChange).encode(change))

    def label_change(self, key: str) -> LabelChange | None:
        return self._find(key, _LABEL_CHANGE, LabelChange)

    def store_judged_examples(self, key: str, judged: JudgedExamples) -> None:
        self.write(key, _JUDGED_EXAMPLES, Json(JudgedExamples).encode(judged))

    def judged_examples(self, key: str) -> JudgedExamples:
        return self._find(key, _JUDGED_EXAMPLES, JudgedExamples) or JudgedExamples({})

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

    def _find(self, key: str, name: str, kind: type[T]) -> T | None:
        data = self._blobs.find(f"{model_folder(key)}/{name}")
        return Json(kind).decode(data) if data else None

    def _read_labels(self, kind: Kind, key: str) -> Mapping[str, Sequence[LabelledRange]]:
        try:
            return grouped_by_video(self.spec(kind, key).spans)
        except NotFoundError:  # Its job has just been cancelled, so no score of its will be seen.
            return {}

    def _labels_of(self, kind: Kind, key: str, name_in_model: str) -> Sequence[LabelledRange]:
        """Return the labels of one of a trained model's detectors. Each search that has marks asks for them."""
        spec = self.spec(kind, key)
        return tuple(labels_of_one(name_in_model, spec.spans, exhaustive=spec.exhaustive))

    def _without_classifiers(self, key: str) -> Model:
        """Return a model without its base classifiers. Those are nearly all of its size, and only agsda runs them."""
        model = self.model(key)
        return replace(model, stages=tuple(Stage(stage.name, stage.features, ()) for stage in model.stages))
