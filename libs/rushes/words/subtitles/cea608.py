"""Reads CEA-608 closed captions, and the Scenarist files (SCC) that hold them.

ttconv names the codes. Its own reader draws each state of the screen, where a search needs each row once.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

from ttconv.scc.codes import SccChannel
from ttconv.scc.codes.control_codes import SccControlCode
from ttconv.scc.codes.extended_characters import SccExtendedCharacter
from ttconv.scc.codes.mid_row_codes import SccMidRowCode
from ttconv.scc.codes.preambles_address_codes import SccPreambleAddressCode
from ttconv.scc.codes.special_characters import SccSpecialCharacter
from ttconv.scc.word import SccWord

from rushes.errors import InvalidArgumentError
from rushes.types.timecode import Timecode
from rushes.words.subtitles.script import Cue, Script

RATE = Fraction(30000, 1001)  # pairs of bytes a second
SCC_LINE = re.compile(r"^[ \t]*+(\d\d:\d\d:\d\d([:;.,])\d\d)((?:[ \t]++[0-9a-fA-F]{4}\b)++)", re.MULTILINE)

_LINGER_SECONDS = 5.0  # that words stay, if nothing takes them away
_MODES = {"RCL": "pop-on", "RDC": "paint-on", "TR": "text", "RTD": "text"} | {f"RU{n}": "roll-up" for n in (2, 3, 4)}

_word = cache(SccWord.from_value)


def parse(text: str) -> Script:
    """Read the cues of a text in which `SCC_LINE` matches at least one line."""
    lines = SCC_LINE.findall(text)
    timecode = Timecode(RATE, drop_frame=lines[0][1] != ":")

    def pairs() -> Iterator[tuple[float, int]]:
        frame = float(1 / RATE)
        for label, _, words in lines:
            try:
                start = timecode.time_of(label)
            except ValueError:
                raise InvalidArgumentError(f"{label} is not a timecode at 29.97 frames a second. Mend it.") from None
            yield from ((start + count * frame, int(word, 16)) for count, word in enumerate(words.split()))

    return Script(captions(pairs()), timecode=timecode)


def captions(pairs: Iterable[tuple[float, int]]) -> list[Cue]:
    """Decode the first channel, CC1, from the first field's pairs of bytes and their times."""
    screen, previous, is_first_channel = _Screen(), None, True
    for time, pair in pairs:
        word = _word(pair & 0x7F7F)
        if not word.value:
            continue
        if not word.is_code():
            if is_first_channel and word.byte_1 >= 0x20:
                screen.write(time, word.to_text())
        elif word is previous:  # Codes are sent twice.
            word = None
        elif code := word.get_code():
            is_first_channel = word.get_channel() is SccChannel.CHANNEL_1
            if is_first_channel:
                screen.apply(time, code)
        previous = word
    screen.clear(None)
    return screen.cues


class _Screen:
    """A decoder's screen. Captions that pop on are loaded unseen and shown whole. Others are written in view."""

    def __init__(self) -> None:
        self.cues: list[Cue] = []
        self._mode, self._row = "roll-up", 15
        self._loaded: dict[int, list[str]] = {}
        self._shown: list[str] = []
        self._shown_at = self._written_at = 0.0
        self._popped = False

    def write(self, time: float, text: str) -> None:
        if self._mode in ("roll-up", "paint-on"):
            if self._popped:
                self.clear(time)
            if not self._shown:
                self._shown_at = time
            self._written_at = time
        self._cursor().extend(text)

    def apply(self, time: float, code: object) -> None:
        match code:
            case SccPreambleAddressCode():
                if self._mode == "paint-on" and code.get_row() != self._row:
                    self.clear(time)
                self._row = code.get_row()
                self._space()
            case SccMidRowCode():
                self._space()
            case SccSpecialCharacter():
                self.write(time, code.get_unicode_value())
            case SccExtendedCharacter():  # It replaces a plainer one, which was sent for old sets.
                del self._cursor()[-1:]
                self.write(time, code.get_unicode_value())
            case SccControlCode():
                self._control(time, code.name)

    def clear(self, time: float | None) -> None:
        if text := "".join(self._shown).strip():
            fades = self._written_at + _LINGER_SECONDS
            end = fades if time is None or (time > fades and not self._popped) else time
            self.cues.append(Cue(self._shown_at, end, text))
        self._shown, self._popped = [], False

    def _control(self, time: float, name: str) -> None:
        if name in _MODES:
            if name == "RDC":  # Each caption that is painted on starts so.
                self.clear(time)
            self._mode = _MODES[name]
        elif name == "EOC":
            self.clear(time)
            self._shown = ["\n".join("".join(row) for _, row in sorted(self._loaded.items()))]
            self._shown_at = self._written_at = time
            self._popped = True
            self._mode = "pop-on"
            self._loaded = {}
        elif name == "EDM" or (name == "CR" and self._mode in ("roll-up", "paint-on")):
            self.clear(time)
        elif name == "ENM":
            self._loaded = {}
        elif name == "BS":
            del self._cursor()[-1:]

    def _space(self) -> None:
        if row := self._cursor():
            row.append(" ")

    def _cursor(self) -> list[str]:
        """Return the row that is being written. The text service is no caption, so its row is thrown away."""
        if self._mode == "pop-on":
            return self._loaded.setdefault(self._row, [])
        return [] if self._mode == "text" or self._popped else self._shown
