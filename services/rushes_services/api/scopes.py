"""Narrows the caller's scope by a request's filter. Every read of a video takes the result."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.search.query import Unit
from rushes.store.catalog.records import Video, VideoFilter
from rushes.types.search import SearchScope
from rushes_services.pipeline.context import AppContext

_NO_FILTER = VideoFilter()


def scope_for(
    app: AppContext, wanted: VideoFilter = _NO_FILTER, unit: Unit = Unit.SHOT, *, within: SearchScope | None = None
) -> SearchScope:
    """Return what the current call may read. The filter's durations are those of hits, unless a hit is a video.

    `within` is a part of the caller's scope, to which the filter is then applied in place of the whole.
    """
    scope = within or app.caller_scope()
    if unit is not Unit.VIDEO:
        scope = replace(scope, min_length=wanted.min_duration, max_length=wanted.max_duration)
        wanted = replace(wanted, min_duration=None, max_duration=None)
    if unit is Unit.SHOT and scope.bounds_length:
        scope = replace(scope, recut=app.catalog.searchable.recut_runs())
    if wanted != _NO_FILTER:  # Listing the whole library would slow the commonest search.
        scope = replace(scope, runs=frozenset(app.catalog.videos.serving_runs(wanted, scope)))
    return scope


def visible_video(app: AppContext, name: str) -> Video:
    """Return the video with this id or path. Raise NotFoundError unless the current call may read one."""
    return app.catalog.searchable.video(name, scope_for(app))


def visible_videos(app: AppContext, ids: Sequence[str]) -> list[Video]:
    """Return those of the videos that the current call may read, in the order given."""
    return app.catalog.searchable.videos(ids, scope_for(app))
