"""Holds the client's calls for the concepts that shots are tagged with."""

from collections.abc import Iterable, Iterator

from rushes.client.calls import PAGE_SIZE, Calls, as_text
from rushes.connection import Connection
from rushes.v1 import concepts_pb2 as pb
from rushes.v1.concepts_pb2_grpc import ConceptsStub


class ConceptCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._concepts = ConceptsStub(connection.channel)

    def concepts(self) -> Iterator[pb.Concept]:
        """Yield every concept that shots are tagged with."""
        request = pb.ListConceptsRequest(page_size=PAGE_SIZE)
        return (concept for page in self._pages(self._concepts.ListConcepts, request) for concept in page.concepts)

    def add_concepts(self, concepts: Iterable[pb.Concept]) -> list[pb.Concept]:
        with self._calling():
            return list(self._concepts.AddConcepts(pb.AddConceptsRequest(concepts=concepts)).concepts)

    def delete_concept(self, name: str) -> pb.Concept:
        with self._calling():
            return self._concepts.DeleteConcept(pb.DeleteConceptRequest(name=as_text(name)))
