"""Takes the tags and codes out of a subtitle, and leaves what only looks like one."""

import html
import re

_TAG = re.compile(
    r"</?(?:[ibus]|bold|italic|underline|em|strong|ruby|rb)(?:\.[^\s<>]*)? ?>"
    r"|</?(?:c|v|lang|font|span|color)(?:[ \t.=][^<>\n]*)?>"
    r"|<[\d:]{4,12}\.\d{3}>"  # WebVTT's time of a word
    r"|\{\\[^{}]*\}|\{/?(?:[ibu]|bold|italic|underline)\}",
    re.IGNORECASE,
)
_RUBY_READING = re.compile(r"<r[tp](?:\.[^\s<>]*)?>[^<]*(?:</r[tp]>)?", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>|(?-i:\\N)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_OVERRIDE = re.compile(r"(?<!\\)\{([^{}]*)\}")
_DRAWING = re.compile(r"\\p(\d)")
_ESCAPE = re.compile(r"\\([Nnh{}])")
_ESCAPED = {"N": "\n", "n": "\n", "h": " "}


def without_tags(text: str) -> str:
    """Return the plain text of a cue in SubRip or WebVTT."""
    text = _TAG.sub("", _RUBY_READING.sub("", _BREAK.sub("\n", text))).replace("\\h", " ")
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_overrides(text: str) -> str:
    """Return the plain text of an event in SubStation Alpha, where all that is in braces is a code or a comment."""
    first, *rest = _OVERRIDE.split(text)
    kept, drawing = [first], False
    for codes, words in zip(rest[::2], rest[1::2], strict=True):
        scales = _DRAWING.findall(codes)
        if scales:
            drawing = scales[-1] != "0"
        if not drawing:
            kept.append(words)
    return _TAG.sub("", _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), "".join(kept)))
