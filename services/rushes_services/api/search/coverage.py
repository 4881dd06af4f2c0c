"""Says which videos a search could not look at, so that a gap is never taken for "no match"."""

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
    elif not (lacking or app.index.exists()) and searchable.serving_runs(scope.unfiltered(), 1):
        warnings.append("The search index is missing or empty. Reindexing builds it again, without decoding.")
    elif app.bookmarks.is_filling():
        warnings.append("The search index is being filled again, so some videos were not searched. Try again later.")
    return warnings
