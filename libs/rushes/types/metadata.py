"""Defines what a broadcaster knows about a video."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from rushes.types.dates import PartialDate
from rushes.types.stored import stored

DESCRIPTION, REEL = "Description", "Reel"  # fields that cards, catalogues and exports have in common


@stored("title house_id transmission_date fields")
@dataclass(frozen=True)
class Metadata:
    title: str = ""
    house_id: str = ""
    transmission_date: PartialDate | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def texts(self) -> list[tuple[str, str]]:
        """Return each text that a search looks in, with its name."""
        return [("title", self.title), ("house id", self.house_id), *self.fields.items()]

    def value_of(self, name: str) -> str:
        """Return the value of the field with this name in any letter case, or nothing."""
        return next((value for own, value in self.fields.items() if own.casefold() == name.casefold()), "")

    def overlaid(self, other: Self) -> Self:
        """Return this metadata with every value that `other` sets laid over it. A field keeps its own letter case."""
        own_names = {name.casefold(): name for name in self.fields}
        given = {own_names.get(name.casefold(), name): value for name, value in other.fields.items()}
        return replace(
            self,
            title=other.title or self.title,
            house_id=other.house_id or self.house_id,
            transmission_date=other.transmission_date or self.transmission_date,
            fields={**self.fields, **given},
        )


@dataclass(frozen=True)
class CatalogueRow:
    """One row of an archive's catalogue."""

    place: str  # in its table
    metadata: Metadata
    file: str = ""
    shares_house_id: bool = False  # Other rows have its house id, with other files.
    is_repeat: bool = False  # An earlier row says exactly the same.
