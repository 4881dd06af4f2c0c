"""Says how rare a word is in its language, by wordfreq's lists. That does not depend on what is in the library."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import islice

from rushes.caching import loaded_once
from rushes.text.terms import is_unspaced, term

# Rarity is minus the logarithm, to base 10, of a word's share of all words.
UNKNOWN = 7.0
COMMON = 3.3  # A word that is no rarer than this, such as "from" or "really", says nothing of the subject.

_UNSPACED_CHARACTER = 3.5
_WORDS_TO_IDENTIFY = 400  # the commonest words, by which a language is known


@lru_cache(4096)  # A search asks about the same few terms for every passage.
def rarity(term: str, language: str) -> float:
    """Return a term's rarity. A language that is not known, or has no list, is taken for English."""
    return _UNSPACED_CHARACTER if is_unspaced(term) else word_rarity(term, language)


def word_rarity(term: str, language: str) -> float:
    """Return the rarity of a whole word, which may be several characters of a script that has no spaces."""
    return _rarities(list_code(language) or "en").get(term, UNKNOWN)


def language_of(terms: Iterable[str]) -> str:
    """Return the language whose commonest words best fit these terms, or "" if they are too few to say."""
    counts = Counter(islice(terms, 2000))
    scores = {language: language_fit(counts, language) for language in _files()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 10 else ""


def language_fit(counts: Mapping[str, int], language: str) -> float:
    """Return the evidence that terms with these counts are in a language. Each of its commonest words adds 1 to 3."""
    rarities = _commonest_words()[list_code(language) or "en"]
    return sum((COMMON + 1 - rarities[word]) * count for word, count in counts.items() if word in rarities)


def list_code(language: str) -> str:
    """Return the code of the word list that serves a language, or "" if it has none."""
    code = language.partition("-")[0] or "en"
    code = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}.get(code, code)
    return code if code in _files() else ""


@cache
def _files() -> Mapping[str, str]:
    import wordfreq  # slow, and a library with no words never needs it

    return wordfreq.available_languages("small")


@lru_cache(8)
def _rarities(language: str) -> Mapping[str, float]:
    return _read(language, None)


@loaded_once
def _commonest_words() -> Mapping[str, Mapping[str, float]]:
    return {language: _read(language, _WORDS_TO_IDENTIFY) for language in _files()}


def _read(language: str, count: int | None) -> Mapping[str, float]:
    """Return the rarity of the commonest `count` words of a language, or of all its words."""
    import wordfreq

    bands = wordfreq.read_cBpack(_files()[language])  # Each is a hundredth rarer than the last.
    rarities: dict[str, float] = {}
    commonest_first = ((word, band) for band, words in enumerate(bands) for word in words)
    for word, band in islice(commonest_first, count):
        # An apostrophe ends a term, so "don't" makes both "don" and "t" common.
        for part in word.split("'"):
            rarities.setdefault(part if part.isascii() else term(part), band / 100)
    return rarities
