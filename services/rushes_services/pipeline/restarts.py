"""Starts new runs of videos that the library holds."""

import logging

from rushes.errors import UnavailableError
from rushes.store.catalog.records import Lane, Profile, Recipe, Run, State, Video
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import logs

_log = logging.getLogger(__name__)


def recipe_for(app: AppContext, video: Video, profile: Profile | None = None) -> Recipe:
    """Return today's recipe for a video. It stays full if it has a result that the fast profile would not keep."""
    recipe = app.recipe(profile or video.run.recipe.profile, video)
    if recipe.profile is Profile.FAST and app.catalog.stages.with_results(video.id) - set(dict(recipe.stages)):
        return app.recipe(Profile.FULL, video)
    return recipe


def restart(app: AppContext, video: Video, lane: Lane, profile: Profile | None = None, *, reuse: bool = True) -> None:
    """Start a run under today's settings. With `reuse`, it does only what the earlier runs have not."""
    run = app.catalog.runs.start(video.id, recipe_for(app, video, profile), lane, reuse=reuse)
    if run:
        queue(app, run)


def unblock(app: AppContext, video: Video) -> None:
    """Go on with a video whose master or model is back, unless another run has begun meanwhile."""
    if video.run.state is State.INDEXING:
        return
    run = app.catalog.runs.start(video.id, recipe_for(app, video), video.run.lane, after=video.run.id)
    if run:
        with logs.about(video_id=video.id):
            _log.info("What it waited for is back.")
        queue(app, run)


def queue(app: AppContext, run: Run) -> None:
    """Publish a run's tasks. If the bus is away the run is safe in the catalog, and the reconciler will queue it."""
    try:
        if run.state is State.INDEXING:
            app.dispatch.resume(run)
    except UnavailableError as error:
        with logs.about(video_id=run.video_id):
            _log.warning("Recorded, and will be queued later. %s", error)
