"""Maps an event's kit to concepts. The sentence model is fetched and loaded when the first is asked for."""

import hashlib
from functools import lru_cache

from rushes.concepts.vocabulary import Vocabulary
from rushes.events.language import event_terms
from rushes.events.relatedness import ConceptModels
from rushes.features import sentences
from rushes.features.checkpoint import download
from rushes.types.concepts import ConceptScore
from rushes.types.events import EventSpec
from rushes_services.mapper.embedding_cache import embedded_once
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Lazy


class EventMapper:
    def __init__(self, app: AppContext) -> None:
        self._blobs = app.blobs
        self._encoder = Lazy(lambda: sentences.SentenceEncoder(download(app.settings.sentence_model, sentences.FILES)))
        self._models_of = lru_cache(maxsize=1)(self._embed)
        self._name = hashlib.sha256(app.settings.sentence_model.encode()).hexdigest()[:16]

    def concepts(self, brief: EventSpec, vocabulary: Vocabulary) -> list[ConceptScore]:
        if brief.route == "embedding":
            return []
        if brief.concepts:
            return list(brief.concepts)
        terms = event_terms(brief.kit, brief.cues)
        return self._models_of(vocabulary).select(terms, self._encoder().encode, brief.reduction, brief.terms)

    def _embed(self, vocabulary: Vocabulary) -> ConceptModels:
        encode = self._encoder().encode
        return ConceptModels(
            vocabulary.concepts, lambda terms: embedded_once(self._blobs, self._name, terms, encode, {})
        )
