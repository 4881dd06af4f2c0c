"""Corrects speech and subtitles, where one word follows another and any model may break the lines elsewhere."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rushes.types.annotations import Annotation, Track, in_order
from rushes.types.words import DOUBTFUL, HEARD
from rushes.words.corrections.correction import Correction, corrected_line
from rushes.words.corrections.timing import Word, keys_of, retimed, words_of

_CONTEXT_WORDS = 3  # compared on each side of a cut
_MAX_AGREEMENT = 2.5  # A third match adds little, so time decides on a word that is newly heard between two matches.
_MAX_DRIFT_SECONDS = 1.5  # between two models' times for one word
_SECONDS_PER_MATCH = 0.5  # A cut moves this far from its time for each further word that then matches.
_SHORT_WORD_SECONDS = 0.15  # A word's span may hold a pause, so only this much of it is sure to be speech.
_MIN_LINE_SECONDS = 0.2


class ProseLines:
    """The lines of some tracks as one run of timed words, out of which each correction cuts those that it replaces."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._lines = in_order(tracks)
        words_by_line = [words_of(line) for _, line in self._lines]
        self._words = [word for words in words_by_line for word in words]
        self._keys = [word.key for word in self._words]
        self._middles = list(accumulate(map(_middle, self._words), max))
        edges = accumulate(map(len, words_by_line), initial=0)
        self._places = [range(first, stop) for first, stop in pairwise(edges)]  # of each line's words
        self._line_numbers = [number for number, places in enumerate(self._places) for _ in places]
        self._by_content = {(line.start, line.text): number for number, (_, line) in enumerate(self._lines)}
        self._is_timed = not self._lines or any(line.marks for _, line in self._lines)

    def anchored(self, correction: Correction) -> Correction:
        """Return a new correction with the words on each side of it, and with times for its own."""
        cut = self._first_cut(correction)
        before = self._words[max(cut.start - _CONTEXT_WORDS, 0) : cut.start]
        after = self._words[cut.stop : cut.stop + _CONTEXT_WORDS]
        replaced = self._words[cut.start : cut.stop]
        marks = retimed(correction.text, replaced, correction.start, correction.end) if self._is_timed else ()
        return replace(correction, before=_joined(before), after=_joined(after), marks=marks)

    def replaced_text(self, correction: Correction) -> str:
        """Return the words that a new correction takes the place of."""
        cut = self._first_cut(correction)
        return _joined(self._words[cut.start : cut.stop])

    def fits(self, correction: Correction) -> bool:
        """Return whether most of the words that a correction was made on are still said at its time."""
        cut = self._cut(correction)
        known = set(keys_of(f"{correction.before} {correction.heard} {correction.text} {correction.after}"))
        if correction.heard:
            present = self._keys[cut.start : cut.stop]
        else:
            present = self._keys[max(cut.start - _CONTEXT_WORDS, 0) : cut.stop + _CONTEXT_WORDS]
        if not present:
            return not (correction.heard or correction.before or correction.after)
        return 2 * sum(key in known for key in present) >= len(present)

    def corrected(self, corrections: Sequence[Correction]) -> list[tuple[Track | None, Annotation]]:
        """Return all the lines in order, each with its track. A correction has that of the words at its place."""
        cuts = [self._cut(correction) for correction in corrections]
        removed = {place for cut in cuts for place in cut}
        breaks = {edge for cut in cuts for edge in (cut.start, cut.stop)}
        placed: list[tuple[float, Track | None, Annotation]] = []
        for correction, cut in zip(corrections, cuts, strict=True):
            if correction.text:
                placed.append((cut.start - 0.5, *self._line_of(correction, cut)))
        for (track, line), places in zip(self._lines, self._places, strict=True):
            for kept in _kept_runs(places, removed, breaks):
                placed.append((kept.start, track, line if kept == places else self._fragment(line, kept)))
        placed.sort(key=lambda entry: (entry[2].start, entry[0]))
        return [(track, line) for _, track, line in placed]

    def _exact_line(self, correction: Correction) -> int | None:
        """Return the number of the very line that a correction was made on, if that is still there."""
        return self._by_content.get((correction.start, correction.heard))

    def _first_cut(self, correction: Correction) -> range:
        """Return the places of the words that a new correction replaces. One that adds a line goes by time alone."""
        return self._cut(correction if correction.heard else replace(correction, text=""))

    def _cut(self, correction: Correction) -> range:
        """Return the places of the words that a correction replaces."""
        number = self._exact_line(correction)
        if number is not None:
            return self._places[number]
        before, after = keys_of(correction.before), keys_of(correction.after)
        # Another model may hear either what the first one did or what the editor did.
        versions = [keys_of(text) for text in (correction.heard, correction.text) if text] or [[]]
        follows_a_stop = _has_stop(correction.before)
        ends_in_a_stop = _has_stop(correction.heard) or _has_stop(correction.text)
        first = self._boundary(correction.start, [before], [version + after for version in versions], follows_a_stop)
        stop = self._boundary(correction.end, [before + version for version in versions], [after], ends_in_a_stop)
        return range(first, max(first, stop))

    def _boundary(self, time: float, left: Sequence[list[str]], right: Sequence[list[str]], is_at_a_stop: bool) -> int:
        """Return the place of the first word after a cut.

        The cut is at `time`, unless one nearby has more of the expected words on its `left` and its `right`.
        A full stop or a comma that was there counts as one of those, since it is the same in any language.
        """

        def score(place: int) -> float:
            earlier = self._keys[max(place - _CONTEXT_WORDS, 0) : place]
            later = self._keys[place : place + _CONTEXT_WORDS]
            matches = max(_agreement(earlier[::-1], expected[::-1]) for expected in left)
            matches += max(_agreement(later, expected) for expected in right)
            matches += is_at_a_stop and place > 0 and _has_stop(self._words[place - 1].text)
            too_late = self._middles[place - 1] - time if earlier else 0
            too_early = time - self._middles[place] if later else 0
            return matches - max(too_late, too_early, 0) / _SECONDS_PER_MATCH

        first = bisect_left(self._middles, time - _MAX_DRIFT_SECONDS)
        last = bisect_right(self._middles, time + _MAX_DRIFT_SECONDS)
        return max(range(first, last + 1), key=score)

    def _line_of(self, correction: Correction, cut: range) -> tuple[Track | None, Annotation]:
        """Return the line that shows a correction, with the track and the attributes of what it replaces."""
        line: Annotation = corrected_line(correction)
        if not self._words:
            return None, line
        if self._exact_line(correction) is None:
            earliest = self._words[cut.start - 1].end if cut.start else 0
            latest = self._words[cut.stop].start if cut.stop < len(self._words) else float("inf")
            line = _between(line, earliest, latest)
        if not cut:
            nearest = self._line_numbers[max(cut.start - 1, 0)]
            return self._lines[nearest][0], line
        track, replaced = self._lines[self._line_numbers[cut[len(cut) // 2]]]
        return track, replace(line, box=replaced.box, attributes=_without(replaced.attributes, DOUBTFUL, HEARD))

    def _fragment(self, line: Annotation, places: range) -> Annotation:
        """Return the part of a line that has these words."""
        words = self._words[places.start : places.stop]
        marks = tuple((word.offset - words[0].offset, word.start) for word in words) if line.marks else ()
        text = "".join(word.text for word in words).rstrip()
        start, end = words[0].start, max(words[0].start, words[-1].end)
        return replace(line, start=start, end=end, text=text, marks=marks, attributes=_without(line.attributes, HEARD))


def _middle(word: Word) -> float:
    return word.start + min(word.end - word.start, _SHORT_WORD_SECONDS) / 2


def _without(attributes: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in attributes.items() if name not in names}


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.text.strip() for word in words)


def _has_stop(text: str) -> bool:
    """Return whether a text ends in punctuation."""
    last = text.rstrip()[-1:]
    return bool(last) and unicodedata.category(last).startswith("P")


def _agreement(first: Sequence[str], second: Sequence[str]) -> float:
    """Return how well two runs of words agree, place by place."""
    return min(sum(one == other for one, other in zip(first, second, strict=False)), _MAX_AGREEMENT)


def _kept_runs(places: range, removed: Collection[int], breaks: Collection[int]) -> Iterator[range]:
    """Split a line's words at the breaks, and yield the runs that are not removed."""
    edges = [places.start, *(place for place in places[1:] if place in breaks), places.stop]
    for first, stop in pairwise(edges):
        if first < stop and first not in removed:
            yield range(first, stop)


def _between(line: Annotation, earliest: float, latest: float) -> Annotation:
    """Return a line that is held between its neighbours, whose times are another model's."""
    start = min(max(line.start, earliest), latest)
    end = max(min(line.end, latest), start + _MIN_LINE_SECONDS)
    marks = tuple((offset, min(max(time, start), end, latest)) for offset, time in line.marks)
    return replace(line, start=start, end=end, marks=marks)
