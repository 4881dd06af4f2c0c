import doctest
import importlib

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from rushes import learn
from rushes.features.aggregation import VLAD, FisherVector
from rushes.features.reduction import ChannelPCA, RandomProjection

pytestmark = pytest.mark.slow

QUICK = {"tol": 0.02}


@parametrize_with_checks(
    [
        learn.AGSDA(),
        learn.AGSDA(subclasses=2, most_exact=20, landmarks=20),
        learn.AGSDAClassifier(),
        learn.AGSDAClassifier(subclasses=2),
        learn.AGSDAClassifier(folds=True),
        learn.AGSDAClassifier(head=learn.LassoMTL(**QUICK)),
        learn.LinearSVM(**QUICK),
        learn.KernelSVM(),
        learn.LogisticBag(**QUICK),
        learn.LassoMTL(**QUICK),
        learn.AMTL(**QUICK),
        learn.CMTL(**QUICK),
        learn.Cascade(quantiles=2),
        learn.LateFusion(),
        learn.PrunedFusion(),
        learn.LabelPowerset(),
        learn.LabelPowerset(least=3),
        learn.CalibratedLabelRanking(),
        learn.MLkNN(),
        ChannelPCA(components=2),
        RandomProjection(components=8),
        VLAD(words=3),
        FisherVector(words=3),
    ]
)
def test_every_estimator_keeps_the_rules_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", ["agsda", "agsda_classifier", "cascade", "metrics", "temporal"])
def test_the_examples_in_the_docstrings_hold(module):
    outcome = doctest.testmod(importlib.import_module(f"rushes.learn.{module}"))
    assert outcome.attempted
    assert not outcome.failed
