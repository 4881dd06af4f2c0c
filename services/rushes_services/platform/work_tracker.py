"""Keeps count of the work in hand in one process: whether it moves, and which lane goes first."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from rushes.store.catalog.records import Lane
from rushes_services.platform.outages import Stopping

_HANDOVER_SECONDS = 0.15  # that work may take to pass from one stage to the next
_MAX_YIELD_SECONDS = 10  # Then the later lane takes one step, so that it never quite starves.


class WorkTracker:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._heartbeats: dict[int, tuple[Lane, float]] = {}
        self._busy_until = dict.fromkeys(Lane, 0.0)

    @contextmanager
    def working(self, lane: Lane) -> Iterator[None]:
        self._heartbeats[threading.get_ident()] = lane, time.monotonic()
        try:
            yield
        finally:
            self._busy_until[lane] = time.monotonic() + _HANDOVER_SECONDS
            del self._heartbeats[threading.get_ident()]

    def checkpoint(self, lane: Lane) -> None:
        """Note progress from inside `working`, and let the work of earlier lanes go first.

        Raise Stopping if the process is stopping.
        """
        deadline = time.monotonic() + _MAX_YIELD_SECONDS
        while self._has_work_before(lane) and time.monotonic() < deadline:
            if self._stop.wait(0.02):
                break
        self._heartbeats[threading.get_ident()] = lane, time.monotonic()
        if self._stop.is_set():
            raise Stopping

    def longest_silence(self) -> float:
        """Return the longest time, in seconds, that any busy worker has gone without a checkpoint."""
        return max((time.monotonic() - heartbeat for _, heartbeat in self._heartbeats.copy().values()), default=0.0)

    def _has_work_before(self, lane: Lane) -> bool:
        busy = {working for working, _ in self._heartbeats.copy().values()}
        earlier = takewhile(lambda other: other is not lane, Lane)
        return any(other in busy or time.monotonic() < self._busy_until[other] for other in earlier)
