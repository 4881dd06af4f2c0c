"""Turns words as they were spoken into words as a subtitler writes them, and as people search for them."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from rushes.words.speech.sentences import Word, ends_sentence

_HESITATIONS = {"en": ("uh", "um"), "de": ("äh", "ähm"), "fr": ("euh",), "nl": ("eh", "uh", "ehm")}
_NUMBER_LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pt")  # those that text2num knows
_MIN_FIGURE, _MAX_FIGURE = 11, 999_999  # Smaller and larger numbers are easier to read in words.
_BARE_UNITS = (100, 1000)  # as in "a hundred"
_HOMONYMS = {"it": ("venti",)}  # It also means "winds".
_PUNCTUATED = regex.compile(r"(\W*)(.*?)(\W*)", regex.DOTALL)


def without_hesitations(words: Sequence[Word], language: str) -> list[Word]:
    """Return the words without such sounds as "uh". A sentence keeps its capital and its full stop."""
    kept: list[Word] = []
    owes_capital = False
    for word in words:
        _, core, after = _parts(word)
        if core.lower() not in _HESITATIONS.get(language, ()) or core.isupper():
            kept.append(_capitalised(word) if owes_capital else word)
            owes_capital = False
            continue
        owes_capital = owes_capital or core.istitle()
        if kept and ends_sentence(word.text) and not ends_sentence(kept[-1].text):
            kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip(",") + after)
    return kept


def with_figures(words: Sequence[Word], language: str) -> list[Word]:
    """Return the words with numbers in figures. Numbers side by side, as in "nineteen eighty", stay as they are."""
    from text_to_num import Token, find_numbers

    class Spoken(Token):
        def __init__(self, word: Word) -> None:
            _, self.core, self.after = _parts(word)

        def text(self) -> str:
            return self.core.lower()

        def nt_separated(self, previous: "Spoken") -> bool:
            return bool(previous.after)

    if language not in _NUMBER_LANGUAGES:
        return list(words)
    tokens = [Spoken(word) for word in words]
    numbers = find_numbers(tokens, language, 0)
    starts = {number.start for number in numbers}
    ends = {number.end for number in numbers}
    written = list(words)
    for number in reversed(numbers):
        spoken = words[number.start : number.end]
        follows_another = number.start in ends and not tokens[number.start - 1].after
        precedes_another = number.end in starts and not tokens[number.end - 1].after
        is_bare_unit = len(spoken) == 1 and number.value in _BARE_UNITS
        is_in_a_name = tokens[number.end - 1].core.istitle() and number.start > 0
        if follows_another or precedes_another or is_bare_unit or is_in_a_name or number.is_ordinal:
            continue
        texts = [token.text() for token in tokens[number.start : number.end + 1]]
        is_homonym = len(spoken) == 1 and texts[0] in _HOMONYMS.get(language, ())
        # The number is only a part of "a hundred and ten", "a few hundred thousand" or "nineteen oh five".
        is_part = language == "en" and (texts[0] in ("hundred", "thousand") or texts[-1] == "oh")
        if is_homonym or is_part:
            continue
        if _MIN_FIGURE <= number.value <= _MAX_FIGURE:
            text = _parts(spoken[0])[0] + number.text + _parts(spoken[-1])[2]
            probability = min(word.probability for word in spoken)
            written[number.start : number.end] = [Word(text, spoken[0].start, spoken[-1].end, probability)]
    return written


def _parts(word: Word) -> tuple[str, str, str]:
    """Return what comes before a word's letters, the letters, and what comes after them."""
    match = _PUNCTUATED.fullmatch(word.text)
    assert match
    return match[1], match[2], match[3]


def _capitalised(word: Word) -> Word:
    before, core, after = _parts(word)
    return replace(word, text=before + core[:1].upper() + core[1:] + after)
