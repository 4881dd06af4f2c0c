"""Keeps count of the work in hand in one process: whether it moves, and which lane goes first."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rushes.store.catalog.records import Lane
from rushes_services.platform.outages import Stopping

_HANDOVER = 0.15  # seconds that fresh work may take to pass from one stage to the next
_LONGEST_YIELD = 10  # seconds; then back-fill takes one step, so that it never quite starves


class WorkTracker:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._beats: dict[int, tuple[Lane, float]] = {}
        self._fresh_until = 0.0

    @contextmanager
    def working(self, lane: Lane) -> Iterator[None]:
        self._beats[threading.get_ident()] = lane, time.monotonic()
        try:
            yield
        finally:
            if lane is Lane.FRESH:
                self._fresh_until = time.monotonic() + _HANDOVER
            del self._beats[threading.get_ident()]

    def checkpoint(self, lane: Lane) -> None:
        """Call it from inside `working`. Raises Stopping once the process is stopping."""
        give_up = time.monotonic() + _LONGEST_YIELD
        while lane is Lane.BACKFILL and self._fresh_in_hand() and time.monotonic() < give_up:
            if self._stop.wait(0.02):
                break
        self._beats[threading.get_ident()] = lane, time.monotonic()
        if self._stop.is_set():
            raise Stopping

    def longest_silence(self) -> float:
        """Seconds since the most silent worker with a task in hand passed a checkpoint."""
        return max((time.monotonic() - beat for _, beat in self._beats.copy().values()), default=0.0)

    def _fresh_in_hand(self) -> bool:
        lanes = (lane for lane, _ in self._beats.copy().values())
        return Lane.FRESH in lanes or time.monotonic() < self._fresh_until
