"""Makes a search's results from a retriever's hits: narrows them, groups copies, orders them and counts them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rushes.search.backend import Backend
from rushes.search.facets import FacetCounts, FacetedMatch, count_facets
from rushes.search.grouping import REACH, CopyGrouper, Group
from rushes.search.narrowing import Narrower, is_during
from rushes.search.query import Order, SearchRequest, Unit
from rushes.search.ranking import Ranking, identity, rank
from rushes.search.retrievers import Retriever
from rushes.types.hits import NearMiss, Scored


@dataclass(frozen=True)
class Limits:
    """Bounds the work of one search."""

    counted: int = 500  # the best matches, which the facets count
    dated: int = 4000  # the best hits, which are put in order of date
    sifted: int = 20_000  # the best hits, among which people, sounds and tags are looked for
    reach: int = REACH


DEFAULT_LIMITS = Limits()


class Results:
    """Gives the results of one request."""

    def __init__(
        self, backend: Backend, request: SearchRequest, retriever: Retriever, narrower: Narrower, limits: Limits
    ) -> None:
        self._backend = backend
        self._request = request
        self._retriever = retriever
        self._narrower = narrower
        self._scope = narrower.scope
        self._limits = limits
        self._grouper = CopyGrouper(backend, self._scope, limits.reach)
        self._rankings: dict[tuple[Unit, bool], tuple[int, Ranking]] = {}
        self.warnings = list(narrower.warnings)

    def first(self, count: int) -> tuple[list[Group], bool]:
        """Return at least `count` results if there are as many, and whether a deeper search would add none."""
        if self._request.order is not Order.BEST:
            return self._by_date(), True
        depth = count + (self._limits.reach if self._request.group_copies else 0)
        while True:
            ranking = self._best(self._request.unit, depth, near_misses=self._request.rank_all)
            if not self._request.group_copies:
                return [[hit] for hit in ranking.hits], ranking.is_complete
            groups, settled = self._grouper.group(ranking.hits[:depth])
            if len(ranking.hits) < depth:
                return groups, ranking.is_complete
            if settled >= count:
                return groups[:settled], False
            depth *= 2

    def facets(self, folder: str) -> FacetCounts:
        """Count the true matches by each facet. `folder` is that of the search's filter."""
        limit = self._limits.counted
        # A video counts under a person or a concept if any of its matching shots does, and not only its best.
        ranking = self._best(self._finest_unit, limit + 1, near_misses=False)
        videos = self._backend.facets.of_runs({record.run_id for _, record in ranking.hits[:limit]}, self._scope)
        hits = [(score, record) for score, record in ranking.hits[:limit] if record.run_id in videos]
        records = [record for _, record in hits]
        matches = []
        for record, tags in zip(records, self._narrower.shot_tags.of(records), strict=True):
            video = videos[record.run_id]
            matches.append(FacetedMatch(video, [span for span in video.ranges if is_during(record, span)], tags))

        def count_hits(places: Sequence[int]) -> int:
            chosen = [hits[place] for place in places]
            return len(self._groups(_best_of_each_video(chosen) if self._request.unit is Unit.VIDEO else chosen))

        total = count_hits(range(len(hits)))
        is_complete = ranking.is_complete and len(ranking.hits) <= limit
        return FacetCounts(count_facets(matches, count_hits, folder), total, is_complete)

    def _by_date(self) -> list[Group]:
        """Return the best results in order of date, the matches before any near misses. A day's best comes first."""
        limit = self._limits.dated
        hits = self._best(self._request.unit, limit + 1, near_misses=self._request.rank_all).hits
        if len(hits) > limit:
            self.warnings.append(
                f"Only the best {limit:,} hits are listed in order of date. Narrow the search to see the others."
            )
        dates = self._backend.facets.dates({record.run_id for _, record in hits[:limit]}, self._scope)
        direction = -1 if self._request.order is Order.NEWEST else 1

        def key(hit: Scored) -> tuple[bool, int]:
            return isinstance(hit[1], NearMiss), direction * dates[hit[1].run_id].toordinal()

        groups = self._groups([hit for hit in hits[:limit] if hit[1].run_id in dates])
        return sorted((sorted(group, key=key) for group in groups), key=lambda group: key(group[0]))

    def _groups(self, hits: Sequence[Scored]) -> list[Group]:
        return self._grouper.group(hits)[0] if self._request.group_copies else [[hit] for hit in hits]

    @property
    def _finest_unit(self) -> Unit:
        return Unit.SHOT if self._request.unit is Unit.VIDEO else self._request.unit

    def _best(self, unit: Unit, count: int, *, near_misses: bool) -> Ranking:
        """Rank at least `count` of the hits that have the request's people, sounds and tags, if there are as many."""
        if not self._narrower.is_needed:
            return self._ranked(unit, count, near_misses)
        depth = count
        while True:
            ranking = self._ranked(self._finest_unit, depth, near_misses)
            kept = self._narrower.kept(ranking.hits)
            kept = _best_of_each_video(kept) if unit is Unit.VIDEO else kept
            if len(kept) >= count or len(ranking.hits) < depth or ranking.is_complete:
                return Ranking(kept, ranking.is_complete)
            if depth >= self._limits.sifted:
                self.warnings.append(
                    f"Few of the best {depth:,} hits have that person, sound, tag or use, and no more were tried."
                )
                return Ranking(kept, is_complete=False)
            depth = min(4 * depth, self._limits.sifted)

    def _ranked(self, unit: Unit, count: int, near_misses: bool) -> Ranking:
        """Rank the retriever's hits, unless a deeper ranking is at hand. So the page is cut from what was counted."""
        depth, ranking = self._rankings.get((unit, near_misses), (0, None))
        if ranking is None or not (count <= depth or ranking.is_complete):
            ranking = rank(self._retriever, unit, self._scope, count, near_misses=near_misses)
            self._rankings[unit, near_misses] = count, ranking
        return ranking


def _best_of_each_video(hits: Iterable[Scored]) -> list[Scored]:
    best: dict[str, Scored] = {}
    for hit in hits:
        best.setdefault(identity(hit[1], Unit.VIDEO), hit)
    return list(best.values())
