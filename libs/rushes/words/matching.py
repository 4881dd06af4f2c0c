"""Finds a query's words in a passage, and judges how well they match."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from itertools import chain, pairwise
from typing import Self

from rushes.text.passages import STRIDE, Passage
from rushes.text.terms import is_unspaced, terms
from rushes.types.ranges import CharacterRange
from rushes.words.rarity import COMMON, rarity

_QUOTED = re.compile(
    r'(?<![a-zA-Z0-9])["\u201c\u201d\u201e\u00ab\u00bb\u300c](.*?)["\u201c\u201d\u00ab\u00bb\u300d]', re.DOTALL
)
_MAX_EXTRA_TERMS = 4  # that may stand among the query's, besides one for each of them
_MIN_QUOTED_SHARE = 0.6  # of a quotation's terms and of their weight, where it is misheard or misremembered
_MIN_QUOTATION_TERMS = 6
_CONTEXT_TERMS = 8  # that are shown on each side of a match


class MatchKind(IntEnum):
    """The kinds of match, from the weakest to the strongest."""

    NAME_ONLY = auto()  # A name in the query is there, and the rest is not.
    ALL_WORDS = auto()  # near each other, in any order
    PHRASE = auto()  # word for word; or nearly, if it is long
    NAME_OR_QUOTATION = auto()


@dataclass(frozen=True)
class WordQuery:
    """A query as it is matched against words: its terms, and the phrases that it has in quotes."""

    terms: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...] = ()  # those in quotes, which must be there word for word

    @classmethod
    def of(cls, text: str) -> Self:
        phrases = (tuple(terms(phrase)[:STRIDE]) for phrase in _QUOTED.findall(text))
        return cls(tuple(terms(text)[:STRIDE]), tuple(filter(None, phrases)))

    @cached_property
    def forms(self) -> dict[str, str]:
        """Map each term that may match to the query's term that it stands for: itself, or its singular or plural.

        No library is used: a stemmer would change the stored terms, and an inflector knows only English, while a final
        s also serves French and Spanish.
        """
        long = [term for term in self.terms if len(term) > 3 and term.isalpha()]
        inflected = {form: term for term in long for form in (f"{term}s", term.removesuffix("s"))}
        return inflected | {term: term for term in chain(self.terms, *self.phrases)}

    def search_terms(self) -> set[str]:
        """Return the terms by which passages are fetched. Only a quotation needs its common terms."""
        wanted = self.terms if len(self.terms) >= _MIN_QUOTATION_TERMS else self.informative_terms("en")
        return {form for form, term in self.forms.items() if term in wanted}

    @cached_property
    def unspaced_phrases(self) -> list[tuple[str, ...]]:
        """Return the query as one phrase if its script has no spaces, since characters make a word only in order."""
        return [self.terms] if any(map(is_unspaced, self.terms)) else []

    def informative_terms(self, language: str) -> set[str]:
        """Return the terms that are not common in the language, or all the terms if every one is common."""
        return {term for term in self.terms if rarity(term, language) > COMMON} or set(self.terms)


@dataclass(frozen=True)
class Match:
    """One place in a passage that matches a query."""

    passage: Passage
    places: Sequence[int]  # of the terms that matched
    fit: MatchKind
    share: float  # of the query's weight, from 0 to 1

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
    for match in sorted(candidates, key=lambda match: (-match.fit, -match.share, match.places[-1] - match.places[0])):
        if all(match.places[-1] < other.places[0] or other.places[-1] < match.places[0] for other in kept):
            kept.append(match)
    return iter(sorted(kept, key=lambda match: match.places[0]))


class _Matcher:
    """Matches one query against one passage. A place is the index of a term in the passage."""

    def __init__(self, word_query: WordQuery, passage: Passage) -> None:
        self._word_query = word_query
        self._passage = passage
        self._terms = passage.terms
        self._weights = {term: max(rarity(term, passage.language) - 2, 0.3) for term in word_query.terms}
        self._informative = word_query.informative_terms(passage.language)

    def quoted(self) -> Iterator[Match]:
        """Yield a match wherever the first phrase occurs, joined with the nearest occurrence of each other phrase."""
        first, *others = (self._occurrences(phrase) for phrase in self._word_query.phrases)
        if not all(others):
            return
        for run in first:
            nearest = (min(runs, key=lambda other: abs(other[0] - run[0])) for runs in others)
            places = sorted(set(run).union(*nearest))
            yield Match(self._passage, places, MatchKind.NAME_OR_QUOTATION, self._share(range(len(self._terms))))

    def loose(self) -> Iterator[Match]:
        """Yield the matches of a query that has no quotes: word for word, and then with its terms near each other."""
        asked = self._word_query.terms
        for run in self._occurrences(asked):
            special = len(asked) >= _MIN_QUOTATION_TERMS or (len(asked) > 1 and self._is_name(run))
            yield Match(self._passage, run, MatchKind.NAME_OR_QUOTATION if special else MatchKind.PHRASE, 1)
        if self._word_query.unspaced_phrases:
            return
        matching = [place for place, term in enumerate(self._terms) if term in self._word_query.forms]
        for index, start in enumerate(matching):
            onwards = matching[index:]
            first_places: dict[str, int] = {}
            for place in onwards:
                if place < start + 2 * len(asked) + _MAX_EXTRA_TERMS:
                    first_places.setdefault(self._query_term(place), place)
            places = sorted(first_places.values())
            match = self._near_quotation(places, onwards) or self._all_words_or_name(places)
            if match:
                yield match

    def _near_quotation(self, places: list[int], onwards: list[int]) -> Match | None:
        """Match a long query that has most of its terms here, and enough of them in the same order."""
        asked, share = self._word_query.terms, self._share(places)
        if len(asked) < _MIN_QUOTATION_TERMS or share + len(places) / len(self._weights) < 2 * _MIN_QUOTED_SHARE:
            return None
        within = [place for place in onwards if place < places[0] + len(asked) + _MAX_EXTRA_TERMS // 2]
        pairs = {(self._query_term(place), self._query_term(place + 1)) for place in within if place + 1 in within}
        in_order = sum(pair in pairs for pair in pairwise(asked)) / (len(asked) - 1)
        if in_order < 0.4:
            return None
        return Match(self._passage, within, MatchKind.PHRASE, 0.99 * share * (0.5 + in_order / 2))

    def _all_words_or_name(self, places: list[int]) -> Match | None:
        """Match all of the query's informative terms, or else those of them that are rare names."""
        informative = [place for place in places if self._query_term(place) in self._informative]
        if len(informative) == len(self._informative):
            adjacent = informative[-1] - informative[0] <= len(informative)
            is_name = len(informative) == len(self._word_query.terms) > 1 and adjacent and self._is_name(informative)
            fit = MatchKind.NAME_OR_QUOTATION if is_name else MatchKind.ALL_WORDS
            return Match(self._passage, informative, fit, 0.9 * self._share(places))
        rare = [place for place in informative if self._weights[self._query_term(place)] > 2.3]
        names = [place for place in rare if self._is_name([place])]
        return Match(self._passage, names, MatchKind.NAME_ONLY, self._share(names)) if names else None

    def _occurrences(self, phrase: Sequence[str]) -> list[list[int]]:
        """Return the places of each exact occurrence of the phrase."""
        size, wanted = len(phrase), list(phrase)
        starts = [place for place, term in enumerate(self._terms) if term == wanted[0]]
        return [list(range(start, start + size)) for start in starts if self._terms[start : start + size] == wanted]

    def _query_term(self, place: int) -> str:
        return self._word_query.forms[self._terms[place]]

    def _share(self, places: Sequence[int]) -> float:
        """Return the share of the query's weight that the terms at these places have."""
        present = {self._word_query.forms.get(self._terms[place]) for place in places}
        return sum(weight for term, weight in self._weights.items() if term in present) / sum(self._weights.values())

    def _is_name(self, places: Sequence[int]) -> bool:
        """Return whether the first and the last of these words have capitals, as in a name."""
        text, spans = self._passage.text, self._passage.spans
        ends = (places[0], places[-1])
        return all(text[spans[place][0]].isupper() for place in ends) and self._terms[ends[0]] not in ("a", "an", "i")
