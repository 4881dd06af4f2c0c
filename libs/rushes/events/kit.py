"""Parses an event kit, in the many ways in which people type one."""

import re

from rushes.text import fold
from rushes.types.events import Kit

_HEADINGS = {
    "title": "title, name, event, event name, event title",
    "description": "description, event description, definition, explication, explanation, summary, about, details",
    "visual": "visual, visuals, visual cue, visual cues, visual evidence, video cues, cues, seen, what you see, "
    "look for, evidence, evidential description, scene, scenes, setting, place, places, object, objects, people, "
    "objects people, objects and people, activity, activities, action, actions",
    "audio": "audio, audio cue, audio cues, audio evidence, sound, sounds, sound cues, heard, "
    "what you hear, listen for",
    "excluded": "exclude, excludes, exclusions",
    "aside": "note, notes, author, date, id, event id",
}
_PART = {heading: part for part, headings in _HEADINGS.items() for heading in headings.split(", ")}
_BULLET = re.compile(r"^(?:[\s#>*_•·◦▪‣●○■\uf0b7+=\-\u2013\u2014]|\(?(?:\d{1,2}|[a-z])[.)]\s)+", re.IGNORECASE)
_LISTED = re.compile(r"\s*(?:[•·◦▪‣●○■\uf0b7+\-\u2013\u2014]|\*\s|\(?\d{1,2}[.)]\s)")
_REMARK = re.compile(r"\s*\([^()]{1,40}\)(?=\s*:)")  # as in "Audio (optional):"
_EXCLUDING = re.compile(r"\b(not?|never|negative|without|ignore|exclu\w+)\b|n['\u2019]t\b")
_NOTHING = ("none", "n/a", "tbc", "tbd")
_HEADED = re.compile(r"(.{1,40}?)((?<!\d):|:(?!\d)|[=\t\uff1a]|\s[-\u2013\u2014]\s|$)(.*)")


def parse_kit(text: str) -> Kit:
    """Parse a kit, of which any part may be missing.

    Under no heading, a list is of visual cues, and other lines are the description.
    """
    parts: dict[str, list[str]] = {part: [] for part in _HEADINGS}
    current, bare_opening = "", False
    for written in text.splitlines():
        line, bulleted = _bare(written), bool(_LISTED.match(written))
        part, rest = _heading(line, bulleted=bulleted)
        if part == "aside" or (current == "aside" and not line):  # It ends with its own line, or its paragraph.
            if part and not rest:
                current = "aside"
            elif current == "aside":
                current = ""
            continue
        current, line = part or current, rest
        if any(map(str.isalnum, line)) and fold(line).strip(".") not in _NOTHING:
            bare_opening |= not (current or bulleted or any(parts.values()))
            parts[current or ("visual" if bulleted else "description")].append(line)
            current = "" if current == "title" else current
    title, description = parts["title"][:1], parts["title"][1:] + parts["description"]
    if not title and bare_opening and len(description) + len(parts["visual"]) > 1 and _is_a_title(description[0]):
        title, description = description[:1], description[1:]
    return Kit("".join(title), " ".join(description), _cues(parts["visual"]), _cues(parts["audio"]))


def _heading(line: str, *, bulleted: bool) -> tuple[str, str]:
    """Return the part that a line starts, if any, and the rest of the line."""
    headed = _HEADED.fullmatch(_REMARK.sub("", line))
    heading, colon, rest = headed.groups() if headed else ("", "", "")
    words = re.findall(r"[^\W_]+", fold(heading))
    part = _PART.get(" ".join(words))
    if part and (colon or not bulleted):
        return part, _bare(rest)
    if colon != ":" or not words:
        return "", line
    if _EXCLUDING.search(fold(heading)):
        return "excluded", ""
    if rest.strip() and (len(words) > 4 or rest.endswith(".")):  # a sentence that has a colon
        return "", line
    return "audio" if {"audio", "sound", "sounds", "hear", "heard"} & set(words) else "visual", _bare(rest)


def _bare(line: str) -> str:
    return " ".join(_BULLET.sub("", line).replace("**", "").replace("\t", ": ", 1).split()).strip("\"' ")


def _is_a_title(line: str) -> bool:
    return len(line.split()) <= 8 and not line.endswith((".", ","))


def _cues(lines: list[str]) -> tuple[str, ...]:
    cues = (cue.strip(" .\"'") for line in lines for cue in re.split(r"[,;|•()]", line))
    return tuple(dict.fromkeys(cue for cue in cues if any(map(str.isalnum, cue))))
