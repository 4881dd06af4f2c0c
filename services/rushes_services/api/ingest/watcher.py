"""Takes in the files of the watch folders, once they have stood still."""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from rushes.errors import BadMediaError, LimitError, PermissionDeniedError
from rushes.filenames.subtitles import is_wanted
from rushes.store.cards import card_folder
from rushes.store.catalog.records import Lane
from rushes.store.files import LocalFile, Stat
from rushes.store.growing import may_be_followed
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.api.ingest.scanner import Scanner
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
    growing_since: float | None = None  # for as long as it has grown at each look, no faster than a recording would
    is_followed: bool = False


class Watcher:
    def __init__(self, app: AppContext, ingestor: Ingestor, clock: Callable[[], float] = time.monotonic) -> None:
        self._app = app
        self._settings = app.settings.watch
        self._ingestor = ingestor
        self._clock = clock
        self._scanner = Scanner(self._settings.folders, app.settings.data, self._is_wanted)
        self._has_scanned = False
        self._fresh: dict[Path, _WatchedFile] = {}  # the files that have yet to be taken, and are looked at each time
        self._backlog: OrderedDict[Path, _WatchedFile] = OrderedDict()  # Each is looked at again when its turn comes.

    def poll(self) -> None:
        """Take in the files that have stood still for long enough."""
        began = self._clock()
        self._note(self._scanner.changes(expected=self._fresh))
        self._has_scanned = True
        looked = self._clock()
        for path, file in self._fresh.items():
            if file.growing_since is not None and file.since - file.growing_since > _MIN_GROWING_SECONDS:
                self._follow(path, file)
        for path, file in self._ready(began, looked):
            self._take(path, file)
            # An archive takes long to read; look for fresh files between its pieces.
            if self._app.stop.is_set() or self._clock() - looked > max(looked - began, self._settings.interval) * 4:
                return

    def _ready(self, began: float, looked: float) -> Iterator[tuple[Path, _WatchedFile]]:
        """Yield the files that have settled, the fresh ones first."""
        unsettled = {path for path, file in self._fresh.items() if began - file.since < self._settings.settle}
        # A clip is in several files, so a card is taken only once all of it has been copied.
        busy_cards = {card_folder(str(path)) for path in unsettled if self._fresh[path].since <= looked} - {""}
        for path, file in list(self._fresh.items()):
            if path not in unsettled and card_folder(str(path)) not in busy_cards:
                yield path, file
        while self._backlog:
            path, file = next(iter(self._backlog.items()))
            if began - file.since < self._settings.settle:
                return
            self._fresh[path] = self._backlog.pop(path)  # where it stays, if it cannot be taken now
            self._note(self._scanner.changes_of([path]))
            if self._fresh.get(path) is file and card_folder(str(path)) not in busy_cards:
                yield path, file

    def _take(self, path: Path, file: _WatchedFile) -> None:
        if self._ingestor.recording_at(LocalFile(path)):  # It is looked at again once that has its master.
            return
        options = IngestOptions("watch", lane=file.lane)
        try:
            is_taken = self._ingestor.notice(self._app.media_folders.file(path.as_uri()), options)
        except PermissionDeniedError as error:
            _log.warning("%s", error)
            is_taken = True
        if is_taken:
            del self._fresh[path]
        else:
            file.since = self._clock() + _RETRY_SECONDS

    def _follow(self, path: Path, file: _WatchedFile) -> None:
        """Begin to record a file that is being written. Any that cannot be is indexed when it is finished."""
        if file.is_followed:
            return
        file.is_followed = True
        with suppress(BadMediaError, LimitError, PermissionDeniedError):
            media = self._app.media_folders.file(path.as_uri())
            if may_be_followed(media) and not card_folder(str(path)):
                self._ingestor.follow(media, IngestOptions("watch"))

    def _is_wanted(self, path: Path) -> bool:
        return is_wanted(path.name) and not self._app.media_folders.is_our_own(str(path))

    def _note(self, changes: Mapping[Path, Stat | None]) -> None:
        now = self._clock()
        yesterday = date.today() - _BACKFILL_AGE  # noqa: DTZ011 - A file's date is local too.
        for path, stat in changes.items():
            before = self._fresh.pop(path, None) or self._backlog.pop(path, None)
            if stat is None:
                continue
            if not self._has_scanned and stat.modified < yesterday:
                self._backlog[path] = _WatchedFile(stat, now, Lane.BACKFILL)
                continue
            file = self._fresh[path] = _WatchedFile(
                stat, now, Lane.FRESH, is_followed=bool(before and before.is_followed)
            )
            if before and 0 < stat.size - before.stat.size < _MAX_RECORDING_RATE * (now - before.since):
                file.growing_since = before.since if before.growing_since is None else before.growing_since
