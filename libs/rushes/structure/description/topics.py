"""Chooses the keywords of a scene or a chapter, from its noun phrases and its names."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rushes.structure.description.names import Mention
from rushes.structure.description.passage import Passage
from rushes.structure.description.reading import MIN_QUOTED_SCORE, Source
from rushes.structure.description.station import Station
from rushes.text.terms import is_unspaced, terms
from rushes.types.outline import MAX_KEYWORDS
from rushes.words.keywords import Keyword, distinct, scored_keywords, stem
from rushes.words.tagging import tag

_MAX_CANDIDATES = 3 * MAX_KEYWORDS  # that are embedded
_BASE_RELEVANCE = 0.2  # is added to a cosine, since the encoder makes little of a word or a name alone
_MIN_RELEVANCE_OF_ONE_MENTION = 0.2
_MIN_SCORE = 0.45
_NAME_WEIGHT, _LONG_NAME_WEIGHT = 1.5, 2.2


def keywords_of(passage: Passage, mentions: Sequence[Mention], station: Station) -> list[Keyword]:
    """Return a passage's keywords, best first. A name among them is spelt as its entity is."""
    names = _names(mentions)
    named = {stem(lemma) for name in names for lemma in name.lemmas}
    phrases = [
        phrase
        for phrase in _phrases(passage)
        if not station.is_named_by(phrase.text) and not _is_form_of_name(phrase, named)
    ]
    candidates = sorted([*names, *phrases], key=lambda keyword: -keyword.score)[:_MAX_CANDIDATES]
    relevance = passage.relevance([keyword.text for keyword in candidates])
    rescored = [
        replace(keyword, score=keyword.score * (_BASE_RELEVANCE + cosine))
        for keyword, cosine in zip(candidates, relevance.tolist(), strict=True)
        if keyword.is_name or keyword.count > 1 or cosine >= _MIN_RELEVANCE_OF_ONE_MENTION
    ]
    relevant = [keyword for keyword in rescored if keyword.score >= _MIN_SCORE]
    return distinct(sorted(relevant, key=lambda keyword: -keyword.score), MAX_KEYWORDS)


def _phrases(passage: Passage) -> list[Keyword]:
    """Return the phrases that can be relied on. Those of the first headline count twice."""
    prose = [sentence for sentence in passage.prose if sentence.score >= MIN_QUOTED_SCORE]
    sentences = [*prose, *passage.headlines, *passage.headlines[:1]]
    is_heard = any(sentence.source == Source.SPEECH for sentence in passage.prose)
    shown = " ".join(headline.text for headline in passage.headlines)
    reliable = []
    for phrase in scored_keywords(sentence.tagged for sentence in sentences):
        # Words that sound like others make names that the entity tagger refuses, and real words of Chinese.
        needs_repeating = is_heard and (phrase.is_name or is_unspaced(phrase.text))
        if phrase.count > 1 or not needs_repeating or phrase.text in shown:
            reliable.append(phrase)
    return reliable


def _is_form_of_name(phrase: Keyword, named: set[str]) -> bool:
    stems = set(map(stem, phrase.lemmas))
    return not stems.isdisjoint(named) if phrase.is_name else stems <= named


def _names(mentions: Sequence[Mention]) -> list[Keyword]:
    names = []
    for name, count in Counter(mention.entity.name for mention in mentions).items():
        words = [token.lemma for token in tag(name, "zh").tokens] if is_unspaced(name) else terms(name)
        weight = _LONG_NAME_WEIGHT if len(words) > 1 else _NAME_WEIGHT
        names.append(Keyword(name, frozenset(words), weight * (1 + math.log2(count)), count, is_name=True))
    return names
