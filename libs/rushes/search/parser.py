"""Reads a query that joins its parts with AND, OR, NOT and THEN.

query  = order {OR order}
order  = all {THEN all [WITHIN time]}
all    = part {(AND | NOT | AND NOT) part}
part   = "(" query ")" | concept:NAME | event:NAME | object:NAME | words

A NAME may be in double quotes, within which a double quote is written twice.
"""

from collections.abc import Iterator
from typing import cast

import regex

from rushes.errors import InvalidArgumentError
from rushes.search.query import Join, Leaf, LeafKind
from rushes.text.quotes import QUOTATION
from rushes.text.terms import UNSPACED

MAX_LEAVES = 8

_DEFAULT_GAP_SECONDS = 60.0
_UNITS = {"s": 1, "m": 60, "h": 3600}
_NUMBERS = {
    word: number
    for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
_NUMBERS |= {"a": 1, "an": 1, "fifteen": 15, "twenty": 20, "thirty": 30}
_AMOUNT = (
    rf"(?P<amount>\d+(?:[.,]\d+)?|(?:{'|'.join(_NUMBERS)})\b)\s*(?P<unit>s|secs?|seconds?|m|mins?|minutes?|h|hours?)"
)
_WITHIN = rf"(?P<within>(?i:within\s+(?:(?P<minutes>\d+):(?P<seconds>\d\d)|{_AMOUNT})))\b[.?!]?"
# An operator is a word of its own, so NOT-FOR-PROFIT has none. Quotes, commas and unspaced scripts end a word too.
_EDGE = rf'[\s(),;"\p{{Pi}}\p{{Pf}}\p{{Ps}}\p{{Pe}}\u3001\uff0c]|{UNSPACED}'
_OPERATOR = rf"(?<=^|{_EDGE})(?:AND|OR|NOT|(?i:(?:and\s+)?then)|{_WITHIN})(?=$|{_EDGE})"
_TOKEN = regex.compile(rf"{QUOTATION}|(?P<token>[()]|{_OPERATOR})")
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{S}]")  # An emoji is a part of a query, and a stray comma is not.
_STRAY_DETECTOR = regex.compile(rf"{QUOTATION}|(?<=\S\s+)(?P<kind>concept|event|object):\S")
_NAMED = regex.compile(r"(concept|event|object)\s*:(.*)", regex.IGNORECASE | regex.DOTALL)
_BRACKETED_DETECTOR = regex.compile(r"\s*\([\s(]*(concept|event|object):\S", regex.IGNORECASE)
_UNREAD_TIME = regex.compile(r"\bwithin\b(.*\b(sec|min|hour|day|week|frame).*|\s+[\d.,:]+$)", regex.IGNORECASE)
_QUOTED_NAME = regex.compile(r'"((?:[^"]|"")*)"')


def detector_query(kind: str, name: str) -> str:
    """Return the query, or the part of one, that names a concept, an event or an object, whatever is in its name.

    >>> print(detector_query("concept", 'a 12" record'))
    concept:"a 12"" record"
    """
    escaped = name.replace('"', '""')
    return f'{kind}:"{escaped}"'


def parse(text: str) -> Leaf | Join:
    """Return a query's tree. Plain text is one leaf.

    The operators are in capitals, so "a cat and a dog" is plain. They mean the same whatever stands beside them, and
    are plain only inside quotes. "then" may be in any case if a "within 30 s" follows.

    >>> tree = parse("a street NOT concept:car")
    >>> tree.operator, tree.left, tree.right
    ('NOT', Leaf(kind='text', words='a street'), Leaf(kind='concept', words='car'))
    """
    tokens = list(_tokens(text))
    has_operator = any(token in ("AND", "OR", "NOT", "THEN") for token in tokens[:-1])
    if not (has_operator or _BRACKETED_DETECTOR.match(text)):
        return _leaf(text) if regex.match(r'\s*\w+:(\S|\s+["\u201c])', text) else _text_leaf(text)
    leaves = [token for token in tokens if isinstance(token, Leaf)]
    unread_time = _UNREAD_TIME.search(leaves[-1].words if leaves else "")
    ends_in_quotes = text.rstrip(" )").endswith('"')
    if "THEN" in tokens and unread_time and not ends_in_quotes:
        raise InvalidArgumentError(f"{unread_time[0]!r} is not a time that can be read. Write it as in: within 90 s.")
    if len(leaves) > MAX_LEAVES or tokens.count("(") > 2 * MAX_LEAVES:
        raise InvalidArgumentError(f"A query may have at most {MAX_LEAVES} parts.")
    ahead = ["", *reversed(tokens)]  # a stack, with the next token on top and an empty one to mark the end
    tree = _either(ahead)
    if ahead != [""]:
        raise InvalidArgumentError(f"The query has {_shown(ahead[-1])} where AND, OR, NOT or THEN should be.")
    return tree


Token = Leaf | str | float  # a float is a WITHIN


def _tokens(text: str) -> Iterator[Token]:
    marks, read = [mark for mark in _TOKEN.finditer(text) if mark["token"]], 0
    last_within = max((mark.start() for mark in marks if mark["within"]), default=-1)
    for mark in marks:
        word = mark["token"].split()[-1]
        timed = mark["within"] or (word.upper() == "THEN" and mark.start() < last_within)
        if word.isalpha() and not timed and not word.isupper():
            continue
        words = text[read : mark.start()]
        if _MEANINGFUL.search(words):
            yield _leaf(words.strip(" ,;"))
        yield _seconds(mark) if mark["within"] else word.upper()
        read = mark.end()
    if _MEANINGFUL.search(text, read):
        yield _leaf(text[read:].strip(" ,;"))


def _seconds(within: regex.Match[str]) -> float:
    if within["minutes"]:
        return 60.0 * int(within["minutes"]) + int(within["seconds"])
    amount = _NUMBERS.get(within["amount"].lower()) or within["amount"].replace(",", ".")
    return float(amount) * _UNITS[within["unit"][0].lower()]


def _leaf(words: str) -> Leaf:
    named = _NAMED.fullmatch(words.strip())
    if not named:
        return _text_leaf(words)
    quoted = _QUOTED_NAME.fullmatch(named[2].strip())
    name = quoted[1].replace('""', '"').strip() if quoted else named[2].strip(' "\u201c\u201d')
    return Leaf(cast(LeafKind, named[1].lower()), name)


def _text_leaf(words: str) -> Leaf:
    """Return plain text as a leaf, unless it names a detector too, which would be taken for mere words."""
    for mark in _STRAY_DETECTOR.finditer(words):
        if mark["kind"]:
            raise InvalidArgumentError(
                f'"{mark["kind"]}:" needs AND, OR, NOT or THEN before it. If it is plain text, put a space after it.'
            )
    return Leaf("text", words)


def _either(ahead: list[Token]) -> Leaf | Join:
    tree = _in_order(ahead)
    while _take(ahead, "OR"):
        tree = Join("OR", tree, _in_order(ahead))
    return tree


def _in_order(ahead: list[Token]) -> Leaf | Join:
    """Read steps joined by THEN. A WITHIN also holds for the THENs before it that have none of their own."""
    tree, steps = _all(ahead), list[Leaf | Join]()
    while True:
        if _take(ahead, "THEN"):
            steps.append(_all(ahead))
            continue
        if not steps:
            return tree
        gap = cast(float, ahead.pop()) if isinstance(ahead[-1], float) else _DEFAULT_GAP_SECONDS
        while steps:
            tree = Join("THEN", tree, steps.pop(0), gap)


def _all(ahead: list[Token]) -> Leaf | Join:
    wanted, unwanted = list[Leaf | Join](), list[Leaf | Join]()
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


def _single(ahead: list[Token]) -> Leaf | Join:
    if isinstance(part := ahead[-1], Leaf):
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
    if isinstance(token, Leaf):
        return repr(token.words)
    return "WITHIN" if isinstance(token, float) else token or "its end"
