"""Writes into the index what the full profile finds of each keyframe: its size, its movement and its crops."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from rushes.features.framing.keyframes import keyframe_labels
from rushes.segment.shots import Shot
from rushes.types.arrays import Vectors
from rushes.types.framing import Label, Movement, ShotSize
from rushes.types.search import SearchScope
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import stored_tracks
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import CROPS, FRAMING, MOVEMENT, SHOT_SIZE, Stage
from rushes_services.pipeline.work import Result, Task

_LABELS = {SHOT_SIZE: ShotSize, MOVEMENT: Movement}  # that each stage looks for


class FramingIndexer:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        labels, crops = [], []
        for task in tasks:
            task.checkpoint()
            shots = list(shots_of(self._app, task.run))
            labels += self._labels(task, shots)
            crops += self._crops(task, shots)
        self._app.index.framing.put(labels)
        self._app.index.crops.put(crops)
        return (Result(task, None) for task in tasks)

    def _labels(self, task: Task, shots: Sequence[Shot]) -> list[tuple[str, str, dict[Label, float]]]:
        stages = [stage for stage in _LABELS if stage.name in task.done]
        tracks = [track for stage in stages for track in stored_tracks(self._app, task.run, stage)]
        labelled = keyframe_labels(shots, tracks)
        return [(task.run.id, task.outputs.keyframe_key(time), scores) for time, scores in labelled]

    def _crops(self, task: Task, shots: Sequence[Shot]) -> list[tuple[str, str, Vectors]]:
        # A result that stands in for a stopped stage may be of other keyframes, or by another model.
        if CROPS.name not in task.done or CROPS.name in task.run.stopped:
            return []
        keyframes = [task.outputs.keyframe_key(time) for shot in shots for time in shot.keyframes]
        return [(task.run.id, keyframe, crops) for keyframe, crops in zip(keyframes, task.read(CROPS), strict=True)]


def runs_lacking_framing(app: AppContext, run_ids: Collection[str]) -> set[str]:
    """Return those of some runs that serve and had labels or crops in the index, which it has lost."""
    lacking: set[str] = set()
    for stage, labels in _LABELS.items():
        if labelled := _runs_written(app, stage, run_ids):
            lacking |= app.index.framing.runs_not_looked_at(labels, SearchScope(labelled))[0]
    if cropped := _runs_written(app, CROPS, run_ids):
        lacking |= set(app.index.rows_by_run(cropped) - app.index.crops.rows_by_run(cropped))
    return lacking


def _runs_written(app: AppContext, stage: Stage[Any], run_ids: Collection[str]) -> set[str]:
    """Return the serving runs whose own result of a stage went into the index. One that stands in may be empty."""
    through = app.catalog.videos.runs_through(app.settings.model, (stage.name, FRAMING.name), run_ids)
    scope = SearchScope(through)
    return through - app.catalog.searchable.lacking_results([stage.name], scope, len(through), provisional=True)
