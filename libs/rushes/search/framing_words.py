"""Finds the words of a query that name a shot size or a camera movement. It reads English.

Most of those words have everyday meanings too, so they count only where a shot list or a caption would put them.
In the patterns, a space also stands for a hyphen.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rushes.types.framing import MOVEMENT_CHOICES, SIZE_CHOICES, Labels, ShotSize

_NEVER = "(?!)"
_ARTICLE = "(?:(?:an?|the) )?"
_PACE = "(?:(?:very )?(?:slow|fast|quick|gentle|smooth|rapid|steady)(?:ly)?|crash|whip|swish)"
_DEGREE = "(?:(?:extreme|big|tight|very) )?"
_SHOT = "(?:shots?|footage)"
_PATH = "across|over|along|around|through|towards?|to|from"
_LINK = f"of|on to|onto|on|into|showing|revealing|{_PATH}"

_QUOTED = re.compile(r'["“„«][^"“”»]*["“”»]')
_CLAUSE = re.compile(r"[^,:;.!?\N{EN DASH}\N{EM DASH}]+")


@dataclass(frozen=True)
class _Term:
    """Holds the ways to say one thing, from the plainest to the most ambiguous."""

    labels: Labels
    anywhere: str = _NEVER  # These can mean nothing else.
    leading: str = _NEVER  # These count at the start of a clause, which then ends or goes on with a word like "of".
    bare: str = _NEVER  # The same, but the clause may go on only with one of `bare_links`.
    bare_links: str = _NEVER
    abbreviations: str = _NEVER  # As `leading`. In capitals, they may also come before any word in lower case.
    in_full: str = ""  # what the encoder reads in place of an abbreviation


def _move(choice: str, verb: str, doing: str, direction: str = "", bare_links: str = _NEVER) -> _Term:
    """Return the term for a pan, a tilt or a zoom, in one direction or in either."""
    way = f" (?:{direction})" if direction else ""
    either = f"(?:{verb}|{doing})"
    by_camera = f"{_ARTICLE}camera (?:is )?(?:{_PACE} )?(?:{verb}s?|{doing})(?: {_PACE})?{way}"
    as_shot = f"{_ARTICLE}(?:{_PACE} )?{either}{way} {_SHOT}"
    with_pace = f"{_ARTICLE}{_PACE} {either}{way}|{either} {_PACE}{way}"
    leading = f"{with_pace}|{_ARTICLE}{either}{way}" if direction else with_pace
    return _Term(MOVEMENT_CHOICES[choice], f"{by_camera}|{as_shot}", leading, _NEVER if way else either, bare_links)


_TERMS = (
    _Term(
        SIZE_CHOICES["close-up"] | SIZE_CHOICES["medium"],
        f"{_ARTICLE}medium close ?ups?(?: {_SHOT})?",
        abbreviations="MCU",
        in_full="medium close-up",
    ),
    _Term(
        SIZE_CHOICES["medium"] | SIZE_CHOICES["wide"],
        f"{_ARTICLE}medium (?:long|wide) {_SHOT}",
        bare="MLS|MWS",
        bare_links="of",
        in_full="medium long shot",
    ),
    _Term(
        SIZE_CHOICES["close-up"],
        rf"{_ARTICLE}{_DEGREE}close ?ups?(?: (?:{_SHOT}|views?))?(?! (?:an?|the|his|her|their|shop)\b)",
        leading=f"{_ARTICLE}(?:close|tight|macro) {_SHOT}",
        abbreviations="CU|C/U|BCU|ECU|XCU",
        in_full="close-up",
    ),
    _Term(
        SIZE_CHOICES["medium"],
        f"{_ARTICLE}medium {_SHOT}",
        leading=f"{_ARTICLE}mid ?shots?",
        bare="MS|M/S",
        bare_links="of",
        in_full="medium shot",
    ),
    _Term(
        SIZE_CHOICES["aerial"],
        f"{_ARTICLE}(?:aerial (?:{_SHOT}|views?|photos?|pictures?|video)|(?:drone|helicopter) (?:shots|footage|views?)"
        "|bird['\N{RIGHT SINGLE QUOTATION MARK}]?s eye views?)",
        leading=f"{_ARTICLE}(?:drone|helicopter) shot",
        bare="aerials?",
        bare_links="of|over",
    ),
    _Term(
        SIZE_CHOICES["wide"],
        f"{_ARTICLE}{_DEGREE}(?:wide(?: angle)? (?:{_SHOT}|views?)|establishing {_SHOT})",
        leading=f"{_ARTICLE}{_DEGREE}(?:general views?|(?:long|full) shots?)",
        bare="wide",
        abbreviations="WS|W/S|LS|L/S|EWS|ELS|VWS|VLS|GVs?",
        in_full="wide shot",
    ),
    _move("pan-left", "pan", "panning", "(?:(?:from )?right to |to the )?left"),
    _move("pan-right", "pan", "panning", "(?:(?:from )?left to |to the )?right"),
    _move("tilt-up", "(?:tilt|pan)", "(?:tilting|panning)", "up(?:wards?)?"),
    _move("tilt-down", "(?:tilt|pan)", "(?:tilting|panning)", "down(?:wards?)?"),
    _move("zoom-in", "zoom", "zooming", "in"),
    _move("zoom-out", "zoom", "zooming", "out"),
    # "Pan of water" is for cooking, and "pan of the harbour" is not.
    _move("pan", "pan", "panning", bare_links=rf"{_PATH}|of(?= (?:an?\b|the\b|(?-i:[A-Z])))"),
    _move("tilt", "tilt", "tilting", bare_links="from"),
    _move("zoom", "zoom", "zooming", bare_links="into|to|from"),
    _Term(
        MOVEMENT_CHOICES["static"],
        f"{_ARTICLE}(?:static|locked off|fixed|tripod) {_SHOT}",
        leading="locked off|(?:static|fixed) camera",
        bare="static",
    ),
    _Term(
        MOVEMENT_CHOICES["handheld"],
        f"{_ARTICLE}(?:(?:hand ?held|shaky) {_SHOT}|shaky cam(?:era)?)",
        bare="hand ?held",
    ),
)


@dataclass(frozen=True)
class FramingWords:
    """Holds what a query says of the framing, and what is left of it."""

    sizes: Labels  # Any of them will do. It is empty if the query names none.
    movements: tuple[Labels, ...]  # One of each set must be there.
    description: str  # for the encoder: the query without its movements, which one picture cannot show
    has_subject: bool  # Something is asked for besides the framing.


@dataclass(frozen=True)
class _Mention:
    term: _Term
    start: int
    end: int
    may_end_list: bool  # What follows it shows that it, and the terms that lead up to it, speak of the camera.

    @property
    def is_size(self) -> bool:
        return self.term.labels <= set(ShotSize)


def framing_words(text: str) -> FramingWords | None:
    """Return what a text says of the framing, or None if it says nothing. Words in quotes are left alone.

    >>> framing_words("slow zoom in on a face").description
    'a face'
    >>> framing_words("a Zoom call") is None
    True
    """
    unquoted = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    mentions = [mention for clause in _CLAUSE.finditer(unquoted) for mention in _mentions(unquoted, *clause.span())]
    if not mentions:
        return None
    sizes = [mention for mention in mentions if mention.is_size]
    movements = [mention for mention in mentions if not mention.is_size]
    return FramingWords(
        sizes=frozenset(label for mention in sizes for label in mention.term.labels),
        movements=tuple(dict.fromkeys(mention.term.labels for mention in movements)),
        description=_rewritten(text, mentions, keep_sizes=True),
        has_subject=bool(_rewritten(text, mentions, keep_sizes=False)),
    )


def _mentions(text: str, start: int, end: int) -> Iterator[_Mention]:
    """Yield the terms of one clause: those that it opens with, and then any that can mean nothing else."""
    opening = _opening_terms(text, start, end)
    yield from opening
    position = opening[-1].end if opening else start
    while matches := [(match, term) for term in _TERMS if (match := _words(term.anywhere).search(text, position, end))]:
        match, term = min(matches, key=lambda pair: (pair[0].start(), -pair[0].end()))
        yield _Mention(term, *match.span(), may_end_list=True)
        position = match.end()


def _opening_terms(text: str, start: int, end: int) -> list[_Mention]:
    """Return the list of terms that a clause opens with, as in "static wide shot of a street"."""
    mentions: list[_Mention] = []
    while gap := re.compile(r"\s*(?:(?:and|with)\s+)?", re.IGNORECASE).match(text, start, end):
        candidates = [mention for term in _TERMS for mention in _readings(term, text, gap.end(), end)]
        if not candidates:
            break
        mentions.append(max(candidates, key=lambda mention: (mention.end, mention.may_end_list)))
        start = mentions[-1].end
    while mentions and not mentions[-1].may_end_list:
        mentions.pop()
    return mentions


def _readings(term: _Term, text: str, start: int, end: int) -> Iterator[_Mention]:
    """Yield each way in which a term is said at one place."""
    forms = (term.anywhere, ""), (term.leading, _LINK), (term.bare, term.bare_links), (term.abbreviations, _LINK)
    for pattern, links in forms:
        if match := _words(pattern).match(text, start, end):
            following = text[match.end() : end].strip()
            is_linked = not (following and links) or bool(_words(links).match(following))
            is_shot_list = pattern is term.abbreviations and match[0][:2].isupper() and following[:1].islower()
            yield _Mention(term, *match.span(), may_end_list=is_linked or is_shot_list)


def _rewritten(text: str, mentions: Sequence[_Mention], *, keep_sizes: bool) -> str:
    """Return the text without its terms and the words that link them to it, or "" if it then has no words."""
    for mention in reversed(mentions):
        before, said, after = text[: mention.start], text[mention.start : mention.end], text[mention.end :]
        if keep_sizes and mention.is_size:
            is_short = len(said) <= len("wide")
            text = before + (mention.term.in_full if is_short else said) + after
        else:
            link = _words(f"{_LINK}|and|with").match(after.lstrip())
            text = before + after.lstrip()[link.end() if link else 0 :]
    return " ".join(text.split()).strip(" ,:;") if any(map(str.isalnum, text)) else ""


@cache
def _words(pattern: str) -> re.Pattern[str]:
    """Compile a pattern so that it matches only whole words, in any letter case."""
    spaced = pattern.replace(" ", r"(?:\s+|-)")
    return re.compile(rf"(?<![\w-])(?:{spaced})(?![\w-])", re.IGNORECASE)
