"""Tells which of a video's results a reindex would make otherwise."""

from dataclasses import replace
from functools import cached_property

from rushes.store.catalog.records import Profile, Recipe, State, Video
from rushes_services.pipeline import stages
from rushes_services.pipeline.context import AppContext


class OutdatedStages:
    """Compares recipes with today's. It reads today's choices once, so make one for each request."""

    def __init__(self, app: AppContext) -> None:
        self._app = app

    def of(self, video: Video) -> list[str]:
        """Return a video's stages that another release, setting, concept or profile has put out of date."""
        if video.serving is None or video.run.state is State.INDEXING:
            return []
        return self.in_recipe(video.run.recipe, video.subtitles)

    def in_recipe(self, recipe: Recipe, subtitles: str) -> list[str]:
        """Return the stages whose digests have changed, but for those that only write the others' results to the index.

        New detectors do not count, since a job of their own has scored the library with them. Nor does an edit of
        metadata or a vocabulary, which would put a whole library out of date for the sake of a few spellings.
        """
        choices = replace(
            self._choices, profile=recipe.profile, subtitles=subtitles, detectors=recipe.detectors, names=recipe.names
        )
        today = stages.recipe(choices)
        changed = [name for name, digest in today.stages if (name, digest) not in recipe.stages]
        return [name for name in changed if name not in today.marking and name != today.last] or changed

    @cached_property
    def _choices(self) -> stages.Choices:
        return self._app.choices(Profile.FULL)
