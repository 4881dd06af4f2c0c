"""Defines the description of an event in words, and how it is to be turned into a detector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rushes.types.concepts import ConceptScore
from rushes.types.stored import stored

Route = Literal["fused", "concepts", "embedding"]
Cues = Literal["all", "visual", "title"]  # D1.6's Minimum, Visual and Title
Reduction = Literal["hausdorff", "l2", "frobenius", "l-inf", "max"]
Distance = Literal["intersection", "cosine", "kullback", "chi2", "euclidean"]

_MAPPED_SHARE, _CHOSEN_SHARE = 0.3, 0.5  # of a fused score: the most for mapped concepts, and for chosen ones


@stored("title description visual audio")
@dataclass(frozen=True)
class Kit:
    """An event kit is the words that describe an event."""

    title: str = ""
    description: str = ""
    visual: tuple[str, ...] = ()  # cues, such as "bike", "ramp" and "jumping"
    audio: tuple[str, ...] = ()


@stored("kit concepts terms route cues reduction distance feedback")
@dataclass(frozen=True)
class EventSpec:
    """An event's kit, with the choices for mapping it to concepts and scoring it."""

    kit: Kit
    concepts: tuple[ConceptScore, ...] = ()  # chosen by a person, in place of the mapping
    terms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # more for concepts' language models, by name
    route: Route = "fused"
    cues: Cues = "all"
    reduction: Reduction = "hausdorff"
    distance: Distance = "intersection"
    feedback: bool | None = None  # None weighs it by how far it can be trusted

    @property
    def share(self) -> float:
        """Return the concepts' share of the event's score. The rest is the embedding's."""
        return {"concepts": 1.0, "embedding": 0.0}.get(self.route, _CHOSEN_SHARE if self.concepts else _MAPPED_SHARE)
