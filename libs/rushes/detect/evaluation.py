"""Judges a detector by its labelled examples, and says no more than their number supports.

Negatives that were drawn from the library take no part. Some of them show what is looked for, so a detector would lose
by each true hit that it gained.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rushes.learn.metrics import average_precision
from rushes.types.arrays import Floats, Indices, Mask
from rushes.types.detectors import Comparison, DetectorSummary, Evaluation
from rushes.types.stored import stored

MIN_EXAMPLES = 10  # both right and wrong, for an average precision to be shown or to bear advice

_SIGNIFICANCE = 0.05
_RESAMPLES = 100
_CLEAR_LEAD = 0.15  # in average precision
_NEAR_CHANCE = "It does little better than chance. Check that the examples are alike, and label more."
_NAME_IS_BETTER = "The name alone did better on these examples. Label more, or roll back."


@dataclass(frozen=True)
class HeldOutScores:
    """The labelled examples of one detector, each scored by classifiers that had not seen it."""

    rows: Indices  # each example's first sample in the training set
    right: Mask
    trained: Floats  # above 0 for a match
    text_only: Floats

    @classmethod
    def of(cls, labels: Floats, drawn: Mask, examples: Indices, trained: Floats, text_only: Floats) -> Self:
        """Give each example, which is a shot or a clip, the best score of its samples, as a search would.

        Each array has a value for each sample. `examples` numbers the shots or the clips.
        """
        labelled = np.flatnonzero(~np.isnan(labels) & ~drawn)
        right = labels[labelled] == 1
        _, first, example_of = np.unique(2 * examples[labelled] + right, return_index=True, return_inverse=True)
        best = np.full((len(first), 2), -np.inf)
        np.maximum.at(best, example_of, np.stack([trained[labelled], text_only[labelled]], axis=1))
        return cls(labelled[first], right[first], best[:, 0], best[:, 1])

    def average_precisions(self) -> tuple[float, float]:
        """Return the detector's AP, and that of its name alone. With no wrong example there is none, and both are 0."""
        if self.right.all():
            return 0, 0
        trained = average_precision(self.right, self.trained)
        text_only = average_precision(self.right, self.text_only)
        return round(trained, 4), round(text_only, 4)

    def evaluation(self) -> Evaluation:
        is_hit = self.trained > 0
        return Evaluation(
            right=int(self.right.sum()),
            found=int(is_hit[self.right].sum()),
            wrong=int((~self.right).sum()),
            false_hits=int(is_hit[~self.right].sum()),
        )

    def warnings(self) -> list[str]:
        """Return the advice that these examples support."""
        if min(self.right.sum(), (~self.right).sum()) < MIN_EXAMPLES:
            return []
        if self._holds_when_resampled(self._is_near_chance):
            return [_NEAR_CHANCE]
        if self._holds_when_resampled(self._name_leads):
            return [_NAME_IS_BETTER]
        return []

    def _is_near_chance(self, chosen: Indices) -> bool:
        chance = float(self.right[chosen].mean())
        enough = min(3 * chance, chance + _CLEAR_LEAD * (1 - chance))
        return average_precision(self.right[chosen], self.trained[chosen]) < enough

    def _name_leads(self, chosen: Indices) -> bool:
        trained = average_precision(self.right[chosen], self.trained[chosen])
        return trained < average_precision(self.right[chosen], self.text_only[chosen]) - _CLEAR_LEAD

    def _holds_when_resampled(self, claim: Callable[[Indices], bool]) -> bool:
        """Return whether a claim is true of the examples, and of nearly every bootstrap sample of them."""
        count = len(self.right)
        if not claim(np.arange(count)):
            return False
        random = np.random.default_rng(0)
        holding = sum(claim(random.integers(count, size=count)) for _ in range(_RESAMPLES))
        return holding >= (1 - _SIGNIFICANCE) * _RESAMPLES


@stored("video_id start right hit")
@dataclass(frozen=True)
class JudgedExample:
    """A labelled shot or clip, and whether it was a hit when it was held out."""

    video_id: str
    start: float
    right: bool
    hit: bool


@stored("by_name")
@dataclass(frozen=True)
class JudgedExamples:
    """The judged examples of a model's detectors, by their folded names. The next versions are compared with them."""

    by_name: Mapping[str, tuple[JudgedExample, ...]]


def compared(
    summary: DetectorSummary, judged: Collection[JudgedExample], version: int, earlier: Collection[JudgedExample]
) -> DetectorSummary:
    """Return a summary with its comparison to an earlier version, on the examples that both were judged by.

    Examples that were added since are left out. They were picked from the earlier version's hits, so it would have all
    of the right ones right, and all of the wrong ones wrong.
    """
    was_hit = {(example.video_id, example.start, example.right): example.hit for example in earlier}
    shared = gained = lost = 0
    for example in judged:
        before = was_hit.get((example.video_id, example.start, example.right))
        if before is not None:
            shared += 1
            gained += before != example.hit == example.right
            lost += example.hit != before == example.right
    if not (shared and summary.evaluation):
        return summary
    comparison = Comparison(version, shared, gained, lost)
    warnings = summary.warnings
    if lost > gained and _is_clear(comparison):
        advice = "Check the newest examples, or roll back."
        warnings += (f"Version {version} did better on the same {shared:,} examples. {advice}",)
    return replace(summary, evaluation=replace(summary.evaluation, comparison=comparison), warnings=warnings)


def _is_clear(comparison: Comparison) -> bool:
    """Return whether two versions differ by more than chance, by McNemar's exact test."""
    differing = comparison.gained + comparison.lost
    ways = tail = 1
    for count in range(min(comparison.gained, comparison.lost)):
        ways = ways * (differing - count) // (count + 1)
        tail += ways
    return math.log2(2 * tail) - differing < math.log2(_SIGNIFICANCE)


def has_average_precision(summary: DetectorSummary) -> bool:
    """Return whether a detector's AP was measured on labelled examples alone, and on enough of them to be shown."""
    if summary.evaluation:
        return min(summary.evaluation.right, summary.evaluation.wrong) >= MIN_EXAMPLES
    # Release 0.1.0 counted drawn negatives too.
    return not summary.drawn and min(summary.positives, summary.negatives) >= MIN_EXAMPLES


def supported_warnings(summary: DetectorSummary) -> list[str]:
    """Return a detector's warnings, without any advice that release 0.1.0 gave on the strength of a poor figure."""
    unsupported = () if has_average_precision(summary) else (_NEAR_CHANCE, _NAME_IS_BETTER)
    return [warning for warning in summary.warnings if warning not in unsupported]


def assessment(summary: DetectorSummary) -> str:
    """Say in a few sentences how a detector did. There is nothing to say of one that was not judged."""
    evaluation = summary.evaluation
    if evaluation is None:
        return ""
    finds = f"Tested on examples that were left out in turn, it found {evaluation.found:,} of {evaluation.right:,}"
    if evaluation.wrong:
        sentences = [f"{finds} right ones, and let through {evaluation.false_hits:,} of {evaluation.wrong:,} wrong."]
    else:
        sentences = [f"{finds} right ones. None is labelled wrong, so its false hits could not be counted."]
    if not has_average_precision(summary):
        sentences.append("So few examples are only a rough guide.")
    if evaluation.comparison:
        sentences.append(_difference(evaluation.comparison))
    return " ".join(sentences)


def _difference(comparison: Comparison) -> str:
    earlier = f"version {comparison.version}"
    shared = f"{comparison.examples:,} example{'s' * (comparison.examples > 1)}"
    if not _is_clear(comparison):
        return f"The {shared} that it shares with {earlier} cannot tell which is better."
    lead = comparison.gained - comparison.lost
    direction = "more" if lead > 0 else "fewer"
    return f"Of the {shared} that it shares with {earlier}, it gets {abs(lead):,} {direction} right."
