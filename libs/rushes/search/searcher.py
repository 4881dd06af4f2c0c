"""A search, from request to page."""

from rushes.search.backend import Backend
from rushes.search.marks import MarkReranker
from rushes.search.paging import MAX_HELD_HITS, Cursor, HeldRanking, Page, RankingCache
from rushes.search.planner import Planner
from rushes.search.query import SearchRequest, Unit
from rushes.search.ranking import rank
from rushes.search.retrievers import ListRetriever
from rushes.search.scoring import Threshold
from rushes.search.shaping import ShapedRetriever, Shortlister
from rushes.types.search import SearchScope

_START = Cursor(0)


class Searcher:
    """Answers one request. The cache outlives it, and is shared by all the requests of a process."""

    def __init__(self, backend: Backend, cache: RankingCache) -> None:
        self._backend = backend
        self._cache = cache

    def search(self, request: SearchRequest, scope: SearchScope, size: int, cursor: Cursor = _START) -> Page:
        """Return the page of `size` hits that follows a cursor, which must come from the same request."""
        held = self._cache.get(scope.caller, cursor.ranking_id)
        if held and self._still_holds(held, scope, cursor.position, size):
            return held.page(cursor.position, size)
        ranking = self._rank(request, scope, cursor, size)
        page = ranking.page(ranking.first, size)
        if page.next:
            self._cache.put(scope.caller, ranking)
        return page

    def _still_holds(self, held: HeldRanking, scope: SearchScope, position: int, size: int) -> bool:
        """Return whether a ranking reaches to the end of a page, and all the page's videos may still be found."""
        hits = held.window(position, size)
        if hits is None:
            return False
        run_ids = {record.run_id for _, record in hits}
        return self._backend.catalog.serving(run_ids, scope) == run_ids

    def _rank(self, request: SearchRequest, scope: SearchScope, cursor: Cursor, size: int) -> HeldRanking:
        """Search, and return the ranking from the cursor on. It has more than `size` hits unless no more exist."""
        planner = Planner(self._backend, request, scope)
        retriever = planner.retriever()
        shortlister = Shortlister(planner.shaper(retriever))
        if request.marks:
            retriever = MarkReranker(self._backend, request.marks, shortlister).rerank(retriever, scope)
        shaped = ShapedRetriever(retriever, planner.shaper(retriever))
        threshold = Threshold() if request.rank_all else shaped.scoring.threshold

        count = cursor.position + size + 1
        if isinstance(retriever, ListRetriever) and request.unit is not Unit.SCENE:
            count += MAX_HELD_HITS // 4  # These hits were dear to find, and cost next to nothing to rank.
        elif cursor.position:
            count += min(count, MAX_HELD_HITS)  # Most people read one page, but one who reads two will read on.
        while True:
            ranking = rank(shaped, threshold, request.unit, scope, count)
            first = cursor.position_in(ranking.hits)
            if len(ranking.hits) > first + size or len(ranking.hits) < count:
                break
            count *= 2  # New videos have pushed the cursor down.

        end = first + max(MAX_HELD_HITS, size + 1)
        return HeldRanking(
            first=first,
            hits=ranking.hits[first:end],
            is_complete=ranking.is_complete and len(ranking.hits) <= end,
            scoring=shaped.scoring,
            warnings=tuple(dict.fromkeys([*shaped.warnings, *shortlister.warnings])),
        )
