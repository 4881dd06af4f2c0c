"""Takes a search from its request to a page of hits."""

from collections.abc import Sequence

from rushes.search.backend import Backend
from rushes.search.marks import MarkReranker
from rushes.search.paging import MAX_HELD_HITS, Cursor, HeldRanking, Page, RankingCache, unseen
from rushes.search.planner import Planner
from rushes.search.query import SearchRequest, Unit
from rushes.search.ranking import rank
from rushes.search.retrievers import ListRetriever
from rushes.search.shaping import ShapedRetriever, Shortlister
from rushes.types.hits import Scored
from rushes.types.search import SearchScope


class Searcher:
    """Answers one request. The cache outlives it, and is shared by all the requests of a process."""

    def __init__(self, backend: Backend, cache: RankingCache) -> None:
        self._backend = backend
        self._cache = cache

    def search(self, request: SearchRequest, scope: SearchScope, size: int, cursor: Cursor | None = None) -> Page:
        """Return the page of `size` hits that follows a cursor, which must come from the same request."""
        cursor = cursor or Cursor()
        if cursor.position and not cursor.shown:  # The token of an earlier release has only a position.
            cursor = self.search(request, scope, cursor.position).next
            if cursor is None:
                return Page([], (), None)
        held = self._cache.get(scope.caller, cursor.search_id)
        window = held and held.window(cursor, size)
        if held and window and self._still_serve(window, scope):
            return held.page(window, cursor, size)
        ranking = self._rank(request, scope, cursor, size)
        page = ranking.page(ranking.hits[: size + 1], cursor, size)
        if page.next:
            self._cache.put(scope.caller, cursor.search_id, ranking)
        return page

    def _still_serve(self, hits: Sequence[Scored], scope: SearchScope) -> bool:
        """Return whether no hit's video has been deleted or indexed again, or has left the scope."""
        run_ids = {record.run_id for _, record in hits}
        return self._backend.catalog.serving(run_ids, scope) == run_ids

    def _rank(self, request: SearchRequest, scope: SearchScope, cursor: Cursor, size: int) -> HeldRanking:
        """Search, and return the best hits that have not been shown. They are more than `size` unless no more exist."""
        planner = Planner(self._backend, request, scope)
        retriever = planner.retriever()
        shortlister = Shortlister(planner.shaper)
        if request.marks:
            retriever = MarkReranker(self._backend, request.marks, shortlister, planner.shots).rerank(retriever, scope)
        shaped = ShapedRetriever(retriever, planner.shaper)

        count = cursor.position + size + 1
        if isinstance(retriever, ListRetriever) and request.unit is not Unit.SCENE:
            count += MAX_HELD_HITS // 4  # These hits were dear to find, and cost next to nothing to rank.
        elif cursor.position:
            count += min(count, MAX_HELD_HITS)  # Most people read one page, but one who reads two will read on.
        while True:
            ranking = rank(shaped, request.unit, scope, count, near_misses=request.rank_all)
            hits = list(unseen(ranking.hits, cursor.shown, request.unit))
            if len(hits) > size or len(ranking.hits) < count:
                break
            count *= 2  # An editor's cuts can make several hits of one that was shown.

        end = max(MAX_HELD_HITS, size + 1)
        return HeldRanking(
            hits=hits[:end],
            is_complete=ranking.is_complete and len(hits) <= end,
            unit=request.unit,
            shown=cursor.shown,
            tags=shaped.tags,
            warnings=tuple(dict.fromkeys([*shaped.warnings, *shortlister.warnings])),
        )
