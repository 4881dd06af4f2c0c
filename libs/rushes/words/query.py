"""Reads a query as words: what to fetch for it, and which words of a passage stand for its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

from rushes.text.keys import AnyOf, Clause, may_be_name, sound_keys, spelling_keys
from rushes.text.passages import STRIDE, Passage
from rushes.text.quotes import QUOTATION
from rushes.text.terms import is_unspaced, term, terms, words
from rushes.words.forms import TypedWord
from rushes.words.rarity import COMMON, UNKNOWN, rarity, word_rarity

MIN_QUOTATION_TERMS = 6

_FUNCTION_WORD = 2.5  # A word that is no rarer than this, such as "the" or "from", is no part of a name.
_MAX_NAME_WORDS = 3  # A query this short may be a name, however it is typed.
_MAX_CLAUSES = 40  # SQLite cannot take a condition of any size.
_MAX_NAMES = 3  # of one query, each of which costs a search of the index for its other spellings


@dataclass(frozen=True)
class Reading:
    """Says which of the query's words a word of a passage stands for."""

    typed: TypedWord
    closeness: float = 1.0  # less for another spelling
    stands_alone: bool = True  # If not, it counts only beside another word of the same name.


@dataclass(frozen=True)
class WordQuery:
    """A query as it is matched against words: its terms, and the phrases that it has in quotes."""

    text: str
    terms: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...]  # those in quotes, which must be there word for word
    warnings: tuple[str, ...]  # about any part that cannot be looked for
    _judged: dict[tuple[str, str], Reading | None] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, text: str) -> Self:
        quoted = [terms(quotation) for quotation in re.findall(QUOTATION, text)]
        phrases = tuple(tuple(phrase[:STRIDE]) for phrase in quoted if phrase)
        is_cut = any(len(phrase) > STRIDE for phrase in quoted)
        warning = f"Only the first {STRIDE} words of a phrase in quotes must be there. The rest only rank the hits."
        return cls(text, tuple(terms(text)), phrases, (warning,) if is_cut else ())

    def informative_terms(self, language: str) -> set[str]:
        """Return the terms that are not common in the language, or all the terms if every one is common.

        A common word that is typed as part of a name, as in "Theresa May", is informative too.
        """
        informative = {own for own in self.terms if rarity(own, language) > COMMON}
        for pair in pairwise(self._words):
            if all(word.is_capitalised and rarity(word.term, language) > _FUNCTION_WORD for word in pair):
                informative.update(word.term for word in pair)
        return informative or set(self.terms)

    def search_terms(self) -> set[str]:
        """Return the terms and keys by which passages are fetched. Only a quotation needs its common terms."""
        tokens = set(self.terms) if len(self.terms) >= MIN_QUOTATION_TERMS else set()
        for word in self._informative_words:
            tokens |= {word.term} if word.term in self._quoted_terms else word.form_tokens()
        return tokens

    def spelling_clauses(self) -> list[list[Clause]]:
        """Return, for each name that the query may have, what a passage must have to hold it in another spelling."""
        if self.phrases or self.unspaced_phrases:
            return []
        return [[_any_spelling(word) for word in name] for name in self._possible_names()[:_MAX_NAMES]]

    def metadata_clauses(self) -> list[Clause]:
        """Return what a video's metadata must have, to hold the query's words in any of their forms."""
        if self.phrases or self.unspaced_phrases:
            return [*(self.phrases or self.unspaced_phrases)]
        return [AnyOf(frozenset(word.form_tokens(("",)))) for word in self._rarest_words]

    def metadata_spelling_clauses(self, spellings: Sequence[tuple[str, str]]) -> list[Clause]:
        """Return what metadata must have to hold the query's names in other spellings; or nothing, if it has none.

        `spellings` are typed words, each with another spelling that has been found elsewhere.
        """
        names = [] if self.phrases or self.unspaced_phrases else self._possible_names()
        doubtful = {word for name in names for word in name if len(name) > 1 or rarity(word.term, "en") == UNKNOWN}
        if not doubtful:
            return []
        clauses: list[Clause] = []
        for word in self._rarest_words:
            found = {term(other) for typed, other in spellings if typed == word.text}
            others = found | sound_keys(word.term) if word in doubtful else set()
            clauses.append(AnyOf(frozenset(word.form_tokens(("",)) | others)))
        return clauses

    @cached_property
    def unspaced_phrases(self) -> list[tuple[str, ...]]:
        """Return each word as a phrase if the query's script has no spaces, since each character is a term there."""
        if not any(map(is_unspaced, self.terms)):
            return []
        phrases = [tuple(terms(word)) for part in self.text.split() for word in _dictionary_words(part)]
        return [phrase[:STRIDE] for phrase in dict.fromkeys(phrases) if phrase] or [self.terms[:STRIDE]]

    def readings(self, passage: Passage) -> dict[int, Reading]:
        """Return the reading of each word of a passage that stands for one of the query's, by its place."""
        candidates = {}
        for place, word in enumerate(passage.words):
            key = word, passage.language
            if key not in self._judged:
                self._judged[key] = self._reading(word, passage.language)
            if reading := self._judged[key]:
                candidates[place] = reading
        return {
            place: reading
            for place, reading in candidates.items()
            if reading.stands_alone or self._is_in_a_name(place, candidates, passage)
        }

    @cached_property
    def _words(self) -> list[TypedWord]:
        return [TypedWord(word) for word in words(self.text)]

    @cached_property
    def _by_term(self) -> dict[str, TypedWord]:
        return {word.term: word for word in self._words}

    @cached_property
    def _informative_words(self) -> list[TypedWord]:
        informative = self.informative_terms("en")
        return [word for own, word in self._by_term.items() if own in informative]

    @cached_property
    def _rarest_words(self) -> list[TypedWord]:
        """Return enough of the words to fetch by, the rarest first. What is fetched is judged by all of them."""
        return sorted(self._informative_words, key=lambda word: -rarity(word.term, "en"))[:_MAX_CLAUSES]

    @cached_property
    def _quoted_terms(self) -> set[str]:
        return {own for phrase in self.phrases for own in phrase}

    @cached_property
    def _inexact_words(self) -> list[TypedWord]:
        """Return the words that may match in another form: those that are informative, and are not in quotes."""
        return [word for word in self._informative_words if word.term not in self._quoted_terms]

    @cached_property
    def _neighbours(self) -> set[frozenset[str]]:
        return set(map(frozenset, pairwise(self.terms)))

    def _possible_names(self) -> list[tuple[TypedWord, ...]]:
        """Return the runs of words that may be names, the rarest first: those that have capitals or are not listed."""
        informative = {word.term for word in self._informative_words}

        def looks_like_a_name(word: TypedWord) -> bool:
            return word.term in informative and (word.is_capitalised or rarity(word.term, "en") == UNKNOWN)

        names = [tuple(run) for is_name, run in groupby(self._words, looks_like_a_name) if is_name]
        names.sort(key=lambda name: -max(rarity(word.term, "en") for word in name))
        # A surname is often there alone.
        names += [(word,) for word in self._informative_words if rarity(word.term, "en") == UNKNOWN]
        if len(self._words) <= _MAX_NAME_WORDS:
            names.insert(0, tuple(self._informative_words))
        return [name for name in dict.fromkeys(names) if any(may_be_name(word.term) for word in name)]

    def _reading(self, word: str, language: str) -> Reading | None:
        """Return what a word stands for, whatever is beside it. The same word is better than any other form."""
        if same := self._by_term.get(term(word)):
            return Reading(same)
        for typed in self._inexact_words:
            if typed.is_inflected_as(word, language):
                return Reading(typed)
        if self.phrases:
            return None
        return max(self._respellings(word, language), key=lambda reading: reading.closeness, default=None)

    def _respellings(self, word: str, language: str) -> Iterator[Reading]:
        is_capitalised = word[0].isupper()
        for typed in self._inexact_words:
            may_be_a_name = is_capitalised or (typed.is_capitalised and len(self.terms) > 1)
            respelling = typed.respelt_as(word, language) if may_be_a_name else None
            if respelling:
                yield Reading(typed, respelling.closeness, respelling.stands_alone and is_capitalised)

    def _is_in_a_name(self, place: int, readings: dict[int, Reading], passage: Passage) -> bool:
        """Return whether a word stands beside the same word as it does in the query, and the two look like a name."""
        for beside in readings.keys() & {place - 1, place + 1}:
            typed = readings[place].typed, readings[beside].typed
            is_informative = readings[beside].typed in self._informative_words
            if not is_informative or frozenset(word.term for word in typed) not in self._neighbours:
                continue
            capitals = [passage.words[place][0].isupper(), passage.words[beside][0].isupper()]
            if all(capitals) or (any(capitals) and all(word.is_capitalised for word in typed)):
                return True
        return False


def _any_spelling(word: TypedWord) -> AnyOf:
    """Return the clause that fetches a word's spellings. Only a word that is written with a capital has their keys."""
    keys = spelling_keys(word.term)
    return AnyOf(frozenset(keys if keys and word.is_capitalised else keys | {word.term}))


def _dictionary_words(text: str) -> Iterator[str]:
    """Yield the words of a text that has no spaces, by ICU's dictionaries, without the particles between them.

    ICU cuts a name that it does not know into single characters, so those stay together.
    """
    from lancedb import tokenize  # slow, though a search has loaded it already

    as_they_are = dict.fromkeys(("lower_case", "stem", "remove_stop_words", "ascii_folding"), False)
    pieces = [token.text for token in tokenize(text, base_tokenizer="icu", max_token_length=None, **as_they_are)]
    for is_single, run in groupby(pieces, lambda piece: len(terms(piece)) == 1 and is_unspaced(piece)):
        if not is_single:
            yield from run
            continue
        word = "".join(run)
        is_particle = min(word_rarity(term(word), language) for language in ("zh", "ja")) <= _FUNCTION_WORD
        if len(pieces) == 1 or not is_particle:
            yield word
