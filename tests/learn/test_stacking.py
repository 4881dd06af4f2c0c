import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from rushes import storage
from rushes.learn import CalibratedLabelRanking, LabelPowerset, MLkNN
from rushes.learn.linear import Design
from rushes.learn.temporal import rerank

STACKERS = [LabelPowerset(), LabelPowerset(least=30), CalibratedLabelRanking(), MLkNN(neighbours=30)]


@pytest.fixture(scope="module")
def seaside():
    """Boats are hard to see, but come only with sea, which is easy, and never with snow."""
    random = np.random.default_rng(0)
    sea = random.uniform(size=2000) < 0.3
    Y = np.stack([sea & (random.uniform(size=2000) < 0.7), sea, ~sea & (random.uniform(size=2000) < 0.4)], axis=1)
    return expit(Y * [1, 4, 4] - [1.5, 2, 2] + random.normal(size=Y.shape)), Y


@pytest.mark.parametrize("stacker", STACKERS)
def test_a_second_layer_finds_a_concept_by_its_company_and_survives_storing(seaside, stacker):
    scores, Y = seaside
    second = stacker.fit(scores[:1000], Y[:1000]).predict_proba(scores[1000:])
    first = average_precision_score(Y[1000:, 0], scores[1000:, 0])
    assert average_precision_score(Y[1000:, 0], second[:, 0]) > first + 0.15
    np.testing.assert_array_equal(storage.unpack(storage.pack(stacker)).predict_proba(scores[1000:]), second)


def test_label_powerset_is_a_multinomial_regression_over_label_sets(seaside):
    scores, Y = seaside
    standard = Design.of(scores).matrix[:, :-1]
    theirs = LogisticRegression(C=3, tol=1e-8).fit(standard, Y @ [1, 2, 4])
    expected = theirs.predict_proba(standard) @ (theirs.classes_[:, None] & [1, 2, 4] > 0)
    np.testing.assert_allclose(LabelPowerset(tol=1e-6).fit(scores, Y).predict_proba(scores), expected, atol=1e-3)


def test_pruning_counts_a_rare_set_for_the_common_ones_within_it():
    Y = np.array([[1, 1, 0, 0]] * 3 + [[0, 0, 1, 0]] * 3 + [[1, 1, 1, 0], [0, 0, 1, 1]])
    sets = LabelPowerset(least=2).fit(Y + 0.0, Y).sets_.astype(int).tolist()
    assert sorted(sets) == [[0, 0, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0]]


def test_mlknn_gives_the_posterior_that_is_worked_out_by_hand():
    X, y = np.array([[0.0], [1], [10], [11], [13]]), np.array([[1], [1], [0], [0], [1]])
    # Of the three positives, two have a positive nearest neighbour; of the two negatives, none has.
    with_one, without = 4 / 7 * 3 / 5, 3 / 7 * 1 / 4
    found = MLkNN(neighbours=1).fit(X, y).predict_proba([[0.2]])
    assert found[0, 0] == pytest.approx(with_one / (with_one + without))


def test_temporal_reranking_mends_a_flicker_and_stays_inside_each_video():
    scores = np.array([[0.9], [0.9], [0.1], [0.9], [0.9], [0.1], [0.1]])
    found = rerank(scores, np.array([0, 0, 0, 0, 0, 1, 1]), pull=0.5, reach=1, power=1)
    assert found[2, 0] == pytest.approx((0.1 * 1.9 / 3) ** 0.5)
    np.testing.assert_allclose(found[4:, 0], [0.9, 0.1, 0.1])
