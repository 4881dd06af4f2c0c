"""Starts new runs of videos that the library holds."""

import logging

from rushes.errors import UnavailableError
from rushes.store.catalog.records import Lane, Profile, Recipe, Run, State, Video
from rushes_services.runtime import logs
from rushes_services.runtime.parts import Parts

_log = logging.getLogger(__name__)


def recipe_for(parts: Parts, video: Video, profile: Profile | None = None) -> Recipe:
    """Return today's recipe for a video. It stays full if it has a result that the fast profile would not keep."""
    recipe = parts.recipe(profile or video.run.recipe.profile, video.subtitles)
    if recipe.profile is Profile.FAST and parts.catalog.stages.with_results(video.id) - set(dict(recipe.stages)):
        return parts.recipe(Profile.FULL, video.subtitles)
    return recipe


def restart(parts: Parts, video: Video, lane: Lane, profile: Profile | None = None, *, reuse: bool = True) -> None:
    """Start a run under today's settings. With `reuse`, it does only what the earlier runs have not."""
    run = parts.catalog.runs.start(video.id, recipe_for(parts, video, profile), lane, reuse=reuse)
    if run:
        queue(parts, run)


def unblock(parts: Parts, video: Video) -> None:
    """Go on with a video whose master or model is back, unless another run has begun meanwhile."""
    if video.run.state is State.INDEXING:
        return
    run = parts.catalog.runs.start(video.id, recipe_for(parts, video), video.run.lane, after=video.run.id)
    if run:
        with logs.about(video_id=video.id):
            _log.info("What it waited for is back.")
        queue(parts, run)


def queue(parts: Parts, run: Run) -> None:
    """Publish a run's tasks. If the bus is away the run is safe in the catalog, and the reconciler will queue it."""
    try:
        if run.state is State.INDEXING:
            parts.dispatch.resume(run)
    except UnavailableError as error:
        with logs.about(video_id=run.video_id):
            _log.warning("Recorded, and will be queued later. %s", error)
