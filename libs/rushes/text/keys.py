"""Makes the keys that are stored beside a text's terms, by which its words are found in other forms and spellings.

A key only fetches candidates, and `rushes.words.forms` judges them. Keys lie in the same rows as the terms, so they are
searched within the same scope, and go when their video does. A change to them needs what a change to stems does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii
from jellyfish import metaphone

from rushes.text.stems import stemming_language, stems
from rushes.text.terms import term

MIN_NAME_LETTERS = 3
MAX_NAME_LETTERS = 24

_MIN_LETTERS_TO_DROP_ONE = 5
_SEPARATOR = "|"  # between the terms and the keys. No term has it, so no phrase runs on into the keys.


@dataclass(frozen=True)
class AnyOf:
    """Asks that a text have at least one of some terms or keys."""

    tokens: frozenset[str]

    def substrings(self) -> list[str]:
        """Return a few strings of which every token contains one. A scan for those rules out most texts quickly.

        >>> AnyOf(frozenset({"flooded", "floods", "en:flood"})).substrings()
        ['flood']
        """
        bare = {token.rpartition(":")[2] for token in self.tokens}
        return sorted(text for text in bare if not any(other in text for other in bare - {text}))


Clause = Sequence[str] | AnyOf  # A sequence is a phrase: terms that must be there in that order.


def passage_tokens(words: Sequence[str], language: str) -> str:
    """Return what is indexed for a passage: the terms of its words, and then their keys.

    >>> passage_tokens(["Joe", "waited"], "en")
    'joe waited | #J en:joe en:wait ~joe'
    """
    keys: set[str] = set()
    for word in set(words):
        keys.update(_word_keys(word, language))
    return " ".join([*map(term, words), _SEPARATOR, *sorted(keys)])


def metadata_tokens(stored: str) -> str:
    """Return what the catalog stores for some joined terms. Any keys that they have are made afresh.

    The catalog scans these, so there are few keys: each term's sound, and a stem that is not the term itself.

    >>> metadata_tokens(" spring floods ")
    ' spring floods | #FLTS #SPRNK en:flood '
    """
    own_terms = [term(word) for word in terms_among(stored)]
    keys = frozenset[str]().union(*map(_metadata_keys, own_terms))
    return " ".join(["", *own_terms, _SEPARATOR, *sorted(keys), ""]) if own_terms else ""


@lru_cache(100_000)
def _metadata_keys(own: str) -> frozenset[str]:
    return frozenset(stem_keys(stems(own, "") - {own}, stemming_language(own, "")) | sound_keys(own))


def terms_among(tokens: str) -> list[str]:
    """Return the terms of some stored tokens, without the keys."""
    return tokens.partition(_SEPARATOR)[0].split()


def stem_keys(word_stems: Iterable[str], stemmed_as: str) -> set[str]:
    """Return the keys of some stems. Each names its language, since a query has to try every language's stemmer."""
    return {f"{stemmed_as}:{stem}" for stem in word_stems}


def may_be_name(name: str) -> bool:
    """Return whether a term is made of letters that have capitals, and is as long as a word of a name may be."""
    return MIN_NAME_LETTERS <= len(name) <= MAX_NAME_LETTERS and name.isalpha() and name.islower()


def sound(name: str) -> str:
    """Return a term's consonants as they sound, by Metaphone."""
    return metaphone(anyascii(name)).replace(" ", "")


def sound_keys(name: str) -> set[str]:
    """Return the key that a term shares with those that sound like it, unless it cannot be a name."""
    return {f"#{sound(name)}"} if may_be_name(name) else set()


def spelling_keys(name: str) -> set[str]:
    """Return keys of which a term shares one with any that sounds like it, or is one slip of the keyboard from it.

    Two terms that differ by a letter, or by a swap of two, are the same once a letter is dropped from one or from
    each. This is the symmetric delete method of SymSpell.
    """
    if not may_be_name(name):
        return set()
    spellings = {name}
    if len(name) >= _MIN_LETTERS_TO_DROP_ONE:
        spellings.update(name[:place] + name[place + 1 :] for place in range(len(name)))
    return sound_keys(name) | {f"~{spelling}" for spelling in spellings}


@lru_cache(50_000)
def _word_keys(word: str, language: str) -> tuple[str, ...]:
    keys = stem_keys(stems(word, language), stemming_language(word, language))
    if word[0].isupper():
        keys |= spelling_keys(term(word))
    return tuple(keys)
