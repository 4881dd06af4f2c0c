"""Keeps the library's vocabulary embedded as it changes."""

import threading
from collections.abc import Callable

import numpy as np

from rushes.concepts import prompts
from rushes.concepts.mapping import ConceptMap
from rushes.concepts.query_kinds import examples
from rushes.concepts.vocabulary import Vocabulary, phrases
from rushes.features.checkpoint import Checkpoint
from rushes.features.encoders import TextEncoder
from rushes.types.arrays import Vectors
from rushes_services.mapper.embedding_cache import embedded_once
from rushes_services.pipeline.context import AppContext


class ConceptMaps:
    def __init__(
        self, app: AppContext, checkpoint: Callable[[], Checkpoint], encoder: Callable[[], TextEncoder]
    ) -> None:
        self._app = app
        self._checkpoint = checkpoint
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
                self._latest = revision, self._build(Vocabulary(self._app.catalog.concepts.all()))
            return self._latest[1]

    def _build(self, vocabulary: Vocabulary) -> ConceptMap:
        concept_prompts = [concept.prompt for concept in vocabulary.concepts]
        checkpoint = self._checkpoint()
        embedded = self._embed(checkpoint.fingerprint, [*concept_prompts, *phrases(), *examples()])
        ends = np.cumsum([len(concept_prompts), len(phrases())])
        concept_vectors, phrase_vectors, example_vectors = np.split(embedded, ends)
        return ConceptMap(vocabulary, concept_vectors, phrase_vectors, example_vectors, checkpoint.spec.calibration)

    def _embed(self, model: str, texts: list[str]) -> Vectors:
        shipped = prompts.unpack(prompts.SHIPPED.read_bytes())
        return embedded_once(self._app.blobs, model, texts, lambda new: self._encoder().encode(new), shipped)
