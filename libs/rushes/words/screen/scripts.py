"""Decides which script a row is in, and so which of its two readings to believe."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rushes.types.arrays import Floats
from rushes.words.screen.alphabets import (
    GLYPHS,
    SCRIPT_GLYPHS,
    Script,
    as_persian,
    main_script,
    script_of,
    spelt_in,
    text_of,
)
from rushes.words.screen.frequencies import UNKNOWN_ZIPF, zipfs
from rushes.words.screen.readings import Reading, best_path

_MIN_SURE_CONFIDENCE = 0.9
_MIN_OWN_SHARE = 0.12  # of a row's letters, that could not be Latin. In Greek capitals, most could.
_MAX_STRAY_SHARE = 0.15  # of a row's letters, that are of another script than the rest of their word
# The glyph network has seen little but these scripts, and finds them in any ornament. So unless it has read a real
# word, it must score highly.
_MIN_SCORE_WITH_WORD, _MIN_SCORE = 0.85, 0.95
_MIN_LOOKALIKE_LETTERS = 5  # A shorter word may well be an abbreviation in one script and a word in another.
_MIN_LOOKALIKE_ZIPF = 4.0
_WORD = re.compile(r"[^\W\d_]+")


def in_its_script(first: Reading, glyph_probabilities: Floats) -> Reading:
    """Return the glyph network's reading of a row if that is plainly Cyrillic, Greek or Arabic, or else PP-OCR's."""
    path = best_path(glyph_probabilities)
    glyphs = "".join(GLYPHS[index - 1] for _, index in path)
    script = main_script(glyphs)
    if script is None:
        return first
    confidences = np.array([_peak(glyph_probabilities, step, index) for step, index in path])
    if confidences.mean() < _MIN_SCORE_WITH_WORD or not _is_plainly_in(script, glyphs, confidences):
        return first
    mended = _mended(glyphs, glyph_probabilities[[step for step, _ in path]], script)
    text = " ".join(text_of(mended, script).split())
    if script is Script.ARABIC:
        text = max(text, as_persian(text), key=_familiarity)
    second = Reading(text, float(confidences.mean()), float(confidences.min()))
    return second if _is_better(second, first) else first


def _is_plainly_in(script: Script, glyphs: str, confidences: Floats) -> bool:
    letters = sum(map(str.isalpha, glyphs))
    is_own = np.array([script_of(glyph) is not None for glyph in glyphs])
    sure_letters = int(np.count_nonzero(is_own & (confidences > _MIN_SURE_CONFIDENCE)))
    words = [word for word in _WORD.findall(glyphs) if not word.isascii()]
    strays = sum(glyph not in SCRIPT_GLYPHS[script] for word in words for glyph in word)
    has_word = any(len(word) >= 3 for word in words)
    return has_word and sure_letters >= _MIN_OWN_SHARE * letters and strays <= _MAX_STRAY_SHARE * letters


def _is_better(second: Reading, first: Reading) -> bool:
    """Return whether the glyph network's reading should replace PP-OCR's, which may be as long and as sure."""
    is_whole = sum(map(str.isalnum, first.text)) >= sum(map(str.isalnum, second.text))
    if is_whole and first.score > _MIN_SURE_CONFIDENCE and main_script(first.text) is None:
        return _familiarity(second.text) > _familiarity(first.text) or second.weakest > first.score
    return second.score >= _MIN_SCORE or _has_known_word(second.text)


def with_lookalikes_respelt(texts: Sequence[str]) -> list[str]:
    """Return a video's texts, with those that only look Latin, as "MOCKBA" does, in the script that they belong to."""
    counts = Counter(map(main_script, texts))
    usual = next((script for script in (Script.CYRILLIC, Script.GREEK) if counts[script] > len(texts) / 4), None)
    return [_respelt(text, usual) for text in texts]


def _respelt(text: str, usual: Script | None) -> str:
    words = _WORD.findall(text)
    if not words or not all(map(str.isascii, words)):
        return text
    longest = max(words, key=len)
    if len(longest) < (4 if usual else _MIN_LOOKALIKE_LETTERS):
        return text
    for script in [usual] if usual else [Script.CYRILLIC, Script.GREEK]:
        if any(spelt_in(word, script).isascii() for word in words) or zipfs(longest)[0] > UNKNOWN_ZIPF:
            continue
        if usual or zipfs(spelt_in(longest, script))[0] >= _MIN_LOOKALIKE_ZIPF:
            return text_of(text, script)
    return text


def _mended(glyphs: str, probabilities: Floats, script: Script) -> str:
    """Replace each stray in a word of a script, such as a 3 for a Cyrillic Ze, by the likeliest of its letters."""
    own = SCRIPT_GLYPHS[script]
    classes = [number for number, glyph in enumerate(GLYPHS, 1) if glyph in own]
    mended = list(glyphs)
    # In Arabic, a number or a Latin word may follow a prefix with no space.
    for word in () if script is Script.ARABIC else re.finditer(r"\w+", glyphs):
        strays = [place for place in range(*word.span()) if glyphs[place] not in own]
        if not word.group().isascii() and len(strays) <= len(word.group()) / 4:
            for place in strays:
                mended[place] = GLYPHS[classes[int(probabilities[place, classes].argmax())] - 1]
    return "".join(mended)


def _familiarity(text: str) -> float:
    """Return how far a text is made of common words. Longer ones count for more, since short ones come by chance."""
    return sum((zipfs(word)[0] - UNKNOWN_ZIPF) * len(word) for word in _WORD.findall(text))


def _peak(probabilities: Floats, step: int, index: int) -> float:
    """Return the confidence in a glyph, which may be spread over two steps."""
    return float(probabilities[step : step + 2, index].max())


def _has_known_word(text: str) -> bool:
    words = [word for word in _WORD.findall(text) if len(word) > 3 and not word.isascii()]
    return any(zipfs(word)[0] > UNKNOWN_ZIPF for word in words)
