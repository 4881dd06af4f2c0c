"""Follows videos until they are done: a progress bar, a line for each as it ends, and a summary."""

import time
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Self

from rich import progress as bars

from rushes.v1 import video_pb2
from rushes.v1.video_pb2 import Video
from rushes_services.cli import jobs, output
from rushes_services.cli.invocation import Session
from rushes_services.cli.library import name_of

_POLL_SECONDS = 0.2
_POLL_BATCH_SIZE = 100  # Work is done roughly in order, so only the head of the queue moves.


@dataclass(frozen=True)
class _Line:
    path: str
    outcome: str


class Follower:
    def __init__(self, session: Session, *, as_json: bool, wait: bool = True, quiet: bool = False) -> None:
        self._session = session
        self._as_json = as_json
        self._quiet = quiet  # a line only for a video that fails
        self._wait = wait or session.own
        self._is_hurried = not wait
        self._waiting: dict[str, list[_Line]] = {}  # by video id
        self._tally: Counter[str] = Counter()
        self._began = self._polled = time.monotonic()
        self._total_bytes = self._done_bytes = self._lines = 0
        self._done_seconds = 0.0
        self._hold_ups = jobs.HoldUps(session)
        self._progress = bars.Progress(
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[speed]}"),
            bars.TimeRemainingColumn(),
            bars.TextColumn("left"),
            console=output.messages,
            transient=True,
            redirect_stdout=output.results.is_terminal and not as_json,
            refresh_per_second=4,
            speed_estimate_period=120,
            disable=not output.messages.is_terminal,
        )
        self._bar = self._progress.add_task("Indexing", total=None, speed="")

    def __enter__(self) -> Self:
        self._progress.start()
        if self._session.own:  # What an earlier command left unfinished is under way again too.
            for video in self._session.client.videos(states=["indexing"]):
                if video.recording.state != "recording" or video.recording.kind == "file":  # The others need a server.
                    self._wait_for(video)
            if self._waiting:
                output.note(f"Going on with {output.count(len(self._waiting), 'unfinished video')}.")
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def add(self, video: Video, outcome: str = "") -> None:
        """Print a line for the video under this path: now if it is done, or else when it is."""
        self._lines += 1
        if video.state == video_pb2.STATE_INDEXING and self._wait:
            self._wait_for(video).append(_Line(video.path, outcome))
        else:
            self._print(video, _Line(name_of(video), outcome), worked=False)
        if time.monotonic() > self._polled + 2 * _POLL_SECONDS:
            self._poll()

    def add_hidden(self, video: Video) -> None:
        """Print a line for a video that the caller has sent, and may not know of from now on."""
        if self._as_json:
            output.emit(output.video_record(video) | {"outcome": "new", "hidden": True})
        else:
            output.note(f"{video.path} is in the library. It is restricted, so you cannot follow it.")

    def announce(self, recording: Video) -> None:
        """Give a recording's id at once, since it may be hours before its own line is printed."""
        is_held_up = self._session.own or recording.recording.kind == "call"
        if self._as_json and self._is_hurried and is_held_up:
            output.emit(output.video_record(recording) | {"outcome": "new"})
        elif not self._as_json:
            output.results.print(output.text(f"{recording.id}  {recording.path}"), soft_wrap=True)
        if self._is_hurried and self._session.own:
            output.note("No server is running, so this command goes on following the file.")

    def refuse(self, path: str, error: str) -> None:
        self.add(Video(path=path, state=video_pb2.STATE_FAILED, error=error))

    def finish(self) -> int:
        """Wait for the remaining videos, and return the exit status."""
        while self._waiting:
            if not self._poll():
                time.sleep(_POLL_SECONDS)
        self._progress.stop()
        jobs.resume(self._session)
        if self._tally and not self._as_json:
            states = ", ".join(f"{number:,} {state}" for state, number in sorted(self._tally.items()))
            speed = f" {output.clock(self._done_seconds)} of video in {output.clock(time.monotonic() - self._began)}."
            output.note(f"{states}.{speed if self._done_seconds >= 1 else ''}")
        return int("failed" in self._tally or "blocked" in self._tally)

    def _wait_for(self, video: Video) -> list[_Line]:
        if video.id not in self._waiting:
            self._total_bytes += video.size_bytes
        return self._waiting.setdefault(video.id, [])

    def _poll(self) -> bool:
        """Print the videos that have ended. Return whether many have, so that more may have too."""
        asked = list(islice(self._waiting, _POLL_BATCH_SIZE))
        answer = self._session.client.poll(asked)
        self._polled = time.monotonic()
        self._hold_ups.report(answer.held_up)

        videos = {video.id: video for video in answer.videos}
        deleted = Video(state=video_pb2.STATE_FAILED, error="It was deleted before it was indexed.")
        ended = [video_id for video_id in asked if videos.get(video_id, deleted).state != video_pb2.STATE_INDEXING]
        for video_id in ended:
            video = videos.pop(video_id, deleted)
            self._done_bytes += video.size_bytes
            self._done_seconds += video.duration * video.progress
            for line in self._waiting.pop(video_id):
                self._print(video, line, worked=True)
        self._show_progress(list(videos.values()))
        return len(ended) > _POLL_BATCH_SIZE // 2

    def _show_progress(self, unfinished: list[Video]) -> None:
        seconds = self._done_seconds + sum(video.duration * video.progress for video in unfinished)
        self._progress.update(
            self._bar,
            description=f"Indexing {self._tally.total():,} of {self._lines:,}" if self._lines else "Indexing",
            total=self._total_bytes or None,
            completed=self._done_bytes + sum(video.size_bytes * video.progress for video in unfinished),
            speed=f"{seconds / (time.monotonic() - self._began):.1f}x real time",
        )

    def _print(self, video: Video, line: _Line, *, worked: bool) -> None:
        state = output.state(video)
        self._tally[state] += 1
        if self._as_json:
            output.emit(output.video_record(video) | {"path": line.path, "outcome": line.outcome or None})
        if video.error:
            cause = video.error.removeprefix(f"{video.path.rpartition('/')[2]}: ")
            output.note(f"{state:9}{line.path}: {cause}", output.STATE_STYLES[state])
        elif not (self._as_json or self._quiet):
            news = line.outcome if line.outcome != "new" and not (worked and line.outcome == "unchanged") else ""
            remarks = " ".join([f"({news})", *video.warnings] if news else video.warnings)
            shown = output.text(f"{state:9}", output.STATE_STYLES[state]) + output.text(line.path)
            output.results.print(shown + output.text(remarks and f"  {remarks}", "dim"), soft_wrap=True)
