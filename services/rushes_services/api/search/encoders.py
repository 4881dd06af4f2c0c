"""Encodes a query by calling the mapper, dcnn and cascade services."""

from rushes.concepts.mapping import TextMapping
from rushes.concepts.names import Name
from rushes.concepts.query_kinds import QueryKind
from rushes.errors import UnavailableError
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.wire import messages

_TIMEOUT_SECONDS = 600  # The first call may have to wait for a model.


class RemoteEncoders:
    """Implements `rushes.search.backend.Encoders`."""

    def __init__(self, app: AppContext, model: str) -> None:
        self._peers = app.peers
        self._model = model
        self._earlier_model = "" if model == app.settings.model else model
        self._passage_model = app.settings.passage_model

    def map_text(self, text: str, *, in_context: bool) -> TextMapping:
        return self._map(stages_pb2.MapTextRequest(text=text, in_context=in_context, model=self._earlier_model))

    def map_concept(self, name: str) -> TextMapping:
        return self._map(stages_pb2.MapTextRequest(concept=name, model=self._earlier_model))

    def map_meaning(self, text: str) -> Vectors:
        with self._peers.call("mapper") as channel:
            request = stages_pb2.MapMeaningRequest(text=text)
            mapped = stages_pb2_grpc.MapperStub(channel).MapMeaning(request, timeout=_TIMEOUT_SECONDS)
        _check_model(mapped.model, self._passage_model)
        vector: Vectors = messages.vectors([mapped.embedding])[0]
        return vector

    def embed_picture(self, image: bytes) -> tuple[Vectors, set[str]]:
        with self._peers.call("dcnn") as channel:
            embed = stages_pb2.EmbedImagesRequest(images=[image], model=self._earlier_model)
            embedded = stages_pb2_grpc.DcnnStub(channel).EmbedImages(embed, timeout=_TIMEOUT_SECONDS)
        _check_model(embedded.model, self._model)
        vector = messages.vectors(embedded.embeddings)[0]
        if self._earlier_model:  # The present model names the photo's concepts for every video.
            return vector, set()
        with self._peers.call("cascade") as channel:
            score = stages_pb2.ScoreConceptsRequest(embeddings=embedded.embeddings)
            (shown,) = stages_pb2_grpc.CascadeStub(channel).ScoreConcepts(score, timeout=_TIMEOUT_SECONDS).results
        return vector, {concept.name for concept in shown.concepts}

    def _map(self, request: stages_pb2.MapTextRequest) -> TextMapping:
        with self._peers.call("mapper") as channel:
            mapped = stages_pb2_grpc.MapperStub(channel).MapText(request, timeout=_TIMEOUT_SECONDS)
        _check_model(mapped.model, self._model)
        return TextMapping(
            vector=messages.vectors([mapped.embedding])[0],
            threshold=mapped.bar,
            concepts=tuple(ConceptScore(concept.name, concept.score) for concept in mapped.concepts),
            kind=QueryKind(mapped.kind),
            names=tuple(Name(name.text, name.rest, name.is_person) for name in mapped.names),
            truncated=mapped.truncated,
        )


def _check_model(theirs: str, ours: str) -> None:
    if theirs != ours:
        raise UnavailableError(f"The services have different models: {theirs} and {ours}.")
