"""Splits a text into terms, which are its words as they are searched: with no letter case, accent or punctuation.

Terms are stored, so a change to them needs a new `FORMAT` in `store/texts.py`, and a migration of the catalog.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import regex
from anyascii import anyascii

from rushes.types.ranges import CharacterRange

# A script that is written without spaces is searched a character at a time.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70]"
_UNSPACED_CHARACTER = regex.compile(UNSPACED)
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_WORD = regex.compile(
    rf"[{UNSPACED}&&[\p{{L}}\p{{N}}]][\p{{M}}\uff9e\uff9f]*"
    r"|[\p{Lu}\p{Ll}]\.(?: ?[\p{Lu}\p{Ll}]\.)+(?!\p{L})"  # U.S.A., J. K.
    r"|\d{1,3}(?:[,.]\d{3})+(?!\d)"  # 10,000
    rf"|{_LETTER}(?:{_LETTER}|[\p{{M}}\u00ad\u200c\u200d])*",
    regex.V1,
)
# Accents, the vowel points of Arabic and Hebrew, what cannot be seen, and the punctuation inside a word.
_IGNORED = regex.compile(
    r"[\p{Block=Combining_Diacritical_Marks}[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}]]"
    r"\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}\s.,]",
    regex.V1,
)
_LATIN_OR_DIGIT = regex.compile(r"[[\p{Latin}\p{Nd}]--\p{ASCII}]", regex.V1)
_HAN = regex.compile(r"\p{Han}")
# The letters that Arabic and Persian keyboards and writers interchange, as in Lucene's normalisers for the two.
_ARABIC_LETTERS = str.maketrans(
    {
        "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
        "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
        "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
        "\N{ARABIC LETTER AE}": "\N{ARABIC LETTER HEH}",
    }
)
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


def words(text: str) -> list[str]:
    """Return the words of a text as they are written, one for each of its terms."""
    return _WORD.findall(text)


def term(word: str) -> str:
    """Return the term that one word is searched by."""
    return _whole_term(word)[:_MAX_TERM_LENGTH]


@lru_cache(50_000)
def _whole_term(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    plain = unicodedata.normalize("NFC", _IGNORED.sub("", decomposed))
    plain = _LATIN_OR_DIGIT.sub(_in_ascii, plain).translate(_ARABIC_LETTERS)
    if _HAN.match(plain):
        plain = _simplifier().convert(plain)
    return plain or "_"


def _in_ascii(character: regex.Match[str]) -> str:
    """Return a Latin letter, or a digit of any script, in ASCII. One that has no letter there stays as it is."""
    spelt = anyascii(character[0]).lower()
    return spelt if spelt.isalnum() else character[0]


@cache
def _simplifier() -> Any:
    """Return a converter from traditional Chinese characters to simplified ones."""
    import opencc

    return opencc.OpenCC("t2s")


def is_unspaced(term: str) -> bool:
    """Return whether a term is in a script that is written without spaces."""
    return bool(_UNSPACED_CHARACTER.match(term))
