"""Says whether a string is a word or a known name of a language, by simplemma's dictionaries and wordfreq's lists."""

from collections.abc import Mapping
from functools import cache, lru_cache

from rushes.text.terms import is_unspaced, spans, term
from rushes.words.rarity import UNKNOWN, list_code, rarity

_DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}
_MAX_ACRONYM_LETTERS = 3  # A longer string of capitals that no dictionary has is more often a name.
_MIN_ACRONYM_RARITY = 3.3
_MAX_SCRAP_RARITY = 4.7


def base_language(language: str) -> str:
    """Return a BCP 47 tag without its script and region. A language that is not known is taken for English."""
    return language.partition("-")[0].lower() or "en"


def has_lexicon(language: str) -> bool:
    """Return whether the words of a language can be told from other strings."""
    return bool(list_code(language) or _dictionary_code(language))


def is_word(word: str, language: str) -> bool:
    """Return whether a string is in the dictionary, or is as common as the words and names that everybody knows."""
    is_scrap = (
        len(word) <= _MAX_ACRONYM_LETTERS and word.islower() and _dictionary_code(language)
    )  # The lists have almost any three letters.
    is_common = list_code(language) and rarity(term(word), language) < (_MAX_SCRAP_RARITY if is_scrap else UNKNOWN)
    return bool(is_common or dictionary_form(word, language))


@lru_cache(50_000)
def dictionary_form(word: str, language: str) -> str:
    """Return the form under which the dictionary lists a word, or "" if it does not. A proper noun has its capital."""
    import simplemma  # slow, and a library with no words never needs it

    code, lower = _dictionary_code(language), word.lower()
    if not code or not simplemma.is_known(lower, code, low_memory=True):
        return ""
    return simplemma.lemmatize(lower, code, low_memory=True)


def frequency(word: str, language: str) -> float:
    """Return how many times a word occurs in a billion, by the language's longest list, which has many names."""
    import wordfreq

    code = list_code(language)
    if not code or is_unspaced(word):
        return 0.0
    return 1e9 * wordfreq.get_frequency_dict(code).get(word.casefold().rstrip("."), 0.0)


def is_in_capitals(text: str) -> bool:
    """Return whether most of a text's letters are capitals, as in many banners and closed captions."""
    return sum(map(str.isupper, text)) > max(sum(map(str.islower, text)), _MAX_ACRONYM_LETTERS)


def in_usual_case(text: str, language: str, spellings: Mapping[str, str]) -> str:
    """Return a text in capitals as it would be written in a sentence, letter for letter. It is a guess, for taggers.

    `spellings` gives, by term, the spelling of words that are known from elsewhere.
    """
    letters = list(text)
    for start, end in spans(text):
        word = text[start:end]
        known = spellings.get(term(word), "")
        cased = known if known.lower() == word.lower() else _usual_case(word, language)
        letters[start:end] = cased if len(cased) == len(word) else word
    return "".join(letters)


def _usual_case(word: str, language: str) -> str:
    listed = dictionary_form(word, language)
    if "." in word or listed.isupper():
        return word
    if listed:
        return word.capitalize() if listed[0].isupper() else word.lower()
    if rarity(term(word), language) < _MIN_ACRONYM_RARITY:
        return word.lower()
    return word if len(word) <= _MAX_ACRONYM_LETTERS or not word.isupper() else word.capitalize()


@cache
def _dictionary_code(language: str) -> str:
    import simplemma

    code = base_language(language)
    code = _DICTIONARY_CODES.get(code, code)
    return code if code in simplemma.strategies.dictionaries.dictionary_factory.SUPPORTED_LANGUAGES else ""
