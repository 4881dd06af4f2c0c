"""Searches Corel's photos for each of their concepts, typed as one plain word."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.corel import Corel
from benchmarks.harness import Bench, report, rushes, serving
from rushes.types.arrays import Floats

_FEW = 20  # photos


def plain_words(bench: Bench) -> None:
    """The mean over the 74 words of precision, recall and F1, on the test photos."""
    corel = Corel(bench)
    photos, truth = corel.paths[corel.test], corel.labels[corel.test].astype(bool)
    library = library_of(bench, "corel-test", photos)
    scores = probabilities(library, corel.concepts, photos)
    matches = scores > 0.5
    right = (matches & truth).sum(axis=0)
    precision = 100 * np.mean(right / np.maximum(matches.sum(axis=0), 1))
    recall = 100 * np.mean(right / truth.sum(axis=0))
    f1 = 100 * np.mean(2 * right / (matches.sum(axis=0) + truth.sum(axis=0)))
    report("precision; recall; F1", f"{precision:.1f}; {recall:.1f}; {f1:.1f}")
    for low, high in ((0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        chosen = (low < scores) & (scores <= high)
        report(f"labelled, of the hits that score {low} to {high}", f"{truth[chosen].mean():.0%} of {chosen.sum():,}")

    few = photos[:: len(photos) // _FEW][:_FEW]
    alone = probabilities(library_of(bench, "corel-few", few), corel.concepts, few)
    difference = np.abs(alone - scores[[photos.index(photo) for photo in few]]).max()
    report(f"the most that a score differs in a library of {_FEW}", f"{difference:.4f}")


def library_of(bench: Bench, name: str, photos: Sequence[Path]) -> Path:
    """Return a library of some photos. It is kept."""
    library = bench.work / f"{name}-library"
    if not (done := library / "complete").exists():
        rushes(library, "index", "--profile", "fast", *photos)
        done.touch()
    return library


def probabilities(library: Path, words: Sequence[str], photos: Sequence[Path]) -> Floats:
    """Return the score of each photo for each word."""
    rows = {str(photo): row for row, photo in enumerate(photos)}
    scores = np.zeros((len(photos), len(words)))
    with serving(library) as client:
        for column, word in enumerate(words):
            for hit in client.search(word, sources=["picture"], rank_all=True, limit=None):
                scores[rows[hit.path], column] = hit.score
    return scores
