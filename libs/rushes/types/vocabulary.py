"""Defines an entry of a SKOS vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Text(NamedTuple):
    role: str  # "preferred", "alternative" or "hidden" for a label; "definition", "note" or "broader"
    language: str
    value: str


@dataclass(frozen=True)
class Entry:
    uri: str
    texts: Sequence[Text]

    @property
    def labels(self) -> list[Text]:
        return [text for text in self.texts if text.role in ("preferred", "alternative", "hidden")]
