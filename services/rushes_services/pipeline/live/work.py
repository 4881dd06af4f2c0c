"""Defines what a stage that follows a recording is given, and what it keeps between its turns."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from rushes.store.catalog.findings import Advance, Cursor, Findings
from rushes.store.catalog.records import Run
from rushes.types.media import MediaInfo
from rushes.types.recordings import Recording, RecordingState

T = TypeVar("T")

_IDLE_SECONDS = 120


class OvertakenError(Exception):
    """Another worker has taken this turn, or the run is no longer wanted."""


@dataclass(frozen=True)
class Turn:
    """One look by one stage at what is new in a recording."""

    run: Run
    info: MediaInfo
    recording: Recording
    cursors: Mapping[str, Cursor]  # of all the run's stages, as they were when the turn began
    checkpoint: Callable[[], None]
    findings: Findings

    @property
    def has_ended(self) -> bool:
        return self.recording.state is not RecordingState.RECORDING

    def cursor(self, name: str) -> Cursor:
        return self.cursors.get(name, Cursor())

    def advance(self, name: str, advance: Advance, seen: Cursor | None = None) -> Cursor:
        """Record what has been found and move a cursor on, or raise OvertakenError."""
        moved = self.findings.advance(self.run.id, name, seen or self.cursor(name), advance)
        if moved is None:
            raise OvertakenError
        return moved


class Follower(Protocol):
    def follow(self, turn: Turn) -> bool:
        """Look at the next stretch of a recording, and return whether there was one that was worth a look.

        A turn takes seconds at most, so that one recording cannot hold up the others. It may be the first that this
        process has of the recording, and must then go on from the stage's cursor.
        """


class Sessions(Generic[T]):
    """Keeps what a stage knows of each recording between its turns. All of that can be rebuilt from the catalog."""

    def __init__(self, close: Callable[[T], object] = lambda session: None) -> None:
        self._close = close
        self._kept: dict[str, tuple[T, int, float]] = {}  # with the turn after which it was kept, and when
        self._lock = threading.Lock()

    def take(self, run: Run, cursor: Cursor) -> T | None:
        """Return a run's session, unless another process has had a turn since. It is gone until it is kept again."""
        with self._lock:
            session, turn, _ = self._kept.pop(run.id, (None, 0, 0.0))
        if session is not None and turn != cursor.turn:
            self._close(session)
            return None
        return session

    def keep(self, run: Run, cursor: Cursor, session: T) -> None:
        with self._lock:
            self._kept[run.id] = session, cursor.turn, time.monotonic()

    def drop_idle(self, seconds: float = _IDLE_SECONDS) -> None:
        """Close the sessions of recordings that have ended, been deleted, or passed to another process."""
        with self._lock:
            idle = [run_id for run_id, (_, _, kept) in self._kept.items() if time.monotonic() - kept >= seconds]
            sessions = [self._kept.pop(run_id)[0] for run_id in idle]
        for session in sessions:
            self._close(session)
