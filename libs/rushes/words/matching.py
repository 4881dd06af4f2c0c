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
_SLACK = 4  # terms that may stand among the query's, besides one for each of them
_NEARLY = 0.6  # of a quotation's terms and of their weight, where it is misheard or misremembered
_QUOTATION = 6  # terms
_AROUND = 8  # terms that are shown on each side


class Fit(IntEnum):
    NAME_ONLY = auto()  # A name in the query is there, and the rest is not.
    ALL_WORDS = auto()  # near each other, in any order
    PHRASE = auto()  # word for word; or nearly, if it is long
    NAME_OR_QUOTATION = auto()


@dataclass(frozen=True)
class Wording:
    """What a query asks of the words."""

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
        long = [one for one in self.terms if len(one) > 3 and one.isalpha()]
        others = {form: one for one in long for form in (f"{one}s", one.removesuffix("s"))}
        return others | {one: one for one in chain(self.terms, *self.phrases)}

    def sought(self) -> set[str]:
        """The terms by which passages are fetched. Only a quotation needs its common ones."""
        wanted = self.terms if len(self.terms) >= _QUOTATION else self.telling("en")
        return {form for form, one in self.forms.items() if one in wanted}

    def unspaced(self) -> list[tuple[str, ...]]:
        """Characters make a word only in their order, so such a query is one phrase."""
        return [self.terms] if any(map(is_unspaced, self.terms)) else []

    def telling(self, language: str) -> set[str]:
        """The terms that are not common; or, if none is, all."""
        return {one for one in self.terms if rarity(one, language) > COMMON} or set(self.terms)


@dataclass(frozen=True)
class Match:
    passage: Passage
    places: Sequence[int]  # of the terms that matched
    fit: Fit
    share: float  # of the query's weight, from 0 to 1

    def excerpt(self) -> tuple[str, list[CharacterRange]]:
        """The words with a few on each side, and where in those the matches are."""
        spans, text = self.passage.spans, self.passage.text
        before, after = self.places[0] - _AROUND, self.places[-1] + _AROUND + 1
        first, end = spans[before][0] if before > 0 else 0, spans[after][0] if after < len(spans) else None
        marked: list[CharacterRange] = []
        for place in self.places:
            start = marked.pop()[0] if place - 1 in self.places else spans[place][0] - first
            marked.append((start, spans[place][1] - first))
        return text[first:end].rstrip(), marked


def matches(wording: Wording, passage: Passage) -> Iterator[Match]:
    """In order of time, and not overlapping."""
    judge = _Judge(wording, passage)
    found = list(judge.quoted() if wording.phrases else judge.loose())
    kept: list[Match] = []
    for match in sorted(found, key=lambda match: (-match.fit, -match.share, match.places[-1] - match.places[0])):
        if all(match.places[-1] < other.places[0] or other.places[-1] < match.places[0] for other in kept):
            kept.append(match)
    return iter(sorted(kept, key=lambda match: match.places[0]))


class _Judge:
    def __init__(self, wording: Wording, passage: Passage) -> None:
        self._wording, self._passage, self._terms = wording, passage, passage.terms
        self._weights = {one: max(rarity(one, passage.language) - 2, 0.3) for one in wording.terms}
        self._telling = wording.telling(passage.language)

    def quoted(self) -> Iterator[Match]:
        """At each place of the first phrase, with the nearest of each other."""
        first, *others = (self._runs(phrase) for phrase in self._wording.phrases)
        for run in first if all(others) else ():
            nearest = (min(runs, key=lambda other: abs(other[0] - run[0])) for runs in others)
            places = sorted(set(run).union(*nearest))
            yield Match(self._passage, places, Fit.NAME_OR_QUOTATION, self._share(range(len(self._terms))))

    def loose(self) -> Iterator[Match]:
        asked = self._wording.terms
        for run in self._runs(asked):
            special = len(asked) >= _QUOTATION or (len(asked) > 1 and self._is_name(run))
            yield Match(self._passage, run, Fit.NAME_OR_QUOTATION if special else Fit.PHRASE, 1)
        if self._wording.unspaced():
            return
        known = [place for place, one in enumerate(self._terms) if one in self._wording.forms]
        for at, start in enumerate(known):
            firsts: dict[str, int] = {}
            for place in (place for place in known[at:] if place < start + 2 * len(asked) + _SLACK):
                firsts.setdefault(self._stands_for(place), place)
            if match := self._among(sorted(firsts.values()), known[at:]):
                yield match

    def _among(self, places: list[int], known: list[int]) -> Match | None:
        found, share, asked = set(map(self._stands_for, places)), self._share(places), self._wording.terms
        if len(asked) >= _QUOTATION and share + len(found) / len(self._weights) >= 2 * _NEARLY:
            within = [place for place in known if place < places[0] + len(asked) + _SLACK // 2]
            pairs = {(self._stands_for(a), self._stands_for(a + 1)) for a in within if a + 1 in within}
            kept = sum(pair in pairs for pair in pairwise(asked)) / (len(asked) - 1)
            if kept >= 0.4:
                return Match(self._passage, within, Fit.PHRASE, 0.99 * share * (0.5 + kept / 2))
        telling = [place for place in places if self._stands_for(place) in self._telling]
        if found >= self._telling:
            together = telling[-1] - telling[0] < len(telling) + 1
            is_name = len(telling) == len(asked) > 1 and together and self._is_name(telling)
            return Match(self._passage, telling, Fit.NAME_OR_QUOTATION if is_name else Fit.ALL_WORDS, 0.9 * share)
        named = [place for place in telling if self._is_name([place]) and self._weights[self._stands_for(place)] > 2.3]
        return Match(self._passage, named, Fit.NAME_ONLY, self._share(named)) if named else None

    def _runs(self, phrase: Sequence[str]) -> list[list[int]]:
        size, wanted = len(phrase), list(phrase)
        starts = (
            at for at, one in enumerate(self._terms) if one == wanted[0] and self._terms[at : at + size] == wanted
        )
        return [list(range(at, at + size)) for at in starts]

    def _stands_for(self, place: int) -> str:
        return self._wording.forms[self._terms[place]]

    def _share(self, places: Sequence[int]) -> float:
        found = {self._wording.forms.get(self._terms[place]) for place in places}
        return sum(weight for one, weight in self._weights.items() if one in found) / sum(self._weights.values())

    def _is_name(self, places: Sequence[int]) -> bool:
        """Whether the first and the last have capitals, as in a name."""
        text, spans = self._passage.text, self._passage.spans
        ends = (places[0], places[-1])
        return all(text[spans[place][0]].isupper() for place in ends) and self._terms[ends[0]] not in ("a", "an", "i")
