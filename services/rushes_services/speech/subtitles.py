"""Runs the two stages that read subtitles. Neither depends on speech, and only one needs the master."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rushes.text.terms import terms
from rushes.types.annotations import Track
from rushes.words import rarity
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.stages import CAPTIONS, SUBTITLES, Stage
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.speech.protocol import Event, ReadFiles, ReadStreams, Request


class _Reader:
    def __init__(self, app: AppContext, children: ChildProcesses[Request, Event]) -> None:
        self._app = app
        self._children = children

    def _read(self, request: Request, task: Task, stage: Stage[Annotations]) -> Result[Annotations]:
        """Have a child read. If it crashes, what it had read serves until a retry, unless there is a fallback."""
        parts: list[Annotations] = []
        has_crashed = False
        try:
            for event in self._children.run(request, task.checkpoint):
                if isinstance(event, Annotations):
                    parts.append(event)
        except RuntimeError as error:
            if stage.name in task.run.fallbacks:
                raise
            has_crashed = True
            warning = f"Some subtitles were not read ({error}). Retry the video, or report it."
            parts.append(Annotations(warnings=(warning,)))
        metrics.BAD_SUBTITLES.inc(sum(len(part.warnings) for part in parts if not part.tracks))

        tracks = tuple(_with_language(track) for part in parts for track in part.tracks)
        warnings = tuple(warning for part in parts for warning in part.warnings)
        return Result(task, Annotations(tracks), warnings=warnings, provisional=has_crashed)


class Subtitles(_Reader):
    """Reads the subtitle files that the catalog holds for a video."""

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        for task in tasks:
            assert task.run.info is not None
            files = self._app.catalog.subtitles.of(task.run.video_id)
            if not files:
                yield Result(task, Annotations())
                continue
            video = self._app.catalog.videos.get(task.run.video_id)
            request = ReadFiles(files, task.run.info, video.sources[-1].path, self._app.settings.text_encoding)
            yield self._read(request, task, SUBTITLES)


class Captions(_Reader):
    """Reads the subtitle streams and closed captions inside a video."""

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        for task in tasks:
            with self._app.masters.for_task(task.run.video_id) as file:
                result = self._read(ReadStreams(file), task, CAPTIONS)
            yield result


def _with_language(track: Track) -> Track:
    if track.language:
        return track
    return replace(track, language=rarity.language_of(term for line in track.annotations for term in terms(line.text)))
