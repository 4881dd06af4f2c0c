"""Finds a text's keywords: the words and pairs of words that it uses far more than its language does."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rushes.text.terms import is_unspaced, spans, term
from rushes.words.rarity import rarity

_BASE_RARITY = 3.9  # A single word scores by how much rarer it is than this.
_MIN_RARITY = 3.6  # A commoner word is no part of any keyword.
_MAX_RARITY = 6.0  # Rarer words are no better, and are often misheard.
_MIN_SCORE = 0.5
_SPEAKER_LABEL = re.compile(r"\W*[A-Z]+: (?=.*[a-z])")

Text = tuple[str, str]  # a text and its language
_Terms = tuple[str, ...]


def keywords(texts: Iterable[Text], limit: int = 8) -> list[str]:
    """Return the best keywords, best first, each as it is most often written. No two of them share a word."""
    spellings: defaultdict[_Terms, Counter[str]] = defaultdict(Counter)
    weights: dict[_Terms, float] = {}
    for text, language in texts:
        for key, written in _candidates(text, language):
            spellings[key][written] += 1
            rarities = [min(rarity(word, language), _MAX_RARITY) for word in key]
            weights[key] = sum(rarities) - _BASE_RARITY - 3 * (len(key) - 1)
    scores = {key: _score(key, spellings[key], weight) for key, weight in weights.items()}
    chosen: list[_Terms] = []
    for key in sorted(scores, key=lambda key: -scores[key]):
        if scores[key] >= _MIN_SCORE and all(set(key).isdisjoint(other) for other in chosen):
            chosen.append(key)
        if len(chosen) == limit:
            break
    return [_usual_spelling(spellings[key]) for key in chosen]


def _usual_spelling(counts: Counter[str]) -> str:
    return max(counts, key=lambda spelling: (counts[spelling], spelling.islower()))


def _score(key: _Terms, spellings: Counter[str], weight: float) -> float:
    """Score a candidate. A pair that is said once, and is no name, may have met by chance, so it scores less."""
    count = spellings.total()
    if is_unspaced(key[0]):
        return count - 2
    is_phrase = count > 1 or all(map(str.istitle, spellings))
    return (1 + math.log2(count)) * weight * (1 if len(key) == 1 or is_phrase else 0.7)


def _candidates(text: str, language: str) -> Iterator[tuple[_Terms, str]]:
    """Yield the terms and the spelling of each rare word, and then of each pair of rare words that are adjacent."""
    label = _SPEAKER_LABEL.match(text)
    speech_start = label.end() if label else 0
    rare = []
    for start, end in spans(text):
        word = term(text[start:end])
        if start >= speech_start and _is_rare(word, language):
            rare.append((start, end, word))
    for start, end, word in rare:
        if not is_unspaced(word):
            yield (word,), text[start:end]
    for (start, gap_start, first), (gap_end, end, second) in pairwise(rare):
        if text[gap_start:gap_end] in (" ", "-", "") and first != second:
            yield (first, second), text[start:end]


def _is_rare(word: str, language: str) -> bool:
    return is_unspaced(word) or (len(word) > 2 and not word[0].isdigit() and rarity(word, language) > _MIN_RARITY)
