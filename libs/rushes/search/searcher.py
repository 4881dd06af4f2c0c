"""Takes a search from its request to a page of hits."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.search.backend import Backend
from rushes.search.facets import FacetCounts
from rushes.search.grouping import remaining
from rushes.search.marks import MarkReranker
from rushes.search.narrowing import Narrower
from rushes.search.paging import MAX_HELD_HITS, Cursor, HeldRanking, Page, RankingCache, unseen
from rushes.search.planner import Planner
from rushes.search.query import SearchRequest, Unit
from rushes.search.results import DEFAULT_LIMITS, Limits, Results
from rushes.search.retrievers import ListRetriever
from rushes.search.shaping import ShapedRetriever, Shortlister
from rushes.types.hits import Scored
from rushes.types.search import SearchScope


class Searcher:
    """Answers one request. The cache outlives it, and is shared by all the requests of a process."""

    def __init__(self, backend: Backend, cache: RankingCache, limits: Limits = DEFAULT_LIMITS) -> None:
        self._backend = backend
        self._cache = cache
        self._limits = limits

    def search(
        self,
        request: SearchRequest,
        scope: SearchScope,
        size: int,
        cursor: Cursor | None = None,
        facets_under: str | None = None,
    ) -> Page:
        """Return the page of `size` hits that follows a cursor, which must come from the same request.

        For a first page with facets, `facets_under` is the folder of the search's filter, or "" if it has none.
        """
        cursor = cursor or Cursor()
        if cursor.position and not cursor.shown:  # The token of an earlier release has only a position.
            cursor = self.search(request, scope, cursor.position).next
            if cursor is None:
                return Page([], (), None)
        held = self._cache.get(scope.caller, cursor.search_id)
        window = held and held.window(cursor, size)
        if held and window and self._still_serve(window, scope):
            return held.page(window, cursor, size)
        ranking, facets = self._rank(request, scope, cursor, size, facets_under)
        page = ranking.page(ranking.hits[: size + 1], cursor, size)
        if page.next:
            self._cache.put(scope.caller, cursor.search_id, ranking)
        return replace(page, facets=facets)

    def _still_serve(self, hits: Sequence[Scored], scope: SearchScope) -> bool:
        """Return whether no hit's video has been deleted or indexed again, or has left the scope."""
        run_ids = {record.run_id for _, record in hits}
        return self._backend.catalog.serving(run_ids, scope) == run_ids

    def _rank(
        self, request: SearchRequest, scope: SearchScope, cursor: Cursor, size: int, facets_under: str | None
    ) -> tuple[HeldRanking, FacetCounts | None]:
        """Search, and return the best hits that have not been shown. They are more than `size` unless no more exist."""
        narrower = Narrower(self._backend, request.named, request.tags, scope)
        scope = narrower.scope
        planner = Planner(self._backend, request, scope)
        retriever = planner.retriever()
        shortlister = Shortlister(planner.shaper)
        if request.marks:
            reranker = MarkReranker(self._backend, request.marks, shortlister, planner.shots)
            retriever = planner.framed(reranker.rerank(retriever, scope))  # A marked shot may not pass them.
        shaped = ShapedRetriever(retriever, planner.shaper)
        results = Results(self._backend, request, shaped, narrower, self._limits)
        facets = None if facets_under is None else results.facets(facets_under)

        count = cursor.position + size + 1
        if isinstance(retriever, ListRetriever) and request.unit is not Unit.SCENE:
            count += MAX_HELD_HITS // 4  # These hits were dear to find, and cost next to nothing to rank.
        elif cursor.position:
            count += min(count, MAX_HELD_HITS)  # Most people read one page, but one who reads two will read on.
        while True:
            all_groups, is_complete = results.first(count)
            groups = remaining(all_groups, lambda hits: unseen(hits, cursor.shown, request.unit))
            if len(groups) > size or len(all_groups) < count:
                break
            count *= 2  # An editor's cuts can make several hits of one that was shown.

        end = max(MAX_HELD_HITS, size + 1)
        ranking = HeldRanking(
            hits=[group[0] for group in groups[:end]],
            other_uses={record: uses for (_, record), *uses in groups[:end] if uses},
            is_complete=is_complete and len(groups) <= end,
            unit=request.unit,
            shown=cursor.shown,
            tags=shaped.tags,
            warnings=tuple(dict.fromkeys([*shaped.warnings, *shortlister.warnings, *results.warnings])),
        )
        return ranking, facets
