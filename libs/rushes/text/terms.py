"""Splits a text into terms, which are its words as they are searched: with no letter case, accent or punctuation."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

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
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"})
_MAX_TERM_LENGTH = 40  # characters


def terms(text: str) -> list[str]:
    """Return the terms of a text, in order.

    >>> terms("L'École de Łódź")
    ['l', 'ecole', 'de', 'lodz']
    """
    return [term(word) for word in _WORD.findall(text)]


def whole_terms(text: str) -> list[str]:
    """Return the terms of a text with none cut short. Two long ids may differ only at their ends."""
    return [_whole_term(word) for word in _WORD.findall(text)]


def joined_terms(texts: Iterable[str]) -> str:
    """Return the terms of all the texts as one string, with a space on both sides of every term."""
    every = list(chain.from_iterable(map(terms, texts)))
    return f" {' '.join(every)} " if every else ""


def spans(text: str) -> list[CharacterRange]:
    """Return the range of characters that each of the text's terms comes from."""
    return [word.span() for word in _WORD.finditer(text)]


def term(word: str) -> str:
    """Return the term that one word is searched by."""
    return _whole_term(word)[:_MAX_TERM_LENGTH]


@lru_cache(50_000)
def _whole_term(word: str) -> str:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)).translate(_PLAIN_LETTERS)
    return plain or "_"


def is_unspaced(term: str) -> bool:
    """Return whether a term is in a script that is written without spaces."""
    return bool(regex.match(_UNSPACED, term))
