"""Maps a query to the vector that is searched for, and to the concepts that it speaks of."""

from dataclasses import dataclass

import numpy as np

from rushes.retrieve.concept import Concept, ConceptScore
from rushes.retrieve.margins import Vectors, concept_bar, text_bar, unit
from rushes.retrieve.vocabulary import Vocabulary

_MOST_RELATED = 8
_LEAST_RELATED = 0.45
_TRANSLATION = 0.5  # Text that is this like a concept names it in other words, or in another language.


@dataclass(frozen=True)
class Mapping:
    vector: Vectors
    bar: float
    concepts: tuple[ConceptScore, ...]
    gist: tuple[str, ...] = ()  # the concepts that the text names; or, if it names none, the nearest
    pictured: tuple[str, ...] = ()  # its words that name something to be seen


class ConceptMap:
    def __init__(self, vocabulary: Vocabulary, vectors: Vectors, phrases: Vectors) -> None:
        """`vectors` has a row for each of the vocabulary's concepts, and `phrases` for each built-in phrase."""
        self.vocabulary = vocabulary
        self.vectors, self.phrases = vectors, phrases
        self._row = {concept: row for row, concept in enumerate(vocabulary.concepts)}
        # All text embeddings lean one way; only with that removed does their likeness mean much.
        self._centre = vectors.mean(axis=0)
        self._centred, self._centred_phrases = unit(vectors - self._centre), unit(phrases - self._centre)

    def map_concept(self, concept: Concept) -> Mapping:
        return Mapping(self.vectors[self._row[concept]], concept_bar(concept), (ConceptScore(concept.name, 1),))

    def map_text(self, text: str, vector: Vectors, keyframes: int = 0, *, in_context: bool = False) -> Mapping:
        """`vector` is the text's own embedding, and `keyframes` the size of the library."""
        centred = unit(vector - self._centre)
        bar = text_bar(text, float(np.max(self._centred_phrases @ centred)), keyframes, in_context=in_context)
        likeness = self._centred @ centred
        if concept := self.vocabulary.called(text):
            # A bare word is a poor prompt; its concept's description steadies it.
            vector, bar = unit(vector + self.vectors[self._row[concept]]), concept_bar(concept)
        scores = {concept.name: 1.0 for concept in self.vocabulary.mentioned_in(text)}
        named = tuple(scores)
        for row in np.argsort(-likeness)[:_MOST_RELATED]:
            if likeness[row] >= _LEAST_RELATED:
                scores.setdefault(self.vocabulary.concepts[row].name, round(float(likeness[row]), 3))
        concepts = tuple(ConceptScore(*item) for item in scores.items())
        pictured = self.vocabulary.naming_words(text) or (text.split() if likeness.max() >= _TRANSLATION else [])
        return Mapping(vector, bar, concepts, named or tuple(scores)[:1], tuple(pictured))
