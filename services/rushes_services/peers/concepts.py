"""Fetches the vocabulary's embeddings from the mapper."""

from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext

_PATIENCE = 600  # seconds; a new model has to embed them first


def embedded_concepts(app: AppContext, *, phrases: bool = False) -> list[stages_pb2.ConceptEmbedding]:
    """Or, instead, the built-in phrases."""
    with app.peers.call("mapper") as channel:
        request = stages_pb2.StreamConceptEmbeddingsRequest(phrases=phrases)
        return list(stages_pb2_grpc.MapperStub(channel).StreamConceptEmbeddings(request, timeout=_PATIENCE))
