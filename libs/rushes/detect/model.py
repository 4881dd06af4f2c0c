"""Defines a trained model, which is all that is needed to score keyframes for some concepts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from rushes.concepts.margins import background_similarity
from rushes.detect.features import Feature
from rushes.learn.arrays import Array, like, logit, sigmoid, to_host
from rushes.learn.kernel import KernelMachine
from rushes.learn.plan import Plan
from rushes.learn.temporal import rerank
from rushes.types.arrays import Floats, Indices, Vectors
from rushes.types.stored import stored

if TYPE_CHECKING:
    from rushes.learn.base import MultiLabelClassifier

MATCH = 0.5  # the final score above which a keyframe shows a concept


@stored("vectors", yardstick="reference_bank")
@dataclass(frozen=True)
class NameScorer:
    """Scores pictures by the concepts' names alone, with the margins of a text search."""

    vectors: Vectors  # (concepts, d)
    reference_bank: Vectors  # the built-in concepts, as they were at training

    def margins(self, embeddings: Vectors) -> Vectors:
        return np.asarray(
            embeddings @ self.vectors.T - background_similarity(embeddings @ self.reference_bank.T)[:, None]
        )


@stored("name features machines names", trust="text_weights")
@dataclass(frozen=True)
class Stage:
    """A stage of a cascade. Its score is the mean probability of one base classifier for each feature."""

    name: str
    features: tuple[Feature, ...]
    machines: tuple[KernelMachine, ...]
    names: NameScorer | None = None  # only at the encoder's stage
    text_weights: Floats | None = None  # (concepts,): the log-odds that a name's margin of 1 adds

    @property
    def on_embeddings(self) -> bool:
        return self.features[0].kind == "encoder"

    def probabilities(self, features: Sequence[Floats]) -> Floats:
        pairs = zip(self.machines, features, strict=True)
        log_odds = np.array([to_host(machine(like(machine.bias, values))) for machine, values in pairs])
        if self.names and self.text_weights is not None:
            log_odds += self.text_weights * self.names.margins(features[0])
        return np.asarray(sigmoid(log_odds).mean(axis=0), np.float32)

    def beside(self, other: Array) -> Self:
        return replace(self, machines=tuple(machine.beside(other) for machine in self.machines))


@stored("stacker share", bars="thresholds", pulls="smoothing")
@dataclass(frozen=True)
class Refinement:
    """Turns the cascades' scores into the final ones, by stacking, temporal re-ranking and thresholds."""

    thresholds: Floats  # (concepts,): the score that is a borderline match, and becomes 0.5
    smoothing: Floats  # (concepts,): how far temporal re-ranking pulls a score towards its neighbours
    stacker: "MultiLabelClassifier | None" = None
    share: float = 0.0  # the second layer's, in its mean with the first

    def __call__(self, scores: Floats, passages: Indices) -> Floats:
        if self.stacker:
            scores = (1 - self.share) * scores + self.share * self.stacker.predict_proba(model_vectors(scores))
        return np.asarray(sigmoid(logit(rerank(scores, passages, self.smoothing)) - logit(self.thresholds)), np.float32)


@stored("concepts stages plans refinement")
@dataclass(frozen=True)
class Model:
    concepts: tuple[str, ...]
    stages: tuple[Stage, ...]
    plans: tuple[Plan, ...]  # for each concept
    refinement: Refinement


def model_vectors(scores: Floats) -> Floats:
    return logit(scores.astype(np.float32)).clip(-12, 12)
