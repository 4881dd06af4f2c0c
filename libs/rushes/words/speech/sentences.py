"""Gathers spoken words into lines that can be read as subtitles."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import fmean

from rushes.types.annotations import Annotation

_PAUSE_SECONDS = 1.0
_USUAL_WORD_SECONDS, _MAX_WORD_SECONDS = 0.5, 1.5
_MAX_STRAY_WORDS = 2
_LONG_CHARACTERS, _MAX_CHARACTERS = 42, 84
_STOPS, _COMMAS = tuple(".?!\u3002\uff1f\uff01"), tuple(",;:\u3001\uff0c")
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Prof.")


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
        if _ends_sentence(word.text):
            sentence_start = index + 1
    return words


def lines(words: Iterable[Word]) -> Iterator[Annotation]:
    held: list[Word] = []
    for word in words:
        if held and _breaks(held, word):
            yield _line(held)
            held = []
        held.append(word)
    if held:
        yield _line(held)


def _breaks(held: Sequence[Word], word: Word) -> bool:
    """Return whether a word starts a new line after those held."""
    if word.start - held[-1].end > _PAUSE_SECONDS:
        return True
    text = "".join(earlier.text for earlier in held)
    at_comma = len(text) > _LONG_CHARACTERS and text.endswith(_COMMAS)
    return _ends_sentence(text) or at_comma or len(text + word.text) > _MAX_CHARACTERS


def _ends_sentence(text: str) -> bool:
    return text.endswith(_STOPS) and not text.endswith(_TITLES)


def _line(words: Sequence[Word]) -> Annotation:
    texts = [words[0].text.lstrip(), *(word.text for word in words[1:])]
    marks = zip(accumulate(map(len, texts), initial=0), (round(word.start, 2) for word in words), strict=False)
    start = round(words[0].start, 2)
    end = round(max(words[-1].end, start + 0.2), 2)
    confidence = round(fmean(word.probability for word in words), 2)
    return Annotation(start, end, "".join(texts), tuple(marks), confidence)
