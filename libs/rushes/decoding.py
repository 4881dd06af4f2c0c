"""Turns the bytes of a table, a list or a subtitle file into text."""

import codecs
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import charset_normalizer

# Offered several Latin code pages, the detector turns "não" into "năo"; offered the Cyrillic one, "Köln" into "Kцln".
# So with no code page given it gets the Western one, and the Cyrillic one too if a whole word lies outside ASCII.
_NOT_LATIN = re.compile(rb"[\xc0-\xff]{4}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SAMPLE_LENGTH = 40  # characters


@dataclass(frozen=True)
class Decoded:
    text: str
    code_page: str  # empty for UTF-8 and UTF-16, which leave no doubt

    @property
    def sample(self) -> str:
        """Return the first words that are not plain ASCII, which show a person whether the code page is right."""
        first = _NOT_ASCII.search(self.text)
        place = first.start() if first else 0
        start = max(self.text.rfind("\n", 0, place) + 1, place - _SAMPLE_LENGTH // 4)
        return self.text[start : start + _SAMPLE_LENGTH].partition("\n")[0].strip()


def decode(data: bytes, code_pages: Sequence[str] = ()) -> Decoded | None:
    """Read valid UTF-8 as UTF-8, UTF-16 as UTF-16, and anything else in the likeliest of the code pages.

    Returns None if the bytes are valid in none of them.

    >>> decode("Köln".encode("cp1252"))
    Decoded(text='Köln', code_page='cp1252')
    """
    code_pages = code_pages or (["cp1252", "cp1251"] if _NOT_LATIN.search(data) else ["cp1252"])
    is_unmarked_utf16 = b"\0" in data[:2]
    encodings = ["utf_16_le", "utf_16_be"] if is_unmarked_utf16 else ["utf_8", "utf_16", *code_pages]
    # With no threshold, every valid reading is a match, however odd its text looks.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(matches, key=lambda match: match.encoding not in ("utf_8", "utf_16"), default=None)
    if best is None:
        return None
    return Decoded(str(best).replace("\ufeff", ""), "" if best.encoding.startswith("utf") else best.encoding)


def encoding_name(name: str) -> str:
    """Return the usual name of an encoding, such as cp1251 for Windows-1251. Raises ValueError if there is none."""
    with suppress(LookupError, ValueError):
        usual = codecs.lookup(name.strip()).name
        if usual.startswith(("utf-8", "utf-16")):
            return "utf_8"  # Unicode is always tried, so to name it is to allow no code page.
        if match := charset_normalizer.from_bytes(b"text", cp_isolation=[usual], threshold=math.inf).best():
            return match.encoding
    raise ValueError("write the name of a code page, such as cp1250, cp1251, koi8-r or mac-roman")
