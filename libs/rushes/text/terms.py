"""The words of a text as they are searched: with no letter case, accent or punctuation."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

from rushes.types.ranges import CharacterRange

# A script that is written without spaces is searched a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_WORD = regex.compile(
    rf"[{_UNSPACED}&&[\p{{L}}\p{{N}}]][\p{{M}}\uff9e\uff9f]*"
    r"|[\p{Lu}\p{Ll}]\.(?: ?[\p{Lu}\p{Ll}]\.)+(?!\p{L})"  # U.S.A., J. K.
    r"|\d{1,3}(?:[,.]\d{3})+(?!\d)"  # 10,000
    rf"|{_LETTER}(?:{_LETTER}|[\p{{M}}\u00ad\u200c\u200d])*",
    regex.V1,
)
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0640\u00ad\u200c\u200d\s.,]")
_UNDIVIDED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"})
_LONGEST = 40  # characters


def terms(text: str) -> list[str]:
    """
    >>> terms("L'École de Łódź")
    ['l', 'ecole', 'de', 'lodz']
    """
    return [term(word) for word in _WORD.findall(text)]


def spaced(texts: Iterable[str]) -> str:
    """The terms of all of them, with a space on each side of each."""
    found = [one for text in texts for one in terms(text)]
    return f" {' '.join(found)} " if found else ""


def spans(text: str) -> list[CharacterRange]:
    """Where each of its terms is."""
    return [found.span() for found in _WORD.finditer(text)]


@lru_cache(50_000)
def term(word: str) -> str:
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", _ACCENTS.sub("", apart)).translate(_UNDIVIDED)[:_LONGEST] or "_"


def is_unspaced(term: str) -> bool:
    return bool(regex.match(_UNSPACED, term))
