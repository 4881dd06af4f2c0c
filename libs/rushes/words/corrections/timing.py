"""Splits a line into timed words, and carries their times over to a corrected text."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from rushes.text.terms import is_unspaced, spans, terms
from rushes.types.annotations import Annotation


@dataclass(frozen=True)
class Word:
    offset: int  # in its line's text
    text: str  # with its punctuation, and the space after it
    start: float
    end: float  # the next word's start, or the line's end

    @property
    def key(self) -> str:
        """Return what two words share if they differ only in letter case, accents or punctuation."""
        return "".join(terms(self.text))


def words_of(line: Annotation) -> list[Word]:
    """Return a line's words. If it does not say when each is spoken, they share its time by their lengths."""
    offsets, first_letters = _word_offsets(line.text)
    texts = [line.text[start:end] for start, end in pairwise([*offsets, len(line.text)])]
    if line.marks:
        marked = [offset for offset, _ in line.marks]
        starts = [line.marks[max(bisect_right(marked, letter) - 1, 0)][1] for letter in first_letters]
    else:
        starts = _spread(texts, line.start, line.end)
    ends = [*starts[1:], line.end] if starts else []
    return list(map(Word, offsets, texts, starts, ends))


def keys_of(text: str) -> list[str]:
    """Return the key of each word of a text."""
    return [word.key for word in words_of(Annotation(0, 0, text))]


def retimed(text: str, earlier: Sequence[Word], start: float, end: float) -> tuple[tuple[int, float], ...]:
    """Return the marks of a text that replaces the `earlier` words, which lie between `start` and `end`.

    A word that is unchanged keeps its time. The others share the time of those that they replace, or else lie
    between their neighbours.

    >>> heard = words_of(Annotation(0, 3, "Miss her Smith", ((0, 0.0), (5, 0.5), (9, 2.0))))
    >>> retimed("Mr Smith spoke", heard, 0, 3)
    ((0, 0.0), (3, 2.0), (9, 2.5))
    """
    words = words_of(Annotation(start, end, text))
    matcher = SequenceMatcher(None, [word.key for word in earlier], [word.key for word in words])
    times: list[float] = []
    for operation, old_first, old_stop, new_first, new_stop in matcher.get_opcodes():
        texts = [word.text for word in words[new_first:new_stop]]
        following = earlier[old_stop].start if old_stop < len(earlier) else end
        if operation == "equal":
            times += [word.start for word in earlier[old_first:old_stop]]
        elif operation == "replace":
            times += _spread(texts, earlier[old_first].start, following)
        elif operation == "insert":
            opening = (earlier[old_first - 1].start + following) / 2 if old_first else start
            times += _spread(texts, opening, following)
    return tuple((word.offset, time) for word, time in zip(words, times, strict=True))


def _word_offsets(text: str) -> tuple[list[int], list[int]]:
    """Return where each word starts, with any signs that open it, and where its first letter is.

    In a script that is written without spaces, each character is a word. So is a whole text that has no letter.
    """
    offsets: list[int] = []
    first_letters: list[int] = []
    previous_end = 0
    for start, end in spans(text):
        space = text.rfind(" ", previous_end, start)
        if not offsets or space >= 0 or is_unspaced(text[start:end]):
            offsets.append(0 if not offsets else space + 1 if space >= 0 else start)
            first_letters.append(start)
        previous_end = end
    return ([0], [0]) if text and not offsets else (offsets, first_letters)


def _spread(texts: Sequence[str], start: float, end: float) -> list[float]:
    """Return when each of some words starts, if they share the time from `start` to `end` by their lengths."""
    *before, total = accumulate(map(len, texts), initial=0)
    return [start + max(end - start, 0) * characters / total for characters in before]
