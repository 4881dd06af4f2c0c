"""Tells what a station says about itself from what it says about a story."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from rushes.structure.description.reading import Sentence
from rushes.text.terms import terms
from rushes.types.annotations import Track
from rushes.types.arrays import Floats
from rushes.types.words import ScreenRole, role_of
from rushes.words.meaning import Embed

# The encoder puts these near their likes in other languages.
_COURTESIES = (
    "Hello, good evening, and welcome to the programme.",
    "Welcome back, and thank you for joining us.",
    "Thank you for watching, and goodbye.",
    "That's all from us for today.",
    "Stay with us, we'll be right back after the break.",
    "Back to you in the studio.",
    "Here are the top stories in today's news.",
    "Our correspondent has this report.",
    "This is John Smith, reporting for the news.",
    "John Smith, national news agency, Washington.",
    "Like and share this video.",
    "For more, visit our website and subscribe to our channel.",
    "We will keep you updated as we get more information.",
)
_MIN_COURTESY_COSINE, _MIN_COSINE_AT_EDGE = 0.58, 0.48
# The names in these formulas outweigh the rest of them, so the encoder misses them.
_BYLINE = re.compile(r"[^,]{1,4},D?[P?]{2}[PM?I,]*")  # over the parts of speech: "Ann Lee, Harbour News, Leeds."
_HAND_OVER = re.compile(
    r"\b(?:(?:I['\u2019]m|I am|[Ss]oy) [A-Z]\w+ [A-Z]"
    r"|(?i:(?:our|nuestr[oa]) (?:\w+ ){0,2}(?:reporter[oa]?|correspondent|corresponsal)|joining (?:us|me) (?:now|is))\b"
    r"|has (?:the|this|our) (?:story|report|latest)\.)"
)
_MAX_MARK_TERMS = 8  # Longer furniture is a trail or a notice, whose words the story may use as well.


class Station:
    """Knows the station's and the programme's names, from the furniture on screen."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        lines = (line for track in tracks for line in track.annotations)
        marks = {tuple(terms(line.text)) for line in lines if role_of(line) == ScreenRole.FURNITURE}
        self._marks = {mark for mark in marks if 0 < len(mark) <= _MAX_MARK_TERMS}
        self._parts = {part for mark in self._marks for part in _runs(mark) if 2 * len(part) >= len(mark)}

    def is_named_by(self, phrase: str) -> bool:
        """Return whether a name or a keyword is half or more of a piece of furniture, or holds a whole one."""
        words = tuple(terms(phrase))
        return words in self._parts or any(run in self._marks for run in _runs(words) if not "".join(run).isdigit())

    def places_in(self, words: Sequence[str]) -> set[int]:
        """Return the places of those of a line's terms that spell out a whole piece of furniture."""
        places: set[int] = set()
        for first in range(len(words) if self._marks else 0):
            for end in range(first + 1, min(first + _MAX_MARK_TERMS, len(words)) + 1):
                if tuple(words[first:end]) in self._marks:
                    places.update(range(first, end))
        return places


def without_courtesies(sentences: Sequence[Sentence], embed: Embed | None, has_edges: bool = False) -> list[Sentence]:
    """Return the sentences that are no greeting, hand-over, trail or sign-off.

    With `has_edges` they are a whole story, whose first and last sentences are the likeliest to be such.
    """
    if has_edges and sentences and _BYLINE.fullmatch(sentences[-1].tagged.pattern):
        sentences = sentences[:-1]
    sentences = [sentence for sentence in sentences if not _HAND_OVER.search(sentence.tagged.text)]
    if embed is None or not sentences:
        return sentences
    cosines = _courtesy_cosines([sentence.tagged.text for sentence in sentences], embed)
    thresholds = np.full(len(sentences), _MIN_COURTESY_COSINE)
    if has_edges:
        thresholds[[0, -1]] = _MIN_COSINE_AT_EDGE
    return list(compress(sentences, cosines < thresholds))


def is_courtesy(sentence: str, embed: Embed) -> bool:
    """Return whether a sentence is a greeting, a hand-over, a trail or a sign-off."""
    return bool(_courtesy_cosines([sentence], embed)[0] >= _MIN_COURTESY_COSINE)


def _courtesy_cosines(texts: Sequence[str], embed: Embed) -> Floats:
    return np.asarray((embed(texts) @ embed(_COURTESIES).T).max(axis=1))


def _runs(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [words[first:end] for first in range(len(words)) for end in range(first + 1, len(words) + 1)]
