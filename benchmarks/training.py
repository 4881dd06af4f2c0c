"""Training as a user does it, on Corel: each run in its own copy of one indexed library."""

import csv
import time
from pathlib import Path

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks.corel import Corel
from benchmarks.harness import Bench, report, rushes, serving
from rushes import Label
from rushes.detect.features import ENCODER, Feature
from rushes.learn.metrics import mean_average_precision
from rushes.types.arrays import Floats
from rushes.v1.detectors_pb2 import Job, TrainingRecipe


def default(bench: Bench) -> None:
    """`concepts train train.csv --exhaustive`, and MAP on test.csv from `search --concept`."""
    corel = Corel(bench)
    with bench.copy(corel.library) as library:
        training = rushes(library, "concepts", "train", corel.folder / "train.csv", "--exhaustive")
        report("training, and scoring 4,500 photos", f"{training.seconds:.0f} s, {training.peak_bytes / 1e9:.1f} GB")
        report("concepts with a second stage", str(sum("orb" in line["parts"] for line in training.lines)))
        report("Rushes", _quality(corel, _search(corel, library, "--concept", *corel.concepts)))


def few(bench: Bench) -> None:
    """MAP on Corel's test.csv from a few seeded examples of each concept, and no other label."""
    corel, random = Corel(bench), np.random.default_rng(0)
    X, queries = corel.features(Feature(ENCODER)), bench.scratch / "queries.txt"
    queries.write_text("\n".join(f"a photo of {concept}" for concept in corel.concepts))
    report("text only", _quality(corel, _search(corel, corel.library, "--queries", queries)))
    for count in (3, 10):
        chosen = [random.choice(np.flatnonzero(own), count, replace=False) for own in corel.labels[corel.train].T]
        listed, table = np.unique(chosen), bench.scratch / "labels.csv"
        svms = (LinearSVC().fit(X[listed], np.isin(listed, own)) for own in chosen)
        report(f"{count} examples, LinearSVC", _quality(corel, np.array([svm.decision_function(X) for svm in svms]).T))
        with table.open("w", newline="") as file:
            rows = ((corel.paths[row], name) for name, own in zip(corel.concepts, chosen, strict=True) for row in own)
            csv.writer(file).writerows([("file", "concept"), *rows])
        for name, options in (("--exhaustive", ["--exhaustive"]), ("positives only", [])):
            with bench.copy(corel.library) as library:
                rushes(library, "concepts", "train", table, *options)
                found = _search(corel, library, "--concept", *corel.concepts)
                report(f"{count} examples, Rushes, {name}", _quality(corel, found))


def archive(bench: Bench) -> None:
    """Seconds to score 4,500 photos for one new concept, with the stages encoder, orb and sift."""
    corel = Corel(bench)
    rows = range(0, corel.train.stop, 4)
    for concept, combiner in (("sky", "late-fusion"), ("sky", "cascade"), ("stone", "cascade")):
        shown = corel.labels[:, corel.concepts.index(concept)]
        labels = [Label(video=str(corel.paths[row]), concept=concept, absent=not shown[row]) for row in rows]
        recipe = TrainingRecipe(stages=["encoder", "orb", "sift"], combiner=combiner)
        with bench.copy(corel.library) as library, serving(library) as client:
            began: dict[int, float] = {}
            for job in client.watch_job(client.train_concepts(labels, recipe=recipe).number):
                began.setdefault(job.state, time.perf_counter())
            seconds = began[Job.STATE_DONE] - began[Job.STATE_SCORING]
            report(f"{concept}, {combiner}: {', '.join(job.detectors[0].parts)}", f"{seconds:.1f} s")


def _search(corel: Corel, library: Path, *queries: object) -> Floats:
    """Every photo's score for each query in turn."""
    row, scores = {str(path): place for place, path in enumerate(corel.paths)}, dict[str, Floats]()
    for hit in rushes(library, "search", *queries, "--all").lines:
        scores.setdefault(hit["query"], np.full(len(row), -np.inf))[row[hit["path"]]] = hit["score"]
    return np.stack(list(scores.values()), axis=1)


def _quality(corel: Corel, scores: Floats) -> str:
    return f"MAP {100 * mean_average_precision(corel.labels[corel.test], scores[corel.test]):.1f}"
