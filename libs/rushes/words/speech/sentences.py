"""Gathers spoken words into lines that can be read as subtitles."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rushes.words.lines import Line

_PAUSE = 1.0  # seconds
_LONG, _LONGEST = 42, 84  # characters
_STOPS, _COMMAS = tuple(".?!\u3002\uff1f\uff01"), tuple(",;:\u3001\uff0c")
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Prof.")


@dataclass(frozen=True)
class Word:
    text: str  # with the space before it, if it has one. Punctuation is a word of its own.
    start: float
    end: float


def lines(words: Iterable[Word]) -> Iterator[Line]:
    held: list[Word] = []
    for word in words:
        if not any(map(str.isalnum, word.text)):
            if held:
                held[-1] = replace(held[-1], text=held[-1].text + word.text)
            continue
        if held and _breaks(held, word):
            yield _line(held)
            held = []
        held.append(word)
    if held:
        yield _line(held)


def _breaks(held: Sequence[Word], word: Word) -> bool:
    text = "".join(one.text for one in held)
    if word.text[0].isascii() and not word.text[0].isspace():  # It is more of the last, as in 3.5.
        return False
    ends = text.endswith(_STOPS) and not text.endswith(_TITLES)
    long = len(text + word.text) > _LONGEST or (len(text) > _LONG and text.endswith(_COMMAS))
    return ends or long or word.start - held[-1].end > _PAUSE


def _line(words: Sequence[Word]) -> Line:
    texts = [words[0].text.lstrip(), *(word.text for word in words[1:])]
    marks = zip(accumulate(map(len, texts), initial=0), (round(word.start, 2) for word in words), strict=False)
    start = round(words[0].start, 2)
    return Line(start, round(max(words[-1].end, start + 0.2), 2), "".join(texts), tuple(marks))
