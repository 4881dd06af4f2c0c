"""Defines the summary of a detector, as the catalog keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from rushes.types.concepts import ConceptScore
from rushes.types.events import EventSpec
from rushes.types.stored import stored


@stored("version examples gained lost")
@dataclass(frozen=True)
class Comparison:
    """How a detector did against the version that it replaced, on the examples that both were judged by."""

    version: int
    examples: int
    gained: int  # those that only this one got right
    lost: int  # those that only the other did


@stored("right found wrong false_hits comparison")
@dataclass(frozen=True)
class Evaluation:
    """How many labelled shots or clips were hits, each scored by classifiers that had not seen it."""

    right: int
    found: int
    wrong: int
    false_hits: int
    comparison: Comparison | None = None


@stored(
    "name column positives negatives drawn held_out_ap text_only_ap parts warnings concepts brief "
    "evaluation marks trained_as"
)
@dataclass(frozen=True)
class DetectorSummary:
    """What a detector was made from, and how well it did on held-out examples."""

    name: str
    column: int  # its place in the model's scores
    positives: int  # shots of a concept, or clips of an event; none if it was described
    negatives: int
    drawn: int  # of the negatives, those that were unlabelled
    held_out_ap: float
    text_only_ap: float
    parts: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    concepts: tuple[ConceptScore, ...] = ()  # that stand for an event, with their weights
    brief: EventSpec | None = None  # an event's words
    evaluation: Evaluation | None = None
    marks: int = 0  # that correct the hits of an object or a described event, which learn nothing from them
    trained_as: str = ""  # its name at the time, if it has been renamed

    @property
    def name_in_model(self) -> str:
        """Return the name that its model and its labels know it by."""
        return self.trained_as or self.name


class Kind(StrEnum):
    """The kinds of detector. Each kind has its own names."""

    CONCEPT = "concept"
    EVENT = "event"
    OBJECT = "object"


@dataclass(frozen=True)
class Detector:
    """One concept or event of a model."""

    version: int  # the number of the job that trained it
    model: str  # that job's key
    encoder: str
    active: bool
    replaced: int  # the version that served until this was trained; 0 for none
    summary: DetectorSummary
    created: float
    kind: Kind
    author: str
