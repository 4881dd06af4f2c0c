"""Keeps the encoders that a library is moving from, so that their videos stay searchable until they are reindexed."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from rushes.errors import ModelError
from rushes.features.checkpoint import Checkpoint, fetch, find
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import PeriodicTask

T = TypeVar("T")

_log = logging.getLogger(__name__)


class EarlierModels(Generic[T]):
    """Holds what one service loads of each such encoder. No search waits for one to be downloaded."""

    def __init__(self, app: AppContext, service: str, load: Callable[[Checkpoint], T]) -> None:
        self._app = app
        self._load = load
        self._loaded: dict[str, T] = {}
        self._lock = threading.Lock()
        self.upkeep = PeriodicTask(f"{service}-earlier-models", 60, self._fetch_and_forget)

    def get(self, model: str) -> T:
        """Return what was loaded of a model. Raise ModelError if it is away, or if no video has it."""
        with self._lock:
            if model not in self._loaded:
                self._loaded[model] = self._load(self._checkpoint(model))
            return self._loaded[model]

    def _checkpoint(self, model: str) -> Checkpoint:
        if model not in self._app.earlier_models():  # A caller may not have us open whatever folder it names.
            raise ModelError("No video of this library has that model.")
        checkpoint = find(model)
        if checkpoint is None:
            raise ModelError(f"The model {model} is not on this machine. A running server fetches it by itself.")
        self._app.catalog.models.check(model, checkpoint.fingerprint)
        return checkpoint

    def _fetch_and_forget(self) -> None:
        """Download the models that videos still have, and free the memory of those that none has."""
        in_use = self._app.earlier_models()
        with self._lock:
            self._loaded = {model: loaded for model, loaded in self._loaded.items() if model in in_use}
        for model in in_use:
            try:
                fetch(model)
            except ModelError as error:
                _log.warning("The pictures of videos that have an earlier model cannot be searched. %s", error)
