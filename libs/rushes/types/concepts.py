"""Defines a concept that pictures are tagged with, and its score in one of them."""

from dataclasses import dataclass

from rushes.types.stored import stored


@stored("name group synonyms description broad")
@dataclass(frozen=True)
class Concept:
    name: str
    group: str = ""
    synonyms: tuple[str, ...] = ()
    description: str = ""
    broad: bool = False  # in many pictures, and the subject of few

    @property
    def prompt(self) -> str:
        """Return the text that the encoder looks for."""
        return self.description or self.name


@stored("name score")
@dataclass(frozen=True)
class ConceptScore:
    name: str
    score: float
