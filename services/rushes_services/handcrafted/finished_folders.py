"""Knows which runs have keypoints. It reads all the runs once, and from then on only those that have changed."""

import threading
from collections import defaultdict

from rushes.store.catalog import Catalog
from rushes.store.catalog.activity import SETTLING_SECONDS, RunChange

_RUNS_AT_ONCE = 2000


class FinishedFolders:
    def __init__(self, catalog: Catalog, stage: str) -> None:
        self._catalog = catalog
        self._stage = stage
        self._lock = threading.Lock()
        self._read_at: float | None = None
        self._by_run: dict[str, tuple[float, str]] = {}  # when it started, and its folder
        self._by_folder: dict[str, list[str]] = {}

    def current(self) -> dict[str, list[str]]:
        """Return each folder with its runs, the serving one first. It is the same object until any of that changes."""
        with self._lock:
            now = self._catalog.database.now()
            if self._read_at is None:
                self._by_run = self._catalog.runs.finished_folders(self._stage)
            if self._read_at is None or self._take_in_changes(self._read_at - SETTLING_SECONDS):
                by_folder = defaultdict(list)
                for run_id in sorted(self._by_run, key=self._by_run.__getitem__):
                    by_folder[self._by_run[run_id][1]].append(run_id)
                self._by_folder = dict(by_folder)
            self._read_at = now
            return self._by_folder

    def _take_in_changes(self, since: float) -> bool:
        """Return whether any run has gained or lost its folder."""
        position = RunChange(since)
        latest: dict[str, tuple[float, str] | None] = {}
        while changes := self._catalog.activity.run_changes(position, _RUNS_AT_ONCE):
            run_ids = [change.run_id for change in changes]
            latest |= dict.fromkeys(run_ids) | self._catalog.runs.finished_folders(self._stage, run_ids)
            position = changes[-1]
        changed = {run_id: entry for run_id, entry in latest.items() if entry != self._by_run.get(run_id)}
        for run_id, entry in changed.items():
            if entry:
                self._by_run[run_id] = entry
            else:
                del self._by_run[run_id]
        return bool(changed)
