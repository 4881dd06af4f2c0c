"""Searches for a cascade's order and thresholds, by Algorithm 1 of Markatopoulou and others, 2019."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from rushes.learn.fusion import Combiner, gain
from rushes.learn.plan import Plan
from rushes.types.arrays import Floats


class Cascade(Combiner):
    """Starts with the best stage, which stays last, and at each step puts one more just before it.

    Parameters
    ----------
    quantiles : how many thresholds are tried for a stage.
    beam : how many cascades are kept at each step. 1 is the paper's greedy search.
    costs : what each stage takes for one keyframe, in any unit. By default they are equal.
    thrift : the AP that running every stage on every keyframe would have to gain, to be worth its cost.
    caution : each stage but the favourite must gain this much AP, over the square root of the positives (up to 50).
        So many cascades are tried that some gain a little by luck. With this and `thrift` at 0, the objective is
        the paper's.
    favourite : the stage that is known to be best for most concepts. By default, the best for this one.

    >>> scores = np.array([[0.9, 0.9], [0.8, 0.7], [0.1, 0.8], [0.85, 0.1]])
    >>> Cascade(caution=0).fit(scores, [1, 1, 0, 0]).plan_
    Plan(stages=(1, 0), thresholds=(0.7,))
    """

    def __init__(
        self,
        *,
        quantiles: int = 24,
        beam: int = 1,
        costs: Sequence[float] | None = None,
        thrift: float = 0.05,
        caution: float = 0.4,
        favourite: int | None = None,
    ) -> None:
        self.quantiles = quantiles
        self.beam = beam
        self.costs = costs
        self.thrift = thrift
        self.caution = caution
        self.favourite = favourite

    def _search(self, scores: Floats, labels: Floats) -> Plan:
        count, positives = scores.shape[1], max(np.sum(labels == 1), 1)
        costs = np.ones(count) if self.costs is None else np.array(self.costs, np.float64)
        if costs.shape != (count,) or min(self.quantiles, self.beam) < 1:
            raise ValueError("Give a cost for each stage, and a beam and quantiles of at least 1.")
        costs /= costs.sum() or 1
        self.candidates_ = self._thresholds(scores, positives / len(labels))
        singles = [Plan((stage,)) for stage in range(count)]
        best = max(singles, key=lambda plan: gain(plan, scores, labels) - self.thrift * costs[plan.stages[0]])
        favourite = best.stages[0] if self.favourite is None else self.favourite

        def objective(plan: Plan) -> float:
            cost = plan.reach(scores) @ costs[list(plan.stages)]
            luck = len(set(plan.stages) - {favourite}) / np.sqrt(min(positives, 50))  # AP at 50 rests on no more
            return float(gain(plan, scores, labels) - self.thrift * cost - self.caution * luck)

        kept = heapq.nlargest(self.beam, singles, key=objective)
        finalists = [kept[0]]
        for _ in range(count - 1):
            longer = [extended for plan in kept for extended in self._extended(plan)]
            kept = heapq.nlargest(self.beam, longer, key=objective)
            finalists.append(kept[0])
        return max(finalists, key=objective)

    def _thresholds(self, scores: Floats, prevalence: float) -> list[list[float]]:
        """Return the thresholds to try for each stage. They pass from all samples down to as many as are positive."""
        passing = np.geomspace(1, prevalence, self.quantiles)[1:]
        quantiles = np.quantile(scores, 1 - passing, axis=0, method="lower").reshape(len(passing), scores.shape[1])
        return [np.union1d([0], column[column < 1]).tolist() for column in quantiles.T]

    def _extended(self, plan: Plan) -> Iterator[Plan]:
        """Yield every plan that has one more stage just before the last."""
        *early, last = plan.stages
        for stage, thresholds in enumerate(self.candidates_):
            for threshold in thresholds if stage not in plan.stages else ():
                yield Plan((*early, stage, last), (*plan.thresholds, threshold))
