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
_TIMESTAMP_MAP = re.compile(
    r"^X-TIMESTAMP-MAP=(?=.*LOCAL:(\d{1,9}(?::\d\d){1,2}\.\d{3}))(?=.*MPEGTS:(\d{1,20}))", re.MULTILINE
)
_MPEG_RATE = 90_000
_MPEG_WRAP = 2**33 / _MPEG_RATE


def parse(text: str) -> Script:
    """Read the cues of a text in which `TIMES` matches at least one line."""
    time_lines = list(TIMES.finditer(text))
    head = text[: time_lines[0].start()]
    is_vtt = head.lstrip().startswith("WEBVTT")
    numbered = head.rstrip().rpartition("\n")[2].strip().isdecimal()
    cues, preceding_texts = [], [head]
    for times, following in zip(time_lines, [*time_lines[1:], None], strict=True):
        try:
            start, end = seconds(times[1]), seconds(times[2])
        except ValueError:
            line = text.count("\n", 0, times.start()) + 1
            raise InvalidArgumentError(
                f"the times in line {line} cannot be read. Write them like 00:01:02,500 --> 00:01:04,000."
            ) from None
        body = text[times.end() : following.start() if following else None]
        preceding_texts.append(body)
        if following:
            body = _without_next_name(body, numbered=numbered, named=is_vtt)
        if is_vtt:
            body = _NOT_A_CUE.split(body, 1)[0]
        cues.append(Cue(start, end, without_tags(body)))
    language = _LANGUAGE.search(head)
    return Script(_on_one_clock(cues, preceding_texts), language[1] if language else "")


def _without_next_name(body: str, *, numbered: bool, named: bool) -> str:
    """Remove the next cue's number, or in WebVTT its name, if the text after a cue's times ends with one."""
    words = body.rstrip()
    before, _, last = words.rpartition("\n")
    touches_times = body.count("\n", len(words)) == 1
    follows_blank = "\n" in before[len(before.rstrip()) :]
    if last.strip().isdecimal():
        return before if (numbered and (touches_times or before.strip())) or (touches_times and follows_blank) else body
    return before if named and touches_times and follows_blank else body


def _on_one_clock(cues: list[Cue], preceding_texts: list[str]) -> list[Cue]:
    """Put the segments of HLS on one clock.

    Each segment ties a time of its own to one of the transport stream. The first such tie is the first frame.
    """
    mapped: list[Cue] = []
    shift, origin = 0.0, None
    for cue, preceding in zip(cues, preceding_texts, strict=False):
        for local, stamp in _TIMESTAMP_MAP.findall(preceding):
            origin = int(stamp) if origin is None else origin
            shift = (int(stamp) - origin) / _MPEG_RATE - seconds(local)
        if origin is None or (not mapped and cue.start + shift < 0):
            return cues
        start = (cue.start + shift) % _MPEG_WRAP
        mapped.append(Cue(start, start + cue.end - cue.start, cue.text))
    return mapped
