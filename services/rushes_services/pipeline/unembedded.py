"""Counts the videos whose words cannot be searched by meaning until they are indexed again."""

from collections.abc import Callable

from rushes.store.catalog import Catalog
from rushes.types.search import SearchScope
from rushes_services.pipeline.stages import MEANING

_RECHECK_SECONDS = 600  # Finding them reads every run, which is too slow for each search of a large library.
_FEW = 1000  # videos. So many are checked afresh for each search, so that the last reindex ends the warning at once.


class Unembedded:
    """Remembers the runs that an earlier release or another passage model made. No new run is one of them."""

    def __init__(self, catalog: Catalog, passage_model: str, clock: Callable[[], float]) -> None:
        self._catalog = catalog
        self._model = passage_model
        self._clock = clock
        self._runs: set[str] = set()
        self._due = 0.0

    def count(self, scope: SearchScope) -> int:
        if self._model == "none":
            return 0
        if self._clock() >= self._due:
            self._runs = self._catalog.searchable.not_embedded_by(self._model)
            self._due = self._clock() + _RECHECK_SECONDS
        in_scope = set(filter(scope.has_run, self._runs))
        if in_scope and (len(in_scope) <= _FEW or not scope.viewer.sees_all):
            in_scope = self._catalog.videos.still_serving(list(in_scope), scope)
        # A result that stands in for a stopped stage is of other words, or by another model.
        return len(in_scope | self._catalog.searchable.lacking_results([MEANING.name], scope, _FEW, provisional=True))
