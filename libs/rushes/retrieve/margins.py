"""How well text matches a picture, on a scale that does not depend on what else is in the library.

Raw similarity will not do: some pictures are like every text, and some like none. So a picture's *par*
is its mean similarity to the sixteen built-in concepts that suit it best, and a text's *margin* is its
similarity less that par. A true match is a margin that clears the text's *bar*.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rushes.retrieve.concept import Concept, ConceptScore

Vectors = NDArray[np.float32]

_PAR_CONCEPTS = 16
_MOST_TAGS = 16

# The more that a text says, the further its true pictures stand above par.
_BROAD_BAR = -0.022
_CONCEPT_BAR = 0.0
_WORD_BAR = 0.0
_SENTENCE_BAR = 0.012
_SENTENCE = 7  # words

SPREAD = 0.01  # the margin over the bar that takes a score from 0.5 to 0.73
BENEFIT_OF_DOUBT = 0.015  # how far under the bar a shot may be, if it is tagged with all that the text names


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """At length 1, or 0."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def chance(excess: float) -> float:
    """A margin's excess over its bar, as a score from 0 to 1. It is not a probability."""
    return 1 / (1 + math.exp(min(-excess / SPREAD, 700)))


def concept_bar(concept: Concept) -> float:
    return _BROAD_BAR if concept.broad else _CONCEPT_BAR


def text_bar(text: str) -> float:
    # Scripts written without spaces take about two characters to the word.
    words = len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+", text))
    return _WORD_BAR + (_SENTENCE_BAR - _WORD_BAR) * min(math.log(max(words, 1), _SENTENCE), 1)


def par(to_yardstick: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each picture's, from its similarity to each built-in concept."""
    best = np.partition(to_yardstick, -min(_PAR_CONCEPTS, to_yardstick.shape[1]), axis=1)[:, -_PAR_CONCEPTS:]
    return np.asarray(best.mean(axis=1), np.float32)


@dataclass(frozen=True)
class ConceptBank:
    """A vocabulary as vectors: each concept is a one-stage cascade, its text embedding."""

    names: Sequence[str]
    vectors: Vectors  # (concepts, d)
    bars: NDArray[np.float32]  # (concepts,)
    yardstick: NDArray[np.bool_]  # (concepts,); those that set par

    def par(self, pictures: Vectors) -> NDArray[np.float32]:
        """Shape (n,) for pictures of shape (n, d)."""
        return self._par(pictures @ self.vectors.T)

    def tags(self, pictures: Vectors) -> tuple[ConceptScore, ...]:
        """The concepts that clear their bar in any of the pictures, best first, scored from 0.5 to 1."""
        if not len(pictures):
            return ()
        similarity = pictures @ self.vectors.T
        excess = (similarity - self._par(similarity)[:, None]).max(axis=0) - self.bars
        best = [place for place in np.argsort(-excess)[:_MOST_TAGS] if excess[place] > 0]
        return tuple(ConceptScore(self.names[at], round(chance(excess[at]), 3)) for at in best)

    def _par(self, similarity: NDArray[np.float32]) -> NDArray[np.float32]:
        return par(similarity[:, self.yardstick])
