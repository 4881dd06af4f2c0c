"""Gathers spoken words into sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import regex

from rushes.types.annotations import Annotation
from rushes.types.words import DOUBTFUL

_PHRASE_PAUSE_SECONDS, _LINE_PAUSE_SECONDS = 0.5, 2.5
_USUAL_WORD_SECONDS, _MAX_WORD_SECONDS = 0.5, 1.5
_MAX_STRAY_WORDS = 2
_DOUBTFUL_PROBABILITY = 0.5
_COMMAS = tuple(",;:\u3001\uff0c\u060c")
_STOP = regex.compile(r"\p{Sentence_Terminal}[\p{Pf}\"')]*$")
_ABBREVIATION = regex.compile(r"(Mr|Mrs|Ms|Dr|Dra|St|Prof|Sr|Sra|Gen|Gov|Sen|Rep|vs?|\p{Lu}|(\p{Lu}\.)+\p{Lu})\.")


class _Limit(NamedTuple):
    characters: int
    seconds: float


_LINE, _CUE = _Limit(320, 20), _Limit(84, 20)


@dataclass(frozen=True)
class Word:
    text: str  # with the space before it, if it has one
    start: float
    end: float
    probability: float


def whole_words(aligned: Iterable[Word]) -> list[Word]:
    """Return the words of one window, each joined to its punctuation and to any more of itself, as in 3.5 or l'eau."""
    words: list[Word] = []
    for word in aligned:
        is_punctuation = not any(map(str.isalnum, word.text))
        continues = word.text[0].isascii() and not word.text[0].isspace()
        if words and is_punctuation:
            words[-1] = replace(words[-1], text=words[-1].text + word.text)
        elif words and continues and words[-1].text[-1].isascii():
            words[-1] = replace(words[-1], text=words[-1].text + word.text, end=word.end)
        elif not is_punctuation:
            words.append(word)
    return words


def tightened(aligned: Sequence[Word]) -> list[Word]:
    """Return the words of one window with none stretched over a passage that Whisper skipped.

    The alignment gives every moment to some word, as a rule to the one after the passage. It may also leave the
    first words of that one's sentence behind, on the passage's near side.
    """
    words = list(aligned)
    sentence_start = 0
    for index, word in enumerate(aligned):
        is_stretched = word.end - word.start > _MAX_WORD_SECONDS
        if is_stretched and index == len(words) - 1:
            words[index] = replace(word, end=word.start + _MAX_WORD_SECONDS)
        elif is_stretched:
            start = word.end - _USUAL_WORD_SECONDS
            words[index] = replace(word, start=start)
            if index - sentence_start <= _MAX_STRAY_WORDS:
                strays = words[sentence_start:index]
                words[sentence_start:index] = [replace(stray, start=start, end=start) for stray in strays]
        if ends_sentence(word.text):
            sentence_start = index + 1
    return words


def phrases(words: Iterable[Word]) -> list[list[Word]]:
    """Return the words in runs that end with a sentence or at a pause. Another speaker may start at any of them."""
    return _runs(words, _PHRASE_PAUSE_SECONDS)


def lines(words: Iterable[Word]) -> list[Annotation]:
    """Return a line for each sentence. One that is broken off, or that runs on and on, takes several."""
    return [_line(part) for sentence in _runs(words, _LINE_PAUSE_SECONDS) for part in _shortened(sentence, _LINE)]


def subtitle_cues(line: Annotation) -> list[Annotation]:
    """Return a line in parts that are short enough to be read as subtitles. Only timed words can be parted."""
    if len(line.text) <= _CUE.characters or not line.marks:
        return [line]
    return [_line(part) for part in _shortened(words_of(line), _CUE)]


def words_of(line: Annotation) -> list[Word]:
    """Return the timed words of a line. Each lasts until the next, and has the line's score as its probability."""
    offsets = [0, *(offset for offset, _ in line.marks[1:]), len(line.text)]
    times = [*(start for _, start in line.marks), line.end]
    return [
        Word(line.text[offsets[index] : offsets[index + 1]], times[index], times[index + 1], line.score or 0.0)
        for index in range(len(line.marks))
    ]


def ends_sentence(text: str) -> bool:
    return bool(_STOP.search(text)) and not _ABBREVIATION.fullmatch(text.strip())


def _runs(words: Iterable[Word], pause_seconds: float) -> list[list[Word]]:
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if last is None or word.start - last.end > pause_seconds or _starts_sentence(word, last):
            runs.append([])
        runs[-1].append(word)
    return runs


def _starts_sentence(word: Word, previous: Word) -> bool:
    return ends_sentence(previous.text) and not word.text.lstrip()[0].islower()


def _shortened(words: list[Word], limit: _Limit) -> Iterator[list[Word]]:
    """Yield a sentence whole, or if it is too long in parts that end at its commas and its longest pauses."""
    first = 0
    while first < len(words):
        end = _end_of_longest_line(words, first, limit)
        if end < len(words):
            cuts = range((first + end) // 2 + 1, end + 1)
            cuts = cuts[:-_MAX_STRAY_WORDS] if len(words) - end <= _MAX_STRAY_WORDS < len(cuts) else cuts
            end = max(cuts, key=lambda cut: (_break_seconds(words[cut - 1], words[cut]), cut))
        yield words[first:end]
        first = end


def _end_of_longest_line(words: Sequence[Word], first: int, limit: _Limit) -> int:
    characters = 0
    for index in range(first, len(words)):
        characters += len(words[index].text)
        is_too_long = characters > limit.characters or words[index].end - words[first].start > limit.seconds
        if is_too_long and index > first:
            return index
    return len(words)


def _break_seconds(before: Word, after: Word) -> float:
    """Return the pause between two words. A comma counts as a second more."""
    return after.start - before.end + before.text.rstrip().endswith(_COMMAS)


def _line(words: Sequence[Word]) -> Annotation:
    texts = [words[0].text.lstrip(), *(word.text for word in words[1:])]
    texts[-1] = texts[-1].rstrip()
    marks = zip(accumulate(map(len, texts), initial=0), (round(word.start, 2) for word in words), strict=False)
    start = round(words[0].start, 2)
    end = round(max(words[-1].end, start + 0.2), 2)
    confidence = round(fmean(word.probability for word in words), 2)
    doubtful = [word.text.strip() for word in words if word.probability < _DOUBTFUL_PROBABILITY]
    attributes = {DOUBTFUL: " ".join(doubtful)} if doubtful else {}
    return Annotation(start, end, "".join(texts), tuple(marks), confidence, attributes=attributes)
