"""What is said of a detector, and what its examples are too few to say."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from rushes.detect import evaluation
from rushes.detect.evaluation import HeldOutScores, JudgedExample
from rushes.types.detectors import DetectorSummary, Evaluation

SUMMARY = DetectorSummary("x", 0, 6, 802, 800, 1, 1, (), evaluation=Evaluation(6, 6, 2, 0))


def scores(count, trained, text_only, seed=0):
    """Half of the examples are right. The two numbers say how far each score sets those apart."""
    right, random = np.arange(count) % 2 == 0, np.random.default_rng(seed)
    return HeldOutScores(
        np.arange(count), right, *(gap * right + random.normal(size=count) for gap in (trained, text_only))
    )


def test_a_shot_counts_once_and_drawn_negatives_not_at_all():
    labels = np.array([1, 1, 1, 0, 0, 0, np.nan])
    drawn = np.array([0, 0, 0, 0, 1, 1, 0], bool)
    trained = np.array([-1, 2, -1, -2, 5, 5, 5.0])
    held_out = HeldOutScores.of(labels, drawn, np.array([0, 0, 1, 2, 3, 4, 5]), trained, -trained)
    assert held_out.evaluation() == Evaluation(right=2, found=1, wrong=1, false_hits=0)
    assert held_out.average_precisions() == (1, pytest.approx((1 / 2 + 2 / 3) / 2, abs=1e-4))


def test_advice_needs_enough_examples_and_a_difference_that_is_not_luck():
    assert scores(18, trained=-3, text_only=3).warnings() == []
    assert "than chance" in scores(400, trained=0, text_only=3).warnings()[0]
    assert "name alone did better" in scores(400, trained=0.8, text_only=4).warnings()[0]
    assert sum(bool(scores(24, trained=1, text_only=1, seed=seed).warnings()) for seed in range(100)) <= 2


@pytest.mark.parametrize(
    ("gained", "lost"), [(0, 0), (1, 0), (0, 5), (0, 6), (6, 0), (2, 9), (2, 10), (40, 59), (40, 61)]
)
def test_versions_are_compared_on_the_examples_that_they_share(gained, lost):
    def judged(hits):
        return [JudgedExample("video", start, True, hit) for start, hit in enumerate(hits)]

    earlier = judged([True] * 2 + [False] * gained + [True] * lost)
    later = judged([True] * 2 + [True] * gained + [False] * lost + [False] * 30)
    summary = evaluation.compared(SUMMARY, later, 7, earlier)
    is_clear = bool(gained + lost) and binomtest(gained, gained + lost).pvalue < 0.05
    assert summary.evaluation.comparison.examples == 2 + gained + lost
    assert ("cannot tell which is better" in evaluation.assessment(summary)) != is_clear
    assert any("roll back" in warning for warning in summary.warnings) == (is_clear and lost > gained)


def test_advice_that_an_earlier_release_drew_from_unlabelled_shots_is_withheld():
    advice = "The name alone did better on these examples. Label more, or roll back."
    released = replace(SUMMARY, evaluation=None, positives=40, warnings=("From one video.", advice))
    assert evaluation.supported_warnings(released) == ["From one video."]
    assert evaluation.supported_warnings(replace(released, drawn=0)) == ["From one video.", advice]
