"""Gathers what is said, captioned and headlined during a range of a video, and weighs each word by its rarity."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import regex

from rushes.structure.description.sentences import without_marks
from rushes.structure.description.station import Station
from rushes.structure.embeddings import tells_the_story
from rushes.structure.subjects import informative_tracks
from rushes.text.terms import is_unspaced, spans, term, terms
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.arrays import Floats
from rushes.types.outline import Outline
from rushes.types.ranges import TimeRange
from rushes.types.words import ScreenRole, role_of
from rushes.words.lexicon import base_language
from rushes.words.rarity import UNKNOWN, list_code, rarity

CONTEXT_WEIGHT = 0.5  # of the rest of a story, where the range's own words have 1

_STEM_LETTERS = 5  # Words that begin alike count as one, which does for stemming in any language.
_MIN_RARITY, _MAX_RARITY = 3.0, 5.5  # A commoner word says nothing, and a rarer one is often misheard.
_UNSPACED_WEIGHT = 1.2  # about that of an ordinary noun
_UNSPACED_LETTERS = 4  # stand for a word, where a script has no spaces; a Han character is worth two
_HAN = regex.compile(r"\p{Han}")
_JOINERS = ("", " ", "-")  # Anything else between two words ends a phrase.


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a line. In a script without spaces it is a character, whose stem also holds the next few."""

    term: str
    stem: str
    weight: float  # 0 if it says nothing of the subject
    start: int  # in the line's text
    end: int
    follows: bool  # whether a phrase may run into it from the word before

    @property
    def singular(self) -> str:
        """Return the form by which words are the same in a reason, which may not claim that mere stems are."""
        return self.term.removesuffix("s")


@dataclass(frozen=True)
class Line:
    """A line that bears on the story. `role` is its role on the screen, and None if it is spoken."""

    written: str
    start: float
    end: float
    track: str
    language: str
    role: ScreenRole | None
    station: Station

    @cached_property
    def text(self) -> str:
        return without_marks(self.written)

    @cached_property
    def words(self) -> list[Word]:
        """Return its words. Where it names the station or the programme, they have no weight."""
        places = spans(self.text)
        line_terms = [term(self.text[start:end]) for start, end in places]
        muted = self.station.places_in(line_terms)
        words = []
        previous_end = 0
        for place, (start, end) in enumerate(places):
            if is_unspaced(line_terms[place]):
                stem, weight = _unspaced_word(self.text, places[place : place + _UNSPACED_LETTERS])
            else:
                stem = line_terms[place][:_STEM_LETTERS]
                weight = _weight(line_terms[place], self.language, is_capitalised=self.text[start].isupper())
            follows = place > 0 and self.text[previous_end:start] in _JOINERS
            words.append(Word(line_terms[place], stem, 0 if place in muted else weight, start, end, follows))
            previous_end = end
        return words


@dataclass(frozen=True)
class Wording:
    """Holds the words of a range and of its context."""

    lines: Sequence[tuple[Line, float]] = ()  # each with its weight, up to 1
    embedding: Floats | None = None
    passage_model: str = ""
    keywords: Sequence[str] = ()  # of its chapter

    @cached_property
    def weights(self) -> dict[str, float]:
        """Return each stem's weight: its rarity, times a logarithm of how often it is used."""
        counts: dict[str, float] = {}
        rarities: dict[str, float] = {}
        for line, share in self.lines:
            for word in line.words:
                if word.weight:
                    counts[word.stem] = counts.get(word.stem, 0) + share
                    rarities[word.stem] = min(word.weight, rarities.get(word.stem, math.inf))
        return {stem: rarities[stem] * min(count, 1 + math.log(max(count, 1))) for stem, count in counts.items()}

    @cached_property
    def bannered(self) -> set[str]:
        """Return the stems of the people who are named on banners."""
        return {word.stem for line, _ in self.lines if line.role is ScreenRole.NAME for word in line.words}

    @cached_property
    def headlines(self) -> list[Line]:
        return [line for line, _ in self.lines if line.role is ScreenRole.HEADLINE]

    @cached_property
    def language(self) -> str:
        """Return the language of most of its lines, without its region."""
        counts = Counter(base_language(line.language) for line, _ in self.lines)
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def tracks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(line.track for line, _ in self.lines))

    @cached_property
    def spoken(self) -> list[str]:
        """Return the terms of all that is said, in order."""
        return [word.term for line, _ in self.lines if line.role is None for word in line.words]

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        """Return the singulars of each two words that stand together."""
        pairs = set()
        for line, _ in self.lines:
            pairs |= {(first.singular, second.singular) for first, second in pairwise(line.words) if second.follows}
        return pairs

    def search_terms(self, count: int) -> set[str]:
        """Return the terms of its `count` weightiest stems, as the index has them."""
        best = set(sorted(self.weights, key=lambda stem: -self.weights[stem])[:count])
        sought: set[str] = set()
        for line, _ in self.lines:
            for word in line.words:
                if word.weight and word.stem in best:
                    sought.update(terms(word.stem) if is_unspaced(word.term) else [word.term])
        return sought


class Script:
    """Holds all the words of one video that bear on its stories. A line is split into words when it is first needed."""

    def __init__(self, tracks: Sequence[Track], outline: Outline | None) -> None:
        self._outline = outline or Outline((), ())
        self._station = Station(tracks)
        ends = [line.end for track in tracks for line in track.annotations]
        duration = self._outline.chapters[-1].end if self._outline.chapters else max(ends, default=0)
        self._lines = [line for track in informative_tracks(tracks, duration) for line in self._lines_of(track)]

    def wording(self, span: TimeRange, context: TimeRange) -> Wording:
        """Return the words of a range, with those of the context that holds it at a lower weight."""
        lines = []
        for line in self._lines:
            if _belongs(line, span):
                lines.append((line, 1.0))
            elif _belongs(line, context):
                lines.append((line, CONTEXT_WEIGHT))
        middle = sum(span) / 2
        chapters = [chapter for chapter in self._outline.chapters if chapter.start <= middle < chapter.end]
        keywords = chapters[0].keywords if chapters else ()
        return Wording(lines, self._embedding(span, context), self._outline.passage_model, keywords)

    def _lines_of(self, track: Track) -> Iterator[Line]:
        for line in track.annotations:
            role = role_of(line) if track.name == TrackName.SCREEN else None
            if role is ScreenRole.NAME:
                text = line.attributes.get("person", "")
            else:
                text = line.text if tells_the_story(track, line) else ""
            if text and not (role and self._is_on_a_title(line)):
                yield Line(text, line.start, line.end, track.name, track.language, role, self._station)

    def _is_on_a_title(self, line: Annotation) -> bool:
        return any(start <= (line.start + line.end) / 2 < end for start, end in self._outline.titles)

    def _embedding(self, span: TimeRange, context: TimeRange) -> Floats | None:
        """Return the mean of the passages' embeddings, each weighted by how much of its text is in the range."""
        vectors = []
        for passage in self._outline.embeddings:
            own, around = (_overlap((passage.start, passage.end), each) for each in (span, context))
            if around > 0:
                share = (own + CONTEXT_WEIGHT * (around - own)) / (passage.end - passage.start)
                vector = np.frombuffer(passage.codes, np.int8).astype(np.float32)
                vectors.append(vector * (share * passage.length / np.linalg.norm(vector)))
        if not vectors:
            return None
        total = np.sum(vectors, axis=0)
        return np.asarray(total / np.linalg.norm(total))


def _overlap(first: TimeRange, second: TimeRange) -> float:
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)


def _belongs(line: Line, span: TimeRange) -> bool:
    """Return whether half of a line is in a range, or fills half of it. The tail of the last story does neither."""
    start, end = span
    touches = line.start < end and start < line.end
    return touches and _overlap((line.start, line.end), span) >= min(line.end - line.start, end - start) / 2


def _weight(word: str, language: str, *, is_capitalised: bool) -> float:
    """Return how much a word says of its subject."""
    word_rarity = rarity(word, language)
    is_unknown = word_rarity >= UNKNOWN or not list_code(language)
    if is_unknown and not is_capitalised:
        # In any language, the commonest words are short.
        word_rarity = 1.5 + len(word) / 2
    return max(min(word_rarity, _MAX_RARITY) - _MIN_RARITY, 0)


def _unspaced_word(text: str, places: Sequence[tuple[int, int]]) -> tuple[str, float]:
    """Return the stem and the weight of the few characters from the first of `places` that may make a word."""
    stem, letters = "", 0
    previous_end = places[0][0]
    for start, end in places:
        character = term(text[start:end])
        if start != previous_end or not is_unspaced(character):
            break
        stem += character
        letters += 2 if _HAN.match(character) else 1
        if letters >= _UNSPACED_LETTERS:
            return stem, _UNSPACED_WEIGHT
        previous_end = end
    return stem, 0
