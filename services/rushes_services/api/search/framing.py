"""Reads a search's framing filter from its message, and the shots' labels from the index."""

from collections.abc import Collection, Mapping, Sequence

from rushes.errors import InvalidArgumentError
from rushes.search.retrievers import best_first
from rushes.store.index.keyframes import Index
from rushes.types.framing import MOVEMENT_CHOICES, SIZE_CHOICES, FramingFilter, Label, Labels
from rushes.types.hits import Scored
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope
from rushes.v1 import search_pb2 as pb
from rushes_services.api.search.catalog import StoredCatalog

_MAX_COUNTED_KEYFRAMES = 20_000  # that have not been looked at


def framing_filter(message: pb.SearchRequest) -> FramingFilter:
    """Return the filter that a message asks for: any of its sizes, with any of its movements."""
    sizes = _labels(message.shot_sizes, SIZE_CHOICES, "shot size")
    movements = _labels(message.movements, MOVEMENT_CHOICES, "camera movement")
    return FramingFilter(tuple(filter(None, (sizes, movements))))


def _labels(names: Sequence[str], choices: Mapping[str, Labels], called: str) -> Labels:
    labels: set[Label] = set()
    for name in set(names):
        choice = "-".join(name.lower().split())
        if choice not in choices:
            raise InvalidArgumentError(f"{name[:40]!r} is not a {called}. Choose from {', '.join(choices)}.")
        labels |= choices[choice]
    return frozenset(labels)


class StoredFraming:
    """Implements `rushes.search.backend.FramingIndex` for one request."""

    def __init__(self, indexes: Sequence[Index], catalog: StoredCatalog) -> None:
        self._tables = [index.framing for index in indexes]  # one for each encoder that is in use
        self._catalog = catalog

    def surest(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        hits: list[Scored] = []
        for table in self._tables:
            hits += self._catalog.best_serving(table.best, scope, limit, lambda hit: hit[1].run_id)
        return best_first(hits)[:limit]

    def passing_shots(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, Sequence[TimeRange]]:
        in_scope = list(filter(scope.has_run, run_ids))
        return {run: shots for table in self._tables for run, shots in table.shots(in_scope, scope.framing).items()}

    def not_looked_at(self, labels: Labels, scope: SearchScope) -> tuple[str, ...]:
        by_table = [table.runs_not_looked_at(labels, scope, _MAX_COUNTED_KEYFRAMES) for table in self._tables]
        are_all = all(is_whole for _, is_whole in by_table)
        count = sum(len(self._catalog.serving(run_ids, scope)) for run_ids, _ in by_table)
        if not count:
            return ()
        return (
            f"{count:,}{'' if are_all else ' or more'} of the videos have not been looked at for shot size or camera "
            "movement, so none of their shots can pass. Reindex them with the full profile.",
        )
