# ruff: noqa: RUF001
"""Turns text into the glyphs that are seen, from left to right, and back.

Letters that look alike in Latin, Cyrillic and Greek are one glyph. Which letter it stands for follows from the others.
"""

import re
import string
import unicodedata
from collections import Counter
from enum import StrEnum


class Script(StrEnum):
    """A script, by the word that begins the Unicode names of its letters."""

    CYRILLIC = "CYRILLIC"
    GREEK = "GREEK"
    ARABIC = "ARABIC"


_CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґўђјљњћџѓќѕ"
_GREEK = "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊϋ"
_ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچژکگی٠١٢٣٤٥٦٧٨٩،؟"
_COMMON = string.digits + " .,:!?-%\"'«»()/+"

# The letters of a script, over the glyphs that stand for them
_LOOKALIKES = {
    Script.CYRILLIC: ("АВЕКМНОРСТХІЈЅаеорсухіјѕ", "ABEKMHOPCTXIJSaeopcyxijs"),
    Script.GREEK: ("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧΓΠΦΪοκ", "ABEZHIKMNOPTYXГПФЇoк"),
}
_TO_GLYPHS = {ord(letter): glyph for pair in _LOOKALIKES.values() for letter, glyph in zip(*pair, strict=True)}
_TO_LETTERS = {script: str.maketrans(glyphs, letters) for script, (letters, glyphs) in _LOOKALIKES.items()}
_LETTERS = string.ascii_letters + _CYRILLIC + _CYRILLIC.upper() + _GREEK + _GREEK.upper() + "ς" + _ARABIC

GLYPHS = "".join(dict.fromkeys((_COMMON + _LETTERS).translate(_TO_GLYPHS)))

# The glyphs of each script's letters
SCRIPT_GLYPHS = {
    Script.CYRILLIC: set((_CYRILLIC + _CYRILLIC.upper()).translate(_TO_GLYPHS)),
    Script.GREEK: set((_GREEK + _GREEK.upper() + "ς").translate(_TO_GLYPHS)),
    Script.ARABIC: set(filter(str.isalpha, _ARABIC)),
}

# Latin words and numbers keep their own direction within Arabic.
_LEFT_TO_RIGHT = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[ .-][A-Za-z0-9]+)*|\d+(?:[.,:/]\d+)*")
_WORD = re.compile(r"[^\W\d_]+")
_PERSIAN_LETTERS = set("پچژگ")
# Within a word, Persian's kaf and yeh look like Arabic's. At its end, its yeh has no dots.
_FROM_PERSIAN = str.maketrans("کی", "كي")
_TO_PERSIAN = str.maketrans("كيى", "کیی")


def glyphs_of(text: str) -> str:
    """Return what a row of text looks like. Accents on Latin letters are dropped, and so is any unknown character."""
    plain = "".join(letter if script_of(letter) else unicodedata.normalize("NFD", letter)[0] for letter in text)
    glyphs = "".join(glyph for glyph in plain.translate(_TO_GLYPHS) if glyph in GLYPHS)
    return _reversed(glyphs) if main_script(text) is Script.ARABIC else glyphs


def text_of(glyphs: str, script: Script) -> str:
    """Return the text in a script that a row of glyphs shows, in the order in which it is typed."""
    if script is not Script.ARABIC:
        return _WORD.sub(lambda word: spelt_in(word.group(), script), glyphs)
    text = re.sub(r"ی\b", "ى", _reversed(glyphs)).translate(_FROM_PERSIAN)
    return as_persian(text) if _PERSIAN_LETTERS & set(text) else text


def as_persian(text: str) -> str:
    return text.translate(_TO_PERSIAN)


def spelt_in(word: str, script: Script) -> str:
    """Return a word in the letters of a script. One that is plainly Latin is left as it is."""
    spelt = word.translate(_TO_LETTERS[script])
    return word if word.isascii() and any(letter.isascii() for letter in spelt) else spelt


def main_script(glyphs: str) -> Script | None:
    """Return the script that has most of a row's letters, leaving aside those that could be Latin."""
    counts = Counter(filter(None, map(script_of, glyphs)))
    shared = sum(glyph in _LOOKALIKES[Script.GREEK][1] for glyph in glyphs if not glyph.isascii())
    if counts[Script.GREEK] > counts[Script.CYRILLIC] - shared:
        counts[Script.GREEK] += counts.pop(Script.CYRILLIC, 0)
    return max(counts, key=counts.__getitem__) if counts else None


def script_of(character: str) -> Script | None:
    return Script.__members__.get(unicodedata.name(character, "").partition(" ")[0])


def _reversed(text: str) -> str:
    """Turn a right-to-left row from the order of typing to the order on screen, or back."""
    return _LEFT_TO_RIGHT.sub(lambda run: run.group()[::-1], text)[::-1]
