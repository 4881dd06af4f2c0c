"""An event kit: the words that describe an event, and the ways in which people type one."""

import re
from dataclasses import dataclass

from rushes.text import fold

_HEADINGS = {
    "title": "title, name, event, event name, event title",
    "description": "description, event description, definition, explication, explanation, summary, about, details",
    "visual": "visual, visuals, visual cue, visual cues, visual evidence, video cues, cues, seen, what you see, "
    "look for, evidence, evidential description, scene, scenes, setting, place, places, object, objects, people, "
    "objects people, objects and people, activity, activities, action, actions",
    "audio": "audio, audio cue, audio cues, audio evidence, sound, sounds, sound cues, heard, "
    "what you hear, listen for",
    "passed over": "not, exclude, excludes, exclusions, does not include, note, notes, author, date, id, event id",
}
_PART = {heading: part for part, headings in _HEADINGS.items() for heading in headings.split(", ")}
_BULLET = re.compile(r"^(?:[\s#>*_•·◦▪‣●○■\uf0b7+=\-\u2013\u2014]|\(?(?:\d{1,2}|[a-z])[.)]\s)+", re.IGNORECASE)
_LISTED = re.compile(r"\s*(?:[•·◦▪‣●○■\uf0b7+\-\u2013\u2014]|\*\s|\(?\d{1,2}[.)]\s)")
_NOTHING = ("none", "n/a", "tbc", "tbd")
_HEADED = re.compile(r"(.{1,40}?)([:=\t\uff1a]|\s[-\u2013\u2014]\s|$)(.*)")


@dataclass(frozen=True)
class Kit:
    title: str = ""
    description: str = ""
    visual: tuple[str, ...] = ()  # cues, such as "bike", "ramp" and "jumping"
    audio: tuple[str, ...] = ()

    def prompts(self) -> list[str]:
        """The texts whose mean is its embedding. Pictures know nothing of sound."""
        cues = ", ".join((self.title, *self.visual)) if self.visual else ""
        return [text for text in (self.title, self.description, cues) if text]


def parse_kit(text: str) -> Kit:
    """Any part may be missing. Under no heading, a list is of visual cues, and other lines are the description."""
    parts: dict[str, list[str]] = {part: [] for part in _HEADINGS}
    current = ""
    for written in text.splitlines():
        line, bulleted = _bare(written), bool(_LISTED.match(written))
        heading, colon, rest = headed.groups() if (headed := _HEADED.fullmatch(line)) else ("", "", "")
        part = _PART.get(" ".join(re.findall(r"[^\W_]+", fold(heading))))
        if part and (colon or not bulleted):
            current, line = part, _bare(rest)
        elif colon == ":" and current != "title" and len(heading.split()) <= 3 and not rest.endswith("."):
            current, line = "visual", _bare(rest)  # under a heading of their own
        if any(map(str.isalnum, line)) and fold(line).strip(".") not in _NOTHING:
            parts[current or ("visual" if bulleted else "description")].append(line)
            current = "" if current == "title" else current
    title, description = parts["title"][:1], parts["title"][1:] + parts["description"]
    if not title and len(description) + len(parts["visual"]) > 1 and description and _is_a_title(description[0], text):
        title, description = description[:1], description[1:]
    return Kit("".join(title), " ".join(description), _cues(parts["visual"]), _cues(parts["audio"]))


def _bare(line: str) -> str:
    return " ".join(_BULLET.sub("", line).replace("**", "").replace("\t", ": ", 1).split()).strip("\"' ")


def _is_a_title(line: str, text: str) -> bool:
    first = next(filter(None, map(_bare, text.splitlines())))
    return line == first and len(line.split()) <= 8 and not line.endswith((".", ","))


def _cues(lines: list[str]) -> tuple[str, ...]:
    cues = (cue.strip(" .\"'") for line in lines for cue in re.split(r"[,;|•()]", line))
    return tuple(dict.fromkeys(cue for cue in cues if any(map(str.isalnum, cue))))
