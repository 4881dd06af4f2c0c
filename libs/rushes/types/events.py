"""What is asked for when an event is described, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rushes.types.concepts import ConceptScore
from rushes.types.stored import stored

Route = Literal["fused", "concepts", "embedding"]
Cues = Literal["all", "visual", "title"]  # D1.6's Minimum, Visual and Title
Reduction = Literal["hausdorff", "l2", "frobenius", "l-inf", "max"]
Distance = Literal["intersection", "cosine", "kullback", "chi2", "euclidean"]

_MAPPED, _CHOSEN = 0.1, 0.5  # the concepts' share of a fused score


@stored("title description visual audio")
@dataclass(frozen=True)
class Kit:
    title: str = ""
    description: str = ""
    visual: tuple[str, ...] = ()  # cues, such as "bike", "ramp" and "jumping"
    audio: tuple[str, ...] = ()

    def prompts(self) -> list[str]:
        """The texts whose mean is its embedding. Pictures know nothing of sound."""
        cues = ", ".join((self.title, *self.visual)) if self.visual else ""
        return [text for text in (self.title, self.description, cues) if text]


@stored("kit concepts terms route cues reduction distance feedback")
@dataclass(frozen=True)
class EventSpec:
    kit: Kit
    concepts: tuple[ConceptScore, ...] = ()  # chosen by a person, in place of the mapping
    terms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # more for concepts' language models, by name
    route: Route = "fused"
    cues: Cues = "all"
    reduction: Reduction = "hausdorff"
    distance: Distance = "intersection"
    feedback: bool | None = None  # None leaves it to a test

    @property
    def share(self) -> float:
        return {"concepts": 1.0, "embedding": 0.0}.get(self.route, _CHOSEN if self.concepts else _MAPPED)
