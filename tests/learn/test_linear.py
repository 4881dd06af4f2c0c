"""Each solver's answer is held against its problem's optimality conditions, or against another library's."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC, LinearSVC

from rushes.learn import AMTL, CMTL, KernelSVM, LassoMTL, LinearSVM, LogisticBag
from rushes.learn.linear import Design
from rushes.learn.newton import fit_each, logistic, squared_hinge

EXACT = {"tol": 1e-9, "max_iter": 20_000}


@pytest.fixture(scope="module")
def tasks():
    """Two clusters of three alike tasks, and one unlike any; a tenth of the labels missing."""
    random = np.random.default_rng(0)
    X, shared = random.normal(size=(200, 10)), random.normal(size=(10, 3))
    weights = shared[:, [0, 0, 0, 1, 1, 1, 2]] + 0.1 * random.normal(size=(10, 7))
    Y = (random.uniform(size=(200, 7)) < expit(X @ weights)).astype(float)
    Y[random.uniform(size=Y.shape) < 0.1] = np.nan
    return X, Y


def loss_gradient(model, X, Y):
    """The weights, and the loss's gradient there. The bias is free, so its gradient must vanish."""
    design = Design.of(X).matrix
    gradient = design.T @ np.nan_to_num(expit(design @ model.weights_) - Y)
    np.testing.assert_allclose(gradient[-1], 0, atol=1e-5)
    return model.weights_[:-1], gradient[:-1]


def test_lasso_is_optimal(tasks):
    W, gradient = loss_gradient(LassoMTL(sparsity=2, ridge=0.1, **EXACT).fit(*tasks), *tasks)
    assert 10 < np.sum(W == 0) < 60
    np.testing.assert_allclose((gradient + 0.2 * W)[W != 0], -2 * np.sign(W[W != 0]), atol=1e-5)
    assert np.abs(gradient[W == 0]).max() <= 2 + 1e-5


def test_amtl_is_optimal_and_finds_the_task_that_is_unlike_the_rest(tasks):
    model = AMTL(low_rank=7, outliers=6, **EXACT).fit(*tasks)
    gradient, (shared, own) = loss_gradient(model, *tasks)[1], model.parts_[:, :-1]
    # -gradient is a subgradient of a norm if it is inside the dual ball, and meets the norm at the point.
    assert np.linalg.norm(gradient, 2) <= 7 + 1e-4
    assert -np.sum(gradient * shared) == pytest.approx(7 * np.linalg.norm(shared, "nuc"), rel=1e-5)
    assert np.linalg.norm(gradient, axis=0).max() <= 6 + 1e-4
    assert -np.sum(gradient * own) == pytest.approx(6 * np.linalg.norm(own, axis=0).sum(), rel=1e-5)
    assert np.linalg.matrix_rank(shared, tol=1e-5) == 2
    assert np.linalg.norm(own[:, 6]) > 5 * np.linalg.norm(own[:, :6])


def test_cmtl_is_optimal_in_both_its_variables_and_finds_the_clusters(tasks):
    model = CMTL(clusters=3, strength=0.5, eta=0.2, **EXACT).fit(*tasks)
    (W, gradient), M = loss_gradient(model, *tasks), model.assignment_
    inverse, shares = np.linalg.inv(0.2 * np.eye(7) + M), np.linalg.eigvalsh(M)
    np.testing.assert_allclose(gradient + 2 * 0.5 * 0.2 * 1.2 * W @ inverse, 0, atol=1e-5)
    assert np.trace(M) == pytest.approx(3)
    assert -1e-9 <= shares.min() <= shares.max() <= 1 + 1e-9
    pull = inverse @ W.T @ W @ inverse  # No other M is downhill if M gathers the three greatest eigenvalues of this.
    assert np.sum(pull * M) == pytest.approx(np.linalg.eigvalsh(pull)[-3:].sum(), rel=1e-5)
    assert M[0, 1] > 0.2 > abs(M[0, 3])


def test_the_linear_svm_is_liblinears(tasks):
    X, y = tasks[0], np.nan_to_num(tasks[1][:, 0])
    theirs = LinearSVC(C=0.5, intercept_scaling=1000, tol=1e-10).fit(Design.of(X).matrix[:, :-1], y)
    np.testing.assert_allclose(LinearSVM(C=0.5, **EXACT).fit(X, y).weights_[:-1, 0], theirs.coef_[0], atol=1e-3)


def test_a_bag_of_one_is_a_logistic_regression(tasks):
    X, y = tasks[0], np.nan_to_num(tasks[1][:, 0])
    theirs = LogisticRegression(C=2, tol=1e-10).fit(Design.of(X).matrix[:, :-1], y)
    ours = LogisticBag(models=1, C=2, **EXACT).fit(X, y)
    np.testing.assert_allclose(ours.weights_[:-1, 0], theirs.coef_[0], atol=1e-4)


def test_the_kernel_svm_ranks_as_libsvm_does(tasks):
    X, y = tasks[0], np.nan_to_num(tasks[1][:, 0])
    ours = KernelSVM().fit(X[:150], y[:150])
    theirs = SVC(gamma=ours.machine_.gamma).fit(X[:150], y[:150])
    assert np.corrcoef(ours.decision_function(X[150:]), theirs.decision_function(X[150:]))[0, 1] > 0.9999


@pytest.mark.parametrize("kind", [LinearSVM, KernelSVM, LogisticBag, LassoMTL, AMTL, CMTL])
def test_held_out_scores_foretell_those_of_new_samples_and_are_calibrated(kind):
    X, digit = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(X))
    X, Y = X[order], np.stack([digit < 5, digit % 2 == 0, digit == 8], axis=1)[order]
    model = kind().fit(X[:700], Y[:700])
    foretold, chances = average_precision_score(Y[:700], model.held_out_), model.predict_proba(X[700:])
    assert average_precision_score(Y[700:], chances) == pytest.approx(foretold, abs=0.05)
    assert foretold > 0.8
    np.testing.assert_allclose(chances.mean(axis=0), Y[700:].mean(axis=0), atol=0.04)


@pytest.mark.parametrize("loss", [logistic, squared_hinge])
def test_newtons_method_agrees_with_a_general_minimiser(tasks, loss):
    Z, Y, prior = tasks[0][:, :6].reshape(200, 3, 2), tasks[1][:, :3], np.ones((3, 2))
    weights, bias = fit_each(Z, Y, loss, prior, 2.0)

    def objective(w, concept):
        margin = (2 * Y[:, concept] - 1) * (Z[:, concept] @ w[:2] + w[2])
        losses = np.logaddexp(0, -margin) if loss is logistic else np.maximum(1 - margin, 0) ** 2
        return np.nansum(losses) + np.sum((w[:2] - 1) ** 2)

    for concept in range(3):
        with np.errstate(invalid="ignore"):
            expected = minimize(objective, np.zeros(3), args=concept).x
        np.testing.assert_allclose([*weights[concept], bias[concept]], expected, atol=5e-3)


@pytest.mark.parametrize("kind", [LinearSVM, KernelSVM, LogisticBag, LassoMTL, AMTL, CMTL])
def test_three_examples_are_enough_to_learn_from(kind):
    X, digit = load_digits(return_X_y=True)
    rows = np.concatenate([np.flatnonzero(digit == 0)[:3], np.flatnonzero(digit)[:40]])
    assert average_precision_score(digit == 0, kind().fit(X[rows], digit[rows] == 0).decision_function(X)) > 0.7
