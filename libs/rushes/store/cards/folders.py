"""Moves about on a card, whose names may have come out in either letter case when it was copied."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from xml.etree import ElementTree

from rushes.errors import BadMediaError
from rushes.store.files import MediaFile

_MAX_METADATA_BYTES = 2**22
_NEAR_CARDS = 4  # on each side, by name, among which a clip that filled its card may go on
_WRAPPERS = ("private", "avchd")  # folders between a card and its format's own


@dataclass(frozen=True)
class Place:
    """A file or a folder on a card."""

    file: MediaFile
    allow: Callable[[str], object]

    @property
    def name(self) -> str:
        return PurePath(self.file.path).name

    @property
    def parent(self) -> "Place":
        return Place(self.file.relative(".."), self.allow)

    @property
    def readable(self) -> MediaFile:
        """Return the file, or raise PermissionDeniedError if it is a link that leads where it may not."""
        self.allow(self.file.uri)
        return self.file

    def at(self, *names: str) -> "Place | None":
        """Return what lies at a path inside this folder, if anything does."""
        place = self
        for name in names:
            if name.casefold() not in place._names:
                return None
            place = place._child(place._names[name.casefold()])
        return place

    def matching(self, pattern: str) -> list["Place"]:
        """Return in order of name what is in this folder and matches a regular expression."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [self._child(name) for name in self._names.values() if matches(name)]

    def data(self) -> bytes:
        """Return a small file's contents. It is read as empty if it cannot be read at all."""
        with suppress(BadMediaError):
            return self.readable.read_at(0, _MAX_METADATA_BYTES)
        return b""

    @cached_property
    def _names(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.file.names() if not name.startswith(".")}

    def _child(self, name: str) -> "Place":
        return Place(self.file.relative(name), self.allow)


def card_of(root: Place) -> tuple[Place, list[str]]:
    """Return the card that a format's own folder, such as CONTENTS, lies on; and the way from the one to the other."""
    way = [root.name]
    while root.parent.name.casefold() in _WRAPPERS:
        root = root.parent
        way.insert(0, root.name)
    return root.parent, way


def on_near_cards(root: Place) -> Iterator[Place]:
    """Yield the same folder on each of the cards that were copied beside this one."""
    card, way = card_of(root)
    cards = card.parent.matching(".*")
    names = [other.name for other in cards]
    if card.name in names:
        own = names.index(card.name)
        near = cards[own + 1 : own + 1 + _NEAR_CARDS] + cards[max(own - _NEAR_CARDS, 0) : own][::-1]
        yield from filter(None, (other.at(*way) for other in near))


class Metadata:
    """A card's XML file. One that is missing or damaged says nothing."""

    def __init__(self, place: Place | None) -> None:
        self._root = None
        with suppress(ElementTree.ParseError, ValueError, LookupError):
            self._root = ElementTree.fromstring(place.data()) if place else None

    def __bool__(self) -> bool:
        return self._root is not None

    def all(self, path: str) -> list[ElementTree.Element]:
        """Return the elements at a path such as "Shoot/StartDate", at any depth and in any namespace."""
        steps = "/".join(f"{{*}}{step}" for step in path.split("/"))
        return [] if self._root is None else self._root.findall(f".//{steps}")

    def text(self, path: str, attribute: str = "") -> str:
        """Return the first such element's text, or one of its attributes."""
        values = (element.get(attribute) if attribute else element.text for element in self.all(path))
        return (next(values, "") or "").strip()
