"""Chooses the concepts that stand for an event (Galanopoulos and others, 2017)."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from rushes.events.language import concept_terms, names_of
from rushes.types.arrays import Floats, Indices
from rushes.types.concepts import Concept, ConceptScore
from rushes.types.events import Reduction

Encode = Callable[[Sequence[str]], Floats]

# From a matrix of similarities, (event's terms, concept's terms), to one. The norms are scaled to its size.
REDUCTIONS: dict[Reduction, Callable[[Floats], float]] = {
    "hausdorff": lambda matrix: float(np.median(matrix.max(axis=1))),
    "l2": lambda matrix: float(np.linalg.norm(matrix, 2) / np.sqrt(matrix.size)),
    "frobenius": lambda matrix: float(np.linalg.norm(matrix) / np.sqrt(matrix.size)),
    "l-inf": lambda matrix: float(np.linalg.norm(matrix, np.inf) / matrix.shape[1]),
    "max": lambda matrix: float(matrix.max()),
}

_MAX_CONCEPTS = 16
_SYNONYM_SIMILARITY = 0.9  # the similarity at which a concept's name is as good as the title
_MIN_SIMILARITY = 0.55  # the least that a concept must have with some term
_DECAY = 0.05  # the fall in relatedness over which the curve falls by e
_AREA = 0.7


class ConceptModels:
    """Every concept's language model, embedded."""

    def __init__(self, concepts: Sequence[Concept], encode: Encode) -> None:
        self._concepts = concepts
        terms = [concept_terms(concept) for concept in concepts]
        self._vectors = encode([term for of_concept in terms for term in of_concept])
        self._ends = np.cumsum([len(of_concept) for of_concept in terms])[:-1]

    def select(
        self, terms: Sequence[str], encode: Encode, reduction: Reduction, more: Mapping[str, Sequence[str]]
    ) -> list[ConceptScore]:
        """Return the related concepts with weights that sum to 1, greatest first. There may be none.

        The event's title is its first term. `more` adds terms to some concepts, by name.
        """
        event = encode(terms)
        matrices = np.split((event @ self._vectors.T).clip(0), self._ends, axis=1)
        to_title = np.array(
            [
                matrix[0, : len(names_of(concept))].max()
                for concept, matrix in zip(self._concepts, matrices, strict=True)
            ]
        )
        same = np.flatnonzero(to_title >= _SYNONYM_SIMILARITY)
        if same.size:
            return self._weighted(same, to_title[same])
        for index, concept in enumerate(self._concepts):
            if more.get(concept.name):
                matrices[index] = np.hstack([matrices[index], (event @ encode(more[concept.name]).T).clip(0)])
        related = np.flatnonzero([matrix.max() >= _MIN_SIMILARITY for matrix in matrices])
        return self._weighted(related, np.array([REDUCTIONS[reduction](matrices[index]) for index in related]))

    def _weighted(self, indices: Indices, scores: Floats) -> list[ConceptScore]:
        best = np.argsort(-scores, kind="stable")[: adaptive_k(scores)]
        total = scores[best].sum()
        return [
            ConceptScore(self._concepts[indices[rank]].name, round(float(scores[rank] / total), 3)) for rank in best
        ]


def adaptive_k(scores: Floats) -> int:
    """Return how many of the best scores hold most of the area under an exponential curve through them all."""
    if not len(scores):
        return 0
    area = np.cumsum(np.exp((np.sort(scores)[::-1][:_MAX_CONCEPTS] - scores.max()) / _DECAY))
    return int(np.searchsorted(area, _AREA * area[-1])) + 1
