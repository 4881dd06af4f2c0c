"""How well text matches a picture, on one scale for every text and picture.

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

from rushes.features.calibration import TextCalibration
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept, ConceptScore

_PAR_CONCEPTS = 16
_MOST_TAGS = 16

_SENTENCE = 7  # words
LARGE_LIBRARY = 5000  # keyframes; more do not raise the bar
_LIBRARY_SIZES = (80, LARGE_LIBRARY)  # keyframes


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """At length 1, or 0."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def chance(excess: float, calibration: TextCalibration) -> float:
    """A margin's excess over its bar, as a score from 0 to 1. It is not a probability."""
    return 1 / (1 + math.exp(min(-excess / calibration.temperature, 700)))


def concept_threshold(concept: Concept, calibration: TextCalibration) -> float:
    return calibration.broad_concept_threshold if concept.broad else calibration.concept_threshold


def text_threshold(
    text: str, everyday: float, keyframes: int, calibration: TextCalibration, *, in_context: bool
) -> float:
    """One word's is a concept's.

    The more that a text says, the further its true pictures stand above par; less so if it is an `everyday` thing
    to say. And the more `keyframes` are searched, the higher the luckiest wrong one scores.
    """
    # Scripts written without spaces take about two characters to the word.
    words = len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+", text))
    length = min(math.log(max(words, 1), _SENTENCE), 1)
    bar = np.interp(math.log(max(keyframes, 1)), np.log(_LIBRARY_SIZES), calibration.sentence_thresholds)
    allowance = np.interp(everyday, calibration.everyday_similarities, (0, calibration.everyday_allowance))
    bar -= allowance + (calibration.passage_allowance if in_context else 0)
    return calibration.concept_threshold + length * float(bar)


def background_similarity(to_yardstick: NDArray[np.float32]) -> NDArray[np.float32]:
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
    phrases: Vectors  # (phrases, d)
    calibration: TextCalibration

    def par(self, pictures: Vectors) -> NDArray[np.float32]:
        """Shape (n,) for pictures of shape (n, d)."""
        return self._par(pictures @ self.vectors.T)

    def par_in_context(self, passages: Vectors) -> NDArray[np.float32]:
        """Videos are asked for in sentences, so the built-in phrases count too (after Bogolin and others, 2022)."""
        yardstick = np.vstack([self.vectors[self.yardstick], self.phrases])
        share, offset = self.calibration.passage_background_share, self.calibration.passage_background_offset
        return share * background_similarity(passages @ yardstick.T) + offset

    def tags(self, pictures: Vectors) -> tuple[ConceptScore, ...]:
        """The concepts that clear their bar in any of the pictures, best first, scored from 0.5 to 1."""
        if not len(pictures):
            return ()
        similarity = pictures @ self.vectors.T
        excess = (similarity - self._par(similarity)[:, None]).max(axis=0) - self.bars
        best = [place for place in np.argsort(-excess)[:_MOST_TAGS] if excess[place] > 0]
        return tuple(ConceptScore(self.names[at], round(chance(excess[at], self.calibration), 3)) for at in best)

    def _par(self, similarity: NDArray[np.float32]) -> NDArray[np.float32]:
        return background_similarity(similarity[:, self.yardstick])
