"""Narrows the caller's scope by a request's filter. Every read of a video takes the result."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.errors import NotFoundError
from rushes.search.query import Unit
from rushes.store.catalog.filters import FilteredScope
from rushes.store.catalog.records import Video, VideoFilter
from rushes.store.catalog.videos import unknown_video
from rushes.types.search import SearchScope
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.callers import stream_checks

# For a scope with less of the library than this, it is quicker to list its runs than to pass over the others' hits.
MIN_UNLISTED_SHARE = 0.05
MIN_UNLISTED_VIDEOS = 4000

_NO_FILTER = VideoFilter()


def scope_for(
    app: AppContext,
    wanted: VideoFilter = _NO_FILTER,
    unit: Unit = Unit.SHOT,
    *,
    within: SearchScope | None = None,
    may_be_unlisted: bool = False,
) -> SearchScope:
    """Return what the current call may read. The filter's durations are those of hits, unless a hit is a video.

    `within` is a part of the caller's scope, to which the filter is then applied in place of the whole.
    `may_be_unlisted` is for a call that takes all its hits from the stores, and so need not know the filter's runs.
    """
    scope = within or app.caller_scope()
    if unit is not Unit.VIDEO:
        scope = replace(scope, min_length=wanted.min_duration, max_length=wanted.max_duration)
        wanted = replace(wanted, min_duration=None, max_duration=None)
    if wanted.use:  # A range may allow what its video does not, and the other way round.
        scope, wanted = replace(scope, use=wanted.use), replace(wanted, use=None, may_be_usable=True)
    if unit is Unit.SHOT and scope.bounds_length:
        scope = replace(scope, recut=app.catalog.searchable.recut_runs())
    if wanted == _NO_FILTER:  # Listing the whole library would slow the commonest search.
        return scope
    if may_be_unlisted and (size := app.catalog.activity.rough_size()) >= MIN_UNLISTED_VIDEOS:
        unlisted = FilteredScope(**vars(scope), wanted=wanted)
        if app.catalog.searchable.readable_share(unlisted) >= max(MIN_UNLISTED_SHARE, MIN_UNLISTED_VIDEOS / size):
            return unlisted
    return replace(scope, runs=frozenset(app.catalog.videos.serving_runs(wanted, scope)))


def visible_video(app: AppContext, name: str) -> Video:
    """Return the video with this id or path. Raise NotFoundError unless the current call may read one."""
    try:
        video = app.catalog.searchable.video(name, scope_for(app))
    except NotFoundError:
        if not app.caller_scope().viewer.sees_all:
            app.audit_trail.record_if_hidden(name)
        raise
    keep_checking(app, [video])
    return video


def visible_or_deleted(app: AppContext, name: str) -> Video:
    """Return what `visible_video` does, or the video in the trash that has this id."""
    with_id = app.catalog.searchable.videos([name] if name.isalnum() else [], scope_for(app).with_deleted())
    return with_id[0] if with_id else visible_video(app, name)


def keep_checking(app: AppContext, videos: Sequence[Video]) -> None:
    """End the current call, if it is a stream, as soon as it may no longer read one of these videos."""
    ids = [video.id for video in videos]

    def check() -> None:
        for video_id in set(ids) - app.catalog.videos.not_hidden(ids, app.caller_scope()):
            raise unknown_video(video_id)

    checks = stream_checks.get()
    if checks is not None:
        checks[" ".join(ids)] = check


def visible_videos(app: AppContext, ids: Sequence[str]) -> list[Video]:
    """Return those of the videos that the current call may read, in the order given."""
    return app.catalog.searchable.videos(ids, scope_for(app))
