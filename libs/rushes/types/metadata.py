"""Defines what a broadcaster knows about a video."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from rushes.types.dates import PartialDate
from rushes.types.rights import Rights
from rushes.types.stored import stored

DESCRIPTION, REEL = "Description", "Reel"  # fields that cards, catalogues and exports have in common


@stored("title house_id transmission_date fields embargo_until embargo_except restrict_to rights")
@dataclass(frozen=True)
class Metadata:
    title: str = ""
    house_id: str = ""
    transmission_date: PartialDate | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    embargo_until: str = ""  # in UTC, such as 2027-03-01T18:00:00Z
    embargo_except: tuple[str, ...] = ()  # the groups that may know of it meanwhile
    restrict_to: tuple[str, ...] = ()  # the only groups that may know of it
    rights: Rights = field(default_factory=Rights)

    @property
    def embargo_end(self) -> float:
        """Return when its embargo lifts, in seconds since 1970, or 0 if it has none."""
        return datetime.fromisoformat(self.embargo_until).timestamp() if self.embargo_until else 0

    @property
    def restriction(self) -> tuple[str, tuple[str, ...], tuple[str, ...]] | None:
        """Return all that decides who may know of the video, or None if anybody may."""
        is_open = not (self.embargo_until or self.restrict_to)
        return None if is_open else (self.embargo_until, self.embargo_except, self.restrict_to)

    @property
    def controls(self) -> Self:
        """Return only its embargo, its restriction and its rights."""
        return replace(self, title="", house_id="", transmission_date=None, fields={})

    def held_back_by(self, other: Self) -> Self:
        """Return it with the other's embargo if that ends later, and with the other's restriction if it has none."""
        later = other if other.embargo_end > self.embargo_end else self
        embargoed = replace(self, embargo_until=later.embargo_until, embargo_except=later.embargo_except)
        return replace(embargoed, restrict_to=self.restrict_to or other.restrict_to)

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
            embargo_until=other.embargo_until or self.embargo_until,
            embargo_except=other.embargo_except or self.embargo_except,
            restrict_to=other.restrict_to or self.restrict_to,
            rights=self.rights.overlaid(other.rights) if other.rights else self.rights,
        )


@dataclass(frozen=True)
class CatalogueRow:
    """One row of an archive's catalogue."""

    place: str  # in its table
    metadata: Metadata
    file: str = ""
    shares_house_id: bool = False  # Other rows have its house id, with other files.
    is_repeat: bool = False  # An earlier row says exactly the same.
