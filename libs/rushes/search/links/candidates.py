"""Searches the whole archive for the segments that are worth comparing with an anchor."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from rushes.search.backend import Backend
from rushes.search.links.pictures import is_title
from rushes.search.retrievers import Retriever
from rushes.search.shaping import Shaper, Shortlister
from rushes.text.passages import PlacedPassage
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import Probe, SearchScope, View

_MAX_SEGMENTS_OF_A_LINK = 3  # so that one long story does not take every place


class CandidateFinder:
    """Finds the likeliest segments of the likeliest videos. Each search has a limit, whatever the library's size."""

    def __init__(self, backend: Backend, scope: SearchScope, segments: Shaper, links: Shaper) -> None:
        """`segments` gives the ranges whose pictures are compared, and `links` the ranges that links lead to."""
        self._backend = backend
        self._scope = scope
        self._segments = segments
        self._links = links
        self._shortlister = Shortlister(links)

    @property
    def warnings(self) -> list[str]:
        return self._shortlister.warnings

    def looking_like(self, vector: Vectors, videos: int) -> list[KeyframeRecord]:
        in_context = partial(self._backend.index.nearest, Probe(vector, View.IN_CONTEXT, 0))
        passages = self._best(in_context, self._scope, 20 * videos)
        runs = list(dict.fromkeys(record.run_id for record in passages))[:videos]
        alone = partial(self._backend.index.nearest, Probe(vector, View.ALONE, 0))
        return self._distinct(self._best(alone, self._scope.within(runs), 15 * videos), 2 * videos)

    def saying(self, sought: set[str], sources: Sequence[str], videos: int) -> list[KeyframeRecord]:
        """Return the segments in which the terms are, in the passages that match them best."""

        def find(scope: SearchScope, depth: int) -> list[list[KeyframeRecord]]:
            passages = self._backend.index.passages((), sought, sources, scope, depth)
            return [_places(placed, sought) for placed in passages]

        places = self._shortlister.best(find, self._scope, 2 * videos, records_of=list) if sought else []
        return self._distinct(list(chain.from_iterable(places)), 2 * videos)

    def detected(self, retrievers: Sequence[Retriever], videos: int) -> list[KeyframeRecord]:
        matches = [self._best(retriever.find, self._scope, videos) for retriever in retrievers]
        return self._distinct(list(chain.from_iterable(matches)), 2 * videos)

    def _best(
        self, find: Callable[[SearchScope, int], Sequence[Scored]], scope: SearchScope, limit: int
    ) -> list[KeyframeRecord]:
        return [record for _, record in self._shortlister.best(find, scope, limit)]

    def _distinct(self, records: Sequence[KeyframeRecord], limit: int) -> list[KeyframeRecord]:
        """Return the first distinct segments that the records are in, but no title and no link of the wrong length."""
        untitled = [record for record in records if not is_title(record.concepts)]
        segments: dict[tuple[str, float], KeyframeRecord] = {}
        counts: Counter[tuple[str, float]] = Counter()
        for segment, link in zip(self._segments.reshape(untitled), self._links.reshape(untitled), strict=True):
            is_new = (segment.run_id, segment.start) not in segments
            if is_new and self._scope.fits(link) and counts[link.run_id, link.start] < _MAX_SEGMENTS_OF_A_LINK:
                segments[segment.run_id, segment.start] = segment
                counts[link.run_id, link.start] += 1
        return list(segments.values())[:limit]


def _places(placed: PlacedPassage, sought: set[str]) -> list[KeyframeRecord]:
    """Return a moment at each of the sought terms in a passage."""
    passage = placed.passage
    pieces = dict.fromkeys(passage.piece(place) for place, term in enumerate(passage.terms) if term in sought)
    times = [passage.starts[piece] + 0.2 for piece in pieces]
    return [KeyframeRecord(placed.run_id, placed.video_id, "", time, "", time, time + 0.01, "") for time in times]
