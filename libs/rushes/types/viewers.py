"""Defines who is looking at the library, as far as that decides which videos exist for them."""

from collections.abc import Iterable
from dataclasses import dataclass

from rushes.types.metadata import Metadata


@dataclass(frozen=True)
class Viewer:
    groups: frozenset[str] = frozenset()  # in lower case. Each caller's own account is one of them.
    now: float = 0.0  # An embargo that ends by this time has lifted.
    sees_all: bool = False  # whatever the embargoes and the restrictions
    sees_deleted: bool = False

    def is_in(self, groups: Iterable[str]) -> bool:
        return not self.groups.isdisjoint(group.casefold() for group in groups)

    def may_know_of(self, metadata: Metadata) -> bool:
        """Return whether a video with this metadata would exist for them. `is_readable` says the same in SQL."""
        is_admitted = not metadata.restrict_to or self.is_in(metadata.restrict_to)
        is_released = metadata.embargo_end <= self.now or self.is_in(metadata.embargo_except)
        return self.sees_all or (is_admitted and is_released)


ADMIN = Viewer(sees_all=True)
STAGES = Viewer(sees_all=True, sees_deleted=True)  # They go on with a deleted video, since it may be restored.
