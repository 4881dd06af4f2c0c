import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel
from sklearn.metrics import average_precision_score

from rushes.learn.metrics import average_precision, map_at_3, paired_t_test
from rushes.learn.xinfap import Judgement, xinfap


@settings(derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=2, max_size=40).filter(any), st.integers(1, 50))
def test_ap_is_scikit_learns_and_at_a_depth_is_xinfap_with_everything_judged(labels, depth):
    scores = np.random.default_rng(depth).permutation(len(labels))
    assert average_precision(labels, scores) == pytest.approx(average_precision_score(labels, scores))
    judged = {str(place): Judgement("", label) for place, label in enumerate(labels)}
    inferred = xinfap(judged, dict(zip(judged, scores, strict=True)), depth)
    assert average_precision(labels, scores, depth) == pytest.approx(inferred, abs=1e-4)


def test_ties_and_unlabelled_samples_earn_nothing():
    assert average_precision([1, 0, 0, 0], [0.5] * 4) == 0.25
    assert average_precision([np.nan, 1, 0], [0.9, 0.8, 0.1]) == 1


def test_map_at_3_is_over_the_shots_that_have_a_label():
    labels = np.array([[1, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 0], [1, 1, 1, 1, 0]])
    assert map_at_3(labels, np.tile([5, 4, 3, 2, 1], (4, 1))) == pytest.approx(((1 + 2 / 3) / 2 + 0 + 1) / 3)


def test_the_t_test_is_scipys():
    first, second = np.random.default_rng(0).normal(size=(2, 20))
    assert paired_t_test(first, second + 0.4) == pytest.approx(ttest_rel(first, second + 0.4).pvalue)
    assert paired_t_test(first, first) == 1
