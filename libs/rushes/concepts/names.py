"""Finds the proper names within a query, by their capitals or by the capitals that they usually have."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

_WORD = re.compile(r"\w[\w'\u2019.-]*")
_POSSESSIVE = re.compile(r"['\u2019]s$|\.$")
_MAX_NAME_WORDS = 4  # A longer run of capitals is a title, or shouting.
_MAX_NAMES = 3  # Each costs an embedding.


@dataclass(frozen=True)
class Name:
    """A proper name in a query."""

    text: str
    rest: str  # the query without it
    is_person: bool = False


def names_in(query: str, is_usually_capitalised: Callable[[str], bool]) -> list[Name]:
    """Return the first few runs of words that may be names.

    >>> names_in("Lise Meitner at a lectern in berlin", lambda word: word in ("lise", "berlin"))
    ... # doctest: +NORMALIZE_WHITESPACE
    [Name(text='Lise Meitner', rest='at a lectern in berlin', is_person=False),
     Name(text='berlin', rest='Lise Meitner at a lectern in', is_person=False)]
    """
    words = list(_WORD.finditer(query))
    # Capitals say nothing if every word has one.
    are_capitals_chosen = any(word[0][0].islower() for word in words)
    is_typed_so = [are_capitals_chosen and word[0][0].isupper() and len(word[0]) > 1 for word in words]
    if is_typed_so[:2] != [True, True]:
        is_typed_so[:1] = [False]  # Any sentence starts with a capital.

    def is_name(place: int) -> bool:
        return is_typed_so[place] or is_usually_capitalised(_POSSESSIVE.sub("", words[place][0]).lower())

    names = []
    for is_run_of_names, places in groupby(range(len(words)), is_name):
        run = [words[place] for place in places]
        if is_run_of_names and len(run) <= _MAX_NAME_WORDS:
            start, end = run[0].start(), run[-1].end()
            rest = " ".join(f"{query[:start]} {query[end:]}".split())
            names.append(Name(_POSSESSIVE.sub("", query[start:end]), rest))
    return names[:_MAX_NAMES]
