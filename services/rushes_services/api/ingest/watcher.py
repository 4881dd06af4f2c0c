"""Polls the watch folders, because a network share sends no notice of what other machines write."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from rushes.errors import BadMediaError, LimitError, PermissionDeniedError
from rushes.filenames.media import walk
from rushes.filenames.subtitles import is_wanted
from rushes.store.cards import card_folder
from rushes.store.catalog.records import Lane
from rushes.store.files import LocalFile, Stat
from rushes.store.growing import may_be_followed
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.pipeline.context import AppContext

_log = logging.getLogger(__name__)

_RETRY_SECONDS = 600
# A file that is only being copied in grows faster than this, in bytes a second, or not for so long.
_MAX_RECORDING_RATE, _MIN_GROWING_SECONDS = 40e6, 4
_BACKFILL_AGE = timedelta(days=1)  # What is older than this, and was there before the watch began, is back-fill.


@dataclass
class _WatchedFile:
    stat: Stat
    since: float
    lane: Lane
    taken: bool = False
    growing_since: float | None = None  # for as long as it has grown at each look, no faster than a recording would
    is_followed: bool = False


class Watcher:
    def __init__(self, app: AppContext, ingestor: Ingestor, clock: Callable[[], float] = time.monotonic) -> None:
        self._app = app
        self._settings = app.settings.watch
        self._ingestor = ingestor
        self._clock = clock
        self._files: dict[Path, _WatchedFile] | None = None
        self._unreadable: set[str] = set()

    def poll(self) -> None:
        """Take in the files that have stood still for long enough."""
        began = self._clock()
        self._files = dict(self._scan())
        looked = self._clock()
        for path, file in self._files.items():
            if (
                file.growing_since is not None
                and not file.taken
                and file.since - file.growing_since > _MIN_GROWING_SECONDS
            ):
                self._follow(path, file)
        untaken = [(path, file) for path, file in self._files.items() if not file.taken]
        unsettled = {path for path, file in untaken if began - file.since < self._settings.settle}
        # A clip is in several files, so a card is taken only once all of it has been copied.
        busy_cards = {card_folder(str(path)) for path in unsettled if self._files[path].since <= looked} - {""}
        ready = [
            (path, file) for path, file in untaken if not (path in unsettled or card_folder(str(path)) in busy_cards)
        ]
        for path, file in sorted(ready, key=lambda item: item[1].lane is Lane.BACKFILL):
            if self._ingestor.recording_at(LocalFile(path)):  # It is looked at again once that has its master.
                continue
            options = IngestOptions("watch", lane=file.lane)
            try:
                file.taken = self._ingestor.notice(self._app.media_folders.file(path.as_uri()), options)
            except PermissionDeniedError as error:
                _log.warning("%s", error)
                file.taken = True
            file.since = self._clock() + _RETRY_SECONDS  # which matters only if it could not be read
            # An archive takes long to read; look for fresh files between its pieces.
            if self._app.stop.is_set() or self._clock() - looked > max(looked - began, self._settings.interval) * 4:
                return

    def _follow(self, path: Path, file: _WatchedFile) -> None:
        """Begin to record a file that is being written. Any that cannot be is indexed when it is finished."""
        if file.is_followed:
            return
        file.is_followed = True
        with suppress(BadMediaError, LimitError, PermissionDeniedError):
            media = self._app.media_folders.file(path.as_uri())
            if may_be_followed(media) and not card_folder(str(path)):
                self._ingestor.follow(media, IngestOptions("watch"))

    def _scan(self) -> Iterator[tuple[Path, _WatchedFile]]:
        problems: list[OSError] = []
        for folder in self._settings.folders:
            for path in walk(folder, problems.append, self._app.settings.data, is_wanted):
                with suppress(BadMediaError):  # gone since it was listed
                    if not self._app.media_folders.is_our_own(str(path)):
                        yield path, self._compare(path, LocalFile(path).stat())
        for problem in problems:
            if problem.filename not in self._unreadable:
                _log.warning("%s cannot be watched: %s.", problem.filename, problem.strerror)
        self._unreadable = {problem.filename for problem in problems}

    def _compare(self, path: Path, stat: Stat) -> _WatchedFile:
        now, before = self._clock(), self._files.get(path) if self._files else None
        if before is None:
            old = self._files is None and stat.modified < date.today() - _BACKFILL_AGE  # noqa: DTZ011 - both are local
            return _WatchedFile(stat, now, Lane.BACKFILL if old else Lane.FRESH)
        if before.stat == stat:
            return before
        changed = _WatchedFile(stat, now, Lane.FRESH, is_followed=before.is_followed and not before.taken)
        if not before.taken and 0 < stat.size - before.stat.size < _MAX_RECORDING_RATE * (now - before.since):
            changed.growing_since = before.since if before.growing_since is None else before.growing_since
        return changed
