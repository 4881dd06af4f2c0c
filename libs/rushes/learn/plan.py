"""Runs a trained cascade, which decides the stages that a keyframe meets and how it then ranks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rushes.types.arrays import Floats, Indices
from rushes.types.stored import stored


@stored("stages thresholds")
@dataclass(frozen=True)
class Plan:
    """A keyframe goes on from a stage if it scores at least that stage's threshold. The last stage has none."""

    stages: tuple[int, ...]
    thresholds: tuple[float, ...] = ()

    def depths(self, scores: Floats) -> Indices:
        """Return how many stages each sample passes. `scores` has a column for each stage; those not met may be NaN."""
        passes = scores[:, self.stages[:-1]] >= np.array(self.thresholds, scores.dtype)
        return np.asarray(np.cumprod(passes, axis=1).sum(axis=1))

    def rank(self, scores: Floats) -> Floats:
        """Score samples from 0 to 1: by how many stages each passes, and then by the mean of those that it meets.

        Each depth has a band of the scale to itself. The bands are as wide as the thresholds, so the result stays
        near a probability, and is the plain mean if no stage rejects anything.
        """
        depths, limits = self.depths(scores), np.array([*self.thresholds, 1])
        total = np.cumsum(scores[:, self.stages], axis=1, dtype=np.float64)[np.arange(len(scores)), depths]
        edges = 1 - np.cumprod([1, *(1 - limits)])
        return np.asarray(edges[depths] + np.diff(edges)[depths] * total / (depths + limits[depths]))

    def reach(self, scores: Floats) -> Floats:
        """Return the share of the samples that meets each stage, in order."""
        return np.asarray((self.depths(scores)[:, None] >= np.arange(len(self.stages))).mean(axis=0))


def run(plans: Sequence[Plan], count: int, ask: Callable[[int, Indices], Floats]) -> Floats:
    """Return the scores of `count` samples under each concept's plan, of shape (count, concepts).

    `ask(stage, rows)` gives all the concepts' scores at one stage. It is asked about a sample only if some
    concept's cascade has brought it that far, and never twice.
    """
    stages = 1 + max(stage for plan in plans for stage in plan.stages)
    scores = np.full((len(plans), count, stages), np.nan, np.float32)
    for depth in range(max(len(plan.stages) for plan in plans)):
        wanted = np.zeros((stages, count), bool)
        for plan, plan_scores in zip(plans, scores, strict=True):
            if depth < len(plan.stages):
                wanted[plan.stages[depth]] |= plan.depths(plan_scores) >= depth
        for stage, rows in enumerate(map(np.flatnonzero, wanted & np.isnan(scores[0].T))):
            if len(rows):
                scores[:, rows, stage] = ask(stage, rows).T
    return np.stack([plan.rank(plan_scores) for plan, plan_scores in zip(plans, scores, strict=True)], axis=1)
