"""Maps a query to the vector that is searched for, and to the concepts that it speaks of."""

from dataclasses import dataclass

import numpy as np

from rushes.concepts.margins import concept_threshold, text_threshold, unit
from rushes.concepts.vocabulary import Vocabulary
from rushes.features.calibration import TextCalibration
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept, ConceptScore

_MAX_RELATED = 8


@dataclass(frozen=True)
class TextMapping:
    """A text or a concept, as it is searched for among the pictures."""

    vector: Vectors
    threshold: float
    concepts: tuple[ConceptScore, ...]
    gist: tuple[str, ...] = ()  # the concepts that the text names; or, if it names none, the nearest
    pictured: tuple[str, ...] = ()  # its words that name something to be seen
    truncated: bool = False  # The text is longer than the model reads.


class ConceptMap:
    def __init__(
        self, vocabulary: Vocabulary, vectors: Vectors, phrases: Vectors, calibration: TextCalibration
    ) -> None:
        """`vectors` has a row for each of the vocabulary's concepts, and `phrases` for each built-in phrase."""
        self.vocabulary = vocabulary
        self._calibration = calibration
        self.vectors, self.phrases = vectors, phrases
        self._row = {concept: row for row, concept in enumerate(vocabulary.concepts)}
        # All text embeddings lean one way; only with that removed does their likeness mean much.
        self._centre = vectors.mean(axis=0)
        self._centred, self._centred_phrases = unit(vectors - self._centre), unit(phrases - self._centre)

    def map_concept(self, concept: Concept) -> TextMapping:
        threshold = concept_threshold(concept, self._calibration)
        return TextMapping(self.vectors[self._row[concept]], threshold, (ConceptScore(concept.name, 1),))

    def map_text(self, text: str, vector: Vectors, keyframes: int = 0, *, in_context: bool = False) -> TextMapping:
        """Map a text, given its own embedding and the number of keyframes that will be searched."""
        centred = unit(vector - self._centre)
        everyday = float(np.max(self._centred_phrases @ centred))
        threshold = text_threshold(text, everyday, keyframes, self._calibration, in_context=in_context)
        likeness = self._centred @ centred
        if concept := self.vocabulary.called(text):
            # A bare word is a poor prompt; its concept's description steadies it.
            vector = unit(vector + self.vectors[self._row[concept]])
            threshold = concept_threshold(concept, self._calibration)
        scores = {concept.name: 1.0 for concept in self.vocabulary.mentioned_in(text)}
        named = tuple(scores)
        for row in np.argsort(-likeness)[:_MAX_RELATED]:
            if likeness[row] >= self._calibration.related_concept_similarity:
                scores.setdefault(self.vocabulary.concepts[row].name, round(float(likeness[row]), 3))
        concepts = tuple(ConceptScore(*item) for item in scores.items())
        is_synonym = likeness.max() >= self._calibration.synonym_similarity
        pictured = self.vocabulary.naming_words(text) or (text.split() if is_synonym else [])
        return TextMapping(vector, threshold, concepts, named or tuple(scores)[:1], tuple(pictured))
