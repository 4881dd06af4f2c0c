"""Converts between an event's description and its message, which the API calls a brief."""

import math
from dataclasses import asdict
from typing import Any, get_args

from rushes.concepts.vocabulary import Vocabulary
from rushes.errors import InvalidArgumentError
from rushes.types.concepts import ConceptScore
from rushes.types.events import Cues, Distance, EventSpec, Kit, Reduction, Route
from rushes.v1 import detectors_pb2 as pb
from rushes_services.platform import limits

_CHOICES = {"route": Route, "cues": Cues, "reduction": Reduction, "distance": Distance}


def checked(given: pb.EventBrief, vocabulary: Vocabulary, name: str = "") -> EventSpec:
    """Return the description that a message gives, once it is checked. `name` stands in for a title that is missing."""
    stated = {field: getattr(given, field).lower() for field in _CHOICES}
    choices: dict[str, Any] = {field: value for field, value in stated.items() if value}
    for field, value in choices.items():
        if value not in (allowed := get_args(_CHOICES[field])):
            raise InvalidArgumentError(f"The {field} is {value[:40]!r}. Choose one of {', '.join(allowed)}.")
    limits.at_most(200, given.terms, "The brief", "concepts with terms")
    for concept, listed in given.terms.items():
        limits.at_most(limits.NAME, concept, "A concept's name")
        _check_list(50, list(listed.terms), f"terms for {concept}")
    return EventSpec(
        kit=_kit(given.kit, name),
        concepts=_weights(given, vocabulary),
        terms={vocabulary.get(concept).name: tuple(listed.terms) for concept, listed in given.terms.items()},
        feedback=given.feedback if given.HasField("feedback") else None,
        **choices,
    )


def message(brief: EventSpec) -> pb.EventBrief:
    terms = {name: pb.EventBrief.Terms(terms=listed) for name, listed in brief.terms.items()}
    fields: dict[str, Any] = asdict(brief) | {"terms": terms}
    return pb.EventBrief(**fields)


def _kit(given: pb.Kit, name: str) -> Kit:
    limits.at_most(limits.QUERY, given.title, "The title")
    limits.at_most(10 * limits.QUERY, given.description, "The description")
    _check_list(200, list(given.visual), "visual cues")
    _check_list(200, list(given.audio), "audio cues")
    kit = Kit(
        " ".join((given.title.strip() or name).split()),
        given.description.strip(),
        tuple(given.visual),
        tuple(given.audio),
    )
    if not any(map(str.isalnum, kit.title)):
        raise InvalidArgumentError("The event's title has no words. Say what happens.")
    return kit


def _check_list(most: int, texts: list[str], what: str) -> None:
    limits.at_most(most, texts, "The brief", what)
    for text in texts:
        limits.at_most(limits.QUERY, text, f"One of the {what}")


def _weights(given: pb.EventBrief, vocabulary: Vocabulary) -> tuple[ConceptScore, ...]:
    limits.at_most(16, given.concepts, "The event", "concepts")
    for concept in given.concepts:
        limits.at_most(limits.NAME, concept.name, "A concept's name")
        if not 0 < concept.score < math.inf:
            raise InvalidArgumentError(f"The weight of {concept.name} is {concept.score:g}. It must be above 0.")
    weights = {vocabulary.get(concept.name).name: concept.score for concept in given.concepts}
    total = sum(weights.values())
    shares = (ConceptScore(name, max(round(weight / total, 3), 0.001)) for name, weight in weights.items())
    return tuple(sorted(shares, key=lambda share: -share.score))
