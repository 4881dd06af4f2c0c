"""Reads subtitles from teletext (ETSI EN 300 706), as a transport stream carries it (EN 300 472).

Every page that is marked as subtitles is read, at level 1.5: the national alphabets, and accents sent apart.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rushes.words.subtitles import teletext_alphabets
from rushes.words.subtitles.script import Cue

_EBU_DATA = range(0x10, 0x20)  # the first byte of a packet of teletext
_TELETEXT_UNITS = (0x02, 0x03)
_UNIT_BYTES, _COLUMNS, _LAST_ROW = 44, 40, 24
_ENHANCEMENT, _PAGE_SETTINGS, _MAGAZINE_SETTINGS = 26, 28, 29  # packets that are no rows
_MAX_SHOWN_SECONDS = 15.0  # Some broadcasters do not clear the last subtitle before a pause.
_BOXED = re.compile(r"\x0b([^\x0a]*)")  # Subtitles show only what lies between "start box" and "end box".
_CONTROL_CODES = re.compile(r"[\x00-\x1f]")

_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))  # The stream has each byte's first bit on top.
_HAMMING_CODES = bytes.fromhex("1502495e6473382fd0c78c9ba1b6fdea")  # of the numbers from 0 to 15
_NIBBLES = {
    code ^ flipped: value for value, code in enumerate(_HAMMING_CODES) for flipped in (0, *(1 << n for n in range(8)))
}


@dataclass
class _Page:
    """A page as a receiver holds it. Its rows stay until they are sent again, or it is erased."""

    option: int = 0  # of its alphabet
    region: int | None = None  # which settles what the option means
    rows: dict[int, bytes] = field(default_factory=dict)
    letters: dict[tuple[int, int], str] = field(default_factory=dict)  # that replace those of the rows, by place
    active_row: int = 0
    since: float = 0.0
    texts: list[tuple[float, str]] = field(default_factory=list)  # what it has shown, and from when


def _lines(packet: bytes) -> Iterator[bytes]:
    """Yield each line's two bytes of address and forty of data."""
    position = 1
    while packet[0] in _EBU_DATA and position + 2 <= len(packet):
        kind, length = packet[position : position + 2]
        unit = packet[position + 2 : position + 2 + length]
        if kind in _TELETEXT_UNITS and len(unit) == _UNIT_BYTES:
            yield unit[2:].translate(_REVERSED)
        position += 2 + length


class Receiver:
    """Is given a stream's packets in turn, and keeps only its subtitles."""

    def __init__(self, languages: Iterable[str] = ()) -> None:
        """The stream's `languages` choose the alphabet where the pages do not say enough."""
        usual_region = max(map(teletext_alphabets.region_of, languages), default=0)
        self.has_teletext = False
        self._pages: dict[int, _Page] = {}
        self._arriving: dict[int, _Page] = {}  # by magazine
        self._regions: defaultdict[int, int] = defaultdict(lambda: usual_region)  # by magazine

    def receive(self, time: float, packet: bytes) -> None:
        for line in _lines(packet):
            self.has_teletext = True
            self._receive_line(time, line)

    def finish(self) -> dict[int, list[Cue]]:
        """Return the cues of each page, such as 888."""
        for magazine in list(self._arriving):
            self._end_page(magazine)
        return {number: list(_cues(page.texts)) for number, page in sorted(self._pages.items())}

    def _receive_line(self, time: float, line: bytes) -> None:
        address = [_NIBBLES.get(byte) for byte in line[:2]]
        if address[0] is None or address[1] is None:
            return
        magazine, row, data = address[0] & 7 or 8, address[0] >> 3 | address[1] << 1, line[2:]
        page = self._arriving.get(magazine)
        if row == 0:
            self._start_page(time, magazine, data)
        elif row == _MAGAZINE_SETTINGS and (region := _region(data)) is not None:
            self._regions[magazine] = region
        elif page and row <= _LAST_ROW:
            page.rows[row] = data
        elif page and row == _ENHANCEMENT:
            _enhance(page, data)
        elif page and row == _PAGE_SETTINGS and (region := _region(data)) is not None:
            page.region = region

    def _start_page(self, time: float, magazine: int, header: bytes) -> None:
        """Take a header, which ends the page before it in its magazine."""
        self._end_page(magazine)
        nibbles = [_NIBBLES[byte] for byte in header[:8] if byte in _NIBBLES]
        if len(nibbles) < 8:
            return
        units, tens, _, erase_bits, _, subtitle_bits, _, option_bits = nibbles
        number = 100 * magazine + 10 * tens + units
        if max(units, tens) > 9 or not (subtitle_bits & 8 or number in self._pages):
            return
        page = self._arriving[magazine] = self._pages.setdefault(number, _Page())
        page.since, page.option = time, int(f"{option_bits >> 1:03b}"[::-1], 2)
        if erase_bits & 8:
            page.rows, page.letters = {}, {}

    def _end_page(self, magazine: int) -> None:
        page = self._arriving.pop(magazine, None)
        if page is None:
            return
        alphabet = teletext_alphabets.alphabet(
            self._regions[magazine] if page.region is None else page.region, page.option
        )
        text = "\n".join(filter(None, (_text(page, row, alphabet) for row in sorted(page.rows))))
        if not page.texts or page.texts[-1][1] != text:
            page.texts.append((page.since, text))


def _text(page: _Page, row: int, alphabet: str) -> str:
    # A byte whose parity is wrong was damaged on the way, and shows as a space.
    letters = (alphabet[byte & 0x7F] if byte.bit_count() % 2 else " " for byte in page.rows[row])
    text = "".join(page.letters.get((row, column), letter) for column, letter in enumerate(letters))
    boxed = " ".join(_BOXED.findall(text)) if "\x0b" in text else text
    return " ".join(_CONTROL_CODES.sub(" ", boxed).split())


def _cues(texts: list[tuple[float, str]]) -> list[Cue]:
    """Return a cue for each text. Live subtitles grow word by word and roll upwards, and give each word once."""
    cues: list[Cue] = []
    shown = ""
    for (time, text), (until, _) in pairwise([*texts, (math.inf, "")]):
        end, added = min(until, time + _MAX_SHOWN_SECONDS), _added(shown, text)
        shown = text
        if added is not None and (not added or _is_unfinished(cues[-1].text)):
            cues[-1] = Cue(cues[-1].start, end, f"{cues[-1].text} {added}".strip())
        elif text:
            cues.append(Cue(time, end, added or text))
    return cues


def _added(before: str, now: str) -> str | None:
    """Return the words that have come since a page's last rows, or None if those are no longer at its top."""
    rows, words = before.splitlines(), now.split()
    for first in range(len(rows)):
        kept = " ".join(rows[first:]).split()
        if words[: len(kept)] == kept:
            return " ".join(words[len(kept) :])
    return None


def _is_unfinished(text: str) -> bool:
    return len(text) < 2 * _COLUMNS and not text.endswith((".", "?", "!"))


def _enhance(page: _Page, data: bytes) -> None:
    """Take the letters that the page's alphabet lacks, each of which is sent with its place."""
    for triplet in filter(None, _triplets(data)):
        address, mode, code = triplet & 0x3F, triplet >> 6 & 0x1F, triplet >> 11
        if address >= _COLUMNS:
            if mode in (0x01, 0x04):
                page.active_row = address - _COLUMNS or _LAST_ROW
        elif mode == 0x0F and code >= 0x20:
            page.letters[page.active_row, address] = teletext_alphabets.SUPPLEMENT[code - 0x20]
        elif mode >= 0x10 and code >= 0x20:
            accented = chr(code) + teletext_alphabets.ACCENTS[mode - 0x10]
            page.letters[page.active_row, address] = unicodedata.normalize("NFC", accented)


def _region(data: bytes) -> int | None:
    """Return the region of alphabets that a packet of settings names, if it is the kind that does."""
    first = next(_triplets(data))
    return first >> 10 & 0xF if _NIBBLES.get(data[0]) in (0, 4) and first is not None else None


def _triplets(data: bytes) -> Iterator[int | None]:
    """Yield the 18 bits in each three bytes of Hamming 24/18, or None where they are past mending."""
    for start in range(1, _COLUMNS, 3):
        bits = int.from_bytes(data[start : start + 3], "little")
        wrong_bit = 0b11111
        for position in range(1, 24):
            wrong_bit ^= position if bits >> (position - 1) & 1 else 0
        if wrong_bit and (bits.bit_count() % 2 or wrong_bit > 23):
            yield None
            continue
        bits ^= 1 << (wrong_bit - 1) if wrong_bit else 0
        yield bits >> 2 & 0x1 | bits >> 3 & 0xE | bits >> 4 & 0x7F0 | bits >> 5 & 0x3F800
