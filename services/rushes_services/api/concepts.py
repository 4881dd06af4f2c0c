"""The Concepts calls."""

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.retrieve.concept import Concept
from rushes.retrieve.vocabulary import Vocabulary, built_in
from rushes.store.catalog.concepts import OwnConcepts
from rushes.v1 import concepts_pb2 as pb
from rushes.v1 import concepts_pb2_grpc
from rushes_services.api import requests
from rushes_services.runtime import limits


class Concepts(concepts_pb2_grpc.ConceptsServicer):
    def __init__(self, own: OwnConcepts) -> None:
        self._own = own

    def ListConcepts(self, request: pb.ListConceptsRequest, _: ServicerContext) -> pb.ListConceptsResponse:
        paging, concepts = requests.Paging(request), Vocabulary(self._own.all()).concepts
        end = paging.position + limits.page_size(request.page_size, 100)
        return pb.ListConceptsResponse(
            concepts=map(_message, concepts[paging.position : end]),
            next_page_token=paging.token(end) if end < len(concepts) else "",
        )

    def AddConcepts(self, request: pb.AddConceptsRequest, _: ServicerContext) -> pb.AddConceptsResponse:
        concepts = list(map(_checked, request.concepts))
        self._own.add(concepts)
        return pb.AddConceptsResponse(concepts=map(_message, concepts))

    def DeleteConcept(self, request: pb.DeleteConceptRequest, _: ServicerContext) -> pb.Concept:
        limits.at_most(200, request.name, "The name")
        if concept := self._own.remove(request.name):
            return _message(concept)
        raise NotFoundError(f"The library has no concept {request.name!r} of its own. Built-in concepts stay.")


def _checked(given: pb.Concept) -> Concept:
    if not any(character.isalnum() for character in given.name):
        raise InvalidArgumentError(f"A concept's name needs a letter or a digit, and {given.name[:40]!r} has none.")
    for name in (given.name, given.group, *given.synonyms):
        limits.at_most(200, name, f"The name {name[:40]!r}")
    limits.at_most(50, given.synonyms, given.name, "synonyms")
    limits.at_most(limits.QUERY, given.description, f"The description of {given.name}")
    return Concept(
        given.name.strip(), given.group.strip(), tuple(given.synonyms), given.description.strip(), given.broad
    )


def _message(concept: Concept) -> pb.Concept:
    return pb.Concept(**vars(concept), built_in=concept in built_in())
