"""Splits a sentence into words, and gives each its part of speech."""

from functools import lru_cache

from rushes.words.lexicon import base_language
from rushes.words.tagging import chinese, germanic, romance, untagged
from rushes.words.tagging.tokens import Pos, Tagged, Token

__all__ = ["TAGGED_LANGUAGES", "Pos", "Tagged", "Token", "tag"]

TAGGED_LANGUAGES = ("zh", *germanic.LANGUAGES, *romance.LANGUAGES)


@lru_cache(8192)  # Several stages read each sentence of a programme, and again when an editor corrects one.
def tag(text: str, language: str) -> Tagged:
    """Return a text with its tokens. In a language that has no tagger, only its rarer words and names are marked."""
    code = base_language(language)
    if code == "zh":
        tokens = chinese.tokens(text)
    elif code in germanic.LANGUAGES:
        tokens = germanic.tokens(text, code)
    elif code in romance.LANGUAGES:
        tokens = romance.tokens(text, code)
    else:
        tokens = untagged.tokens(text, code)
    return Tagged(text, code, tuple(tokens))
