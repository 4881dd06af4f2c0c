"""Judges whether a word that is said or written is another form of a typed word, or another spelling of a typed name.

Both judgements go by the language's word lists and dictionary, so they do not depend on what else is in the library.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from anyascii import anyascii
from rapidfuzz.distance import OSA

from rushes.text.keys import may_be_name, sound, stem_keys
from rushes.text.stems import stemming_language, stemming_languages, stems
from rushes.text.terms import term
from rushes.words import lexicon
from rushes.words.rarity import COMMON, rarity
from rushes.words.spelling import sound_of

_MIN_PLURAL_LETTERS = 4
_MIN_AFFIX_LETTERS = 2  # One letter often makes another word, as in the French "vent" and "vente".
_UNINFLECTED_NAMES = ("ca", "da", "de", "en", "es", "fr", "it", "nb", "nl", "no", "pt", "sv")  # but for a final s

_MAX_EDITS = 2
_MIN_LETTERS_ALONE = 5  # in the longer spelling of a name that has no other word beside it
_MIN_LETTERS_FOR_A_SLIP = 4
_MIN_LETTERS_FOR_TWO_SLIPS = 9
_MIN_LETTERS_FOR_A_SLIP_IN_THE_LIBRARY = 8
# The word lists have common misspellings too. One is rare, and far rarer than the right spelling.
_MAX_MISSPELLING_FREQUENCY = 300  # in a billion words
_MIN_FREQUENCY_RATIO = 30

_VOWELS = re.compile("[aeiou]+")
_SILENT_E = re.compile("(?<=[^aeiou])e(?=s?$)")


@dataclass(frozen=True)
class Respelling:
    """Describes how near another spelling is to a typed one."""

    closeness: float  # over 0, and under 1
    stands_alone: bool  # If not, it counts only beside another word of the same name.


@dataclass(frozen=True)
class TypedWord:
    """One word of a query, as it was typed."""

    text: str

    @cached_property
    def term(self) -> str:
        return term(self.text)

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()

    def form_tokens(self, languages: tuple[str, ...] | None = None) -> set[str]:
        """Return the terms and keys that fetch this word's forms, in some languages or in any of its script."""
        tokens = {self.term, *self._plurals, *stems(self.text, "")}
        tokens |= stem_keys([self.term], "ko")  # Korean joins its particles to words of any script.
        for language in languages or stemming_languages(self.term):
            tokens |= stem_keys(_forms(self.text, language), stemming_language(self.text, language))
        return tokens

    def is_inflected_as(self, word: str, language: str) -> bool:
        """Return whether a word of a text in some language is another form of this one."""
        if term(word) in self._plurals and not _ends_in_its_own_s(self.text, word, language):
            return True
        if _forms(self.text, language).isdisjoint(_forms(word, language)):
            return False
        return not _are_different_words(self.text, word, language or stemming_language(word, language))

    def respelt_as(self, word: str, language: str) -> Respelling | None:
        """Return how near a word is, if it may be this name in another spelling.

        Two real words or names, such as Iran and Iraq, are never taken for each other, unless they are pronounced
        alike and the rest of the name is there too.
        """
        held = term(word)
        edits = OSA.distance(self.term, held, score_cutoff=_MAX_EDITS)
        if not 0 < edits <= _MAX_EDITS or not (may_be_name(self.term) and may_be_name(held)):
            return None
        sounds_alike = sound(self.term) == sound(held)
        letters = max(len(self.term), len(held))
        if not sounds_alike and letters < (_MIN_LETTERS_FOR_A_SLIP if edits == 1 else _MIN_LETTERS_FOR_TWO_SLIPS):
            return None

        is_mistyped = _is_misspelling(self.text, word, language)
        is_misheard = _is_misspelling(word, self.text, language)
        is_homophone = sounds_alike and _have_same_vowels(self.term, held)
        if not (is_mistyped or is_misheard or is_homophone):
            return None
        if is_mistyped and not is_misheard:
            is_convincing = edits == 1 or is_homophone or letters >= _MIN_LETTERS_FOR_TWO_SLIPS
        else:  # An unlisted word in the library may well be somebody else's name.
            is_slip = edits == 1 and letters >= _MIN_LETTERS_FOR_A_SLIP_IN_THE_LIBRARY
            is_convincing = is_misheard and (is_homophone or is_slip) and not self._is_ordinary(language)
        stands_alone = is_convincing and letters >= _MIN_LETTERS_ALONE and rarity(held, language) > COMMON
        weight = 0.5 if sounds_alike else 1  # An edit that cannot be heard says less against the name.
        return Respelling(1 - weight * edits / letters, stands_alone)

    @cached_property
    def _plurals(self) -> set[str]:
        """Return the term with a final s and without. Many languages' stemmers miss that plural, as in "Autos"."""
        if len(self.term) < _MIN_PLURAL_LETTERS or not (self.term.isalpha() and self.term.isascii()):
            return set()
        return {f"{self.term}s", self.term.removesuffix("s")}

    def _is_ordinary(self, language: str) -> bool:
        """Return whether this was typed as an ordinary word, and not as a name."""
        return not self.is_capitalised and lexicon.dictionary_form(self.text, language).islower()


def _forms(word: str, language: str) -> frozenset[str]:
    """Return a word's stems and its term. A stemmer may cut into a bare word that it restores from a longer form."""
    return stems(word, language) | {term(word)}


def _ends_in_its_own_s(typed: str, written: str, language: str) -> bool:
    """Return whether the longer of two words that differ by a final s is no plural, such as "news" or "Williams"."""
    shorter, longer = sorted((typed, written), key=len)
    return term(shorter) != term(longer) == term(lexicon.dictionary_form(longer, language or "en"))


def _are_different_words(typed: str, written: str, language: str) -> bool:
    """Return whether a typed word and a written one differ, though they share a stem.

    The dictionary tells "animal" from "animation". Names such as Pineda and Pinedo differ unless the language
    inflects names.
    """
    shorter, longer = sorted((term(typed), term(written)), key=len)
    if shorter in longer and len(longer) - len(shorter) >= _MIN_AFFIX_LETTERS:
        return False
    entries = [lexicon.dictionary_form(word, language) for word in (typed, written)]
    if written[0].isupper() and lexicon.base_language(language) in _UNINFLECTED_NAMES:
        is_noun_capitalised = lexicon.base_language(language) == "de"
        if not all(entry.islower() or (entry and is_noun_capitalised) for entry in entries):
            return True
    if not all(entries):
        return False
    return {term(typed), term(entries[0])}.isdisjoint({term(written), term(entries[1])})


def _is_misspelling(word: str, other: str, language: str) -> bool:
    """Return whether a word is no real word or name, so that it may be a slip for the other."""
    languages = {lexicon.base_language(language), "en"}  # People search in English for foreign names.
    frequency = _frequency(word, languages)
    if frequency > min(_MAX_MISSPELLING_FREQUENCY, _frequency(other, languages) / _MIN_FREQUENCY_RATIO):
        return False
    entries = [lexicon.dictionary_form(word, code) for code in languages]
    # A dictionary has many obscure words. One that is written with a capital is meant as a name, and not as that word.
    return not any(entry and not (entry.islower() and word.istitle()) for entry in entries)


def _frequency(word: str, languages: set[str]) -> float:
    return max(lexicon.frequency(spelling, code) for spelling in (word, term(word)) for code in languages)


def _have_same_vowels(first: str, second: str) -> bool:
    """Return whether two terms agree in the vowels that are heard clearly, which Metaphone leaves out.

    Those are the first and a final one, so Julien is Julian, but Joan is not John and Maria is not Mario.
    """
    return _clear_vowels(first) == _clear_vowels(second)


def _clear_vowels(name: str) -> tuple[int, list[str], str]:
    """Return a term's number of syllables, its first vowel, and the vowel in which it ends, if any."""
    sounded = _SILENT_E.sub("", sound_of(anyascii(name)))
    vowels = _VOWELS.findall(sounded)
    return len(vowels), vowels[:1], sounded[-1] if _VOWELS.fullmatch(sounded[-1:]) else ""
