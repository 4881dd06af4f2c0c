"""AGSDA's speed and size."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC

from benchmarks.corel import Corel
from benchmarks.harness import Bench, measure, report
from rushes.detect.features import ENCODER, Feature
from rushes.learn import AGSDAClassifier
from rushes.learn.metrics import mean_average_precision
from rushes.types.arrays import Floats

Scorer = Callable[[Floats], Floats]


def speed(bench: Bench) -> None:
    """Seconds to fit Corel's 74 concepts, each method with its defaults; and MAP."""
    corel = Corel(bench)
    features = corel.features(Feature(ENCODER))
    X, Y = features[corel.train], corel.labels[corel.train]
    methods: dict[str, Callable[[Floats, Floats], Scorer]] = {
        "AGSDAClassifier": lambda X, Y: AGSDAClassifier().fit(X, Y).decision_function,
        "one SVC each": partial(_one_each, SVC),
        "one SVC each, on a shared kernel": _on_a_shared_kernel,
        "one LinearSVC each": partial(_one_each, LinearSVC),
    }
    seconds: dict[str, list[float]] = {name: [] for name in methods}
    scorers = {}
    for _ in range(bench.rounds):
        for name, fit in methods.items():
            began = time.perf_counter()
            scorers[name] = fit(X, Y)
            seconds[name].append(time.perf_counter() - began)
    for name, score in scorers.items():
        quality = mean_average_precision(corel.labels[corel.test], score(features[corel.test]))
        report(name, f"{statistics.median(seconds[name]):.2f} s, MAP {100 * quality:.1f}")


def size(bench: Bench) -> None:
    """The time and the peak memory of a process that fits 346 concepts on made-up samples."""
    for count in (10_000, 100_000):
        fitting = measure(sys.executable, "-m", __name__, count)
        report(f"{count:,} samples", f"{fitting.output.strip()}, {fitting.peak_bytes / 1e9:.1f} GB")


def made_up(count: int, concepts: int = 346) -> tuple[Floats, Floats]:
    """Vectors of the encoder's length, each the sum of its concepts' directions and noise."""
    random = np.random.default_rng(0)
    Y = (random.random((count, concepts), np.float32) < 0.01).astype(np.float32)
    return Y @ random.standard_normal((concepts, 768), np.float32) + 4 * random.standard_normal(
        (count, 768), np.float32
    ), Y


def _one_each(kind: Callable[[], SVC], X: Floats, Y: Floats) -> Scorer:
    fitted = [kind().fit(X, y) for y in Y.T]
    return lambda new: np.stack([one.decision_function(new) for one in fitted], axis=1)


def _on_a_shared_kernel(X: Floats, Y: Floats) -> Scorer:
    kernel = partial(rbf_kernel, Y=X.astype(np.float64), gamma=1 / (X.shape[1] * X.var()))  # SVC's own default
    score = _one_each(partial(SVC, kernel="precomputed"), kernel(X), Y)
    return lambda new: score(kernel(new))


if __name__ == "__main__":
    samples, labels = made_up(int(sys.argv[1]) + 2000)
    start = time.perf_counter()
    model = AGSDAClassifier().fit(samples[2000:], labels[2000:], groups=np.arange(len(labels) - 2000) // 10)
    took, found = time.perf_counter() - start, model.decision_function(samples[:2000])
    print(f"{took:.0f} s, MAP {100 * mean_average_precision(labels[:2000], found):.1f}")
