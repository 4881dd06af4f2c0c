"""Tells from a query's embedding whether it describes a scene, a topic or a person, or means nothing."""

import csv
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from rushes.types.arrays import Vectors

_EXAMPLES = Path(__file__).with_name("queries.csv")
_RIDGE = 0.3
_MIN_SCORE = 0.48  # A person's name and nonsense match no picture, so a query must plainly be one of them.


class QueryKind(StrEnum):
    SCENE = "scene"  # something to be seen, such as "a flooded street" or "Tower Bridge"
    TOPIC = "topic"  # something to be talked of, such as "cost of living"
    PERSON = "person"  # a real person's name
    NONSENSE = "nonsense"  # such as random letters, or a file's name


@cache
def examples() -> Mapping[str, QueryKind]:
    """Return some queries of each kind. They were written by a model."""
    with _EXAMPLES.open(encoding="utf-8", newline="") as file:
        return {row["text"]: QueryKind(row["kind"]) for row in csv.DictReader(file)}


class QueryClassifier:
    """A ridge classifier. It is fitted as it is made, in some milliseconds, so it serves any encoder."""

    def __init__(self, example_vectors: Vectors, scene_vectors: Vectors) -> None:
        """`example_vectors` has a row for each of `examples`, and `scene_vectors` holds further scenes."""
        vectors = np.vstack([example_vectors, scene_vectors])
        kinds = np.array([*examples().values(), *[QueryKind.SCENE] * len(scene_vectors)])
        targets = (kinds[:, None] == np.array(list(QueryKind))).astype(np.float32)
        self._centre = vectors.mean(axis=0)
        self._intercept = targets.mean(axis=0)
        centred = vectors - self._centre
        covariance = centred.T @ centred + _RIDGE * np.eye(vectors.shape[1], dtype=np.float32)
        self._weights = np.linalg.solve(covariance, centred.T @ targets)

    def kind(self, vector: Vectors) -> QueryKind:
        scores = dict(zip(QueryKind, (vector - self._centre) @ self._weights + self._intercept, strict=True))
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] >= _MIN_SCORE or best is QueryKind.TOPIC else QueryKind.SCENE
