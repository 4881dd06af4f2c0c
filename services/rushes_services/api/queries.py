"""Turns what was asked for into a way of finding rows, and of scoring them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from rushes.detect.model import MATCH
from rushes.errors import UnavailableError
from rushes.retrieve.concept import ConceptScore
from rushes.retrieve.vocabulary import Vocabulary
from rushes.store.catalog.records import Detector
from rushes.store.index import Probe, View
from rushes.store.lance import Entry
from rushes.text import fold
from rushes.v1 import search_pb2 as pb
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.api.ranking import CutOff, Finder
from rushes_services.runtime import limits, messages
from rushes_services.runtime.parts import Parts

_ALIKE = 0.75  # the least similarity of two pictures that have something in common
_PATIENCE = 600  # seconds; the first call may have to wait for a model


@dataclass(frozen=True)
class Query:
    find: Finder
    cut_off: CutOff
    shown: Callable[[float], float]  # a row's score as a hit has it
    tags: Callable[[float, Entry], list[ConceptScore]]  # the concepts that are both in the query and in a row
    warnings: tuple[str, ...] = ()


def understand(parts: Parts, request: pb.SearchRequest) -> Query:
    if request.WhichOneof("query") == "image":
        return _picture(parts, request.image)
    limits.at_most(limits.QUERY, request.text or request.concept, "The query")
    if request.concept and (trained := _trained_name(parts, request.concept)):
        request = pb.SearchRequest(text=trained, by=request.by)  # With no detector serving, its name is all there is.
    for detector in parts.catalog.detectors.active(request.text):
        if detector.encoder == parts.settings.model:
            return _trained(parts, detector)
        stale = f"{detector.summary.name} was trained for another model, so only its name was used. Train it again."
        return replace(_words(parts, request), warnings=(stale,))
    return _words(parts, request)


def _trained_name(parts: Parts, concept: str) -> str | None:
    """If the concept, or the one of which it is a synonym, has ever been trained."""
    detectors = parts.catalog.detectors
    if detectors.versions(concept):
        return concept
    if not (trained := detectors.names()):
        return None
    name = Vocabulary(parts.catalog.concepts.all(), trained).get(concept).name
    return name if fold(name) in trained else None


def _trained(parts: Parts, detector: Detector) -> Query:
    def tags(score: float, _: Entry) -> list[ConceptScore]:
        return [ConceptScore(detector.summary.name, round(score, 3))] if score > MATCH else []

    find = partial(parts.detections.search, detector.model, detector.summary.column)
    return Query(find, CutOff(MATCH), lambda score: float(f"{score:.7g}"), tags)


def _words(parts: Parts, request: pb.SearchRequest) -> Query:
    ask = stages_pb2.MapTextRequest(concept=request.concept)
    if request.text:
        ask.text = request.text
    with parts.peers.call("mapper") as channel:
        mapped = stages_pb2_grpc.MapperStub(channel).MapText(ask, timeout=_PATIENCE)
    _require(parts, mapped.model)
    view = View.IN_CONTEXT if request.by == pb.UNIT_VIDEO else View.ALONE
    return Query(
        partial(parts.index.search, Probe(messages.vectors([mapped.embedding])[0], view, less_par=True)),
        CutOff(mapped.bar, frozenset(mapped.gist)),
        lambda margin: round(margin - mapped.bar, 6),
        _among({concept.name for concept in mapped.concepts}),
        ("The query is longer than the model reads; its end was left out.",) * mapped.truncated,
    )


def _picture(parts: Parts, image: bytes) -> Query:
    limits.at_most(limits.IMAGE, image, "The image", "bytes")
    with parts.peers.call("dcnn") as channel:
        ask = stages_pb2.EmbedImagesRequest(images=[image])
        embedded = stages_pb2_grpc.DcnnStub(channel).EmbedImages(ask, timeout=_PATIENCE)
    with parts.peers.call("cascade") as channel:
        score = stages_pb2.ScoreConceptsRequest(embeddings=embedded.embeddings)
        (shown,) = stages_pb2_grpc.CascadeStub(channel).ScoreConcepts(score, timeout=_PATIENCE).results
    _require(parts, embedded.model)
    return Query(
        partial(parts.index.search, Probe(messages.vectors(embedded.embeddings)[0], View.ALONE, less_par=False)),
        CutOff(_ALIKE),
        lambda similarity: round(min(similarity, 1), 6),
        _among({concept.name for concept in shown.concepts}),
    )


def _among(names: set[str]) -> Callable[[float, Entry], list[ConceptScore]]:
    return lambda score, entry: [tag for tag in entry.concepts if tag.name in names]


def _require(parts: Parts, model: str) -> None:
    if model != parts.settings.model:
        raise UnavailableError(f"The services have different models: {model} and {parts.settings.model}.")
