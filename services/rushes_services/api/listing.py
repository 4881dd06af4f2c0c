"""Cuts lists of videos into pages, for ListVideos and for a search by a filter alone."""

from collections.abc import Callable
from typing import TypeVar

from google.protobuf.message import Message

from rushes.store.catalog.listing import ListPosition, SortBy
from rushes.store.catalog.records import Video, VideoFilter
from rushes_services.api.requests import Paging
from rushes_services.api.scopes import scope_for
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits

M = TypeVar("M", bound=Message)

_PAGE_BYTES = 3 * 2**20  # Other clients' default limit on a message is 4 MiB.


def page_of_videos(
    app: AppContext,
    wanted: VideoFilter,
    paging: Paging,
    size: int,
    message_for: Callable[[Video], M],
    *,
    sort_by: SortBy,
    descending: bool,
    skip: int = 0,
) -> tuple[list[M], str]:
    """Return a message for each of the page's videos, and the next page's token. `skip` counts only on the first."""
    limits.at_most(limits.PATH, paging.bookmark, "The page token")
    after = ListPosition(paging.position, paging.bookmark) if paging.position else None
    listed = app.catalog.listing.page(
        wanted, scope_for(app), size + 1, sort_by=sort_by, descending=descending, after=after, skip=0 if after else skip
    )
    page: list[M] = []
    room = _PAGE_BYTES
    for video, position in listed:
        message = message_for(video)
        room -= message.ByteSize()
        if page and after and (len(page) == size or room < 0):
            return page, paging.token(after.number, after.key)
        page.append(message)
        after = position
    return page, ""
