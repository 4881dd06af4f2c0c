"""Holds the client's calls that find moments."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from rushes.client.calls import PAGE_SIZE, Name, as_text
from rushes.client.saved_searches import SavedSearchCalls
from rushes.connection import Connection
from rushes.v1 import search_pb2
from rushes.v1.detectors_pb2 import Label, View
from rushes.v1.search_pb2_grpc import SearchStub
from rushes.v1.video_pb2 import Filter

Unit = Literal["shot", "scene", "video"]
Order = Literal["best", "newest", "oldest"]


class SearchCalls(SavedSearchCalls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._search = SearchStub(connection.channel)

    def search(
        self,
        text: str | None = None,
        *,
        image: bytes | None = None,
        concept: str | None = None,
        event: str | None = None,
        saved_object: str | None = None,
        marks: Iterable[Label] = (),
        sources: Iterable[str] = (),
        by: Unit = "shot",
        where: Filter | None = None,
        shot_sizes: Collection[str] = (),
        movements: Collection[str] = (),
        people: Iterable[str] = (),
        speaking: bool = False,
        seen: bool = False,
        mentions: Iterable[str] = (),
        sounds: Iterable[str] = (),
        tags: Iterable[str] = (),
        order: Order = "best",
        group_copies: bool = False,
        rank_all: bool = False,
        limit: int | None = 20,
        save_as: str | None = None,
        on_warning: Callable[[str], None] = lambda warning: None,
        on_facets: Callable[[search_pb2.FacetCounts], None] | None = None,
        on_records: Callable[[Sequence[search_pb2.RecordHit], int], None] = lambda records, count: None,
    ) -> list[search_pb2.Hit]:
        """Return the best hits for text, a photo or both, or for a named concept, event or saved object.

        With `where` alone, each video that passes is one hit. A `limit` of None returns them all.
        `marks` are hits that were right or wrong: see `mark`. `sources` says where text is looked for.
        `people`, `mentions`, `sounds` and `tags` narrow the hits, and the first three alone find where they are. The
        people must be `speaking` or `seen`, or both, if that is set. With `group_copies`, the same footage is one hit
        with its `other_uses`. If `on_facets` is given, the matches are counted and it gets the counts.
        `on_records` gets the best records with no media that have the words, if any do, and how many there are.
        With `save_as`, the search is also saved under that name.
        """
        names, mentioned, heard = (list(map(as_text, each)) for each in (people, mentions, sounds))
        given = {"text": text, "concept": concept, "event": event, "object": saved_object}
        words = {field: as_text(value) for field, value in given.items() if value is not None}
        is_narrowed = where is not None or names or mentioned or heard or shot_sizes or movements
        if len(words) > 1 or not (words or image is not None or is_narrowed):
            raise TypeError("Give an image, a filter, names, or one of text, concept, event and saved_object.")
        request = search_pb2.SearchRequest(
            image=image or b"",
            marks=marks,
            sources=sources,
            by=_unit(by),
            filter=where,
            shot_sizes=shot_sizes,
            movements=movements,
            people=names,
            speaking=speaking,
            seen=seen,
            mentions=mentioned,
            sounds=heard,
            tags=map(as_text, tags),
            order=search_pb2.Order.Value(f"ORDER_{order.upper()}"),
            group_copies=group_copies,
            with_facets=on_facets is not None,
            rank_all=rank_all,
            page_size=min(limit or PAGE_SIZE, PAGE_SIZE),
        )
        for field, value in words.items():
            setattr(request, field, value)
        if save_as is not None:
            self.save_search(save_as, request)

        def hits() -> Iterator[search_pb2.Hit]:
            warned: set[str] = set()
            for page in self._pages(self._search.Search, request):
                for warning in page.warnings:
                    if warning not in warned:
                        on_warning(warning)
                warned.update(page.warnings)
                if on_facets and not request.page_token:
                    on_facets(page.facets)
                if page.records:
                    on_records(page.records, page.record_count)
                yield from page.hits

        return list(islice(hits(), limit))

    def save_search_input(self, *, image: bytes = b"", marks: Iterable[Label] = ()) -> str:
        """Keep a small picture or some marks on the server for 90 days, and return the id for a web address."""
        with self._calling():
            request = search_pb2.SaveSearchInputRequest(input=search_pb2.SearchInput(image=image, marks=marks))
            return self._search.SaveSearchInput(request).id

    def search_input(self, input_id: str) -> search_pb2.SearchInput:
        """Return the picture or the marks that a web address names. Raise NotFoundError if they have expired."""
        with self._calling():
            return self._search.GetSearchInput(search_pb2.GetSearchInputRequest(id=as_text(input_id)))

    def find(
        self,
        *views: View,
        where: Filter | None = None,
        limit: int = 100,
        on_warning: Callable[[str], None] = lambda warning: None,
    ) -> list[search_pb2.Hit]:
        """Return every appearance of the very object that these are views of, best first."""
        request = search_pb2.FindObjectRequest(views=views, filter=where, limit=limit)
        with self._calling():
            answers = list(self._search.FindObject(request))
        for answer in answers:
            if answer.warning:
                on_warning(answer.warning)
        return [answer.hit for answer in answers if not answer.warning]

    def reuse(
        self, video: Name, *, on_warning: Callable[[str], None] = lambda warning: None
    ) -> Iterator[search_pb2.Reuse]:
        """Yield each place where a video's shots appear in other videos."""
        with self._calling():
            for answer in self._search.FindReuse(search_pb2.FindReuseRequest(video=as_text(video))):
                if answer.warning:
                    on_warning(answer.warning)
                else:
                    yield answer.reuse

    def links(
        self,
        video: Name,
        start: float | None = None,
        end: float | None = None,
        *,
        context: bool = True,
        by: Unit | Literal["story"] = "story",
        where: Filter | None = None,
        limit: int = 10,
        on_warning: Callable[[str], None] = lambda warning: None,
    ) -> list[search_pb2.Link]:
        """Return what other videos have on the story of this one, or of a part of it."""
        request = search_pb2.FindLinksRequest(
            video=as_text(video),
            start=start,
            end=end,
            without_context=not context,
            by=search_pb2.UNIT_UNSPECIFIED if by == "story" else _unit(by),
            filter=where,
            limit=limit,
        )
        with self._calling():
            answer = self._search.FindLinks(request)
        for warning in answer.warnings:
            on_warning(warning)
        return list(answer.links)

    def occurrences(self, video: Name) -> Iterator[search_pb2.Occurrence]:
        """Yield each occurrence of a saved event or object in a video."""
        request = search_pb2.ListOccurrencesRequest(video=as_text(video), page_size=PAGE_SIZE)
        return (
            occurrence for page in self._pages(self._search.ListOccurrences, request) for occurrence in page.occurrences
        )

    def matches(self, *, after: int | None = None, follow: bool = True) -> Iterator[search_pb2.Match]:
        """Yield what saved detectors find in new videos: from now on, or `after` the match of that number."""
        request = search_pb2.WatchMatchesRequest(after=after, stop_when_caught_up=not follow)
        with self._calling():
            yield from self._search.WatchMatches(request)


def mark(hit: search_pb2.Hit, *, right: bool) -> Label:
    """Mark a hit as right or wrong, for a search's `marks`. With an `event` or a `concept` it can be trained on."""
    return Label(video=hit.video_id, start=f"{hit.start:f}", end=f"{hit.end:f}", absent=not right)


def _unit(name: Unit) -> search_pb2.Unit.ValueType:
    return search_pb2.Unit.Value(f"UNIT_{name.upper()}")
