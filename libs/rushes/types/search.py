"""Describes what a search asks of an index: where it may look, and for which vector."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self, TypeVar

from rushes.types.arrays import Vectors
from rushes.types.framing import ANY_FRAMING, FramingFilter
from rushes.types.hits import KeyframeRecord
from rushes.types.rights import Use
from rushes.types.viewers import STAGES, Viewer

T = TypeVar("T")


@dataclass(frozen=True)
class SearchScope:
    """Says where one call may look. Every read of a video applies it, and does so before any limit."""

    runs: Collection[str] | None = None  # any number of runs that serve; None is for all
    min_length: float | None = None  # of a hit, in seconds
    max_length: float | None = None
    excluded_run: str = ""
    recut: Collection[str] = ()  # runs whose shots pass at any length, since editors have given them other lengths
    caller: str = ""  # What is kept from one call is shown only to the same caller.
    viewer: Viewer = STAGES  # The catalog applies it to every row, so it holds for a video that has only just come.
    use: Use | None = None  # which a hit's rights must allow
    framing: FramingFilter = ANY_FRAMING  # The index applies it to keyframes, and search/framing.py to other hits.
    since: Mapping[str, float] = field(default_factory=dict)  # by run: a time before which the index need not look

    @property
    def bounds_length(self) -> bool:
        return self.min_length is not None or self.max_length is not None

    def unfiltered(self) -> Self:
        """Return all that the same caller may read. A video that a request names need not pass its filters."""
        return type(self)(caller=self.caller, viewer=self.viewer)

    def with_deleted(self) -> Self:
        """Return the scope with the videos that the caller could read until they were deleted."""
        return replace(self, viewer=replace(self.viewer, sees_deleted=True))

    def at_any_length(self) -> Self:
        """Return the scope without its bounds on length."""
        return replace(self, min_length=None, max_length=None, recut=())

    def within(self, runs: Collection[str]) -> Self:
        """Return the scope with only these of its runs."""
        return replace(self, runs=frozenset(filter(self.has_run, runs)))

    def has_run(self, run_id: str) -> bool:
        """Return whether a run passes the filters. Only the catalog knows whether the viewer may see it."""
        return run_id != self.excluded_run and (self.runs is None or run_id in self.runs)

    def fits(self, hit: KeyframeRecord) -> bool:
        """Return whether a hit with its final range is of a length that passes."""
        length = round(hit.end - hit.start, 6)
        return (self.min_length or 0) <= length and (self.max_length is None or length <= self.max_length)

    def admits(self, record: KeyframeRecord) -> bool:
        """Return whether a retriever may give a record, whose range an editor's cuts may yet change."""
        return (self.fits(record) or record.run_id in self.recut) and self.has_run(record.run_id)


WHOLE_LIBRARY = SearchScope()  # for work that is done for no caller


def best_kept(
    search: Callable[[int], Sequence[T]], keep: Callable[[Sequence[T]], list[T]], limit: int, share: float = 1
) -> list[T]:
    """Return the best `limit` results that `keep` lets through, searching deeper until there are so many or no more.

    `search` returns its best results up to a number, and fewer only if it has no others. `share` is how many of them
    are expected to be kept.
    """
    depth = limit if share == 1 else round(1.5 * limit / share)
    while True:
        results = search(depth)
        kept = keep(results)
        if len(kept) >= limit or len(results) < depth:
            return kept[:limit]
        depth *= 4


class View(StrEnum):
    """Says which of a keyframe's two vectors is searched: its own, or its blend with those around it."""

    ALONE = "alone"
    IN_CONTEXT = "in_context"


@dataclass(frozen=True)
class Probe:
    """Holds a vector to search for. A score is its similarity, less a multiple of the background similarity."""

    vector: Vectors
    view: View
    background_weight: float  # 1 makes the score a margin, and 0 plain similarity
