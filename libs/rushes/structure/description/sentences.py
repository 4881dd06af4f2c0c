"""Joins a track's lines, and splits them into sentences."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import regex

from rushes.types.annotations import Annotation
from rushes.words.lexicon import base_language

_MAX_PAUSE_SECONDS = 3.0  # No sentence runs on over a longer one.
_MAX_CHARACTERS = 500  # A longer sentence is text without punctuation, and is taken line by line.
_MAX_LINE_CHARACTERS = 2000
_SOUNDS = regex.compile(r"\[[^\[\]]*\]|\([^()\p{Ll}]*\)|^\([^()]*\)$|^[\u266a\u266b].*|[\u266a\u266b]")
_SPEAKER = regex.compile(r"(?:^|(?<=[.?!] ))[-\u2013] ?(?=\p{L})|>>+ ?(?:\p{Lu}[\w.]*(?: \p{Lu}[\w.]*)?: )?")
_LABEL = regex.compile(r"^\p{Lu}{2,}(?: \p{Lu}{2,})?: (?=.*\p{Ll})")
_STOP_BEFORE_LOWER_CASE = regex.compile(r"(?<=\p{Ll}{4}\.) (?=\p{Ll})")  # The recogniser may forget a capital.
_UNSPACED_SENTENCE = regex.compile(r"[^\u3002\uff1f\uff01 ][^\u3002\uff1f\uff01]*[\u3002\uff1f\uff01\u300d\u201d]*")


@dataclass(frozen=True)
class Span:
    """A sentence, or what there is of one, with the lines that it lies in."""

    text: str
    lines: tuple[Annotation, ...]


def split_sentences(lines: Sequence[Annotation], language: str) -> Iterator[Span]:
    """Yield the sentences of a track, without the marks that subtitles have for speakers, sounds and songs."""
    run: list[Annotation] = []
    for line in lines:
        text = without_marks(line.text)
        if not text or (run and text == run[-1].text):
            continue
        if run and line.start - run[-1].end > _MAX_PAUSE_SECONDS:
            yield from _sentences(run, language)
            run = []
        run.append(replace(line, text=text))
    yield from _sentences(run, language)


def without_marks(line: str) -> str:
    """Return a line's text without the marks that subtitles have for speakers, sounds and songs."""
    text = _LABEL.sub("", _SPEAKER.sub("", _SOUNDS.sub("", line[:_MAX_LINE_CHARACTERS]).strip()))
    return " ".join(text.split())


def _sentences(run: Sequence[Annotation], language: str) -> Iterator[Span]:
    text = " ".join(line.text for line in run)
    ends = list(accumulate(len(line.text) + 1 for line in run))
    end = 0
    for sentence in _split(text, language):
        start = text.index(sentence, end)
        end = start + len(sentence)
        indices = range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
        if len(sentence) <= _MAX_CHARACTERS:
            yield Span(sentence, tuple(run[index] for index in indices))
            continue
        for index in indices:
            line_start = ends[index] - len(run[index].text) - 1
            yield Span(text[max(start, line_start) : min(end, ends[index] - 1)], (run[index],))


def _split(text: str, language: str) -> Iterator[str]:
    import simplemma

    for part in _STOP_BEFORE_LOWER_CASE.split(text):
        for sentence in simplemma.split_sentences(part, base_language(language)):
            yield from _UNSPACED_SENTENCE.findall(sentence)
