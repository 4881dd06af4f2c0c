"""Keeps the library's vocabulary embedded as it changes."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from rushes.features.encoders import TextEncoder
from rushes.retrieve import prompts
from rushes.retrieve.mapping import ConceptMap
from rushes.retrieve.margins import Vectors
from rushes.retrieve.vocabulary import Vocabulary
from rushes_services.runtime.parts import Parts

_log = logging.getLogger(__name__)


class ConceptMaps:
    def __init__(self, parts: Parts, encoder: Callable[[], TextEncoder]) -> None:
        self._parts = parts
        self._encoder = encoder
        self._latest: tuple[int, ConceptMap] | None = None
        self._building = threading.Lock()

    def current(self, *, wait: bool = True) -> ConceptMap:
        """Unless told to `wait`, gives the map as it was while another thread embeds new concepts."""
        revision = self._parts.catalog.concepts.revision()
        latest = self._latest
        if latest and (latest[0] >= revision or (not wait and self._building.locked())):
            return latest[1]
        with self._building:
            if self._latest is None or self._latest[0] < revision:
                vocabulary = Vocabulary(self._parts.catalog.concepts.all())
                vectors = self._embed([concept.prompt for concept in vocabulary.concepts])
                self._latest = revision, ConceptMap(vocabulary, vectors)
            return self._latest[1]

    def _embed(self, texts: list[str]) -> Vectors:
        model = self._parts.checkpoint().fingerprint
        keys, blob = [prompts.key(model, text) for text in texts], f"models/{model}/prompts.safetensors"
        shipped = prompts.unpack(prompts.SHIPPED.read_bytes())
        own: dict[int, Vectors] = {}
        with suppress(FileNotFoundError):
            own = prompts.unpack(self._parts.blobs.get(blob))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in own and key not in shipped}:
            _log.info("Embedding %d concepts.", len(new))
            packed = prompts.pack(own | dict(zip(new, self._encoder().encode(list(new.values())), strict=True)))
            self._parts.blobs.put(blob, packed)
            own = prompts.unpack(packed)  # rounded as the next process will find them
        embedded = own | shipped
        return np.array([embedded[key] for key in keys])
