"""Reads what a search's hits are counted and narrowed by, from the catalog and the index."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from rushes.errors import NotFoundError
from rushes.search.facets import FacetCounts, FacetedMatch, count_facets
from rushes.sounds.finding import BUILT_IN
from rushes.store.catalog.facets import Facets
from rushes.store.catalog.records import VideoFilter
from rushes.store.index.keyframes import Index
from rushes.text import fold
from rushes.types.hits import KeyframeRecord
from rushes.types.rights import VideoRights
from rushes.types.search import SearchScope
from rushes.v1.search_pb2 import SearchRequest
from rushes_services.api.scopes import scope_for
from rushes_services.api.search.requests import has_names
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.facets import update_a_few_facets
from rushes_services.pipeline.stages import OCR, SOUNDS, SPEAKERS, SPEECH
from rushes_services.wire.rights import rights_of

_MAX_COUNTED_VIDEOS = 2000  # in a search by a filter alone


class StoredFacets(Facets):
    """Implements `rushes.search.backend.Facets`. The shots' tags are in the index, and the rest in the catalog."""

    def __init__(self, app: AppContext, indexes: Sequence[Index]) -> None:
        super().__init__(app.catalog.database)
        self._app = app
        self._indexes = indexes  # one for each encoder that is in use

    def tags(self, records: Collection[KeyframeRecord], scope: SearchScope) -> Mapping[str, Collection[str]]:
        in_scope = [record for record in records if scope.has_run(record.run_id)]
        return {keyframe: tags for index in self._indexes for keyframe, tags in index.tags(in_scope).items()}

    def rights(self, video_ids: Collection[str], scope: SearchScope) -> Mapping[str, VideoRights]:
        return rights_of(self._app, video_ids, scope)


def ready_facets(app: AppContext, request: SearchRequest) -> list[str]:
    """Bring languages, people and sounds up to date if a request needs them, and say what it cannot see."""
    if not (request.with_facets or has_names(request) or request.filter.languages):
        return []
    return [*catch_up(app), *_not_listened_to(app, request)]


def catch_up(app: AppContext) -> list[str]:
    """Bring languages, people and sounds up to date. Return a warning if that would take too long."""
    count = 0 if update_a_few_facets(app) else app.catalog.facets.count_queued(scope_for(app))
    unread = f"The languages, people and sounds of {count:,} of the videos have yet to be read."
    return [f"{unread} A running server reads them by itself, and so does a retry."] if count else []


def _not_listened_to(app: AppContext, request: SearchRequest) -> Iterator[str]:
    if request.sounds:
        _check_sounds(app, request.sounds)
    needs_speakers = request.people and (request.speaking or not request.seen)
    needs = (
        (SPEAKERS, "speakers", needs_speakers),
        (OCR, "name banners", request.seen),
        (SOUNDS, "sounds", request.sounds),
        (SPEECH, "speech", request.mentions),
    )
    for stage, what, is_needed in needs:
        count = is_needed and app.catalog.searchable.count_lacking(stage.name, scope_for(app))
        if count:
            yield f"{count:,} of the videos have not been searched for {what}. The full profile does that."


def _check_sounds(app: AppContext, asked: Sequence[str]) -> None:
    """Refuse a sound that nothing looks for, since to find none would say that there is none."""
    known = [*BUILT_IN, *(sound.name for sound in app.catalog.sounds.all())]
    for name in asked:
        if not any(set(fold(name).split()) <= set(fold(sound).split()) for sound in known):
            raise NotFoundError(f"Rushes knows no sound {name[:200]!r}. Teach it, or choose from {', '.join(known)}.")


def facets_of_videos(app: AppContext, wanted: VideoFilter, *, descending: bool) -> FacetCounts:
    """Count the videos that pass a filter, or the first of them in order of date."""
    scope = app.caller_scope()
    scope = scope.within(app.catalog.videos.serving_runs(wanted, scope))
    run_ids = app.catalog.facets.runs_by_date(scope, _MAX_COUNTED_VIDEOS + 1, descending=descending)
    videos = app.catalog.facets.of_runs(run_ids[:_MAX_COUNTED_VIDEOS], scope).values()
    matches = [FacetedMatch(video, video.ranges) for video in videos]
    facets = count_facets(matches, folder=wanted.folder)
    return FacetCounts(facets, total=len(matches), is_complete=len(run_ids) <= _MAX_COUNTED_VIDEOS)
