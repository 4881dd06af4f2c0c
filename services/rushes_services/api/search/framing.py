"""Reads a search's framing filter from its message, and the shots' labels from the index."""

from collections.abc import Collection, Mapping, Sequence

from rushes.errors import InvalidArgumentError
from rushes.types.framing import MOVEMENT_CHOICES, SIZE_CHOICES, FramingFilter, Label, Labels
from rushes.types.hits import Scored
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope
from rushes.v1 import search_pb2 as pb
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.pipeline.context import AppContext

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

    def __init__(self, app: AppContext, catalog: StoredCatalog) -> None:
        self._columns = app.index.framing
        self._catalog = catalog

    def surest(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._catalog.best_serving(self._columns.best, scope, limit, lambda hit: hit[1].run_id)

    def passing_shots(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, Sequence[TimeRange]]:
        return self._columns.shots(list(filter(scope.has_run, run_ids)), scope.framing)

    def not_looked_at(self, labels: Labels, scope: SearchScope) -> tuple[str, ...]:
        run_ids, are_all = self._columns.runs_not_looked_at(labels, scope, _MAX_COUNTED_KEYFRAMES)
        count = len(self._catalog.serving(run_ids, scope))
        if not count:
            return ()
        return (
            f"{count:,}{'' if are_all else ' or more'} of the videos have not been looked at for shot size or camera "
            "movement, so none of their shots can pass. Reindex them with the full profile.",
        )
