"""Respells names in a transcript that sound like names that are known from elsewhere.

A recogniser spells a name that it does not know by ear. Such a word is changed only on evidence that it is not right
as it stands: no list of its language has it, or the other half of the name stands beside it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz.distance import Levenshtein, Prefix

from rushes.text.terms import spans, term, terms
from rushes.types.annotations import Annotation, Track
from rushes.types.words import DOUBTFUL, HEARD, ScreenRole, role_of
from rushes.words import lexicon, rarity

# How alike two spellings must sound, from 0 to 1.
_MIN_LIKENESS_IN_A_NAME = 0.65  # when the word beside it is right
_MIN_LIKENESS_ALONE = 0.8  # to one of the video's own few names
_MIN_LIKENESS_IN_A_VOCABULARY = 0.9  # A large one has something like any word.

_MIN_LETTERS, _MIN_LETTERS_ALONE = 3, 6
_MAX_DOUBTFUL_FREQUENCY = 3000  # in a billion words. A commoner word is not misheard for a name.
_MAX_ACRONYM_LETTERS = 4

# In these languages the end of a name changes with its case or its bearer's sex.
_DECLINING_LANGUAGES = (
    *("be", "bg", "bs", "cs", "el", "et", "fi", "hr", "hu", "hy", "is", "la", "lt"),
    *("lv", "mk", "pl", "ro", "ru", "sk", "sl", "sq", "sr", "tr", "uk"),
)
_MAX_ENDING_LETTERS = 3
_MIN_PART_LETTERS = 4  # of a compound

_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("ph", "f"),
        ("eaux?", "o"),
        ("(ey|ie|ee)$|y", "i"),
        ("c(?=[ei])|z", "s"),
        ("(?<=[cs])h", "#"),  # This h is sounded.
        ("qu(?=[ei])|[cq](?!#)", "k"),
        ("x", "ks"),
        ("w", "v"),
        ("(?<=.)h", ""),
        (r"(.)\1+", r"\1"),
    )
]
_VOWELS = re.compile("[aeiou\u0430\u0435\u0438\u043e\u0443\u044b\u044d\u044e\u044f\u0456αεηιουω]+")  # noqa: RUF001
_JOINT = re.compile(r",? |-")  # between two words of one name, as in "Booker, Cory"


@lru_cache(50_000)
def sound_of(heard_term: str) -> str:
    """Return a term with one letter for each sound that is commonly spelt in several ways.

    >>> sound_of("corey"), sound_of("kory")
    ('kori', 'kori')
    """
    for spelling, sound in _SOUNDS:
        heard_term = spelling.sub(sound, heard_term)
    return heard_term


def outline_of(heard_term: str) -> str:
    """Return a term's sound with all vowels alike, since recognisers mistake those most."""
    return _VOWELS.sub("a", sound_of(heard_term))


def likeness(first: str, second: str) -> float:
    """Return how alike two terms sound, from 0 to 1. A vowel counts half as much as a consonant."""
    by_sound = Levenshtein.normalized_similarity(sound_of(first), sound_of(second))
    return (by_sound + Levenshtein.normalized_similarity(outline_of(first), outline_of(second))) / 2


@dataclass(frozen=True)
class KnownName:
    """One word of a name."""

    spelling: str
    term: str
    is_own: bool  # It is from the video's metadata or banners, and not from a vocabulary.
    is_read: bool  # It was read from the picture, so it may have a slip of its own.


class KnownNames:
    """Holds the capitalised words of some texts, and which of them stand side by side."""

    def __init__(self, metadata: Iterable[str] = (), screen: Iterable[Track] = (), labels: Iterable[str] = ()) -> None:
        self._terms: set[str] = set()
        self._own: dict[str, KnownName] = {}
        self._by_outline: defaultdict[str, dict[str, KnownName]] = defaultdict(dict)
        self._beside: defaultdict[str, dict[str, KnownName]] = defaultdict(dict)
        for text in metadata:
            self._add(text, is_own=True, is_read=False)
        for line in (line for track in screen for line in track.annotations):
            if role_of(line) in (ScreenRole.NAME, ScreenRole.HEADLINE):
                self._add(line.text, is_own=True, is_read=True)
        for text in labels:
            self._add(text, is_own=False, is_read=False)

    def __contains__(self, heard_term: str) -> bool:
        return heard_term in self._terms

    def beside(self, neighbour: str) -> Collection[KnownName]:
        return self._beside.get(neighbour, {}).values()

    def candidates(self, heard_term: str) -> list[KnownName]:
        return [*self._own.values(), *self._by_outline.get(outline_of(heard_term), {}).values()]

    def _add(self, text: str, *, is_own: bool, is_read: bool) -> None:
        previous, previous_end = None, 0
        for start, end in spans(text):
            word, name = text[start:end], None
            self._terms.add(term(word))
            if word[0].isupper() and word.isalpha():
                is_shouted = word.isupper() and (len(word) > _MAX_ACRONYM_LETTERS or text.isupper())
                name = KnownName(word.capitalize() if is_shouted else word, term(word), is_own, is_read)
                (self._own if is_own else self._by_outline[outline_of(name.term)]).setdefault(name.term, name)
            if name and previous and _JOINT.fullmatch(text, previous_end, start):
                self._beside[previous.term].setdefault(name.term, name)
                self._beside[name.term].setdefault(previous.term, previous)
            previous, previous_end = name, end


@dataclass(frozen=True)
class _Change:
    likeness: float
    start: int  # in the line's text
    end: int
    spelling: str


def possible_names(tracks: Iterable[Track]) -> set[str]:
    """Return the terms that may be names, or parts of names. Only known names like these, or with these, can matter."""
    found = set()
    for line in (line for track in tracks for line in track.annotations):
        places = spans(line.text)
        for first, end in _suspects(line.text, places):
            found.add(_joined_term(line.text, places[first:end]))
    return found


def respelt_lines(track: Track, names: KnownNames) -> Iterator[Annotation]:
    """Yield each line in which a name is respelt. It keeps its times, and has its old text as the attribute `heard`."""
    if not lexicon.has_lexicon(track.language):  # Every word would look like a misspelt name.
        return
    for line in track.annotations:
        changes = _changes(line, track.language, names)
        if changes:
            yield _changed(line, changes)


def with_respellings(track: Track, respelt: Iterable[Annotation]) -> Track:
    """Return a track with its respelt lines in place. One that was made from another transcript is passed over."""
    by_original = {(line.start, line.attributes[HEARD]): line for line in respelt}
    return replace(
        track, annotations=tuple(by_original.get((line.start, line.text), line) for line in track.annotations)
    )


def _suspects(text: str, places: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield the ranges of words that may be one name: each capitalised word, alone and with a word on either side."""
    is_capitalised = [text[start:end].istitle() and text[start:end].isalpha() for start, end in places]
    for index, (_, end) in enumerate(places):
        if is_capitalised[index]:
            yield index, index + 1
        if any(is_capitalised[index : index + 2]) and places[index + 1 :] and text[end : places[index + 1][0]] == " ":
            yield index, index + 2


def _changes(line: Annotation, language: str, names: KnownNames) -> list[_Change]:
    """Return the best changes that do not overlap, in order."""
    places = spans(line.text)
    proposed = []
    for first, end in _suspects(line.text, places):
        matches = sorted(set(_matches(line, places, range(first, end), language, names)), reverse=True)
        is_ambiguous = len(matches) > 1 and matches[0][0] == matches[1][0]
        if matches and not is_ambiguous:
            proposed.append(_Change(matches[0][0], places[first][0], places[end - 1][1], matches[0][1]))

    chosen: list[_Change] = []
    for change in sorted(proposed, key=lambda change: (-change.likeness, change.end - change.start)):
        if all(change.end <= other.start or other.end <= change.start for other in chosen):
            chosen.append(change)
    return sorted(chosen, key=lambda change: change.start)


def _matches(
    line: Annotation, places: Sequence[tuple[int, int]], suspect: range, language: str, names: KnownNames
) -> Iterator[tuple[float, str]]:
    """Yield the likeness and the spelling of each known name that may take the place of one or two heard words."""
    words = [line.text[slice(*places[index])] for index in suspect]
    heard = _joined_term(line.text, places[suspect.start : suspect.stop])
    doubted = terms(line.attributes.get(DOUBTFUL, ""))
    unlisted = [word for word in words if not _is_listed(word, language, is_doubted=term(word) in doubted)]
    is_known = any(word.istitle() and term(word) in names for word in words)
    if is_known or len(heard) < _MIN_LETTERS or not (unlisted or all(map(str.istitle, words))):
        return

    may_be_misheard = unlisted or (heard in doubted and lexicon.frequency(words[0], language) < _MAX_DOUBTFUL_FREQUENCY)
    for neighbour in _capitalised_neighbours(line.text, places, suspect, language):
        for name in names.beside(neighbour):
            may_be_misread = name.is_read and not unlisted and not _is_listed(name.spelling, language)
            min_likeness = _MIN_LIKENESS_IN_A_NAME if may_be_misheard else 1
            score = likeness(heard, name.term)
            if score >= min_likeness and not may_be_misread and _may_replace(name, words, language):
                yield 1 + score, name.spelling

    if unlisted and len(heard) >= _MIN_LETTERS_ALONE:
        for name in names.candidates(heard):
            score = likeness(heard, name.term)
            min_likeness = _MIN_LIKENESS_ALONE if name.is_own else _MIN_LIKENESS_IN_A_VOCABULARY
            is_rare = rarity.rarity(name.term, language) > rarity.COMMON + 1
            if score >= min_likeness and is_rare and _may_replace(name, words, language):
                yield score, name.spelling


def _capitalised_neighbours(
    text: str, places: Sequence[tuple[int, int]], suspect: range, language: str
) -> Iterator[str]:
    """Yield the terms on either side of some words, where they may be of the same name."""
    for index, left in ((suspect.start - 1, suspect.start - 1), (suspect.stop, suspect.stop - 1)):
        if not 0 <= index < len(places):
            continue
        word = text[slice(*places[index])]
        is_joined = _JOINT.fullmatch(text, places[left][1], places[left + 1][0])
        if is_joined and word[0].isupper() and rarity.rarity(term(word), language) > rarity.COMMON:
            yield term(word)


def _is_listed(word: str, language: str, *, is_doubted: bool = False) -> bool:
    """Return whether people write a word. A dictionary also has forms that nobody uses, so a doubted one needs more."""
    if lexicon.frequency(word, language):
        return True
    return not is_doubted and bool(lexicon.dictionary_form(word, language) or _is_german_compound(word, language))


def _is_german_compound(word: str, language: str) -> bool:
    """Return whether a word is made of two German ones. Such a noun has a capital, and no list has them all."""
    if lexicon.base_language(language) != "de":
        return False
    for cut in range(_MIN_PART_LETTERS, len(word) - _MIN_PART_LETTERS + 1):
        head, tail = word[:cut], word[cut:]
        heads = (head, head.removesuffix("s"))
        if lexicon.dictionary_form(tail, language) and any(lexicon.dictionary_form(one, language) for one in heads):
            return True
    return False


def _may_replace(name: KnownName, words: Sequence[str], language: str) -> bool:
    """Return whether a name can take the place of some words without the loss of an ending, or of a word beside it."""
    parts = [term(word) for word in words]
    heard = "".join(parts)
    has_bystander = len(parts) > 1 and max(likeness(part, name.term) for part in parts) >= likeness(heard, name.term)
    return not has_bystander and not _is_inflected(heard, name.term, language)


def _is_inflected(heard: str, known: str, language: str) -> bool:
    """Return whether two terms may be forms of one name, as "Kowalskiego" and "Kowalska" are."""
    if lexicon.base_language(language) in _DECLINING_LANGUAGES:
        min_stem = min(len(heard), len(known)) - _MAX_ENDING_LETTERS
    else:
        ends_in_a_vowel = bool(_VOWELS.fullmatch(known[-1]))
        min_stem = len(known) - ends_in_a_vowel
    return Prefix.similarity(heard, known) >= min_stem and sound_of(heard) != sound_of(known)


def _joined_term(text: str, places: Iterable[tuple[int, int]]) -> str:
    return "".join(term(text[start:end]) for start, end in places)


def _changed(line: Annotation, changes: Sequence[_Change]) -> Annotation:
    text, marks = line.text, line.marks
    for change in reversed(changes):
        text = text[: change.start] + change.spelling + text[change.end :]
        growth = len(change.spelling) - (change.end - change.start)
        before = [(offset, time) for offset, time in marks if offset <= change.start]
        marks = (*before, *((offset + growth, time) for offset, time in marks if offset >= change.end))
    return replace(line, text=text, marks=marks, attributes={**line.attributes, HEARD: line.text})
