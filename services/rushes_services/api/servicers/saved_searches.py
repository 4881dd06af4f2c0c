"""Answers the calls that save searches, and read their matches."""

import re
import secrets
from contextlib import suppress

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from rushes.detect.labels import is_video_id
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, PermissionDeniedError
from rushes.store.catalog.saved_searches import NewSearch, SavedSearch
from rushes.v1 import saved_searches_pb2 as pb
from rushes.v1 import saved_searches_pb2_grpc, search_pb2
from rushes_services.api import requests
from rushes_services.api.saved.requests import description
from rushes_services.api.scopes import scope_for, visible_video, visible_videos
from rushes_services.api.servicers.search import Search
from rushes_services.api.training.specs import checked_name
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.platform.callers import Role, caller, signature
from rushes_services.wire import hits, messages

MAX_REQUEST_BYTES = 2 * 2**20
MAX_SUMMARY_BYTES = 16 * 2**10

_ID = re.compile(r"[A-Za-z0-9_-]{16,100}")
_MAX_LISTED = 100  # so that a page of the largest summaries fits in one message


class SavedSearches(saved_searches_pb2_grpc.SavedSearchesServicer):
    def __init__(self, app: AppContext, search: Search) -> None:
        self._app = app
        self._saved = app.catalog.saved_searches
        self._search = search

    def CreateSavedSearch(self, request: pb.CreateSavedSearchRequest, context: ServicerContext) -> pb.SavedSearch:
        search_id = request.id or secrets.token_hex(16)
        if not _ID.fullmatch(search_id):
            raise InvalidArgumentError("A saved search's id has 16 to 100 letters, digits, - and _.")
        name = checked_name(request.name, "saved search")
        kept = request.request
        kept.ClearField("page_size")
        kept.ClearField("page_token")
        summary = _summary(kept)
        self._search.Search(kept, context)  # What cannot be run now is refused as a search would be.
        for mark in kept.marks:
            if not is_video_id(mark.video):  # Another video may take its path.
                mark.video = visible_video(self._app, mark.video).id
        signed = signature.get()
        search = NewSearch(search_id, name, signed.account, signed.author, summary, kept.SerializeToString())
        self._saved.create(search, self._app.settings.limits.saved_searches)
        return _message(self._get(search_id))

    def GetSavedSearch(self, request: pb.GetSavedSearchRequest, _: ServicerContext) -> pb.SavedSearch:
        message = _message(self._get(request.search))
        whole = self._request(message.id)
        visible = {video.id for video in visible_videos(self._app, [mark.video for mark in whole.marks])}
        message.request.image = whole.image
        message.request.marks.extend(mark for mark in whole.marks if mark.video in visible)
        return message

    def ListSavedSearches(
        self, request: pb.ListSavedSearchesRequest, _: ServicerContext
    ) -> pb.ListSavedSearchesResponse:
        if request.all_owners and caller.get() < Role.ADMIN:
            raise PermissionDeniedError("Only an admin can list everybody's saved searches.")
        paging = requests.Paging(request)
        size = min(limits.page_size(request.page_size, 100), _MAX_LISTED)
        owner = None if request.all_owners else signature.get().account
        listed = self._saved.page(owner, scope_for(self._app), paging.position, size + 1)
        token = paging.token(listed[size - 1].number) if len(listed) > size else ""
        return pb.ListSavedSearchesResponse(searches=map(_message, listed[:size]), next_page_token=token)

    def RunSavedSearch(self, request: pb.RunSavedSearchRequest, context: ServicerContext) -> search_pb2.SearchResponse:
        asked = self._request(self._get(request.search).id)
        asked.page_size, asked.page_token = request.page_size, request.page_token
        return self._search.Search(asked, context)

    def RenameSavedSearch(self, request: pb.RenameSavedSearchRequest, _: ServicerContext) -> pb.SavedSearch:
        self._saved.rename(self._own(request.search, "rename it").id, checked_name(request.name, "saved search"))
        return _message(self._get(request.search))

    def DeleteSavedSearch(self, request: pb.DeleteSavedSearchRequest, _: ServicerContext) -> Empty:
        with suppress(NotFoundError):
            self._saved.delete(self._own(request.search, "delete it").id)
        return Empty()

    def ListSavedSearchMatches(
        self, request: pb.ListSavedSearchMatchesRequest, _: ServicerContext
    ) -> pb.ListSavedSearchMatchesResponse:
        search = self._get(request.search)
        paging = requests.Paging(request)
        size = limits.page_size(request.page_size, 100)
        scope = scope_for(self._app)
        after = 0 if request.include_seen else search.seen
        listed = self._app.catalog.matches.of_search(search.id, scope, after, paging.position, size + 1)
        token = paging.token(listed[size - 1].number) if len(listed) > size else ""
        page = hits.matches(self._app, listed[:size], scope)
        return pb.ListSavedSearchMatchesResponse(matches=page, next_page_token=token)

    def MarkMatchesSeen(self, request: pb.MarkMatchesSeenRequest, _: ServicerContext) -> pb.SavedSearch:
        through = request.through if request.HasField("through") else None
        self._saved.mark_seen(self._own(request.search, "mark its matches seen").id, through)
        return _message(self._get(request.search))

    def _get(self, search_id: str) -> SavedSearch:
        return self._saved.get(search_id if _ID.fullmatch(search_id) else "", scope_for(self._app))

    def _own(self, search_id: str, action: str) -> SavedSearch:
        search = self._get(search_id)
        if not _can_change(search):
            raise PermissionDeniedError(f"Only {search.author}, who saved “{search.name}”, or an admin can {action}.")
        return search

    def _request(self, search_id: str) -> search_pb2.SearchRequest:
        return search_pb2.SearchRequest.FromString(self._saved.request(search_id))


def _summary(request: search_pb2.SearchRequest) -> bytes:
    """Return what a list shows of a request. Refuse one that is too large to save."""
    summary = pb.SavedSearch(request=request, has_image=bool(request.image), mark_count=len(request.marks))
    summary.request.ClearField("image")
    summary.request.ClearField("marks")
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise LimitError(f"A saved search may have {MAX_REQUEST_BYTES // 2**20} MiB. Shrink its picture.")
    if summary.request.ByteSize() > MAX_SUMMARY_BYTES:
        raise LimitError(f"A saved search's words and filters may have {MAX_SUMMARY_BYTES // 1024} KiB. Shorten them.")
    return summary.SerializeToString()


def _can_change(search: SavedSearch) -> bool:
    return caller.get() >= Role.ADMIN or search.owner == signature.get().account


def _message(search: SavedSearch) -> pb.SavedSearch:
    message = pb.SavedSearch(
        id=search.id,
        name=search.name,
        author=search.author,
        can_change=_can_change(search),
        create_time=messages.timestamp(search.created),
        new_matches=search.new_matches,
        seen_through=search.seen,
        unchecked_videos=search.unchecked_videos,
        error=search.error if search.unchecked_videos else "",  # The videos that it failed on may have been deleted.
        warnings=search.warnings,
    )
    message.MergeFromString(search.summary)
    message.description = description(message)
    return message
