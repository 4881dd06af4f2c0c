"""Reads a query that joins its parts with AND, OR, NOT and THEN.

query  = order {OR order}
order  = all {THEN all [WITHIN time]}
all    = part {(AND | NOT | AND NOT) part}
part   = "(" query ")" | concept:NAME | event:NAME | words
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

from rushes.errors import InvalidArgumentError

MOST_PARTS = 8

_USUAL_GAP = 60.0  # seconds
_UNITS = {"s": 1, "m": 60, "h": 3600}
_QUOTED = r'"[^"]*"|\u201c[^\u201d]*\u201d'
_WITHIN = r"(?i:within\s+(?P<amount>\d+(?:[.,]\d+)?)\s*(?P<unit>s|secs?|seconds?|m|mins?|minutes?|h|hours?))\b\.?"
_TOKEN = re.compile(rf"{_QUOTED}|(?P<token>[()]|(?<![^\s()])(?:AND|OR|NOT|(?i:(?:and\s+)?then)|{_WITHIN})(?![^\s()]))")
_NAMED = re.compile(r"(concept|event)\s*:(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Part:
    kind: Literal["text", "concept", "event"]
    words: str


@dataclass(frozen=True)
class Join:
    how: Literal["AND", "OR", "NOT", "THEN"]
    left: "Part | Join"
    right: "Part | Join"
    gap: float = 0.0  # for THEN, the most seconds between the two


def parse(text: str) -> Part | Join:
    """Plain text is one part. The operators are in capitals, so that "a cat and a dog" is plain.

    "then" may be in any case if a "within 30 s" follows. A query that is all in capitals is plain unless it has
    brackets, a name's prefix or a WITHIN.
    """
    tokens = list(_tokens(text))
    parts = [token for token in tokens if isinstance(token, Part)]
    joined = any(token in ("AND", "OR", "NOT", "THEN") for token in tokens)
    marked = any(token == "(" or isinstance(token, float) for token in tokens) or any(p.kind != "text" for p in parts)
    shouted = " ".join(part.words for part in parts).isupper()
    if not joined or (shouted and not marked):
        return _part(text)
    if len(parts) > MOST_PARTS or tokens.count("(") > 2 * MOST_PARTS:
        raise InvalidArgumentError(f"A query may have at most {MOST_PARTS} parts.")
    ahead = ["", *reversed(tokens)]
    tree = _either(ahead)
    if ahead != [""]:
        raise InvalidArgumentError(f"The query has {_shown(ahead[-1])} where AND, OR, NOT or THEN should be.")
    return tree


Token = Part | str | float  # a float is a WITHIN


def _tokens(text: str) -> Iterator[Token]:
    marks, read = [mark for mark in _TOKEN.finditer(text) if mark["token"]], 0
    last_within = max((mark.start() for mark in marks if mark["amount"]), default=-1)
    for mark in marks:
        word = mark["token"].split()[-1]
        if word.upper() == "THEN" and word != "THEN" and mark.start() > last_within:
            continue
        if any(map(str.isalnum, words := text[read : mark.start()])):
            yield _part(words.strip(" ,;"))
        yield (
            float(mark["amount"].replace(",", ".")) * _UNITS[mark["unit"][0].lower()]
            if mark["amount"]
            else word.upper()
        )
        read = mark.end()
    if any(map(str.isalnum, text[read:])):
        yield _part(text[read:].strip(" ,;"))


def _part(words: str) -> Part:
    if named := _NAMED.fullmatch(words.strip()):
        return Part(cast(Literal["concept", "event"], named[1].lower()), named[2].strip(' "\u201c\u201d'))
    return Part("text", words)


def _either(ahead: list[Token]) -> Part | Join:
    tree = _in_order(ahead)
    while _take(ahead, "OR"):
        tree = Join("OR", tree, _in_order(ahead))
    return tree


def _in_order(ahead: list[Token]) -> Part | Join:
    """A WITHIN also holds for the THENs before it that have none of their own."""
    tree, steps = _all(ahead), list[Part | Join]()
    while True:
        if _take(ahead, "THEN"):
            steps.append(_all(ahead))
            continue
        if not steps:
            return tree
        gap = cast(float, ahead.pop()) if isinstance(ahead[-1], float) else _USUAL_GAP
        while steps:
            tree = Join("THEN", tree, steps.pop(0), gap)


def _all(ahead: list[Token]) -> Part | Join:
    wanted, unwanted = list[Part | Join](), list[Part | Join]()
    while not (wanted or unwanted) or _take(ahead, "AND") or ahead[-1] == "NOT":
        (unwanted if _take(ahead, "NOT") else wanted).append(_single(ahead))
    if not wanted:
        raise InvalidArgumentError('NOT needs something to be left out of. Write "a street NOT cars".')
    tree = wanted[0]
    for other in wanted[1:]:
        tree = Join("AND", tree, other)
    for other in unwanted:
        tree = Join("NOT", tree, other)
    return tree


def _single(ahead: list[Token]) -> Part | Join:
    if isinstance(part := ahead[-1], Part):
        ahead.pop()
        return part
    if not _take(ahead, "("):
        raise InvalidArgumentError(f"The query has {_shown(ahead[-1])} where words should be.")
    tree = _either(ahead)
    if not _take(ahead, ")"):
        raise InvalidArgumentError(f"The query has {_shown(ahead[-1])} where a closing bracket should be.")
    return tree


def _take(ahead: list[Token], token: str) -> bool:
    return ahead[-1] == token and bool(ahead.pop())


def _shown(token: Token) -> str:
    return (
        repr(token.words) if isinstance(token, Part) else "WITHIN" if isinstance(token, float) else token or "its end"
    )
