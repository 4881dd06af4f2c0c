"""Says which videos a search could not look at, so that a gap is never taken for "no match"."""

from rushes.store.index.keyframes import Index
from rushes.types.search import SearchScope
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import PROXY, STAGES

_SEARCHED_STAGES = [stage.name for stage in STAGES if stage is not PROXY]
_MAX_COUNTED = 1000  # videos


def coverage_warnings(app: AppContext, scope: SearchScope) -> list[str]:
    searchable = app.catalog.searchable
    warnings = []
    if lacking := searchable.lacking_results(_SEARCHED_STAGES, scope, _MAX_COUNTED):
        count = f"{len(lacking):,}{' or more' if len(lacking) == _MAX_COUNTED else ''}"
        warnings.append(
            f"{count} of the videos were searched only in part, since a stage has failed or is blocked. "
            "The library lists them as failed or blocked, with the cause."
        )
    if earlier := searchable.count_under_other_models(app.settings.model, scope.unfiltered()):
        warnings.append(
            f"{earlier:,} of the videos still have another model, so marks and links cannot compare them. Reindex them."
        )
    return [*warnings, *index_warnings(app, scope, has_earlier_models=bool(earlier), has_stopped_stages=bool(lacking))]


def index_warnings(
    app: AppContext, scope: SearchScope, *, has_earlier_models: bool = False, has_stopped_stages: bool = False
) -> list[str]:
    """Say if the search index lacks videos that the catalog has."""
    if app.bookmarks.is_filling():
        return ["The search index is being filled again, so some videos were not searched. Try again later."]
    if has_earlier_models:
        is_whole = all(Index(app.tables, model).exists() for model in app.earlier_models())
        return [] if is_whole else ["The search index lacks the videos that have another model. Reindex them."]
    if not (has_stopped_stages or app.index.exists()) and app.catalog.searchable.serving_runs(scope.unfiltered(), 1):
        return ["The search index is missing or empty. Reindexing builds it again, without decoding."]
    return []
