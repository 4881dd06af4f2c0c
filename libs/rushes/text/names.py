"""Matches and sorts the names of videos by their words, whatever the letter case, accents or punctuation.

The catalog stores what these functions return, so a change to them needs a migration.
"""

from collections.abc import Iterable

import regex

from rushes.text import fold
from rushes.text.terms import is_unspaced, spans, whole_terms

_JOINERS = regex.compile(r"(?<=\w)['\u2019-](?=\w)|(?<=\d)[,.](?=\d{3}(?!\d))")  # as in O'Clock, N-17 and A1.001
_EXTENSION = regex.compile(r"(?<=.)\.(?=\d?[a-z])[a-z\d]{2,4}$")
_DIGITS = regex.compile(r"[0-9]+")
_MAX_WORDS_IN_ANY_ORDER = 12
_MAX_SORT_CHARACTERS = 200  # PostgreSQL cannot index a long text.
_NUMBER_WIDTH = 10  # digits


def name_terms(names: Iterable[str]) -> str:
    """Return the text in which the patterns of `name_patterns` are looked for.

    >>> name_terms(["Six O'Clock", "Élysée"])
    ' six o clock  six oclock  elysee '
    """
    spellings = []
    for name in names:
        spellings += [name, _JOINERS.sub("", name)]
    phrases = (" ".join(whole_terms(spelling)) for spelling in dict.fromkeys(spellings))
    return "".join(f" {phrase} " for phrase in phrases if phrase)


def name_patterns(typed: str) -> list[tuple[str, ...]]:
    """Return the ways in which a name may match what was typed. It matches if its terms hold every text of one way.

    The words may be there as they were typed, run together, or in any order. There is no way if there is no word.

    >>> name_patterns("Blue Pet")
    [('blue pet',), ('bluepet',), (' blue ', ' pet')]
    """
    words = whole_terms(typed)
    if not words:
        return []
    places = spans(typed)
    # A space or a mark at either end says that the word stops there, so that "/news/" does not find "newsnight".
    before = " " if places[0][0] > 0 else ""
    after = " " if places[-1][1] < len(typed) else ""
    patterns: list[tuple[str, ...]] = [(before + " ".join(words) + after,)]
    if len(words) == 1 or any(map(is_unspaced, words)):
        return patterns
    patterns.append((before + "".join(words) + after,))
    if len(words) <= _MAX_WORDS_IN_ANY_ORDER:
        # The last word may be half typed. A number is taken as whole, or "part 1" would find all the parts of 1987.
        last = f" {words[-1]} " if words[-1].isdecimal() else f" {words[-1]}{after}"
        patterns.append((*(f" {word} " for word in words[:-1]), last))
    return patterns


def sort_name(title: str, path: str) -> str:
    """Return the key by which a video is sorted by name: its title, or else its file's name. Numbers go by value.

    >>> sort_name("", "/tapes/Épisode_2.mxf") < sort_name("episode 10", "/a.mxf")
    True
    """
    words = " ".join(whole_terms(title or path.rpartition("/")[2]))
    return _DIGITS.sub(lambda digits: digits[0].zfill(_NUMBER_WIDTH), words)[:_MAX_SORT_CHARACTERS]


def file_stem(path: str) -> str:
    r"""Return the key by which a catalogue's file is looked up: its name, without its letter case or its extension.

    >>> file_stem(r"X:\Tapes\N-17.MXF"), file_stem("N.17")
    ('n-17', 'n.17')
    """
    return _EXTENSION.sub("", path_steps(path)[-1])[:_MAX_SORT_CHARACTERS]


def path_steps(path: str) -> list[str]:
    """Return the folded names along a path, which may have been written on Windows."""
    return fold(path).replace("\\", "/").split("/")
