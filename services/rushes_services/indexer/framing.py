"""Writes a video's shot sizes and camera movements into its keyframes' rows of the index."""

from collections.abc import Iterator, Sequence

from rushes.features.framing.keyframes import keyframe_labels
from rushes.types.framing import Movement, ShotSize
from rushes.types.hits import keyframe_key
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import stored_tracks
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import DECODE, FRAMING, MOVEMENT, SHOT_SIZE
from rushes_services.pipeline.work import Result, Task

_LABELS = {SHOT_SIZE: ShotSize, MOVEMENT: Movement}  # that each stage looks for


class FramingIndexer:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        rows = []
        for task in tasks:
            task.checkpoint()
            run = task.run
            stages = [stage for stage in _LABELS if stage.name in task.done]
            tracks = [track for stage in stages for track in stored_tracks(self._app, run, stage)]
            for time, scores in keyframe_labels(shots_of(self._app, run), tracks):
                rows.append((run.id, keyframe_key(run.folders[DECODE.name], time), scores))
        self._app.index.framing.put(rows)
        return (Result(task, None) for task in tasks)


def runs_lacking_framing(app: AppContext) -> list[str]:
    """Return the serving runs that had labels in the index, which it has lost."""
    lacking: set[str] = set()
    for stage, labels in _LABELS.items():
        if labelled := app.catalog.videos.runs_through(app.settings.model, (stage.name, FRAMING.name)):
            unlabelled, _ = app.index.framing.runs_not_looked_at(labels, WHOLE_LIBRARY)
            lacking |= labelled & unlabelled
    return sorted(lacking)
