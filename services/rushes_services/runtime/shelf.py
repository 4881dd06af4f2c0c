"""Where trained models lie among the blobs. A model never changes, so each process loads it once."""

from dataclasses import dataclass
from functools import lru_cache

from rushes import storage
from rushes.detect.labels import Span
from rushes.detect.model import Model
from rushes.detect.recipe import TrainingRecipe
from rushes.errors import NotFoundError
from rushes.store.blobs import Blobs
from rushes.store.catalog.detectors import model_folder
from rushes_services.runtime.products import Json

REPORT = "report.html"
MOST_LOADED = 256  # models; each chunk is scored with all that are live, so fewer would load them again and again


@dataclass(frozen=True)
class Order:
    """What a model is to be trained on. It is kept with the model."""

    spans: tuple[Span, ...]
    exhaustive: bool
    recipe: TrainingRecipe


class Shelf:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self.model = lru_cache(MOST_LOADED)(self._load)

    def read(self, key: str, name: str) -> bytes:
        if key.isalnum() and len(key) < 100 and (data := self._blobs.find(f"{model_folder(key)}/{name}")):
            return data
        raise NotFoundError(f"There is no model {key[:40]!r}. It may have been removed.")

    def write(self, key: str, name: str, data: bytes) -> None:
        self._blobs.put(f"{model_folder(key)}/{name}", data)

    def place_order(self, key: str, order: Order) -> None:
        self.write(key, "order.json", Json(Order).encode(order))

    def order(self, key: str) -> Order:
        return Json(Order).decode(self.read(key, "order.json"))

    def store(self, key: str, model: Model) -> None:
        self.write(key, "model.safetensors", storage.pack(model))

    def _load(self, key: str) -> Model:
        model: Model = storage.unpack(self.read(key, "model.safetensors"))
        return model
