"""Maps a query to the vector that is searched for, to the concepts that it speaks of, and to the names in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rushes.concepts.margins import concept_threshold, count_words, text_threshold, unit
from rushes.concepts.names import Name, names_in
from rushes.concepts.query_kinds import QueryClassifier, QueryKind
from rushes.concepts.vocabulary import Vocabulary, built_in
from rushes.features.calibration import Calibration
from rushes.types.arrays import Vectors
from rushes.types.concepts import Concept, ConceptScore

_MAX_RELATED = 8
_CAPTION = "a photo of {}"  # A bare word is a poor prompt. This steadies it, and so does its concept's description.


@dataclass(frozen=True)
class TextMapping:
    """A text or a concept, as it is searched for among the pictures."""

    vector: Vectors
    threshold: float
    concepts: tuple[ConceptScore, ...]
    kind: QueryKind = QueryKind.SCENE
    names: tuple[Name, ...] = ()  # those of people first
    truncated: bool = False  # The text is longer than the model reads.

    @property
    def has_person(self) -> bool:
        return any(name.is_person for name in self.names)

    def warnings(self) -> tuple[str, ...]:
        return ("The query is longer than the model reads; its end was left out.",) if self.truncated else ()


class ConceptMap:
    """Reads queries in the terms of one library's vocabulary."""

    def __init__(
        self, vocabulary: Vocabulary, vectors: Vectors, phrases: Vectors, examples: Vectors, calibration: Calibration
    ) -> None:
        """The arrays have a row for each of the vocabulary's concepts, each built-in phrase, and each example query."""
        self.vocabulary = vocabulary
        self._calibration = calibration
        self.vectors, self.phrases = vectors, phrases
        self._row = {concept: row for row, concept in enumerate(vocabulary.concepts)}
        # All text embeddings lean one way; only with that removed does their likeness mean much.
        self._centre = vectors.mean(axis=0)
        self._centred, self._centred_phrases = unit(vectors - self._centre), unit(phrases - self._centre)
        is_built_in = [concept in built_in() for concept in vocabulary.concepts]
        self._classifier = QueryClassifier(examples, np.vstack([vectors[is_built_in], phrases]))

    def map_concept(self, concept: Concept) -> TextMapping:
        threshold = concept_threshold(concept, self._calibration.text)
        return TextMapping(self.vectors[self._row[concept]], threshold, (ConceptScore(concept.name, 1),))

    def map_text(self, text: str, embed: Callable[[str], Vectors], *, in_context: bool = False) -> TextMapping:
        """Map a text, by the encoder that `embed` runs. The mapping has no names yet."""
        search = self._calibration.search
        vector = embed(text)
        centred = unit(vector - self._centre)
        concepts = self._concepts(text, centred)
        if concept := self.vocabulary.called(text):
            steadied = unit(vector + embed(_CAPTION.format(text)) + self.vectors[self._row[concept]])
            threshold = search.broad_concept_threshold if concept.broad else search.concept_threshold
            return TextMapping(steadied, threshold, concepts)
        kind = self._classifier.kind(vector)
        if kind is QueryKind.TOPIC:
            return TextMapping(vector, search.topic_threshold, concepts, kind)
        if kind is QueryKind.SCENE and count_words(text) == 1:
            return TextMapping(unit(vector + embed(_CAPTION.format(text))), search.word_threshold, concepts)
        everyday = float(np.max(self._centred_phrases @ centred))
        return TextMapping(vector, text_threshold(text, everyday, search, in_context=in_context), concepts, kind)

    def names(
        self, text: str, kind: QueryKind, embed: Callable[[str], Vectors], is_usually_capitalised: Callable[[str], bool]
    ) -> tuple[Name, ...]:
        """Return the names in a query of some kind, as it was typed. Those of people come first."""
        if self.vocabulary.called(text):
            return ()
        names = []
        for name in names_in(text, is_usually_capitalised):
            if not self.vocabulary.called(name.text):
                names.append(replace(name, is_person=self._classifier.kind(embed(name.text)) is QueryKind.PERSON))
        people = [name for name in names if name.is_person]
        # A surname may be an ordinary word, as in "Gordon Brown".
        if kind is QueryKind.PERSON and (not people or people[0].rest.istitle()):
            return (Name(text, rest="", is_person=True),)
        return tuple(sorted(names, key=lambda name: not name.is_person))

    def _concepts(self, text: str, centred: Vectors) -> tuple[ConceptScore, ...]:
        """Return the concepts that a text names, and then those that are near it."""
        scores = {concept.name: 1.0 for concept in self.vocabulary.mentioned_in(text)}
        likeness = self._centred @ centred
        for row in np.argsort(-likeness)[:_MAX_RELATED]:
            if likeness[row] >= self._calibration.text.related_concept_similarity:
                scores.setdefault(self.vocabulary.concepts[row].name, round(float(likeness[row]), 3))
        return tuple(ConceptScore(*item) for item in scores.items())
