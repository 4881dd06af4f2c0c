"""Maps an event's kit to an embedding and to concepts. The sentence model is loaded when it is first needed."""

import hashlib
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from rushes.concepts.margins import unit
from rushes.concepts.vocabulary import Vocabulary
from rushes.events.language import event_prompts, event_terms
from rushes.events.relatedness import ConceptModels
from rushes.features import sentences
from rushes.features.checkpoint import download
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.events import EventSpec, Kit
from rushes_services.mapper.embedding_cache import embedded_once
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Lazy


def event_embedding(kit: Kit, embed: Callable[[str], Vectors]) -> Vectors:
    """Return the mean embedding of a kit's parts, each of which is the mean of its wordings."""
    parts = [unit(np.sum([embed(text) for text in wordings], axis=0)) for wordings in event_prompts(kit)]
    return unit(np.sum(parts, axis=0))


class EventMapper:
    def __init__(self, app: AppContext) -> None:
        self._blobs = app.blobs
        self._encoder = Lazy(lambda: sentences.SentenceEncoder(download(app.settings.sentence_model, sentences.FILES)))
        self._models_of = lru_cache(maxsize=1)(self._embed)
        self._name = hashlib.sha256(app.settings.sentence_model.encode()).hexdigest()[:16]

    def concepts(self, spec: EventSpec, vocabulary: Vocabulary) -> list[ConceptScore]:
        if spec.route == "embedding":
            return []
        if spec.concepts:
            return list(spec.concepts)
        terms = event_terms(spec.kit, spec.cues)
        return self._models_of(vocabulary).select(terms, self._encoder().encode, spec.reduction, spec.terms)

    def _embed(self, vocabulary: Vocabulary) -> ConceptModels:
        embed = partial(embedded_once, self._blobs, self._name, encode=self._encoder().encode, shipped={})
        return ConceptModels(vocabulary.concepts, embed)
