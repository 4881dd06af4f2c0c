"""Chooses, of all the words in a chapter, those that can be trusted to describe it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rushes.structure.description.reading import Sentence, Source
from rushes.types.arrays import Floats
from rushes.words.meaning import Embed
from rushes.words.tagging import TAGGED_LANGUAGES, Pos

# Of several tracks, the one with the most text by these weights speaks for the chapter.
_WEIGHTS = {Source.SUBTITLE: 2.0, Source.SPEECH: 1.0, Source.CAPTION: 0.8}
_CHINESE_SPEECH_WEIGHT = 0.4  # The recogniser often writes another character of the same sound.
_MIN_MEAN_SCORE = 0.7
_MAX_DOUBTFUL_SHARE = 0.25
_MIN_NOUN_SHARE = 0.11  # A quarter of the words of news are nouns and names.
_MIN_CARD_WORDS = 5  # Shorter text on screen is more likely a logo, a label or a credit than a statement.


@dataclass(frozen=True)
class Passage:
    """The words of a scene or a chapter."""

    prose: Sequence[Sentence]  # of one track, in one language
    headlines: Sequence[Sentence]  # each text once
    embed: Embed | None

    def relevance(self, texts: Sequence[str]) -> Floats:
        """Return the cosine of each text with the passage as a whole. With no encoder or no words, each has 1."""
        if self.embed is None or not texts or not (self.prose or self.headlines):
            return np.ones(len(texts))
        return self.embed(texts) @ self._centre

    @cached_property
    def _centre(self) -> Floats:
        assert self.embed
        sentences = [*self.prose, *self.headlines]
        # A sentence counts by its nouns and names, so that small talk counts for little.
        weights = np.array([0.1 + sum(map(sentence.tagged.pattern.count, "NPU")) for sentence in sentences])
        total = weights @ self.embed([sentence.tagged.text for sentence in sentences])
        return np.asarray(total / np.linalg.norm(total))


def trusted_prose(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences of the track that tells most of a chapter, unless it is doubtful or small talk.

    If there is none, they are the cards of text that a video without a commentary may have.
    """
    tracks: defaultdict[tuple[Source, str], list[Sentence]] = defaultdict(list)
    cards = {}
    for sentence in sentences:
        if sentence.source in _WEIGHTS:
            tracks[sentence.source, sentence.tagged.language].append(sentence)
        elif sentence.source == Source.SIGN and _is_statement(sentence):
            cards[sentence.text] = sentence
    return max(filter(_is_trusted, tracks.values()), key=_weight, default=[] if tracks else list(cards.values()))


def _is_statement(sentence: Sentence) -> bool:
    pattern = sentence.tagged.pattern
    return len(pattern) >= _MIN_CARD_WORDS and Pos.VERB in pattern and Pos.DOUBTFUL not in pattern


def _is_trusted(track: Sequence[Sentence]) -> bool:
    words = "".join(sentence.tagged.pattern for sentence in track).replace(Pos.PUNCTUATION, "")
    mean_score = np.average([sentence.score for sentence in track], weights=[len(sentence.text) for sentence in track])
    has_tagger = track[0].tagged.language in TAGGED_LANGUAGES
    is_small_talk = has_tagger and words.count(Pos.NOUN) + words.count(Pos.NAME) < _MIN_NOUN_SHARE * len(words)
    return bool(
        not is_small_talk
        and mean_score >= _MIN_MEAN_SCORE
        and words.count(Pos.DOUBTFUL) <= _MAX_DOUBTFUL_SHARE * len(words)
    )


def _weight(track: Sequence[Sentence]) -> float:
    is_chinese_speech = track[0].source == Source.SPEECH and track[0].tagged.language == "zh"
    weight = _CHINESE_SPEECH_WEIGHT if is_chinese_speech else _WEIGHTS[track[0].source]
    return weight * sum(len(sentence.text) for sentence in track)
