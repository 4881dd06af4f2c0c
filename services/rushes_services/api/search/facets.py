"""Reads what a search's hits are counted and narrowed by, from the catalog and the index."""

from collections.abc import Collection, Mapping, Sequence

from rushes.search.facets import FacetCounts, FacetedMatch, count_facets
from rushes.search.query import Unit
from rushes.store.catalog.facets import Facets
from rushes.store.catalog.records import VideoFilter
from rushes.store.index import Index
from rushes.types.hits import KeyframeRecord
from rushes.types.search import SearchScope
from rushes.v1.search_pb2 import SearchRequest
from rushes_services.api.scopes import scope_for
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.facets import update_a_few_facets

_MAX_COUNTED_VIDEOS = 2000  # in a search by a filter alone


class StoredFacets(Facets):
    """Implements `rushes.search.backend.Facets`. The shots' tags are in the index, and the rest in the catalog."""

    def __init__(self, app: AppContext, indexes: Sequence[Index]) -> None:
        super().__init__(app.catalog.database)
        self._indexes = indexes  # one for each encoder that is in use

    def tags(self, records: Collection[KeyframeRecord], scope: SearchScope) -> Mapping[str, Collection[str]]:
        in_scope = [record for record in records if scope.has_run(record.run_id)]
        return {keyframe: tags for index in self._indexes for keyframe, tags in index.tags(in_scope).items()}


def ready_facets(app: AppContext, request: SearchRequest) -> list[str]:
    """Bring languages and people up to date if a request needs them. Return a warning if that would take too long."""
    if not (request.with_facets or request.people or request.filter.languages) or update_a_few_facets(app):
        return []
    count = app.catalog.facets.count_queued(scope_for(app))
    advice = "A running server reads them by itself, and so does a retry."
    return [f"The languages and people of {count:,} of the videos have yet to be read. {advice}"] if count else []


def facets_of_videos(app: AppContext, wanted: VideoFilter, *, descending: bool) -> FacetCounts:
    """Count the videos that pass a filter, or the first of them in order of date."""
    scope = scope_for(app, wanted, Unit.VIDEO)
    run_ids = app.catalog.facets.runs_by_date(scope, _MAX_COUNTED_VIDEOS + 1, descending=descending)
    videos = app.catalog.facets.of_runs(run_ids[:_MAX_COUNTED_VIDEOS], scope).values()
    matches = [FacetedMatch(video, [span.name for span in video.people]) for video in videos]
    facets = count_facets(matches, folder=wanted.folder)
    return FacetCounts(facets, total=len(matches), is_complete=len(run_ids) <= _MAX_COUNTED_VIDEOS)
