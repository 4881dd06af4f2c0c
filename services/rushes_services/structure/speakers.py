"""Runs the stage that names voices from the name banners. It follows editors' corrections of those banners."""

from collections.abc import Iterator, Sequence

from rushes.structure.description.names import name_banners
from rushes.types.annotations import Annotation, TrackName, main_tracks
from rushes.voices.banners import Banner, named_turns
from rushes.voices.transcript import snapped
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Turns
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.stages import VOICES
from rushes_services.pipeline.work import Result, Task


class Speakers:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Turns]]:
        return (Result(task, self._named(task)) for task in tasks)

    def _named(self, task: Task) -> Turns:
        assert task.run.info is not None
        heard = task.read(VOICES).turns
        if not heard:
            return Turns()
        lines, banners = list[Annotation](), list[Banner]()
        for track in main_tracks(tracks_of(self._app, task.run, (TrackName.SPEECH, TrackName.SCREEN))):
            if track.name == TrackName.SPEECH:
                lines += track.annotations
            else:
                banners += [Banner(name, line.start, line.end) for name, line in name_banners(track.annotations)]
        shots = [(shot.start, shot.end) for shot in shots_of(self._app, task.run)] if banners else []
        return Turns(tuple(named_turns(snapped(heard, lines, task.run.info.duration), banners, shots)))
