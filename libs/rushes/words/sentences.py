"""Joins the lines of a transcript or of subtitles into sentences."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import regex

from rushes.types.annotations import Annotation

_ENDING = regex.compile(r"""\p{Sentence_Terminal}["'\p{Pf}\p{Pe}]*$""")
_MAX_PAUSE_SECONDS = 2.0  # within a sentence
_MAX_CHARACTERS = 300  # Text with no punctuation is broken at the first line's end after this many.


def sentences(lines: Iterable[Annotation]) -> Iterator[Annotation]:
    """Yield whole lines joined up to the end of each sentence. Its score is the mean of those that they have."""
    held: list[Annotation] = []
    for line in lines:
        if held and _breaks(held, line):
            yield _joined(held)
            held = []
        held.append(line)
    if held:
        yield _joined(held)


def _breaks(held: Sequence[Annotation], line: Annotation) -> bool:
    is_long = sum(len(earlier.text) for earlier in held) > _MAX_CHARACTERS
    return is_long or line.start - held[-1].end > _MAX_PAUSE_SECONDS or bool(_ENDING.search(held[-1].text))


def _joined(lines: Sequence[Annotation]) -> Annotation:
    scores = [line.score for line in lines if line.score is not None]
    text = " ".join(line.text for line in lines)
    return Annotation(lines[0].start, lines[-1].end, text, score=fmean(scores) if scores else None)
