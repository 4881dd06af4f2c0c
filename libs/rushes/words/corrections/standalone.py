"""Corrects screen text, where several lines show at once and a correction knows its own by their letters."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

import numpy as np

from rushes.types.annotations import Annotation, Track, in_order
from rushes.types.words import ScreenRole
from rushes.words.corrections.correction import Correction, corrected_line
from rushes.words.corrections.timing import keys_of, words_of

_GRAM = 3  # letters. Texts are compared by such runs, since two readings may differ in their spaces.
_MIN_SHARED = 0.6  # of a text's letters, for it to be a reading of another
_MAX_EXTRA_LETTERS = 4  # in one reading of a text, beyond those of another
# A short word may be in another line by chance. So a part of a line is replaced only if it is a fair share, or long.
_MIN_PART_SHARE, _MIN_PART_LETTERS = 1 / 3, 8
_MIN_REST_SECONDS = 2.0  # If a line outlasts its correction by less, two readings only differ on when it went.
_QUOTING_ATTRIBUTES = ("person", "job")  # Their values are parts of the line's text.


class StandaloneLines:
    """The lines of some tracks, of which each correction replaces those that read much as its own did."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._lines = in_order(tracks)
        self._starts = np.array([line.start for _, line in self._lines])
        self._ends = np.array([line.end for _, line in self._lines])
        self._by_content = {(line.start, line.text): number for number, (_, line) in enumerate(self._lines)}

    def anchored(self, correction: Correction) -> Correction:
        """Return a new correction as it is, since its times and its texts are all the anchor that it needs."""
        return correction

    def replaced_text(self, correction: Correction) -> str:
        """Return the lines that a correction takes the place of."""
        return " ".join(self._lines[number][1].text for number in self._readings(correction))

    def fits(self, correction: Correction) -> bool:
        """Return whether the line that a correction was made on still shows at its time."""
        return not correction.heard or bool(self._readings(correction))

    def corrected(self, corrections: Sequence[Correction]) -> list[tuple[Track | None, Annotation]]:
        """Return all the lines in order, each with its track."""
        typed: list[tuple[Track | None, Annotation]] = []
        remains = [[line] for _, line in self._lines]
        for correction in corrections:
            readings = self._readings(correction)
            for number, is_whole in readings.items():
                remains[number] = [rest for line in remains[number] for rest in _without(line, correction, is_whole)]
            if correction.text:
                typed.append(self._line_of(correction, readings))
        kept = [(track, line) for (track, _), lines in zip(self._lines, remains, strict=True) for line in lines]
        return sorted([*typed, *kept], key=lambda pair: pair[1].start)

    def _readings(self, correction: Correction) -> dict[int, bool]:
        """Return the numbers of the lines that a correction replaces, each with whether it replaces all their words."""
        exact = self._by_content.get((correction.start, correction.heard))
        if exact is not None and self._lines[exact][1].end == correction.end:
            return {exact: True}
        shown_meanwhile = np.flatnonzero((self._starts < correction.end) & (self._ends > correction.start))
        letters = {int(number): _letters(self._lines[number][1].text) for number in shown_meanwhile}
        versions = _versions(correction)
        readings = {}
        for number, read in letters.items():
            if len(read) <= _max_length(versions) and _is_within(read, versions):
                readings[number] = True
        if any(len(letters[number]) >= _MIN_SHARED * min(map(len, versions)) for number in readings):
            return readings
        for number, read in letters.items():  # Its row may now be read together with another.
            min_length = min(_MIN_PART_SHARE * len(read), _MIN_PART_LETTERS)
            if any(len(version) >= min_length and _is_within(version, [read]) for version in versions):
                readings.setdefault(number, False)
        return readings

    def _line_of(self, correction: Correction, readings: Mapping[int, bool]) -> tuple[Track | None, Annotation]:
        """Return the line that shows a correction, with the place and the role of the longest that it replaces."""
        line = corrected_line(correction)
        if not readings:
            return self._lines[0][0] if self._lines else None, line
        number = max(readings, key=lambda number: len(self._lines[number][1].text))
        track, replaced = self._lines[number]
        old_text = replaced.text if readings[number] else _split(replaced, correction)[0]
        return track, replace(line, box=replaced.box, attributes=_respelt(replaced.attributes, old_text, line.text))


def _versions(correction: Correction) -> list[str]:
    """Return the letters of what was read and of what was typed. Another reading may be like either."""
    return [_letters(text) for text in (correction.heard, correction.text) if text]


def _max_length(versions: Sequence[str]) -> int:
    return max(map(len, versions)) + _MAX_EXTRA_LETTERS


def _letters(text: str) -> str:
    return "".join(keys_of(text)) or text


def _shared(letters: str, others: Sequence[str]) -> list[bool]:
    """Return, for each letter, whether it lies in a run that one of the other texts has too."""
    if len(letters) < _GRAM:
        return [letters in others] * len(letters)
    shared = [False] * len(letters)
    for first in range(len(letters) - _GRAM + 1):
        if any(letters[first : first + _GRAM] in other for other in others):
            shared[first : first + _GRAM] = [True] * _GRAM
    return shared


def _is_within(letters: str, others: Sequence[str]) -> bool:
    return sum(_shared(letters, others)) >= _MIN_SHARED * len(letters)


def _without(line: Annotation, correction: Correction, is_whole: bool) -> Iterator[Annotation]:
    """Yield what is left of a line that a correction replaces: its other words, or its other times."""
    if not is_whole:
        _, rest = _split(line, correction)
        if rest:
            yield replace(line, text=rest, attributes=_respelt(line.attributes, rest, rest))
        return
    if correction.start - line.start >= _MIN_REST_SECONDS:
        yield replace(line, end=min(line.end, correction.start))
    if line.end - correction.end >= _MIN_REST_SECONDS:
        yield replace(line, start=max(line.start, correction.end))


def _split(line: Annotation, correction: Correction) -> tuple[str, str]:
    """Return the run of a line's words that reads most like a correction's own line, and the rest of its words."""
    words, versions = words_of(line), _versions(correction)
    keys = [word.key for word in words]
    edges = list(accumulate(map(len, keys), initial=0))
    gains = list(accumulate((1 if shared else -1 for shared in _shared("".join(keys), versions)), initial=0))
    runs = [(0, 0)]
    for first in range(len(words)):
        last_stop = bisect_right(edges, edges[first] + _max_length(versions)) - 1
        runs += [(first, stop) for stop in range(last_stop, first, -1)]
    first, stop = max(runs, key=lambda run: gains[edges[run[1]]] - gains[edges[run[0]]])
    texts = [word.text for word in words]
    return "".join(texts[first:stop]).strip(), "".join(texts[:first] + texts[stop:]).strip()


def _respelt(attributes: Mapping[str, str], old: str, new: str) -> dict[str, str]:
    """Return a line's attributes as they are for another text. A banner's person is respelt with the banner."""
    result = dict(attributes)
    for name in _QUOTING_ATTRIBUTES:
        if name in result and f" {result[name]} " not in f" {new} ":
            counterpart = _counterpart(result.pop(name), old, new)
            result |= {name: counterpart} if counterpart else {}
    if result.get("role") == ScreenRole.NAME and "person" not in result:
        result["role"] = ScreenRole.OTHER.value
    return result


def _counterpart(part: str, old: str, new: str) -> str:
    """Return the whole words of the new text that stand where a part of the old one stood."""
    start = old.find(part)
    if start < 0:
        return ""
    places: list[int] = []
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        first, stop = max(old_start, start), min(old_end, start + len(part))
        scale = (new_end - new_start) / max(old_end - old_start, 1)
        if first < stop and scale:
            places += [new_start + int((first - old_start) * scale), new_start + round((stop - old_start) * scale)]
    if not places:
        return ""
    words = words_of(Annotation(0, 0, new))
    touched = [word for word in words if word.offset < places[-1] and word.offset + len(word.text.strip()) > places[0]]
    return "".join(word.text for word in touched).strip(" ,:;|-")
