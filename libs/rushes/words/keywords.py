"""Finds a text's keywords: the nouns, noun phrases and names that it uses far more than its language does."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rushes.text.terms import is_unspaced
from rushes.words.lexicon import dictionary_form
from rushes.words.tagging import Pos, Tagged, Token, romance

_BASE_RARITY = 3.6  # A word scores by how much rarer it is than this.
_BASE_RARITY_OF_MORE_WORDS = 2.8
_MAX_RARITY = 5.5  # Rarer words are no better, and are more often misheard.
_MAX_WEIGHT = 2.4  # of one mention
_MIN_SCORE = 0.7
_STEM_LETTERS = 8
_MAX_WORDS = 3
_MAX_NAME_WORDS = 5

# A phrase's head is its last noun, or in a Romance language its first.
_HEAD_LAST = re.compile(r"P+|K*N+|U")
_HEAD_FIRST = re.compile(r"P+|(?<!NF)NFN(?![KF])|NK?")


@dataclass(frozen=True)
class Keyword:
    text: str
    lemmas: frozenset[str]  # of its nouns, names and adjectives
    score: float
    count: int
    is_name: bool = False


@dataclass
class _Candidate:
    tokens: tuple[Token, ...] = ()
    spellings: Counter[str] = field(default_factory=Counter)
    is_alone: bool = False  # whether it has ever been a whole phrase, and not only the head of one


def scored_keywords(sentences: Iterable[Tagged]) -> list[Keyword]:
    """Return every phrase that could be a keyword, best first, each as it is most often written."""
    candidates: defaultdict[tuple[str, ...], _Candidate] = defaultdict(_Candidate)
    for sentence in sentences:
        for first, end, is_whole in _phrases(sentence):
            tokens = sentence.tokens[first:end]
            candidate = candidates[tuple(token.lemma for token in tokens)]
            candidate.tokens = tokens
            candidate.spellings[_spelling(sentence, first, end)] += 1
            candidate.is_alone |= is_whole
    scored = [_keyword(candidate) for candidate in candidates.values() if _is_eligible(candidate)]
    return sorted((keyword for keyword in scored if keyword.score >= _MIN_SCORE), key=lambda keyword: -keyword.score)


def distinct(ranked: Iterable[Keyword], limit: int) -> list[Keyword]:
    """Return the first `limit` keywords that share no word with an earlier one."""
    chosen: list[Keyword] = []
    taken: set[str] = set()
    for keyword in ranked:
        stems = {stem(lemma) for lemma in keyword.lemmas}
        if len(chosen) < limit and stems.isdisjoint(taken):
            chosen.append(keyword)
            taken |= stems
    return chosen


def stem(lemma: str) -> str:
    """Return enough of a lemma to match "Muppet" with "Muppets", and "constitution" with "constitutional"."""
    return lemma.removesuffix("s")[:_STEM_LETTERS]


def _phrases(sentence: Tagged) -> Iterator[tuple[int, int, bool]]:
    """Yield the range of tokens of each noun phrase and of its head, and whether the range is the whole phrase."""
    is_head_first = sentence.language in romance.LANGUAGES
    for match in (_HEAD_FIRST if is_head_first else _HEAD_LAST).finditer(sentence.pattern):
        first, end = match.span()
        if match[0][0] == Pos.NAME:
            neighbours = sentence.pattern[max(first - 1, 0) : end + 1]
            if end - first <= _MAX_NAME_WORDS and Pos.DOUBTFUL not in neighbours:
                yield first, end, True
        elif is_head_first:
            yield from ((first, last, last == end) for last in {first + 1, end})
        else:
            longest = max(first, end - (2 if sentence.language == "zh" else _MAX_WORDS))
            yield from ((start, end, start == longest) for start in range(longest, end))


def _spelling(sentence: Tagged, first: int, end: int) -> str:
    """Return a phrase without the capital that it has only because it opens its sentence."""
    text = sentence.words(first, end)
    opening = sentence.words(first, first + 1)
    is_ordinary = sentence.tokens[first].pos != Pos.NAME and dictionary_form(opening, sentence.language).islower()
    return text[0].lower() + text[1:] if is_ordinary and opening.istitle() and sentence.language != "de" else text


def _is_eligible(candidate: _Candidate) -> bool:
    tokens = candidate.tokens
    if any(token.end - token.start < 2 for token in tokens) or not (candidate.is_alone or _is_repeated(candidate)):
        return False
    if is_unspaced(tokens[0].lemma) and not all(token.is_known for token in tokens) and not _is_repeated(candidate):
        return False
    if tokens[0].pos == Pos.UNTAGGED and not (tokens[0].is_known and _is_repeated(candidate)):
        return False  # It may be any part of speech, but a text dwells on its nouns.
    return is_unspaced(tokens[0].lemma) or tokens[0].pos == Pos.NAME or sum(map(len, candidate.spellings)) > 2


def _is_repeated(candidate: _Candidate) -> bool:
    return candidate.spellings.total() > 1


def _keyword(candidate: _Candidate) -> Keyword:
    words = [token for token in candidate.tokens if token.pos != Pos.OF]
    count = candidate.spellings.total()
    weight = sum(min(token.rarity, _MAX_RARITY) for token in words)
    weight = min(weight - _BASE_RARITY - _BASE_RARITY_OF_MORE_WORDS * (len(words) - 1), _MAX_WEIGHT)
    is_name = words[0].pos == Pos.NAME
    text = max(candidate.spellings, key=lambda spelling: (candidate.spellings[spelling], spelling.islower()))
    return Keyword(text, frozenset(token.lemma for token in words), (1 + math.log2(count)) * weight, count, is_name)
