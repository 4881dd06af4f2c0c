"""Takes the endings, articles and particles off a word, by Snowball's stemmers and by MeCab for Korean.

Stems are stored, so a change to them needs a new `FORMAT` in `store/texts.py`, and a migration of the catalog.
"""

import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

from rushes.text.terms import term

# The languages of each script that have a stemmer. The first also stands for the script's other languages.
_LANGUAGES = {
    "LATIN": (
        *("en", "ca", "cs", "da", "de", "eo", "es", "et", "eu", "fi", "fr", "ga"),
        *("hu", "id", "it", "lt", "nl", "no", "pl", "pt", "ro", "sr", "st", "sv", "tr"),
    ),
    "CYRILLIC": ("ru", "sr"),
    "DEVANAGARI": ("hi", "ne"),
    "ARABIC": ("ar",),
    "ARMENIAN": ("hy",),
    "GREEK": ("el",),
    "HANGUL": ("ko",),
    "HEBREW": ("yi",),
    "TAMIL": ("ta",),
}
_SAME_STEMMER = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "ms": "id"}
_MIN_STEM_LETTERS = 3  # A shorter stem is shared by words that have nothing in common.
_AND_THE = "وال"
# MeCab's tags for particles, endings, the suffixes that make plurals and verbs, and the copula.
_KOREAN_ENDINGS = ("J", "E", "XS", "VCP")

_lock = threading.Lock()  # Neither library's objects may be used by two threads at once.


def stemming_languages(word: str) -> tuple[str, ...]:
    """Return the languages in which a word may be stemmed, going by its script."""
    script = unicodedata.name(word[-1], "").partition(" ")[0]  # Korean also joins particles to Latin letters.
    return _LANGUAGES.get(script, ())


def stemming_language(word: str, language: str) -> str:
    """Return the language in which a word of a text in `language` is stemmed, or "" if its script has no stemmer."""
    candidates = stemming_languages(term(word))
    if not candidates:
        return ""
    code = language.partition("-")[0].lower()
    code = _SAME_STEMMER.get(code, code)
    return code if code in candidates else candidates[0]


@lru_cache(100_000)
def stems(word: str, language: str) -> frozenset[str]:
    """Return a word's stems, as terms. There may be several, since it is stemmed with its accents and without.

    A word that has no shorter form is its own stem. If the script has no stemmer, there is none.

    >>> sorted(stems("Floods", "en")), sorted(stems("서울에서", "ko"))
    (['flood'], ['서울'])
    """
    code, plain = stemming_language(word, language), term(word)
    if not code:
        return frozenset()
    if code == "ko":
        return frozenset([_without_korean_endings(plain)])
    if code == "ar":
        # A line's language is often unknown, and Persian has many Arabic words. Snowball misses "and" before "the".
        alone = plain[1:] if plain.startswith(_AND_THE) else plain
        found = {_snowball_stem(alone, "ar"), _snowball_stem(alone, "fa")}
    else:
        written = unicodedata.normalize("NFC", word.lower())
        found = {_snowball_stem(written, code), _snowball_stem(plain, code)}
    return frozenset(stem if len(stem) >= _MIN_STEM_LETTERS else plain for stem in found)


def _snowball_stem(word: str, code: str) -> str:
    with _lock:
        return term(_snowball(code).stemWord(word))


def _without_korean_endings(word: str) -> str:
    with _lock:
        lines = _mecab().parse(word).splitlines()[:-1]  # The last says that the text has ended.
    morphemes = [line.split("\t") for line in lines]
    while len(morphemes) > 1 and morphemes[-1][1].startswith(_KOREAN_ENDINGS):
        morphemes.pop()
    return "".join(letters for letters, _ in morphemes)


@cache
def _snowball(code: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(code, 0)  # with no cache of its own


@cache
def _mecab() -> Any:
    import mecab_ko  # Most libraries have no Korean.

    return mecab_ko.Tagger()
