"""Holds the client's calls for saved searches. A saved search is named by its id."""

import secrets
from collections.abc import Callable, Iterator
from itertools import islice

from rushes.client.calls import PAGE_SIZE, Calls, as_text
from rushes.connection import Connection
from rushes.v1 import saved_searches_pb2 as pb
from rushes.v1.saved_searches_pb2_grpc import SavedSearchesStub
from rushes.v1.search_pb2 import Hit, Match, SearchRequest


class SavedSearchCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._saved_searches = SavedSearchesStub(connection.channel)

    def save_search(self, name: str, search: str | SearchRequest) -> pb.SavedSearch:
        """Save a search for some text, or a whole request. From now on it raises its matches in new videos."""
        whole = SearchRequest(text=as_text(search)) if isinstance(search, str) else search
        request = pb.CreateSavedSearchRequest(id=secrets.token_hex(16), name=as_text(name), request=whole)
        with self._calling():
            return self._saved_searches.CreateSavedSearch(request)

    def saved_search(self, search_id: str) -> pb.SavedSearch:
        """Return a saved search, with its picture and marks."""
        with self._calling():
            return self._saved_searches.GetSavedSearch(pb.GetSavedSearchRequest(search=as_text(search_id)))

    def saved_searches(self, *, all_owners: bool = False) -> Iterator[pb.SavedSearch]:
        """Yield your saved searches, newest first. An admin can ask for everybody's."""
        request = pb.ListSavedSearchesRequest(all_owners=all_owners, page_size=PAGE_SIZE)
        for page in self._pages(self._saved_searches.ListSavedSearches, request):
            yield from page.searches

    def run_saved_search(
        self, search_id: str, *, limit: int | None = 20, on_warning: Callable[[str], None] = lambda warning: None
    ) -> list[Hit]:
        """Return the best hits that a saved search has now, in the whole library. A `limit` of None returns all."""
        request = pb.RunSavedSearchRequest(search=search_id, page_size=min(limit or PAGE_SIZE, PAGE_SIZE))

        def hits() -> Iterator[Hit]:
            for page in self._pages(self._saved_searches.RunSavedSearch, request):
                if not request.page_token:
                    for warning in page.warnings:
                        on_warning(warning)
                yield from page.hits

        return list(islice(hits(), limit))

    def rename_saved_search(self, search_id: str, name: str) -> pb.SavedSearch:
        request = pb.RenameSavedSearchRequest(search=search_id, name=as_text(name))
        with self._calling():
            return self._saved_searches.RenameSavedSearch(request)

    def delete_saved_search(self, search_id: str) -> None:
        with self._calling():
            self._saved_searches.DeleteSavedSearch(pb.DeleteSavedSearchRequest(search=search_id))

    def saved_search_matches(self, search_id: str, *, include_seen: bool = False) -> Iterator[Match]:
        """Yield a saved search's new matches, latest first."""
        request = pb.ListSavedSearchMatchesRequest(search=search_id, include_seen=include_seen, page_size=PAGE_SIZE)
        for page in self._pages(self._saved_searches.ListSavedSearchMatches, request):
            yield from page.matches

    def mark_matches_seen(self, search_id: str, *, through: int | None = None) -> pb.SavedSearch:
        """Mark a saved search's matches as seen: those up to the match of that number, or else all."""
        with self._calling():
            return self._saved_searches.MarkMatchesSeen(pb.MarkMatchesSeenRequest(search=search_id, through=through))
