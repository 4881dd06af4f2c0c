"""What a look-up finds, in a form that is safe to show and to keep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser

LONGEST = 2000  # characters
_LONGEST_TITLE = 1000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BREAKS = ("br", "p", "div", "li", "dd", "dt", "td", "th")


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
        return Result(
            line(self.source),
            line(self.title, _LONGEST_TITLE),
            line(self.description),
            address(self.uri, "http://", "https://", "urn:"),
            address(self.picture, "http://", "https://"),
            line(self.credit),
            tuple((key, shown) for key, value in self.facts if (shown := line(value))),
            line(self.warning),
        )


def line(text: str, longest: int = LONGEST) -> str:
    text = " ".join(_CONTROLS.sub(" ", text).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def address(text: str, *starts: str) -> str:
    """It is nothing if it starts otherwise, or is too long: half an address names something else."""
    return text if text.lower().startswith(starts) and len(text) <= LONGEST and not _CONTROLS.search(text) else ""


def listed(texts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))


def plain(html: str) -> str:
    """The words that a browser would show."""
    reader = _Words()
    reader.feed(html[: 10 * LONGEST].replace("<![", "<!"))  # The parser raises on a section that it does not know.
    reader.close()
    return line("".join(reader.words))


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._hidden: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        unseen = tag in ("div", "span") and re.search(r"display:\s*none", dict(attrs).get("style") or "")
        if unseen or tag in ("script", "style", *self._hidden[-1:]):
            self._hidden.append(tag)
        if tag in _BREAKS:
            self.words.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._hidden[-1:] == [tag]:
            self._hidden.pop()
        if tag in _BREAKS:
            self.words.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.words.append(data)
