"""Reads SubStation Alpha, plain and advanced. A file's `Format` line says which fields its events have.

pysubs2 is not used: it ignores that line, and so loses the text of a file that has other fields than the usual ten.
"""

import re

from rushes.errors import InvalidArgumentError
from rushes.words.subtitles.markup import without_overrides
from rushes.words.subtitles.script import Cue, Script
from rushes.words.subtitles.timing import seconds

SECTION = re.compile(r"^[ \t]*+\[(?:Script Info|Events)\]", re.MULTILINE | re.IGNORECASE)

_USUAL_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")


def parse(text: str) -> Script:
    cues, fields = [], list(_USUAL_FIELDS)
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, rest = line.partition(":")
        kind = kind.strip().lower()
        if kind == "format":
            stated = [field.strip() for field in rest.lower().split(",")]
            if "text" in stated:  # The styles have a `Format` line too.
                fields = stated
        elif kind == "dialogue":
            event = dict(zip(fields, rest.split(",", len(fields) - 1), strict=False))
            try:
                cues.append(Cue(seconds(event["start"]), seconds(event["end"]), without_overrides(event["text"])))
            except (KeyError, ValueError):
                raise InvalidArgumentError(
                    f"line {number} lacks a start, an end or its text. Make it agree with the line `Format:`."
                ) from None
    return Script(cues)
