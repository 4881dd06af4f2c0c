"""Keeps the library's vocabulary embedded as it changes."""

import threading
from collections.abc import Callable

from rushes.concepts import prompts
from rushes.concepts.mapping import ConceptMap
from rushes.concepts.vocabulary import Vocabulary, phrases
from rushes.features.encoders import TextEncoder
from rushes.types.arrays import Vectors
from rushes_services.mapper.embedding_cache import embedded_once
from rushes_services.pipeline.context import AppContext


class ConceptMaps:
    def __init__(self, app: AppContext, encoder: Callable[[], TextEncoder]) -> None:
        self._app = app
        self._encoder = encoder
        self._latest: tuple[int, ConceptMap] | None = None
        self._building = threading.Lock()

    def current(self, *, wait: bool = True) -> ConceptMap:
        """Return the concept map. Without `wait`, return the previous one while another thread embeds new concepts."""
        revision = self._app.catalog.concepts.revision()
        latest = self._latest
        if latest and (latest[0] >= revision or (not wait and self._building.locked())):
            return latest[1]
        with self._building:
            if self._latest is None or self._latest[0] < revision:
                vocabulary = Vocabulary(self._app.catalog.concepts.all())
                concept_prompts = [concept.prompt for concept in vocabulary.concepts]
                vectors = self._embed([*concept_prompts, *phrases()])
                calibration = self._app.calibration.text
                count = len(concept_prompts)
                self._latest = revision, ConceptMap(vocabulary, vectors[:count], vectors[count:], calibration)
            return self._latest[1]

    def _embed(self, texts: list[str]) -> Vectors:
        model, shipped = self._app.checkpoint().fingerprint, prompts.unpack(prompts.SHIPPED.read_bytes())
        return embedded_once(self._app.blobs, model, texts, lambda new: self._encoder().encode(new), shipped)
