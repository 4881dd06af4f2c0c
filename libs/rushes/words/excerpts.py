"""Gives the words that are said in a range of a video."""

from bisect import bisect_left
from collections.abc import Iterable

from rushes.types.annotations import Track, in_order
from rushes.words.corrections.timing import words_of

_LONGEST_LINE_SECONDS = 120


class Transcript:
    def __init__(self, tracks: Iterable[Track]) -> None:
        self._lines = [line for _, line in in_order(tracks)]
        self._starts = [line.start for line in self._lines]

    def between(self, start: float, end: float, max_characters: int) -> str:
        """Return the words whose middles lie in a range. More than will fit are cut short with an ellipsis."""
        said = ""
        for line in self._lines[
            bisect_left(self._starts, start - _LONGEST_LINE_SECONDS) : bisect_left(self._starts, end)
        ]:
            words = words_of(line) if line.overlaps(start, end) else []
            for word in (word for word in words if start <= (word.start + word.end) / 2 < end):
                if len(said) + len(word.text) > max_characters:
                    return f"{said.strip()}…"
                said += word.text
            said = f"{said.rstrip()} "
        return said.strip()
