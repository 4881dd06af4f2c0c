"""How rare a word is in its language, by wordfreq's lists. It does not depend on what is in the library."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import islice

from rushes.text.terms import is_unspaced, term

# Rarity is minus the logarithm, to base 10, of a word's share of all words.
UNKNOWN = 7.0
COMMON = 3.3  # A word that is no rarer than this, such as "from" or "really", says nothing of the subject.

_CHARACTER = 3.5
_TELLING = 400  # the commonest words, by which a language is known


def rarity(term: str, language: str) -> float:
    """A language that is not known, or has no list, is taken for English."""
    return _CHARACTER if is_unspaced(term) else _rarities(_listed(language)).get(term, UNKNOWN)


def language_of(terms: Iterable[str]) -> str:
    """The language whose commonest words these most are; or nothing, if they are too few to say."""
    counts = Counter(islice(terms, 2000))
    shares = {
        language: sum((COMMON + 1 - common[one]) * count for one, count in counts.items() if one in common)
        for language, common in _commonest().items()
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 10 else ""


def _listed(language: str) -> str:
    code = language.partition("-")[0]
    code = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}.get(code, code)
    return code if code in _files() else "en"


@cache
def _files() -> Mapping[str, str]:
    import wordfreq  # slow, and a library with no words never needs it

    return wordfreq.available_languages("small")


@lru_cache(8)
def _rarities(language: str) -> Mapping[str, float]:
    return _read(language, None)


@cache
def _commonest() -> Mapping[str, Mapping[str, float]]:
    return {language: _read(language, _TELLING) for language in _files()}


def _read(language: str, count: int | None) -> Mapping[str, float]:
    import wordfreq

    bands = wordfreq.read_cBpack(_files()[language])  # Each is a hundredth rarer than the last.
    found: dict[str, float] = {}
    for word, band in islice(((word, band) for band, words in enumerate(bands) for word in words), count):
        # An apostrophe ends a term, so "don't" makes both "don" and "t" common.
        for part in word.split("'"):
            found.setdefault(part if part.isascii() else term(part), band / 100)
    return found
