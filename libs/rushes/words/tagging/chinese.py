"""Splits Chinese into words and tags them, with jieba."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

from rushes.text.terms import is_unspaced
from rushes.words.rarity import word_rarity
from rushes.words.tagging.tokens import Pos, Token

# By jieba's tag, which follows ICTCLAS, or else by the tag's first letter.
_POS = {
    "n": Pos.NOUN,
    "vn": Pos.NOUN,
    "j": Pos.NOUN,  # an abbreviation
    "ng": Pos.OTHER,  # part of a word
    "a": Pos.ADJECTIVE,
    "b": Pos.CLASSIFIER,
    "m": Pos.NUMBER,
    "q": Pos.NUMBER,
    "v": Pos.VERB,
    "d": Pos.ADVERB,
    "p": Pos.PREPOSITION,
    "f": Pos.PREPOSITION,
    "u": Pos.OF,
    "r": Pos.PRONOUN,
    "c": Pos.CONJUNCTION,
    "e": Pos.INTERJECTION,
    "y": Pos.INTERJECTION,
}
_KINDS = {"nr": "person", "ns": "place", "nt": "organisation"}
_MIN_NAME_CHARACTERS = 3  # The dictionary marks many ordinary words of two as names.
_PLACE_ENDINGS = "国州洲江河湖"  # country, prefecture, continent, river and lake
_MAX_PLACE_RARITY = 5.3
_MIN_RARITY_OF_NAME_START = 5.0
_PLACE_SUFFIXES = "省市县人"  # province, city, county and inhabitant
_CONTENT = (Pos.NOUN, Pos.ADJECTIVE, Pos.VERB, Pos.OTHER)


def tokens(text: str) -> list[Token]:
    import rjieba  # It loads its dictionary at once.

    tagged: list[Token] = []
    start = 0
    for word, tag in rjieba.tag(_simplified(text)):
        token = _token(word, tag, start)
        if is_unspaced(word) and not rjieba.has_word(word):  # It is a guess, from the characters alone.
            is_noun = tag == "n" and not (tagged and tagged[-1].pos == Pos.NUMBER)
            token = replace(token, pos=Pos.NOUN if is_noun else Pos.OTHER, is_known=False, kind="")
        tagged.append(token)
        start += len(word)
    # A word that is misheard, and so is in no dictionary, may also fall apart into single characters.
    for index, pair in enumerate(pairwise(list(tagged))):
        if all(token.end - token.start == 1 and token.pos in _CONTENT for token in pair):
            tagged[index : index + 2] = [replace(token, is_known=False) for token in pair]
    return tagged


def _token(word: str, tag: str, start: int) -> Token:
    kind = _KINDS.get(tag[:2], "")
    if len(word) < _MIN_NAME_CHARACTERS and not (kind == "place" and _is_place(word)):
        kind = ""
    if kind == "person" and word_rarity(word[:2], "zh") < _MIN_RARITY_OF_NAME_START:
        kind, tag = "", "x"  # The dictionary marks some phrases as names too.
    if not is_unspaced(word):
        pos = Pos.NUMBER if word[0].isdigit() else Pos.OTHER if word[0].isalpha() else Pos.PUNCTUATION
    else:
        pos = Pos.NAME if kind else _POS.get(tag, _POS.get(tag[0], Pos.OTHER))
    return Token(start, start + len(word), pos, word, word_rarity(word, "zh"), is_known=True, kind=kind)


def _is_place(word: str) -> bool:
    """Return whether a short word is formed, or forms other words, as the name of a place does."""
    import rjieba

    is_well_known = word[-1] in _PLACE_ENDINGS and word_rarity(word, "zh") < _MAX_PLACE_RARITY
    return len(word) > 1 and (is_well_known or any(rjieba.has_word(word + end) for end in _PLACE_SUFFIXES))


def _simplified(text: str) -> str:
    """Return a text in the simplified characters that the dictionary has, with each character in its place."""
    converted: str = _converter().convert(text)
    return converted if len(converted) == len(text) else text


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
