from collections.abc import Iterator

import grpc

from rushes.concepts.margins import concept_threshold
from rushes.concepts.vocabulary import built_in, phrases
from rushes.features.registry import encoder_spec
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.mapper.events import EventMapper, event_embedding
from rushes_services.mapper.meaning import MeaningMapper
from rushes_services.mapper.texts import TextMapper
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.earlier_models import EarlierModels
from rushes_services.pipeline.service import Service
from rushes_services.wire import briefs, messages


class Mapper(stages_pb2_grpc.MapperServicer):
    def __init__(self, app: AppContext) -> None:
        self._spec = encoder_spec(app.settings.model)
        self._texts = TextMapper(app, self._spec, app.checkpoint)
        self.earlier = EarlierModels(app, "mapper", lambda earlier: TextMapper(app, earlier.spec, lambda: earlier))
        self._events = EventMapper(app)
        self.meaning = MeaningMapper(app)

    def warm_up(self) -> None:
        self._texts.embed("a picture")
        self._texts.maps.current()

    def MapText(self, request: stages_pb2.MapTextRequest, _: grpc.ServicerContext) -> stages_pb2.MapTextResponse:
        is_earlier = request.model not in ("", self._spec.name)
        return (self.earlier.get(request.model) if is_earlier else self._texts).map(request)

    def MapMeaning(
        self, request: stages_pb2.MapMeaningRequest, _: grpc.ServicerContext
    ) -> stages_pb2.MapMeaningResponse:
        return self.meaning.map(request.text)

    def MapEvent(self, request: stages_pb2.MapEventRequest, _: grpc.ServicerContext) -> stages_pb2.MapEventResponse:
        concepts = self._texts.maps.current()
        spec = briefs.checked(request.brief, concepts.vocabulary)
        vector = event_embedding(spec.kit, self._texts.embed)
        response = stages_pb2.MapEventResponse(embedding=messages.embedding(vector), model=self._spec.name)
        for chosen in self._events.concepts(spec, concepts.vocabulary):
            concept = concepts.vocabulary.get(chosen.name)
            vector = concepts.map_concept(concept).vector
            response.concepts.add(concept=self._message(concept, vector), weight=chosen.score)
        return response

    def StreamConceptEmbeddings(
        self, request: stages_pb2.StreamConceptEmbeddingsRequest, _: grpc.ServicerContext
    ) -> Iterator[stages_pb2.ConceptEmbedding]:
        concepts = self._texts.maps.current()
        if request.phrases:
            return map(self._message, map(Concept, phrases()), concepts.phrases)
        return map(self._message, concepts.vocabulary.concepts, concepts.vectors)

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
    return Service(
        servicers=[mapper], periodic_tasks=[mapper.meaning.loading, mapper.earlier.upkeep], warm_up=mapper.warm_up
    )
