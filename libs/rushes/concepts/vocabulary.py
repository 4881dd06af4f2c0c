"""Holds the concepts of a library: those that ship with Rushes, and those that it has added."""

import difflib
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rushes.concepts.tables import read_concepts
from rushes.errors import NotFoundError
from rushes.text import fold
from rushes.types.concepts import Concept

_TABLE = Path(__file__).with_name("concepts.csv")
_PHRASES = Path(__file__).with_name("phrases.txt")
_LONGEST_NAME = 6  # words, when looking for names inside a text


@cache
def built_in() -> frozenset[Concept]:
    return frozenset(read_concepts(_TABLE))


@cache
def phrases() -> tuple[str, ...]:
    """Return everyday descriptions of video, against which a query is measured."""
    return tuple(_PHRASES.read_text("utf-8").splitlines())


@cache
def built_in_digest() -> str:
    return hashlib.sha256("".join([_TABLE.read_text("utf-8"), *phrases()]).encode()).hexdigest()[:16]


@cache
def uninformative() -> frozenset[str]:
    """Return the concepts that say how something was filmed, or nothing."""
    groups, genres = ("graphics", "shot types"), {"music video", "silent film", "horror film"}
    return frozenset(concept.name for concept in built_in() if concept.broad or concept.group in groups) | genres


class Vocabulary:
    """Looks concepts up by name. One that a library has added stands in for a built-in one of the same name."""

    def __init__(self, added: Iterable[Concept] = (), trained: Iterable[str] = ()) -> None:
        """`trained` names concepts that have detectors, and may have no other entry."""
        by_name = {fold(concept.name): concept for concept in (*map(Concept, trained), *built_in(), *added)}
        self.concepts = [by_name[name] for name in sorted(by_name)]
        built_in_first = sorted(self.concepts, key=lambda concept: concept not in built_in())
        self._called = {_words(other): concept for concept in built_in_first for other in concept.synonyms}
        self._called |= {_words(concept.name): concept for concept in built_in_first}
        self._by_name = by_name

    def get(self, name: str) -> Concept:
        if concept := self._by_name.get(fold(name)) or self.called(name):
            return concept
        near = difflib.get_close_matches(fold(name), self._by_name, n=3)
        advice = f"Did you mean {' or '.join(near)}?" if near else "Describe it in plain words instead."
        raise NotFoundError(f"There is no concept {name!r}. {advice}")

    def called(self, text: str) -> Concept | None:
        """Return the concept that the whole text names: "Horse", "a horse" and "horses" all do."""
        words = _words(text)
        return self._lookup(words) or (self._lookup(words[1:]) if words[:1] in (("a",), ("an",), ("the",)) else None)

    def mentioned_in(self, text: str) -> list[Concept]:
        """Return the concepts whose name or synonym is somewhere in the text."""
        return list(dict.fromkeys(filter(None, map(self._lookup, _runs_of_words(text)))))

    def _lookup(self, words: tuple[str, ...]) -> Concept | None:
        """Return the concept of this name or its plural. Names are English, so -es counts too, unlike in a search."""
        if not words:
            return None
        forms = (words[-1], words[-1].removesuffix("s"), re.sub("(?<=[sxh])es$", "", words[-1]))
        return next(filter(None, (self._called.get((*words[:-1], last)) for last in forms)), None)


def _runs_of_words(text: str) -> list[tuple[str, ...]]:
    words = _words(text)
    return [words[at : at + length] for at in range(len(words)) for length in range(1, _LONGEST_NAME + 1)]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(text)))
