"""Reads SubRip, and WebVTT, which grew out of it. A cue runs from one line of times to the next, whatever is blank.

pysubs2 is not used: it reads WebVTT's notes and mistimed cues as text, and ignores the timestamp maps of HLS.
"""

import re

from rushes.errors import InvalidArgumentError
from rushes.words.subtitles.markup import without_tags
from rushes.words.subtitles.script import Cue, Script
from rushes.words.subtitles.timing import seconds

# The number before the times may have lost its line break.
TIMES = re.compile(r"^[ \t]*+(?:\d++[ \t]++)?(-?\d++:\d[^\s>-]*+)[ \t]*+-{1,3} ?>[ \t]*+(\S*+).*", re.MULTILINE)

_NOT_A_CUE = re.compile(r"\n\n(?:NOTE\s|STYLE\n|REGION\n)|\nWEBVTT\b")
_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE)
_MAP = re.compile(r"^X-TIMESTAMP-MAP=(?=.*LOCAL:(\d{1,9}(?::\d\d){1,2}\.\d{3}))(?=.*MPEGTS:(\d{1,20}))", re.MULTILINE)
_MPEG_RATE = 90_000
_MPEG_WRAP = 2**33 / _MPEG_RATE


def parse(text: str) -> Script:
    """The text holds at least one line of `TIMES`."""
    found = list(TIMES.finditer(text))
    head = text[: found[0].start()]
    is_vtt, numbered = head.lstrip().startswith("WEBVTT"), head.rstrip().rpartition("\n")[2].strip().isdecimal()
    cues, befores = [], [head]
    for times, following in zip(found, [*found[1:], None], strict=True):
        try:
            start, end = seconds(times[1]), seconds(times[2])
        except ValueError:
            line = text.count("\n", 0, times.start()) + 1
            raise InvalidArgumentError(
                f"the times in line {line} cannot be read. Write them like 00:01:02,500 --> 00:01:04,000."
            ) from None
        body = text[times.end() : following.start() if following else None]
        befores.append(body)
        if following:
            body = _without_next_name(body, numbered=numbered, named=is_vtt)
        cues.append(Cue(start, end, without_tags(_NOT_A_CUE.split(body, 1)[0] if is_vtt else body)))
    language = _LANGUAGE.search(head)
    return Script(_mapped(cues, befores), language[1] if language else "")


def _without_next_name(body: str, *, numbered: bool, named: bool) -> str:
    """What follows a cue's times ends with the next one's number, or in WebVTT with any name, or with neither."""
    words = body.rstrip()
    before, _, last = words.rpartition("\n")
    close, apart = body.count("\n", len(words)) == 1, "\n" in before[len(before.rstrip()) :]
    if last.strip().isdecimal():
        return before if (numbered and (close or before.strip())) or (close and apart) else body
    return before if named and close and apart else body


def _mapped(cues: list[Cue], befores: list[str]) -> list[Cue]:
    """Each segment of HLS ties a time of its own to one of the transport stream. The first tie is the first frame."""
    mapped: list[Cue] = []
    shift, origin = 0.0, None
    for cue, before in zip(cues, befores, strict=False):
        for local, stamp in _MAP.findall(before):
            origin = int(stamp) if origin is None else origin
            shift = (int(stamp) - origin) / _MPEG_RATE - seconds(local)
        if origin is None or (not mapped and cue.start + shift < 0):
            return cues
        start = (cue.start + shift) % _MPEG_WRAP
        mapped.append(Cue(start, start + cue.end - cue.start, cue.text))
    return mapped
