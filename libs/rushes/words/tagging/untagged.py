"""Marks the names and the rarer words of a language that has no tagger."""

import regex

from rushes.text.terms import term
from rushes.words.rarity import COMMON, list_code, word_rarity
from rushes.words.tagging.tokens import Pos, Token, is_name, split, token


def tokens(text: str, language: str) -> list[Token]:
    return [token(match, _pos(match, index == 0, language), language) for index, match in enumerate(split(text))]


def _pos(match: regex.Match[str], is_first: bool, language: str) -> Pos:
    is_common = not list_code(language) or word_rarity(term(match[0]), language) <= COMMON
    if is_name(match, is_first, language) and not (is_first and is_common):
        return Pos.NAME
    is_ending = regex.match(r"\p{Hiragana}", match[0])
    return Pos.OTHER if is_common or is_ending else Pos.UNTAGGED
