"""Finds the headlines of each segment, and chooses the one that titles a chapter."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import regex

from rushes.structure.description.passage import Passage
from rushes.structure.description.reading import Sentence
from rushes.text.terms import terms
from rushes.types.outline import Segment
from rushes.types.ranges import TimeRange

_MIN_SECONDS = 1.0
_MAX_CHARACTERS = 200
_LATEST_START = 0.85  # as a share of the segment. Later text closes it, or opens the next.
_MIN_LIKENESS = 0.85  # of the letters of two readings of one headline
_MAX_HEADLINES = 24  # of one segment
_MIN_RELATIVE_RELEVANCE = 0.4  # of a headline, beside the most relevant one
_QUOTATION = regex.compile(r"[\"\p{Pi}\u201e\u300c].*[\"\p{Pi}\p{Pf}\u300d]")


def headlines_by_segment(headlines: Sequence[Sentence], segments: Sequence[Segment]) -> dict[TimeRange, list[Sentence]]:
    """Give each segment the headlines that are mostly in it, or on screen for most of it: each once, in order."""
    shown: list[list[Sentence]] = [[] for _ in segments]
    starts = [segment.start for segment in segments]
    for headline in filter(_is_headline, headlines):
        for index in range(max(bisect_right(starts, headline.start) - 1, 0), bisect_left(starts, headline.end)):
            segment = segments[index]
            length = segment.end - segment.start
            is_inside = 2 * _shared_seconds(headline, segment) >= min(headline.end - headline.start, length)
            if is_inside and headline.start < segment.start + _LATEST_START * length:
                shown[index].append(headline)
    return {
        (segment.start, segment.end): _best_readings(readings, segment)
        for segment, readings in zip(segments, shown, strict=True)
    }


def headline_title(passage: Passage) -> str:
    """Return the headline that names a passage's story, as it was written; or "" if it has none.

    That is the first, unless it quotes a speaker or, like "Breaking news", has little to do with what is said.
    """
    headlines = [headline for headline in passage.headlines if not _QUOTATION.fullmatch(headline.text)]
    headlines = headlines or list(passage.headlines)
    if len(headlines) < 2:
        return headlines[0].text if headlines else ""
    relevance = passage.relevance([headline.tagged.text for headline in headlines])
    return headlines[int(np.argmax(relevance >= _MIN_RELATIVE_RELEVANCE * relevance.max()))].text


def _is_headline(headline: Sentence) -> bool:
    """Return whether text in a headline's place is one, and not a paragraph or the end of a caption."""
    continues = headline.text.split()[0].islower() and headline.text.endswith((".", ","))
    return len(headline.text) <= _MAX_CHARACTERS and not continues


def _best_readings(readings: Sequence[Sentence], segment: Segment) -> list[Sentence]:
    """Return, for each headline, the reading of it that was on screen for longest."""
    seconds = defaultdict[str, float](float)
    first_showings: dict[str, Sentence] = {}
    for reading in readings:
        seconds[reading.text] += _shared_seconds(reading, segment)
        first_showings.setdefault(reading.text, reading)
    best: list[Sentence] = []
    for reading in list(first_showings.values())[:_MAX_HEADLINES]:
        index = next((index for index, other in enumerate(best) if _are_alike(reading.text, other.text)), None)
        if index is None:
            best.append(reading)
        elif seconds[reading.text] > seconds[best[index].text]:
            best[index] = reading
    return [reading for reading in best if seconds[reading.text] >= _MIN_SECONDS]


def _are_alike(text: str, other: str) -> bool:
    return SequenceMatcher(None, "".join(terms(text)), "".join(terms(other))).ratio() >= _MIN_LIKENESS


def _shared_seconds(headline: Sentence, segment: Segment) -> float:
    return min(headline.end, segment.end) - max(headline.start, segment.start)
