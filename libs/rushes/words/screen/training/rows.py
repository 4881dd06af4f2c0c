# ruff: noqa: RUF001
"""Draws rows of text as television shows them: in many typefaces, on plates or over pictures, small and compressed."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
import wordfreq
from PIL import Image, ImageDraw, ImageFont

from rushes.types.arrays import Pixels
from rushes.words.screen.alphabets import glyphs_of

# Each language's share of the rows. Those in Latin letters teach the network not to see other scripts in them.
LANGUAGES = {"ru": 17, "uk": 8, "bg": 3, "mk": 4, "el": 18, "ar": 30, "fa": 6, "en": 3, "de": 1, "pl": 1, "vi": 1}
UNREAD_LANGUAGES = {"he": 1, "hi": 0.5, "ta": 0.5, "bn": 0.5, "ko": 0.5, "zh": 1}  # These must be read as nothing.

_SIZE = 40  # pixels, at which text is drawn
_SKIPPED_STYLES = ("thin", "hairline", "light", "smallcaps")
_SKIPPED_FAMILIES = ("Math", "Quran", "Qurn", "Nastaliq", "Haramain", "Alkalami", "Nagham", "Japan", "Manzomah")
_HELD_OUT_FAMILIES = ("PT Sans", "Carlito", "Harmattan", "KacstOffice")
_RARE_LETTERS = {"mk": "ђћџљњѕѓќ", "uk": "ґїєў", "ru": "ёъэщф", "el": "ψξζϊϋβ", "ar": "ؤئآءظغ", "fa": "ژچپ"}


def font_families(folder: Path) -> dict[str, list[Path]]:
    """Return the font files under a folder, by family."""
    families = defaultdict(list)
    for path in sorted(folder.rglob("*.[ot]t[fc]")):
        family, style = (name or "" for name in _font(path).getname())
        is_faint = any(word in f"{family} {style}".lower() for word in _SKIPPED_STYLES)
        if not is_faint and not any(word in family for word in _SKIPPED_FAMILIES):
            families[family].append(path)
    return families


def is_held_out(family: str) -> bool:
    """Return whether a family of fonts is kept from training, so that the benchmark can use it."""
    return family.startswith(_HELD_OUT_FAMILIES)


class RowMaker:
    """Makes pictures of rows with their texts. The same seed gives the same row."""

    def __init__(self, families: Sequence[Sequence[Path]], photos: Sequence[Path]) -> None:
        # A family that has several styles is for everyday use, so it is chosen more often.
        self._families = [family for family in families for _ in range(3 if len(family) > 1 else 1)]
        self._photos = photos

    def make(self, seed: int, language: str) -> tuple[Pixels, str]:
        chance = random.Random(seed)
        while True:
            text = _text(language, chance)
            font = self._font_for(text, chance)
            if font:
                return self._picture(text, font, chance), text

    def _font_for(self, text: str, chance: random.Random) -> Path | None:
        characters = set(text) - {" "}
        for family in chance.sample(self._families, len(self._families)):
            upright = [path for path in family if not _is_italic(path)]
            path = chance.choice(upright if upright and chance.random() < 0.85 else family)
            if all(_has_glyph(path, character) for character in characters):
                return path
        return None

    def _picture(self, text: str, font: Path, chance: random.Random) -> Pixels:
        ink = _ink(text, _font(font), chance)
        ground = np.full(ink.shape, chance.uniform(0, 90), np.float32)
        if chance.random() < 0.45:
            photo = np.asarray(Image.open(chance.choice(self._photos)).convert("L"), np.float32)
            top = chance.randrange(len(photo) - 24)
            share = chance.uniform(0.15, 0.8)
            ground = (1 - share) * ground + share * cv2.resize(photo[top : top + 24], ink.shape[::-1])
            if share > 0.55:
                ground *= 1 - cv2.dilate(ink, np.ones((5, 5), np.uint8))  # an outline
        picture = ground + ink * (chance.uniform(190, 255) - ground)
        if chance.random() < 0.45:
            picture = 255 - picture
        height = chance.randint(16, 48)
        width = max(round(ink.shape[1] * height / ink.shape[0] * chance.uniform(0.75, 1.2)), 8)
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        picture = cv2.GaussianBlur(picture, (3, 3), chance.uniform(0.1, 0.4 + height / 70))
        _, jpeg = cv2.imencode(".jpg", picture.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, chance.randint(35, 90)])
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)


def _ink(text: str, font: ImageFont.FreeTypeFont, chance: random.Random) -> np.ndarray:
    """Return how much of each pixel the letters cover, with such margins as the detector leaves."""
    bolder = int(chance.random() < 0.15)
    left, top, right, bottom = font.getbbox(text, stroke_width=bolder)
    x, y, after, below = (chance.uniform(0, most) * _SIZE for most in (0.4, 0.3, 0.4, 0.3))
    image = Image.new("L", (round(right - left + x + after) + 1, round(max(bottom - top, _SIZE / 2) + y + below)))
    ImageDraw.Draw(image).text((x - left, y - top), text, 255, font, stroke_width=bolder)
    return np.asarray(image, np.float32) / 255


def _text(language: str, chance: random.Random) -> str:
    words = [_word(language, chance) for _ in range(chance.randint(1, 4))]
    is_arabic = language in ("ar", "fa")
    if language not in UNREAD_LANGUAGES:
        place = chance.randrange(len(words))
        if chance.random() < 0.2:
            digits = "٠١٢٣٤٥٦٧٨٩" if is_arabic and chance.random() < 0.3 else "0123456789"
            number = "".join(chance.choices(digits, k=chance.randint(1, 4)))
            words.insert(
                place, number + ("" if is_arabic else chance.choice(["", "", "", "%", ".5", ":30", "/7", "+"]))
            )
        elif chance.random() < 0.06:
            words.insert(place + 1, _word("en", chance))
        if chance.random() < 0.3:
            marks = ["{}،", "{}:", "{}؟", "{}.", '"{}"', "{} -", "«{}»", "{}!"]
            if not is_arabic:
                marks = ["{},", "{},", "{}:", "{}.", "{}?", "{}!", '"{}"', "«{}»", "({})", "{} -", "{}-{}", "{}'{}"]
            words[place] = chance.choice(marks).format(words[place], _word(language, chance))
    text = chance.choice([str.upper, str.upper, str.title, str.capitalize, str.lower])(" ".join(words))
    if language == "el" and text.isupper():  # Greek capitals go without accents.
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))
    return text


def _word(language: str, chance: random.Random) -> str:
    words = _words(language)
    word = words[int(len(words) * chance.random() ** 2.5)]
    if language in _RARE_LETTERS and chance.random() < 0.08:
        place = chance.randrange(len(word))
        word = word[:place] + chance.choice(_RARE_LETTERS[language]) + word[place:]
    return word[:-1] + "ς" if word.endswith("σ") else word


@cache
def _words(language: str) -> list[str]:
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    words = [word for band in bands for word in band if word.isascii() == (language == "en") or language == "de"]
    if language in UNREAD_LANGUAGES:
        return [word for word in words if not glyphs_of(word)]
    return [word for word in words if word.isalpha() and len(glyphs_of(word)) == len(word)]


@lru_cache(1024)
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, _SIZE)


@cache
def _is_italic(path: Path) -> bool:
    return any(word in (_font(path).getname()[1] or "") for word in ("Italic", "Oblique", "Slanted"))


@cache
def _has_glyph(path: Path, character: str) -> bool:
    return _shape(path, character) not in (b"", _shape(path, "\uffff"))


def _shape(path: Path, character: str) -> bytes:
    return bytes(_font(path).getmask(character))
