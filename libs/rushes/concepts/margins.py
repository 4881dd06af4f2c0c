"""Measures how well a text matches a picture, on one scale for every text and picture.

Raw similarity will not do: some pictures are like every text, and some like none. So a picture's *background
similarity* is its mean similarity to the sixteen concepts of a *reference bank* that suit it best, and a text's
*margin* is its similarity less that. A true match is a margin that is over the text's *threshold*.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rushes.features.calibration import SearchCalibration, TextCalibration
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept, ConceptScore

_NEAREST_REFERENCES = 16
MAX_TAGS = 16

_SENTENCE_WORDS = 7  # A text of this many words counts as a full sentence.


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """Return the vectors scaled to length 1. One of length 0 stays as it is."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def probability(excess: float, temperature: float) -> float:
    """Return the logistic function of a margin's excess over its threshold. It is a half at the threshold."""
    return 1 / (1 + math.exp(min(-excess / temperature, 700)))


def concept_threshold(concept: Concept, calibration: TextCalibration) -> float:
    return calibration.broad_concept_threshold if concept.broad else calibration.concept_threshold


def count_words(text: str) -> int:
    """Return about how many words a text has. Scripts written without spaces take some two characters to the word."""
    return len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+", text))


def text_threshold(text: str, everyday: float, calibration: SearchCalibration, *, in_context: bool) -> float:
    """Return the margin over which a picture matches a description.

    The more that a text says, the higher the margins of its true pictures; less so if it is an `everyday` thing to say.
    """
    length = min(math.log(max(count_words(text), 1), _SENTENCE_WORDS), 1)
    allowance = float(np.interp(everyday, calibration.everyday_similarities, (0, calibration.everyday_allowance)))
    if in_context:
        allowance += calibration.passage_allowance
    return (1 - length) * calibration.concept_threshold + length * (calibration.sentence_threshold - allowance)


def background_similarity(similarities: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each picture's mean over its 16 nearest reference concepts, from similarities of shape (n, concepts)."""
    count = min(_NEAREST_REFERENCES, similarities.shape[1])
    best = np.partition(similarities, -count, axis=1)[:, -count:]
    return np.asarray(best.mean(axis=1), np.float32)


@dataclass(frozen=True)
class ConceptBank:
    """Tags pictures with a vocabulary's concepts, each of which is known only by its text embedding."""

    names: Sequence[str]
    vectors: Vectors  # (concepts, d)
    thresholds: NDArray[np.float32]  # (concepts,)
    is_reference: NDArray[np.bool_]  # (concepts,); those that make up the reference bank
    phrases: Vectors  # (phrases, d)
    calibration: TextCalibration

    def background(self, pictures: Vectors) -> NDArray[np.float32]:
        """Return the background similarities, of shape (n,), of pictures of shape (n, d)."""
        return self._background(pictures @ self.vectors.T)

    def background_in_context(self, passages: Vectors) -> NDArray[np.float32]:
        """Return the background similarities for a search by video.

        Videos are asked for in sentences, so the built-in phrases count too (after Bogolin and others, 2022).
        """
        reference_bank = np.vstack([self.vectors[self.is_reference], self.phrases])
        share, offset = self.calibration.passage_background_share, self.calibration.passage_background_offset
        return share * background_similarity(passages @ reference_bank.T) + offset

    def tags(self, pictures: Vectors) -> tuple[ConceptScore, ...]:
        """Return the concepts that any of the pictures shows, best first, scored from 0.5 to 1."""
        if not len(pictures):
            return ()
        similarity = pictures @ self.vectors.T
        excess = (similarity - self._background(similarity)[:, None]).max(axis=0) - self.thresholds
        best = [place for place in np.argsort(-excess)[:MAX_TAGS] if excess[place] > 0]
        temperature = self.calibration.temperature
        return tuple(ConceptScore(self.names[at], round(probability(excess[at], temperature), 3)) for at in best)

    def _background(self, similarity: NDArray[np.float32]) -> NDArray[np.float32]:
        return background_similarity(similarity[:, self.is_reference])
