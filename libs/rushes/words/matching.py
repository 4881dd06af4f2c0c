"""Finds a query's words in a passage, and judges how well they match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from math import prod

from rushes.text.passages import Passage
from rushes.types.ranges import CharacterRange
from rushes.words.query import MIN_QUOTATION_TERMS, Reading, WordQuery
from rushes.words.rarity import rarity
from rushes.words.titles import BEFORE_A_SURNAME

__all__ = ["Match", "MatchKind", "WordQuery", "matches"]

_MAX_EXTRA_TERMS = 4  # that may stand among the query's, besides one for each of them
_MIN_QUOTED_SHARE = 0.6  # of a quotation's terms and of their weight, where it is misheard or misremembered
_CONTEXT_TERMS = 8  # that are shown on each side of a match


class MatchKind(IntEnum):
    """The kinds of match, from the weakest to the strongest."""

    NAME_ONLY = auto()  # A name in the query is there, and the rest is not.
    SURNAME = auto()  # The same, for the query's last word, which no other given name stands before.
    ALL_WORDS = auto()  # near each other, in any order
    PHRASE = auto()  # word for word; or nearly, if it is long
    NAME_OR_QUOTATION = auto()


@dataclass(frozen=True)
class Match:
    """One place in a passage that matches a query."""

    passage: Passage
    places: Sequence[int]  # of the terms that matched
    fit: MatchKind
    share: float  # of the query's weight, from 0 to 1
    readings: Mapping[int, Reading]  # by place, for all the passage's words that stand for one of the query's

    @property
    def closeness(self) -> float:
        """Return 1 if the words are as typed, or inflected; and less for each that has another spelling."""
        return prod(self.readings[place].closeness for place in self.places)

    def spellings(self) -> frozenset[tuple[str, str]]:
        """Return each typed word that matched in another spelling, with that spelling."""
        respelt = (place for place in self.places if self.readings[place].closeness < 1)
        return frozenset((self.readings[place].typed.text, self.passage.words[place]) for place in respelt)

    def excerpt(self) -> tuple[str, list[CharacterRange]]:
        """Return the matching words with a few on each side, and the ranges of that text to highlight."""
        spans = self.passage.spans
        before = self.places[0] - _CONTEXT_TERMS
        after = self.places[-1] + _CONTEXT_TERMS + 1
        first = spans[before][0] if before > 0 else 0
        end = spans[after][0] if after < len(spans) else None
        highlights: list[CharacterRange] = []
        for place in self.places:
            start = highlights.pop()[0] if place - 1 in self.places else spans[place][0] - first
            highlights.append((start, spans[place][1] - first))
        return self.passage.text[first:end].rstrip(), highlights


def matches(word_query: WordQuery, passage: Passage) -> Iterator[Match]:
    """Return the passage's matches in order of time. Where two overlap, only the better is kept."""
    matcher = _Matcher(word_query, passage)
    candidates = list(matcher.quoted() if word_query.phrases else matcher.loose())
    kept: list[Match] = []
    for match in sorted(candidates, key=_best_first):
        if all(match.places[-1] < other.places[0] or other.places[-1] < match.places[0] for other in kept):
            kept.append(match)
    return iter(sorted(kept, key=lambda match: match.places[0]))


def _best_first(match: Match) -> tuple[int, float, int]:
    return -match.fit, -match.share * match.closeness, match.places[-1] - match.places[0]


class _Matcher:
    """Matches one query against one passage. A place is the index of a term in the passage."""

    def __init__(self, word_query: WordQuery, passage: Passage) -> None:
        self._word_query = word_query
        self._passage = passage
        self._terms = passage.terms
        self._weights = {term: max(rarity(term, passage.language) - 2, 0.3) for term in word_query.terms}
        self._informative = word_query.informative_terms(passage.language)
        self._readings = word_query.readings(passage)

    def quoted(self) -> Iterator[Match]:
        """Yield a match wherever the first phrase occurs, joined with the nearest occurrence of each other phrase."""
        for places in self._together(self._word_query.phrases):
            yield self._match(places, MatchKind.NAME_OR_QUOTATION, self._share(list(self._readings)))

    def loose(self) -> Iterator[Match]:
        """Yield the matches of a query that has no quotes: word for word, and then with its terms near each other."""
        asked = self._word_query.terms
        for run in self._occurrences(asked):
            special = len(asked) >= MIN_QUOTATION_TERMS or (len(asked) > 1 and self._is_name(run))
            yield self._match(run, MatchKind.NAME_OR_QUOTATION if special else MatchKind.PHRASE, 1)
        if self._word_query.unspaced_phrases:
            yield from self._unspaced_words()
            return
        matching = list(self._readings)
        reach = 2 * len(asked) + _MAX_EXTRA_TERMS
        for index, start in enumerate(matching):
            onwards = matching[index : index + reach]
            first_places: dict[str, int] = {}
            for place in onwards:
                if place < start + reach:
                    first_places.setdefault(self._query_term(place), place)
            places = sorted(first_places.values())
            match = self._near_quotation(places, onwards) or self._all_words_or_name(places)
            if match:
                yield match

    def _unspaced_words(self) -> Iterator[Match]:
        """Yield a match wherever all the words of a query in a script without spaces are near each other."""
        reach = 4 * len(self._word_query.terms) + _MAX_EXTRA_TERMS  # A word has about two characters.
        for places in self._together(self._word_query.unspaced_phrases):
            if places[-1] - places[0] < reach:
                yield self._match(places, MatchKind.ALL_WORDS, 0.9 * self._share(places))

    def _together(self, phrases: Sequence[Sequence[str]]) -> Iterator[list[int]]:
        """Yield the places of each occurrence of the first phrase, with those of the nearest of each other phrase."""
        first, *others = (self._occurrences(phrase) for phrase in phrases)
        if not all(others):
            return
        for run in first:
            nearest = (min(runs, key=lambda other: abs(other[0] - run[0])) for runs in others)
            yield sorted(set(run).union(*nearest))

    def _near_quotation(self, places: list[int], onwards: list[int]) -> Match | None:
        """Match a long query that has most of its terms here, and enough of them in the same order."""
        asked, share = self._word_query.terms, self._share(places)
        if len(asked) < MIN_QUOTATION_TERMS or share + len(places) / len(self._weights) < 2 * _MIN_QUOTED_SHARE:
            return None
        within = [place for place in onwards if place < places[0] + len(asked) + _MAX_EXTRA_TERMS // 2]
        pairs = {(self._query_term(place), self._query_term(place + 1)) for place in within if place + 1 in within}
        in_order = sum(pair in pairs for pair in pairwise(asked)) / (len(asked) - 1)
        if in_order < 0.4:
            return None
        return self._match(within, MatchKind.PHRASE, 0.99 * share * (0.5 + in_order / 2))

    def _all_words_or_name(self, places: list[int]) -> Match | None:
        """Match all of the query's informative terms, or else those of them that are rare names."""
        informative = [place for place in places if self._query_term(place) in self._informative]
        if len(informative) == len(self._informative):
            adjacent = informative[-1] - informative[0] <= len(informative)
            is_name = len(informative) == len(self._word_query.terms) > 1 and adjacent and self._is_name(informative)
            fit = MatchKind.NAME_OR_QUOTATION if is_name else MatchKind.ALL_WORDS
            return self._match(informative, fit, 0.9 * self._share(places))
        rare = [place for place in informative if self._weights[self._query_term(place)] > 2.3]
        names = [place for place in rare if self._is_name([place])]
        if not names:
            return None
        kind = MatchKind.SURNAME if self._is_surname(names[-1]) else MatchKind.NAME_ONLY
        return self._match(names, kind, self._share(names))

    def _is_surname(self, place: int) -> bool:
        """Return whether a word is the query's last, and follows no name. A title, such as "President", is none."""
        if self._query_term(place) != self._word_query.terms[-1]:
            return False
        if not place or not self._is_name([place - 1]) or place - 1 in self._readings:
            return True
        return self._terms[place - 1] in BEFORE_A_SURNAME

    def _match(self, places: Sequence[int], kind: MatchKind, share: float) -> Match:
        return Match(self._passage, places, kind, share, self._readings)

    def _occurrences(self, phrase: Sequence[str]) -> list[list[int]]:
        """Return the places of each exact occurrence of the phrase."""
        size, wanted = len(phrase), list(phrase)
        starts = [place for place, term in enumerate(self._terms) if term == wanted[0]]
        return [list(range(start, start + size)) for start in starts if self._terms[start : start + size] == wanted]

    def _query_term(self, place: int) -> str:
        return self._readings[place].typed.term

    def _share(self, places: Sequence[int]) -> float:
        """Return the share of the query's weight that the terms at these places have."""
        present = {self._query_term(place) for place in places if place in self._readings}
        return sum(weight for term, weight in self._weights.items() if term in present) / sum(self._weights.values())

    def _is_name(self, places: Sequence[int]) -> bool:
        """Return whether the first and the last of these words have capitals, as in a name."""
        text, spans = self._passage.text, self._passage.spans
        ends = (places[0], places[-1])
        return all(text[spans[place][0]].isupper() for place in ends) and self._terms[ends[0]] not in ("a", "an", "i")
