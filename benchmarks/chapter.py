"""The tables of Markatopoulou and others, 2019, made again on other data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.io import arff
from sklearn.preprocessing import StandardScaler

from benchmarks.corel import Corel
from benchmarks.harness import Bench, report
from rushes import learn
from rushes.detect.features import Feature, features_of
from rushes.detect.model import model_vectors
from rushes.learn.arrays import sigmoid
from rushes.learn.base import BaseClassifier
from rushes.learn.fusion import Combiner
from rushes.learn.metrics import average_precisions, map_at_3, mean_average_precision, paired_t_test
from rushes.types.arrays import Floats

STAGES = ("orb", "surf", "sift", "timm/resnet18.a1_in1k:classes", "timm/resnet50.a1_in1k", "encoder")
COSTS = [len(features_of(stage)) for stage in STAGES]  # in base classifiers
CLASSIFIERS: dict[str, Callable[[], BaseClassifier]] = {
    "LR": learn.LogisticBag,
    "LSVM": learn.LinearSVM,
    "KSVM": learn.KernelSVM,
    "Lasso-MTL": learn.LassoMTL,
    "AMTL": learn.AMTL,
    "CMTL": learn.CMTL,
    "AGSDA": learn.AGSDAClassifier,
    "AGSDA+MTL": lambda: learn.AGSDAClassifier(head=learn.LassoMTL()),
}
COMBINERS: dict[str, Callable[[], Combiner]] = {
    "late fusion": learn.LateFusion,
    "ensemble pruning": learn.PrunedFusion,
    "cascade, the paper's objective": partial(learn.Cascade, costs=COSTS, thrift=0, caution=0),
    "cascade": partial(learn.Cascade, costs=COSTS, favourite=STAGES.index("encoder")),
}


@dataclass(frozen=True)
class Combined:
    scores: Floats  # held out for the training photos, and then the test photos'
    evaluations: float  # on the test photos, as a share of late fusion's


class Study:
    def __init__(self, corel: Corel) -> None:
        self.corel = corel
        self.base, self.combined = cache(self._base), cache(self._combined)

    def stage(self, classifier: str, stage: str) -> Floats:
        return np.asarray(np.mean([self.base(classifier, feature) for feature in features_of(stage)], axis=0))

    def stacked(self, first: Floats) -> Floats:
        vectors, train = model_vectors(first), self.corel.train
        second = learn.LabelPowerset().fit(vectors[train], self.corel.labels[train]).predict_proba(vectors)
        return np.asarray((first + second) / 2)

    def each(self, scores: Floats) -> Floats:
        return 100 * average_precisions(self.corel.labels[self.corel.test], scores[self.corel.test])

    def mean(self, scores: Floats) -> str:
        return f"{self.each(scores).mean():.1f}"

    def _base(self, classifier: str, feature: Feature) -> Floats:
        X, train = self.corel.features(feature), self.corel.train
        fitted = CLASSIFIERS[classifier]().fit(X[train], self.corel.labels[train])
        return np.asarray(sigmoid(np.concatenate([fitted.held_out_, fitted.decision_function(X[self.corel.test])])))

    def _combined(self, classifier: str, combiner: str) -> Combined:
        by_concept, train = np.stack([self.stage(classifier, stage).T for stage in STAGES], axis=2), self.corel.train
        ranked, evaluations = [], []
        for scores, labels in zip(by_concept, self.corel.labels.T, strict=True):
            plan = COMBINERS[combiner]().fit(scores[train], labels[train]).plan_
            ranked.append(plan.rank(scores))
            evaluations.append(plan.reach(scores[self.corel.test]) @ np.take(COSTS, plan.stages) / sum(COSTS))
        return Combined(np.stack(ranked, axis=1), float(np.mean(evaluations)))


def tables(bench: Bench) -> None:
    """The chapter's Tables 1.1 to 1.5 and 1.7 as MAP on Corel's test photos, and stacking on MediaMill."""
    study = Study(Corel(bench))
    for table in (_stages, _combiners, _classifiers, _second_layer, _all_together):
        print(f" {table.__doc__}")
        table(study)
    print(f" {_stackers.__doc__}")
    _stackers(bench)


def _stages(study: Study) -> None:
    """Table 1.1: each stage with linear SVMs, and its grey, RGB and opponent parts."""
    for stage in STAGES:
        parts = [study.mean(study.base("LSVM", feature)) for feature in features_of(stage)]
        report(stage, study.mean(study.stage("LSVM", stage)) + f" ({', '.join(parts)})" * (len(parts) > 1))


def _combiners(study: Study) -> None:
    """Tables 1.2 and 1.7: the six stages combined, and the share of classifier evaluations."""
    for classifier in ("LSVM", "AGSDA"):
        best = max(study.each(study.stage(classifier, stage)).mean() for stage in STAGES)
        report(f"{classifier}, the best stage", f"{best:.2f}")
        for combiner in COMBINERS:
            found = study.combined(classifier, combiner)
            report(f"{classifier}, {combiner}", f"{study.each(found.scores).mean():.2f}, {found.evaluations:.1%}")


def _classifiers(study: Study) -> None:
    """Table 1.3: each base classifier, in late fusion and on the encoder alone."""
    for name in CLASSIFIERS:
        report(
            name,
            f"{study.mean(study.combined(name, 'late fusion').scores)}, {study.mean(study.stage(name, 'encoder'))}",
        )


def _second_layer(study: Study) -> None:
    """Table 1.4: the cascade, and its mean with Label Powerset."""
    for classifier in ("LSVM", "AGSDA"):
        first = study.combined(classifier, "cascade").scores
        report(classifier, f"{study.mean(first)}, {study.mean(study.stacked(first))}")


def _all_together(study: Study) -> None:
    """Table 1.5: one method added at a time, and the p-value against the row before."""
    rows = {"late fusion": study.combined("LSVM", "late fusion").scores}
    for name, classifier in (("cascade", "LSVM"), ("+ AGSDA", "AGSDA"), ("+ MTL", "AGSDA+MTL")):
        rows[name] = study.combined(classifier, "cascade").scores
    rows["+ LP"], before = study.stacked(rows["+ MTL"]), None
    for name, scores in rows.items():
        test = "" if before is None else f", p = {paired_t_test(study.each(scores), study.each(before)):.2g}"
        report(name, study.mean(scores) + test)
        before = scores


def _stackers(bench: Bench) -> None:
    """D1.6's Table 9 on MediaMill: MAP and MAP@3 of each second layer alone, and then of its mean with the first."""
    train, test = (
        np.array(arff.loadarff(bench.data / "mediamill" / f"mediamill-{part}.arff")[0].tolist(), np.float32)
        for part in ("train", "test")
    )
    seen = 120 + np.flatnonzero((train[:, 120:].sum(axis=0) >= 3) & test[:, 120:].any(axis=0))
    standard = StandardScaler().fit(train[:, :120]).transform
    layer = learn.LogisticBag().fit(standard(train[:, :120]), train[:, seen])
    first = layer.predict_proba(standard(test[:, :120]))

    def figures(scores: Floats) -> str:
        return f"{100 * mean_average_precision(test[:, seen], scores):.1f}, {100 * map_at_3(test[:, seen], scores):.1f}"

    report(f"the first layer, {len(seen)} concepts", figures(first))
    for name, stacker in {
        "LP": learn.LabelPowerset(),
        "PPT": learn.LabelPowerset(least=3),
        "tied LP": learn.TiedPowerset(),
        "CLR": learn.CalibratedLabelRanking(),
        "ML-kNN": learn.MLkNN(),
    }.items():
        second = stacker.fit(model_vectors(sigmoid(layer.held_out_)), train[:, seen]).predict_proba(
            model_vectors(first)
        )
        report(name, f"{figures(second)}; {figures((first + second) / 2)}")
