"""What a search asks of an index: where it may look, and for which vector."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self, TypeVar

from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord

T = TypeVar("T")


@dataclass(frozen=True)
class SearchScope:
    """Which rows a search may return. Every source of hits applies it before its limit."""

    runs: Collection[str] | None = None  # any number of them; None is for all
    min_length: float | None = None  # seconds
    max_length: float | None = None
    excluded_run: str = ""
    recut: Collection[str] = ()  # runs whose shots pass at any length, since editors have given them other lengths
    # The index also holds rows of runs that do not serve yet, or any more. This picks the others from some runs.
    serving: Callable[[Collection[str]], Collection[str]] | None = field(default=None, compare=False)

    @property
    def bounds_length(self) -> bool:
        return self.min_length is not None or self.max_length is not None

    def at_any_length(self) -> Self:
        return replace(self, min_length=None, max_length=None, recut=())

    def within(self, runs: Collection[str]) -> Self:
        """Return the scope with only these of its runs."""
        return replace(self, runs=frozenset(filter(self.has_run, runs)))

    def has_run(self, run_id: str) -> bool:
        return run_id != self.excluded_run and (self.runs is None or run_id in self.runs)

    def admits(self, entry: KeyframeRecord) -> bool:
        length = round(entry.end - entry.start, 6)
        fits = (self.min_length or 0) <= length and (self.max_length is None or length <= self.max_length)
        return (fits or entry.run_id in self.recut) and self.has_run(entry.run_id)

    def best_serving(self, search: Callable[[int], Sequence[T]], run_of: Callable[[T], str], limit: int) -> list[T]:
        """Return the best `limit` results of a search of the index, without those of runs that do not serve."""

        def served(results: Sequence[T]) -> list[T]:
            run_ids = set(map(run_of, results))
            serving = self.serving(run_ids) if self.serving else run_ids
            return [result for result in results if run_of(result) in serving]

        return best_kept(search, served, limit)


def best_kept(search: Callable[[int], Sequence[T]], keep: Callable[[Sequence[T]], list[T]], limit: int) -> list[T]:
    """Return the best `limit` results that `keep` lets through, searching deeper until there are so many or no more.

    `search` returns its best results up to a number, and fewer only if it has no others.
    """
    depth = limit
    while True:
        results = search(depth)
        kept = keep(results)
        if len(kept) >= limit or len(results) < depth:
            return kept[:limit]
        depth *= 4


class View(StrEnum):
    ALONE = "alone"
    IN_CONTEXT = "in_context"


@dataclass(frozen=True)
class Probe:
    vector: Vectors
    view: View
    background_weight: float  # 1 makes the score a margin, and 0 plain similarity
