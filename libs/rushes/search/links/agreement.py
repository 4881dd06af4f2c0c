"""Judges from their words whether two ranges are on the same story, and finds the phrases that they share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rushes.search.links.wording import Line, Word, Wording
from rushes.text.terms import is_unspaced

# Evidence is the cosine of the embeddings, plus a multiple of that of the weighted words. These values suit the default
# passage model, and docs/benchmarks.md says how they were chosen.
_OVERLAP_FACTOR = 2.0  # Two speeches on politics are close in meaning. Only one story has the same names and things.
_OTHER_LANGUAGE_EVIDENCE = 0.12  # stands in for the words that two languages cannot share
_HEADLINE_EVIDENCE = 0.35
_CHANCE_EVIDENCE = 0.57  # Different stories seldom have more.
_EVIDENCE_SCALE = 0.42  # With this, evidence of 0.72 is just enough for a link.
_USUAL_MEANING, _MEANING_PER_OVERLAP = 0.2, 2.0  # predict the embeddings' cosine from the words', where it is unknown

_MAX_OVERLAP_OF_ONE_STEM = 0.1  # One word, however often it is used, does not make a story.
_MIN_NORM = 6.0  # of the weights, so that a few stock words in two short texts do not match perfectly
_FEW_STEMS, _ENOUGH_STEMS = 4, 12  # From the first to the second, the words come to tell what a range is about.
_MIN_STEMS_FOR_MEANING = 8
_MIN_HEADLINE_WEIGHT = 3.0  # "Breaking news" has less.
_SAME_HEADLINE = 0.8  # the share of their weight that two readings of one headline have in common

_MAX_PHRASE_WORDS, _MAX_PHRASE_CHARACTERS = 4, 8  # The second is for scripts without spaces.
_MIN_PHRASE_WEIGHT = 1.5  # "Claims" and "believed" have less.
_NAME_FACTOR = 2.0  # A name explains a link better than another word of the same weight.
_MAX_PHRASES = 8
_QUOTATION_MARKS = '"“”«»'


@dataclass(frozen=True)
class Agreement:
    """Compares the anchor's words with another range's."""

    ours: Wording
    theirs: Wording

    @cached_property
    def score(self) -> float:
        """Return how surely the words are on one story, from 0 to 1."""
        evidence = _OVERLAP_FACTOR * self.overlap
        if self.meaning is None:
            evidence += _USUAL_MEANING + _MEANING_PER_OVERLAP * self.overlap
        elif self.ours.language == self.theirs.language:
            evidence += self.meaning
        else:
            evidence += self.meaning + _OTHER_LANGUAGE_EVIDENCE
        if self.headline:
            evidence += _HEADLINE_EVIDENCE
        return 1 - math.exp(-max(evidence - _CHANCE_EVIDENCE, 0) / _EVIDENCE_SCALE)

    @property
    def authority(self) -> float:
        """Return how far the words settle the matter: 1 if both have plenty, a half if one has, and 0 if neither."""
        amounts = [(len(side.weights) - _FEW_STEMS) / (_ENOUGH_STEMS - _FEW_STEMS) for side in (self.ours, self.theirs)]
        authority = sum(min(max(amount, 0), 1) for amount in amounts) / 2
        are_comparable = self.meaning is not None or self.ours.language == self.theirs.language
        return authority if are_comparable else min(authority, 0.5)

    @cached_property
    def meaning(self) -> float | None:
        """Return the cosine of their embeddings, or None if those cannot be compared or rest on too few words."""
        ours, theirs = self.ours, self.theirs
        if ours.embedding is None or theirs.embedding is None or ours.passage_model != theirs.passage_model:
            return None
        if min(len(ours.weights), len(theirs.weights)) < _MIN_STEMS_FOR_MEANING:
            return None
        return float(ours.embedding @ theirs.embedding)

    @cached_property
    def overlap(self) -> float:
        """Return the cosine of their weighted words."""
        return sum(min(share, _MAX_OVERLAP_OF_ONE_STEM) for share in self._shares.values())

    @cached_property
    def headline(self) -> str:
        """Return a headline that both have, or "" if there is none."""
        theirs = [_stem_weights(line) for line in self.theirs.headlines]
        for line in self.ours.headlines if theirs else ():
            ours = _stem_weights(line)
            if any(_is_same_headline(ours, other) for other in theirs):
                return line.text.strip(_QUOTATION_MARKS)
        return ""

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """Return the names and phrases that both use, best first. No two of them share a word."""
        ranked = sorted(self._shared_runs(), key=self._rank, reverse=True)
        phrases: list[str] = []
        used: set[str] = set()
        for line, words in ranked:
            stems = {word.stem for word in words if word.weight}
            weight = _name_factor(line, words) * sum(word.weight for word in words)
            if used.isdisjoint(stems) and weight >= _MIN_PHRASE_WEIGHT:
                phrases.append(line.text[words[0].start : words[-1].end])
                used |= stems
        return tuple(phrases[:_MAX_PHRASES])

    @cached_property
    def _shares(self) -> dict[str, float]:
        """Return each shared stem's part of the cosine. Someone whom both name on a banner may be the presenter."""
        ours, theirs = self.ours.weights, self.theirs.weights
        shared = (ours.keys() & theirs.keys()) - (self.ours.bannered & self.theirs.bannered)
        norms = max(math.hypot(*ours.values()), _MIN_NORM) * max(math.hypot(*theirs.values()), _MIN_NORM)
        return {stem: ours[stem] * theirs[stem] / norms for stem in sorted(shared)}

    def _shared_runs(self) -> Iterator[tuple[Line, Sequence[Word]]]:
        """Yield each short run of our words that they have too, and that begins and ends with a telling word."""
        their_terms = {word.singular for line, _ in self.theirs.lines for word in line.words}
        for line, _ in self.ours.lines:
            for first, word in enumerate(line.words):
                if word.weight and word.stem in self._shares and word.singular in their_terms:
                    yield from ((line, run) for run in self._runs_from(line.words, first))

    def _runs_from(self, words: Sequence[Word], first: int) -> Iterator[Sequence[Word]]:
        is_characters = is_unspaced(words[first].term)
        limit = _MAX_PHRASE_CHARACTERS if is_characters else _MAX_PHRASE_WORDS
        end = first + 1
        while end < min(len(words), first + limit) and self._goes_on(words[end - 1], words[end]):
            end += 1
        if is_characters:
            yield words[first:end]
        else:
            lasts = [last for last in range(first, end) if words[last].weight and words[last].stem in self._shares]
            yield from (words[first : last + 1] for last in lasts)

    def _goes_on(self, word: Word, following: Word) -> bool:
        """Return whether a shared phrase runs on. It may hold one little word at a time, as in "Bank of England"."""
        is_shared = following.follows and (word.singular, following.singular) in self.theirs.pairs
        return is_shared and bool(word.weight or following.weight)

    def _rank(self, run: tuple[Line, Sequence[Word]]) -> tuple[float, bool, int]:
        """Return the key that puts the weightiest run last. Of equals, that is one in ordinary case, and short."""
        line, words = run
        weight = sum(self._shares.get(stem, 0) for stem in sorted({word.stem for word in words if word.weight}))
        return _name_factor(line, words) * weight, not line.text.isupper(), -len(words)


def _name_factor(line: Line, words: Sequence[Word]) -> float:
    """Return the factor that favours a run whose last word has a capital that no start of a sentence explains."""
    last = words[-1]
    is_name = line.text[last.start].isupper() and last.follows and not line.text.isupper()
    return _NAME_FACTOR if is_name else 1.0


def _stem_weights(line: Line) -> dict[str, float]:
    return {word.stem: word.weight for word in line.words if word.weight}


def _is_same_headline(ours: dict[str, float], theirs: dict[str, float]) -> bool:
    shared = sum(weight for stem, weight in ours.items() if stem in theirs)
    return shared >= max(_MIN_HEADLINE_WEIGHT, _SAME_HEADLINE * max(sum(ours.values()), sum(theirs.values())))
