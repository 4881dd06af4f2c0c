"""Puts the text of a video's searchable tracks in the index."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rushes.segment.shots import Shot
from rushes.text.passages import Passage, PlacedPassage, passages
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.pipeline.stages import DECODE, SEARCHED_TRACKS, TRACKS, WORDS
from rushes_services.pipeline.work import Result, Task


class Words:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        # These are read before the words, so that no passage passes for newer than it is.
        changes = self._app.catalog.refreshes.latest_changes(WORDS.name, [task.run.video_id for task in tasks])
        editions = {task.run.id: changes[task.run.video_id] for task in tasks if task.run.video_id in changes}
        self._app.texts.put([placed for task in tasks for placed in self._placed(task)], editions)
        return (Result(task, None) for task in tasks)

    def _placed(self, task: Task) -> list[PlacedPassage]:
        task.checkpoint()
        run = task.run
        assert run.info is not None
        tracks = tracks_of(self._app, run, SEARCHED_TRACKS)
        all_passages = list(passages(tracks, standalone=[name for name, spec in TRACKS.items() if not spec.is_prose]))
        self._app.catalog.runs.note_passages(run.id, len(all_passages))
        if not all_passages:
            return []
        shots = [shot for shot in shots_of(self._app, run) if shot.keyframes]
        video = run.id, run.video_id, run.folders[DECODE.name], str(run.info.frame_rate), run.info.start_timecode
        return [PlacedPassage(*video, _stills(shots, passage), passage) for passage in all_passages]


def _stills(shots: Sequence[Shot], passage: Passage) -> list[float]:
    """Return the time of a keyframe for each timed piece of a passage, or none if the video has no keyframes."""
    if not shots:
        return []
    return [_still(shots, start, end) for start, end in zip(passage.starts, passage.ends, strict=True)]


def _still(shots: Sequence[Shot], start: float, end: float) -> float:
    """Return the nearest keyframe of the shot in which a piece of text gets going."""
    time = min(start + 1, (start + end) / 2)
    shot = shots[max(bisect_right(shots, time, key=lambda shot: shot.start) - 1, 0)]
    return nearest(shot.keyframes, time, start, end)
