"""Fetches the vocabulary's embeddings from the mapper."""

from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext

_TIMEOUT_SECONDS = 600  # A new model has to embed them first.


def embedded_concepts(app: AppContext, *, phrases: bool = False) -> list[stages_pb2.ConceptEmbedding]:
    """Return the embeddings of the vocabulary's concepts or, with `phrases`, those of the built-in phrases."""
    with app.peers.call("mapper") as channel:
        request = stages_pb2.StreamConceptEmbeddingsRequest(phrases=phrases)
        return list(stages_pb2_grpc.MapperStub(channel).StreamConceptEmbeddings(request, timeout=_TIMEOUT_SECONDS))
