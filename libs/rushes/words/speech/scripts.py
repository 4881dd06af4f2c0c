"""Puts words in Chinese or in an Indian language into one script.

Whisper writes Chinese in simplified or in traditional characters as the fancy takes it, and a search for one does not
find the other. The smaller Whisper models spell Indian languages by ear in a neighbour's script: Malayalam in Tamil
letters, for one. Unicode gives a sound the same place in each of these scripts' blocks, so a letter moves by an offset.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from langcodes import Language

from rushes.words.speech.sentences import Word

TRADITIONAL_CHINESE = "zh-Hant"
_MAX_LATIN_SHARE = 0.8
_CHINESE_PUNCTUATION = str.maketrans(",?!", "\uff0c\uff1f\uff01")

_BLOCK_SIZE = 0x80
_BLOCKS = {
    "hi": 0x900,
    "mr": 0x900,
    "ne": 0x900,
    "as": 0x980,
    "bn": 0x980,
    "pa": 0xA00,
    "gu": 0xA80,
    "ta": 0xB80,
    "te": 0xC00,
    "kn": 0xC80,
    "ml": 0xD00,
}
_TAMIL_NNNA, _TAMIL_NA = "\u0ba9", "\u0ba8"  # Tamil has two letters for the n that its neighbours write with one.


def in_own_script(text: str, language: str) -> str:
    """Return the text with its Indian letters in the language's script, where that script has them.

    >>> in_own_script("கடல் KSEB", "ml")
    'കടല് KSEB'
    """
    if language not in _BLOCKS:
        return text
    if language != "ta":
        text = text.replace(_TAMIL_NNNA, _TAMIL_NA)
    return "".join(_moved(letter, _BLOCKS[language]) for letter in text)


def doubted_if_in_latin(words: Sequence[Word], language: str) -> list[Word]:
    """Return one window's words, with less probability if they are mostly Latin and their language's script is not.

    Whisper has then translated the speech, or spelt it by ear, however sure it is of each word.
    """
    letters = [letter for word in words for letter in word.text if letter.isalpha()]
    latin_share = sum(map(str.isascii, letters)) / max(len(letters), 1)
    is_latin = language == "sr" or Language.get(language).maximize().script == "Latn"
    if is_latin or latin_share < _MAX_LATIN_SHARE:
        return list(words)
    return [replace(word, probability=word.probability * (1 - _MAX_LATIN_SHARE)) for word in words]


def in_chinese_characters(words: Sequence[Word], *, traditional: bool) -> list[Word]:
    """Return Chinese words in one kind of characters. They are converted together, since some depend on the next."""
    converted = _chinese_converter("s2tw" if traditional else "t2s").convert("".join(word.text for word in words))
    written, offset = [], 0
    for word in words:
        text = converted[offset : offset + len(word.text)]
        offset += len(word.text)
        is_latin = word.text.isascii()
        written.append(replace(word, text=text if is_latin else text.translate(_CHINESE_PUNCTUATION)))
    return written


@cache
def _chinese_converter(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)


def _moved(letter: str, block: int) -> str:
    if not min(_BLOCKS.values()) <= ord(letter) < max(_BLOCKS.values()) + _BLOCK_SIZE:
        return letter
    counterpart = chr(block + ord(letter) % _BLOCK_SIZE)
    return counterpart if unicodedata.category(counterpart) != "Cn" else letter
