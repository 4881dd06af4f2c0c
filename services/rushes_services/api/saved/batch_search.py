"""Runs one saved search over a batch of videos."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.errors import UnavailableError
from rushes.search.paging import RankingCache
from rushes.search.query import SearchRequest, Unit
from rushes.search.searcher import Searcher
from rushes.store.catalog.search_checks import ChangedVideo
from rushes.types.hits import NearMiss, Scored
from rushes.types.search import SearchScope
from rushes.v1 import search_pb2 as pb
from rushes_services.api import requests
from rushes_services.api.saved import novelty
from rushes_services.api.saved.requests import plain
from rushes_services.api.scopes import scope_for
from rushes_services.api.search.backend import backend_for
from rushes_services.api.search.coverage import coverage_warnings
from rushes_services.api.search.framing import framing_filter
from rushes_services.api.search.requests import has_names, has_subject, search_request
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.facets import update_facets
from rushes_services.wire import hits

MAX_HITS = 400  # of one search; this is fewer than marks or logic take into account

_SAMPLED_RUNS, _SAMPLED_KEYFRAMES = 300, 10_000
_SEARCHED_IN_PART = (
    "Some new videos could be searched only in part: a stage had failed or was blocked, or they have another model. "
    "They are checked again once that is mended."
)


class BatchSearch:
    """Finds a request's true matches in some videos, as the current caller. `warnings` grows as it does so."""

    def __init__(self, app: AppContext, message: pb.SearchRequest, max_hits: int = MAX_HITS) -> None:
        self._app = app
        self._max_hits = max_hits
        self._caller = app.caller_scope()
        self._wanted = requests.video_filter(app, message.filter)
        self._framing = framing_filter(message)
        self._reads_facets = has_names(message) or bool(message.filter.languages)
        self._request: SearchRequest | None = None  # None for a search by a filter alone
        self.warnings: list[str] = []
        if has_subject(message):
            self._request, self.warnings = search_request(app, plain(message))
        self.unit = self._request.unit if self._request else Unit.VIDEO

    def hits(self, videos: Sequence[ChangedVideo]) -> list[Scored]:
        """Return the hits in those of the videos that the caller may read."""
        if not videos:
            return []
        if self._reads_facets:
            update_facets(self._app, self._app.stop.is_set)
        # The filter is applied to the batch alone, so its cost does not grow with the library.
        batch = self._caller.within([video.run_id for video in videos])
        scope = scope_for(self._app, self._wanted, self.unit, within=batch)
        scope = scope.within(self._app.catalog.searchable.serving_runs(scope))
        if not scope.runs:
            return []
        if self._request is None:
            passing = self._app.catalog.searchable.videos([video.id for video in videos], scope)
            usable = (video for video in passing if scope.use is None or video.metadata.rights.allows(scope.use))
            return [(1.0, hits.whole_video_record(video)) for video in usable if video.serving]
        self._require_indexed(scope)
        if coverage_warnings(self._app, scope):
            self.warnings.append(_SEARCHED_IN_PART)
        starts = {video.run_id: novelty.search_from(video) for video in videos if self.unit is not Unit.VIDEO}
        since = {run_id: start for run_id, start in starts.items() if start}
        searched = replace(scope, framing=self._framing, since=since)
        return self._search(self._request, searched, sorted(scope.runs))

    def _search(self, request: SearchRequest, scope: SearchScope, run_ids: Sequence[str]) -> list[Scored]:
        """Search some runs. If their hits fill the page, search each half, so that no video crowds out another."""
        searched = replace(scope, runs=frozenset([*run_ids, *self._background(request)]))
        searcher = Searcher(backend_for(self._app), RankingCache())
        page = searcher.search(request, searched, self._max_hits)
        if page.next and len(run_ids) > 1:
            middle = len(run_ids) // 2
            return self._search(request, scope, run_ids[:middle]) + self._search(request, scope, run_ids[middle:])
        self.warnings += page.warnings
        found = list(page.hits)
        while page.next and not isinstance(found[-1][1], NearMiss):
            page = searcher.search(request, searched, self._max_hits, page.next)
            found += page.hits
        return [(score, hit) for score, hit in found if hit.run_id in run_ids and not isinstance(hit, NearMiss)]

    def _background(self, request: SearchRequest) -> list[str]:
        """Return other runs to search as well.

        Marks are learnt against a sample of what is searched. A video that was all of the wanted thing would, if it
        were searched alone, be its own counter-example.
        """
        if not request.marks:
            return []
        model = self._app.settings.model
        return self._app.catalog.searchable.sample(model, self._caller, _SAMPLED_RUNS, _SAMPLED_KEYFRAMES)

    def _require_indexed(self, scope: SearchScope) -> None:
        """Refuse to search an index that has lost these videos, since it would find nothing in them."""
        expected = self._app.catalog.searchable.has_keyframes(self._app.settings.model, scope)
        if expected and (self._app.bookmarks.is_filling() or not self._app.index.count(scope.runs)):
            raise UnavailableError("The search index lacks the new videos. It is being built again.")
