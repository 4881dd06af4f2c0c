from collections.abc import Iterator
from functools import lru_cache

import grpc

from rushes.concepts.margins import concept_threshold
from rushes.concepts.vocabulary import built_in, phrases
from rushes.errors import InvalidArgumentError
from rushes.features.encoders import TextEncoder
from rushes.features.registry import encoder_spec
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.mapper.concept_maps import ConceptMaps
from rushes_services.mapper.events import EventMapper, event_embedding
from rushes_services.mapper.meaning import MeaningMapper
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Lazy, Service
from rushes_services.platform import limits
from rushes_services.wire import briefs, messages


class Mapper(stages_pb2_grpc.MapperServicer):
    def __init__(self, app: AppContext) -> None:
        self._spec = encoder_spec(app.settings.model)
        self._encoder = Lazy(lambda: TextEncoder(app.checkpoint(), app.settings.device))
        self._maps = ConceptMaps(app, self._encoder)
        self._embed_prepared = lru_cache(maxsize=1024)(lambda text: self._encoder().encode([text])[0])
        self._events = EventMapper(app)
        self.meaning = MeaningMapper(app)

    def warm_up(self) -> None:
        self._embed("a picture")
        self._maps.current()

    def MapText(self, request: stages_pb2.MapTextRequest, _: grpc.ServicerContext) -> stages_pb2.MapTextResponse:
        typed = request.text or request.concept
        limits.at_most(limits.QUERY, typed, "The query")
        text = self._spec.preprocessing.text(typed)
        if not any(character.isalnum() or not character.isascii() for character in text):
            raise InvalidArgumentError("The query has no words. Say what the picture shows.")
        if request.text:
            concepts = self._maps.current(wait=False)
            mapping = concepts.map_text(text, self._embed(text), in_context=request.in_context)
            names = concepts.names(typed, mapping.kind, self._embed, self._encoder().is_usually_capitalised)
        else:
            concepts = self._maps.current()
            mapping = concepts.map_concept(concepts.vocabulary.get(typed))
            names = ()
        return stages_pb2.MapTextResponse(
            embedding=messages.embedding(mapping.vector),
            concepts=messages.scores(mapping.concepts),
            model=self._spec.name,
            truncated=bool(request.text) and not self._encoder().fits(text),
            bar=mapping.threshold,
            kind=mapping.kind,
            names=[stages_pb2.QueryName(text=name.text, rest=name.rest, is_person=name.is_person) for name in names],
        )

    def MapMeaning(
        self, request: stages_pb2.MapMeaningRequest, _: grpc.ServicerContext
    ) -> stages_pb2.MapMeaningResponse:
        return self.meaning.map(request.text)

    def MapEvent(self, request: stages_pb2.MapEventRequest, _: grpc.ServicerContext) -> stages_pb2.MapEventResponse:
        concepts = self._maps.current()
        spec = briefs.checked(request.brief, concepts.vocabulary)
        vector = event_embedding(spec.kit, self._embed)
        response = stages_pb2.MapEventResponse(embedding=messages.embedding(vector), model=self._spec.name)
        for chosen in self._events.concepts(spec, concepts.vocabulary):
            concept = concepts.vocabulary.get(chosen.name)
            vector = concepts.map_concept(concept).vector
            response.concepts.add(concept=self._message(concept, vector), weight=chosen.score)
        return response

    def StreamConceptEmbeddings(
        self, request: stages_pb2.StreamConceptEmbeddingsRequest, _: grpc.ServicerContext
    ) -> Iterator[stages_pb2.ConceptEmbedding]:
        concepts = self._maps.current()
        if request.phrases:
            return map(self._message, map(Concept, phrases()), concepts.phrases)
        return map(self._message, concepts.vocabulary.concepts, concepts.vectors)

    def _embed(self, text: str) -> Vectors:
        """Return a text's embedding. The latest are kept, for later pages and for a name that is all of its query."""
        vector: Vectors = self._embed_prepared(self._spec.preprocessing.text(text))
        return vector

    def _message(self, concept: Concept, vector: Vectors) -> stages_pb2.ConceptEmbedding:
        return stages_pb2.ConceptEmbedding(
            name=concept.name,
            embedding=messages.embedding(vector),
            yardstick=concept in built_in(),
            model=self._spec.name,
            bar=concept_threshold(concept, self._spec.calibration.text),
        )


def build(app: AppContext) -> Service:
    mapper = Mapper(app)
    return Service(servicers=[mapper], periodic_tasks=[mapper.meaning.loading], warm_up=mapper.warm_up)
