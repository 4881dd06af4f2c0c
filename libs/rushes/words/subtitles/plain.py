"""Makes lines of plain text from cues, in which each row comes once however long it stays on the screen."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import regex

from rushes.types.annotations import Annotation
from rushes.words.subtitles.script import Cue

# A terminal's colours, and characters that draw nothing. The two joiners are part of Persian and Indian spelling.
_INVISIBLE = regex.compile(r"(?V1)\x1b\[[\d;]*m|[[\p{Cc}\p{Cs}\p{Cf}\ufffe\uffff]--[\s\u200c\u200d]]")
_HEAP_OF_ACCENTS = regex.compile(r"\p{M}{30,}")  # It would take quadratic time to normalise.
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u30ff\uff01-\uff9f]"
_CJK_BREAK = regex.compile(rf"(?<={_CJK})\n(?={_CJK})")
_MAX_GAP_SECONDS = 0.05  # between two cues that count as touching
_MAX_ROLLED_ROWS = 4
_DEFAULT_SECONDS = 2.0  # for a cue that does not end after it starts


def plain_lines(cues: Iterable[Cue], duration: float) -> tuple[Annotation, ...]:
    """Return the lines that are shown during a video of this length, in order, and cut to fit it."""
    lines: list[Annotation] = []
    shown: list[str] = []
    shown_until = 0.0
    for cue in sorted(cues, key=lambda cue: cue.start):
        end = cue.end if cue.end > cue.start else cue.start + _DEFAULT_SECONDS
        start, end = round(max(cue.start, 0.0), 3), min(round(end, 3), duration)
        rows = _rows(cue.text)
        if start >= end or not rows:
            continue
        touches = start <= shown_until + _MAX_GAP_SECONDS
        # Between two cues that roll, YouTube puts one of a hundredth of a second.
        new = rows[_rolled(shown, rows) :] if touches or end - start < _MAX_GAP_SECONDS else rows
        if new:
            lines.append(Annotation(start, end, _CJK_BREAK.sub("", "\n".join(new)).replace("\n", " ")))
        elif touches and end > lines[-1].end:
            lines[-1] = replace(lines[-1], end=end)
        shown, shown_until = rows, end
    return tuple(lines)


def _rows(text: str) -> list[str]:
    visible = _HEAP_OF_ACCENTS.sub("", _INVISIBLE.sub("", text))
    rows = (" ".join(row.split()) for row in unicodedata.normalize("NFC", visible).splitlines())
    return [row for row in rows if row]


def _rolled(shown: list[str], rows: list[str]) -> int:
    """Return how many of the top rows were the bottom rows of the cue before."""
    return next((count for count in range(_MAX_ROLLED_ROWS, 0, -1) if shown[-count:] == rows[:count]), 0)
