"""Embeds queries for search by meaning. No search waits for the passage model to be downloaded."""

import logging

from rushes.errors import ModelError
from rushes.features.checkpoint import local_folder
from rushes.v1 import stages_pb2
from rushes.words import meaning
from rushes.words.relevance import embed_query
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import PeriodicTask
from rushes_services.platform import limits
from rushes_services.wire import messages

_log = logging.getLogger(__name__)


class MeaningMapper:
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._model = app.settings.passage_model
        self._is_loaded = False
        self.loading = PeriodicTask("passage-model", 60, self._load_if_needed)

    def map(self, text: str) -> stages_pb2.MapMeaningResponse:
        limits.at_most(limits.QUERY, text, "The query")
        if self._model == "none":
            raise ModelError("The setting passage_model is none.")
        if not local_folder(self._model, meaning.FILES):
            raise ModelError(f"The model {self._model} is not on this machine. A running server fetches it by itself.")
        embedding = embed_query(text, self._app.passage_encoder().embed)
        return stages_pb2.MapMeaningResponse(embedding=messages.embedding(embedding), model=self._model)

    def _load_if_needed(self) -> None:
        """Load the model once the library has a use for it. It may need downloading, if another machine indexed it."""
        try:
            if not self._is_loaded and self._app.meanings.exist():
                self._app.passage_encoder()
                self._is_loaded = True
        except ModelError as error:
            _log.warning("Searches cannot yet match by meaning. %s", error)
