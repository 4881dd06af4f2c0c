"""Answers the calls that list, add and remove concepts."""

from grpc import ServicerContext

from rushes.concepts.vocabulary import Vocabulary, built_in
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.store.catalog import Catalog
from rushes.text import fold
from rushes.types.concepts import Concept
from rushes.types.detectors import Detector
from rushes.v1 import concepts_pb2 as pb
from rushes.v1 import concepts_pb2_grpc
from rushes_services.api import requests
from rushes_services.platform import limits


class Concepts(concepts_pb2_grpc.ConceptsServicer):
    def __init__(self, catalog: Catalog) -> None:
        self._added_concepts, self._detectors = catalog.concepts, catalog.detectors

    def ListConcepts(self, request: pb.ListConceptsRequest, _: ServicerContext) -> pb.ListConceptsResponse:
        trained = {fold(detector.summary.name): detector for detector in self._detectors.active()}
        concepts = Vocabulary(
            self._added_concepts.all(), (detector.summary.name for detector in trained.values())
        ).concepts
        paging = requests.Paging(request)
        end = paging.position + limits.page_size(request.page_size, 100)
        return pb.ListConceptsResponse(
            concepts=[
                _message(concept, trained.get(fold(concept.name))) for concept in concepts[paging.position : end]
            ],
            next_page_token=paging.token(end) if end < len(concepts) else "",
        )

    def AddConcepts(self, request: pb.AddConceptsRequest, _: ServicerContext) -> pb.AddConceptsResponse:
        concepts = list(map(_checked, request.concepts))
        self._added_concepts.add(concepts)
        return pb.AddConceptsResponse(concepts=map(_message, concepts))

    def DeleteConcept(self, request: pb.DeleteConceptRequest, _: ServicerContext) -> pb.Concept:
        limits.at_most(limits.NAME, request.name, "The name")
        if concept := self._added_concepts.remove(request.name):
            return _message(concept)
        raise NotFoundError(f"The library has no concept {request.name!r} of its own. Built-in concepts stay.")


def _checked(given: pb.Concept) -> Concept:
    if not any(character.isalnum() for character in given.name):
        raise InvalidArgumentError(f"A concept's name needs a letter or a digit, and {given.name[:40]!r} has none.")
    for name in (given.name, given.group, *given.synonyms):
        limits.at_most(limits.NAME, name, f"The name {name[:40]!r}")
    limits.at_most(50, given.synonyms, given.name, "synonyms")
    limits.at_most(limits.QUERY, given.description, f"The description of {given.name}")
    return Concept(
        given.name.strip(), given.group.strip(), tuple(given.synonyms), given.description.strip(), given.broad
    )


def _message(concept: Concept, detector: Detector | None = None) -> pb.Concept:
    return pb.Concept(**vars(concept), built_in=concept in built_in(), version=detector.version if detector else 0)
