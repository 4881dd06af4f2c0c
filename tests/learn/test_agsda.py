import array_api_strict
import numpy as np
import pytest
import scipy.linalg
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits, make_circles
from sklearn.metrics import average_precision_score

from rushes.learn import AGSDA, AGSDAClassifier, LassoMTL, subclasses
from rushes.learn.arrays import to_host
from rushes.learn.kernel import median_gamma


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X[:600] / 16, y[:600], np.stack([y[:600] == 3, y[:600] == 8, y[:600] % 2 == 0], axis=1).astype(float)


def gram(A, B, X):
    return np.exp(-cdist(A, B, "sqeuclidean") * median_gamma(X - X.mean(axis=0)))


def test_it_finds_the_subspace_of_the_generalised_eigenproblem():
    """Between-subclass scatter against total scatter, written out from their definitions and solved directly."""
    random = np.random.default_rng(0)
    parts = np.repeat(np.arange(6), [9, 14, 7, 12, 10, 8])
    classes, X = parts // 2, 3 * random.normal(size=(6, 12))[parts] + random.normal(size=(60, 12))
    K, n = gram(X, X, X), len(X)
    means = [K[:, parts == part].mean(axis=1) for part in range(6)]
    between = sum(
        np.mean(parts == a) * np.mean(parts == b) * np.outer(means[a] - means[b], means[a] - means[b])
        for a in range(6)
        for b in range(a)
        if a // 2 != b // 2
    )
    values, vectors = scipy.linalg.eigh(between, K @ K / n)
    assert np.sum(values > 1e-9) == 5

    new = random.normal(size=(40, 12)) * 3
    found = AGSDA(subclasses=2, ridge=0).fit(X, classes).transform(new)
    expected = gram(new, X, X) @ vectors[:, :-6:-1]
    assert scipy.linalg.subspace_angles(found, expected).max() < 1e-6
    assert scipy.linalg.subspace_angles(found[:, :2], expected[:, :2]).max() < 1e-6  # those between the classes


@pytest.mark.parametrize("grouped", [False, True])
def test_held_out_projections_are_those_of_refitting_without_each_sample_or_video(digits, grouped):
    X, Y = digits[0][:300], digits[2][:300]
    groups = np.random.default_rng(0).integers(70, size=300) if grouped else np.arange(300)
    agsda, K = AGSDA(subclasses=2).fit(X, Y, groups if grouped else None), gram(X, X, X)
    for group in np.unique(groups)[::5]:
        out = groups == group
        weights = np.linalg.solve(K[~out][:, ~out] + 0.3 * np.eye(np.sum(~out)), agsda.targets_[~out])
        np.testing.assert_allclose(agsda.held_out_[out], K[out][:, ~out] @ weights, atol=1e-9)


def test_with_landmarks_they_are_those_of_refitting_on_the_approximate_kernel(digits):
    X, Y, groups = digits[0][:300], digits[2][:300], np.random.default_rng(0).integers(70, size=300)
    agsda = AGSDA(most_exact=100, landmarks=150).fit(X, Y, groups)
    landmarks = agsda.machine_.support + agsda.machine_.centre
    assert len(landmarks) == 150
    K = gram(X, landmarks, X) @ np.linalg.solve(gram(landmarks, landmarks, X), gram(landmarks, X, X))
    whole = K @ np.linalg.solve(K + 0.3 * np.eye(300), agsda.targets_)
    np.testing.assert_allclose(agsda.transform(X), whole, atol=1e-7)
    for out in (groups == group for group in range(10)):
        weights = np.linalg.solve(K[~out][:, ~out] + 0.3 * np.eye(np.sum(~out)), agsda.targets_[~out])
        np.testing.assert_allclose(agsda.held_out_[out], K[out][:, ~out] @ weights, atol=1e-7)


def test_copies_of_a_keyframe_flatter_a_detector_unless_their_video_is_left_out():
    random = np.random.default_rng(0)
    videos = np.repeat(np.arange(100), 3)
    X, y = random.normal(size=(100, 20))[videos], random.integers(2, size=100)[videos]  # nothing to learn
    assert average_precision_score(y, AGSDAClassifier().fit(X, y).held_out_[:, 0]) > 0.95
    assert average_precision_score(y, AGSDAClassifier().fit(X, y, videos).held_out_[:, 0]) < 0.7


def test_concepts_that_share_a_factorisation_come_out_as_they_would_alone(digits):
    X, _, Y = digits
    together = AGSDAClassifier().fit(X, Y).decision_function(X)
    for concept in range(3):
        alone = AGSDAClassifier().fit(X, Y[:, concept]).decision_function(X)
        np.testing.assert_allclose(together[:, concept], alone, atol=0.01)


def test_an_unlabelled_sample_has_no_say(digits):
    X, Y = digits[0][:300], digits[2][:300].copy()
    Y[100:, 1] = np.nan
    agsda, K = AGSDA().fit(X, Y), gram(X, X, X)
    expected = K[:, :100] @ np.linalg.solve(K[:100, :100] + 0.3 * np.eye(100), agsda.targets_[:100, 1])
    np.testing.assert_allclose(agsda.transform(X)[:, 1], expected, atol=1e-9)
    np.testing.assert_allclose(agsda.held_out_[100:, 1], expected[100:], atol=1e-9)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    distinct=st.integers(1, 8),
    count=st.sampled_from([6, 40, 900]),
    ridge=st.sampled_from([0, 1e-9, 0.3]),
    dtype=st.sampled_from([np.float32, np.float64]),
    offset=st.sampled_from([0, 1000]),
    most_exact=st.sampled_from([30, 10_000]),
    parts=st.integers(1, 3),
    noise=st.sampled_from([0, 1e-4]),
    outliers=st.booleans(),
)
def test_duplicate_samples_never_break_the_factorisation(
    distinct, count, ridge, dtype, offset, most_exact, parts, noise, outliers
):
    random = np.random.default_rng(count)
    X = (random.normal(size=(distinct, 30)) + offset).astype(dtype)[random.integers(distinct, size=count)]
    X += noise * random.normal(size=X.shape)
    X[2:6, 0] -= 9999 * outliers
    model = AGSDAClassifier(ridge=ridge, subclasses=parts, most_exact=most_exact, landmarks=30)
    model.fit(X, np.arange(count) % 2, groups=np.arange(count) // 3)
    assert np.isfinite(model.held_out_).all()
    assert np.isfinite(model.decision_function(X)).all()


@given(st.lists(st.integers(0, 5), min_size=2, max_size=30).filter(lambda parts: min(parts) < 3 <= max(parts)))
@settings(derandomize=True)
def test_targets_are_orthonormal_and_centred(parts):
    targets = subclasses.targets(np.array(parts) // 3, np.unique(parts, return_inverse=True)[1])
    np.testing.assert_allclose(targets.T @ targets, np.eye(len(set(parts)) - 1), atol=1e-9)
    np.testing.assert_allclose(targets.sum(axis=0), 0, atol=1e-9)


def test_a_search_mends_a_kernel_that_is_too_wide():
    X, y = make_circles(400, noise=0.06, factor=0.7, random_state=0)
    plain, searched = (AGSDAClassifier(width=40, search=search).fit(X[:200], y[:200]) for search in (False, True))
    assert searched.width_ == 20
    assert searched.score(X[200:], y[200:]) > plain.score(X[200:], y[200:]) + 0.05


def test_probabilities_are_calibrated_on_new_samples():
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 3))
    truth = 1 / (1 + np.exp(1 - 2 * X[:, 0]))
    model = AGSDAClassifier().fit(X[:1500], random.uniform(size=1500) < truth[:1500])
    assert np.abs(model.predict_proba(X[1500:])[:, 1] - truth[1500:]).mean() < 0.05


def test_three_examples_that_do_not_confirm_each_other_still_rank_their_like_first():
    X, y = np.eye(40), np.arange(40) < 3
    assert set(np.argsort(-AGSDAClassifier().fit(X, y).decision_function(X))[:3]) == {0, 1, 2}


def on_a_strict_device(X):
    """It refuses to meet an array of another device, or to be read by NumPy."""
    return array_api_strict.asarray(X, device=array_api_strict.Device("device1"))


def on_cupy(X):
    return pytest.importorskip("cupy").asarray(X)


def on_cuda(X):
    if not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    return torch.asarray(X, device="cuda")


@pytest.mark.slow
@pytest.mark.parametrize(
    "move",
    [on_a_strict_device, torch.asarray, *(pytest.param(move, marks=pytest.mark.gpu) for move in (on_cupy, on_cuda))],
)
@pytest.mark.parametrize(
    "options", [{}, {"subclasses": 2, "search": True}, {"most_exact": 100, "landmarks": 200}, {"head": LassoMTL()}]
)
def test_other_array_libraries_agree_with_numpy_and_stay_on_their_device(digits, move, options):
    X, Y, groups = digits[0].astype(np.float32), digits[2].copy(), np.arange(600) // 7
    there = move(X)
    Y[::3, 0] = np.nan
    expected, model = (AGSDAClassifier(**options).fit(samples, Y, groups) for samples in (X, there))
    found = model.predict_proba(there)
    assert type(found) is type(there)
    assert found.device == model.machine_.support.device == there.device
    np.testing.assert_allclose(to_host(found), expected.predict_proba(X), atol=0.01)
    np.testing.assert_allclose(model.held_out_, expected.held_out_, atol=0.05)


def test_labels_of_plus_and_minus_one_in_a_matrix_are_refused(digits):
    with pytest.raises(ValueError, match="1, 0, and NaN"):
        AGSDAClassifier().fit(digits[0], 2 * digits[2] - 1)


def test_the_kernel_is_as_wide_as_the_median_distance_however_many_samples_are_one_static_view():
    random = np.random.default_rng(0)
    varied = random.normal(size=(100, 50))
    assert 1 / median_gamma(varied) == pytest.approx(np.median(pdist(varied, "sqeuclidean")))
    X = np.vstack([varied, varied[0] + 0.1 * random.normal(size=(900, 50))])
    assert median_gamma(X - X.mean(axis=0)) == pytest.approx(median_gamma(varied), rel=0.3)


def test_a_model_takes_new_samples_from_any_library(digits):
    X, _, Y = digits
    model = AGSDAClassifier().fit(torch.tensor(X, requires_grad=True), Y)
    expected = AGSDAClassifier().fit(X, Y).decision_function(torch.tensor(X))
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-3)


def test_a_concept_with_nothing_to_learn_from_is_warned_of(digits):
    with pytest.warns(UserWarning, match=r"Columns \[1\] lack"):
        AGSDAClassifier().fit(digits[0], digits[2] * [1, 0, 1])
