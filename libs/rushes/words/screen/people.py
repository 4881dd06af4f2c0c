"""Tells whether a row of text is a person's name, by its shape and by lists of names and words."""

import pkgutil
import re
from importlib import import_module

from rushes.caching import loaded_once
from rushes.text.terms import is_unspaced, term
from rushes.words.screen.frequencies import zipfs

# An ordinary word is common in one language or a few. A name is either rare in all, or about as common in many.
_MAX_NAME_SPREAD = 1.0  # on Zipf's scale
_MAX_NAME_ZIPF = 5.3
_MAX_PARTICLE_LETTERS = 3  # as in "van", "de" and "bin", and in titles such as "Sir" and "Dr"
_WORD = re.compile(r"[^\W\d_][^\d\s,:;!?\"“”«»()@#/&|]*")
_JOB_SEPARATOR = re.compile(r"\s*[,|،]\s*|\s+[-–—/]\s+")  # noqa: RUF001


def has_shape_of_name(text: str) -> bool:
    """Return whether a text is two to five words that begin with capitals, where its script has them."""
    if is_unspaced(text[:1]):
        characters = text.replace(" ", "")
        return characters.isalpha() and 2 <= len(characters) <= 5
    words = text.split()
    if not 2 <= len(words) <= 5 or not all(_WORD.fullmatch(word) for word in words):
        return False
    particles = [word for word in words if word.islower()]
    return not {words[0], words[-1]} & set(particles) and all(len(word) <= _MAX_PARTICLE_LETTERS for word in particles)


def may_be_name(text: str) -> bool:
    """Return whether nothing in a text's words is against its being a name. The layout must say that it is one."""
    if is_unspaced(text[:1]):
        return any(term(text[:length]) in _names("last_names") for length in (1, 2))
    words = _main_words(text)
    ordinary = [word for word in words if _is_ordinary(word)]
    if len(words) > 1 and term(words[0]) in _names("first_names"):
        return len(ordinary) <= 1 and len(words) <= 3
    return 2 <= len(words) <= 4 and not ordinary


def is_surely_name(text: str) -> bool:
    """Return whether a text is a name by its words alone: a given name, and then surnames or rare words."""
    words = _main_words(text)
    if not 2 <= len(words) <= 3 or any(map(_is_ordinary, words)):
        return False
    # A title, such as "Professor", may come first.
    return any(term(word) in _names("first_names") for word in words[:-1])


def split_name(text: str) -> tuple[str, str]:
    """Return the parts of a row such as "Ada Lovelace, mathematician". The second is empty if there is only one."""
    person, *job = _JOB_SEPARATOR.split(text, maxsplit=1)
    return person, "".join(job)


def _main_words(text: str) -> list[str]:
    """Return a text's words without short titles, initials and particles, unless only those would be left."""
    words = [word for word in text.split() if len(word.rstrip(".")) > 1]
    long_words = [word for word in words[:-1] if len(word.rstrip(".")) > _MAX_PARTICLE_LETTERS]
    return (long_words or words[-2:-1]) + words[-1:]


def _is_ordinary(word: str) -> bool:
    if term(word) in _names("first_names") or term(word) in _names("last_names"):
        return False
    highest, *_, lowest = zipfs(word)
    return highest > _MAX_NAME_ZIPF or highest - lowest > _MAX_NAME_SPREAD


@loaded_once
def _names(kind: str) -> frozenset[str]:
    """Return the `first_names` or the `last_names` of every country that Faker knows, as terms."""
    import_module("faker")  # The whole goes first, or two threads may each wait for the other's import.
    person = import_module("faker.providers.person")

    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        listed = getattr(import_module(f"{person.__name__}.{locale.name}").Provider, kind)
        if not isinstance(listed, property):  # Chile's are made from other lists when they are asked for.
            names.update(listed)
    return frozenset(map(term, names))
