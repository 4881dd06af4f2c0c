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
_CORES_FOR_EARLIER_TASK = 4


class WorkTracker:
    def __init__(self, stop: threading.Event, workers: int) -> None:
        self._stop = stop
        self._workers = workers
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
        while self._must_give_way(lane) and time.monotonic() < deadline:
            if self._stop.wait(0.02):
                break
        self._heartbeats[threading.get_ident()] = lane, time.monotonic()
        if self._stop.is_set():
            raise Stopping

    def longest_silence(self) -> float:
        """Return the longest time, in seconds, that any busy worker has gone without a checkpoint."""
        return max((time.monotonic() - heartbeat for _, heartbeat in self._heartbeats.copy().values()), default=0.0)

    def _must_give_way(self, lane: Lane) -> bool:
        """Return whether earlier lanes need this thread's core. On a large machine, the oldest tasks keep theirs."""
        lanes = {thread: working for thread, (working, _) in self._heartbeats.copy().items()}
        earlier = list(takewhile(lambda other: other is not lane, Lane))
        is_handing_over = any(time.monotonic() < self._busy_until[other] for other in earlier)
        earlier_tasks = max(sum(working in earlier for working in lanes.values()), is_handing_over)
        if not earlier_tasks:
            return False
        spare_cores = max(self._workers - _CORES_FOR_EARLIER_TASK * earlier_tasks, 0)
        oldest_first = [thread for thread, working in lanes.items() if working is lane]
        return threading.get_ident() not in oldest_first[:spare_cores]
