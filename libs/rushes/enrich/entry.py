"""An entry of a vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rushes.enrich.results import Result, listed

_MOST_SHOWN = 10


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

    def result(self, source: str, language: str) -> Result:
        title, *others = self._in(language, "preferred") + self._in(language, "alternative")
        about = self._in(language, "definition") or self._in(language, "note")
        facts = ("Also called", listed(others)), ("Broader", listed(self._in(language, "broader")))
        return Result(source, title, " ".join(about), self.uri, facts=facts).tidied()

    def _in(self, language: str, role: str) -> list[str]:
        """In the nearest language that there is."""
        texts = [text for text in self.texts if text.role == role]
        wanted = [language.partition("-")[0], "", "en"]

        def distance(tag: str) -> tuple[int, bool, str]:
            main = tag.partition("-")[0]
            return wanted.index(main) if main in wanted else len(wanted), tag != language.lower(), tag

        nearest = min((text.language for text in texts), key=distance, default="")
        return [text.value for text in texts if text.language == nearest][:_MOST_SHOWN]
