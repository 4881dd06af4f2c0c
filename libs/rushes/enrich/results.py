"""Defines what a look-up finds, in a form that is safe to show and to keep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser

from rushes.types.vocabulary import Entry

MAX_LENGTH = 2000  # characters
_MAX_TITLE_LENGTH = 1000
_MAX_TEXTS = 10  # of one role in an entry
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BLOCK_TAGS = ("br", "p", "div", "li", "dd", "dt", "td", "th")


@dataclass(frozen=True)
class Result:
    source: str
    title: str
    description: str = ""
    uri: str = ""
    picture: str = ""
    credit: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    warning: str = ""  # why its facts or its picture could not be fetched

    def tidied(self) -> "Result":
        """Return the result with each text on one line of bounded length, and without any unsafe address."""
        facts = [(key, line(value)) for key, value in self.facts]
        return Result(
            line(self.source),
            line(self.title, _MAX_TITLE_LENGTH),
            line(self.description),
            address(self.uri, "http://", "https://", "urn:"),
            address(self.picture, "http://", "https://"),
            line(self.credit),
            tuple((key, value) for key, value in facts if value),
            line(self.warning),
        )


def entry_result(entry: Entry, source: str, language: str) -> Result:
    """Return a vocabulary's entry as a result, in the nearest language that it has."""
    title, *others = _texts(entry, language, "preferred") + _texts(entry, language, "alternative")
    about = _texts(entry, language, "definition") or _texts(entry, language, "note")
    facts = ("Also called", listed(others)), ("Broader", listed(_texts(entry, language, "broader")))
    return Result(source, title, " ".join(about), entry.uri, facts=facts).tidied()


def _texts(entry: Entry, language: str, role: str) -> list[str]:
    """Return an entry's texts of one role, in the nearest language that has any."""
    texts = [text for text in entry.texts if text.role == role]
    wanted = [language.partition("-")[0], "", "en"]

    def distance(tag: str) -> tuple[int, bool, str]:
        main = tag.partition("-")[0]
        return wanted.index(main) if main in wanted else len(wanted), tag != language.lower(), tag

    nearest = min((text.language for text in texts), key=distance, default="")
    return [text.value for text in texts if text.language == nearest][:_MAX_TEXTS]


def line(text: str, max_length: int = MAX_LENGTH) -> str:
    """Return the text on one line with single spaces, cut short with an ellipsis if it is too long."""
    text = " ".join(_CONTROLS.sub(" ", text).split())
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def address(text: str, *schemes: str) -> str:
    """Return the address, or "" if it has another scheme or is too long. Half an address names something else."""
    return text if text.lower().startswith(schemes) and len(text) <= MAX_LENGTH and not _CONTROLS.search(text) else ""


def listed(texts: Iterable[str]) -> str:
    """Join the distinct texts with commas."""
    return ", ".join(dict.fromkeys(filter(None, texts)))


def plain(html: str) -> str:
    """Return the words that a browser would show."""
    reader = _VisibleText()
    reader.feed(html[: 10 * MAX_LENGTH].replace("<![", "<!"))  # The parser raises on a section that it does not know.
    reader.close()
    return line("".join(reader.words))


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._hidden: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        unseen = tag in ("div", "span") and re.search(r"display:\s*none", dict(attrs).get("style") or "")
        if unseen or tag in ("script", "style", *self._hidden[-1:]):
            self._hidden.append(tag)
        if tag in _BLOCK_TAGS:
            self.words.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._hidden[-1:] == [tag]:
            self._hidden.pop()
        if tag in _BLOCK_TAGS:
            self.words.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.words.append(data)
