"""Finds the files that have come, changed or gone under some folders, at a cost that does not grow with them.

A network share sends no notice of what other machines write, so it has to look. Adding a file changes its folder's
time, so only such folders are listed. Each look takes its turn through what is quiet, and all of a small tree.
"""

import logging
import os
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from rushes.errors import BadMediaError
from rushes.filenames.media import is_searched_folder
from rushes.store.files import LocalFile, Stat

_log = logging.getLogger(__name__)

_TURN = 500  # files or folders of each kind that one look takes
_RECENT_SECONDS = 2 * 86400  # What has changed so lately may well do so again. Playout uses the same names every day.
_CLOCK_SLACK_SECONDS = 3  # Two changes so close together may leave a folder with one time.


@dataclass
class _Folder:
    real: Path  # where its links lead
    modified: int = 0  # in nanoseconds
    is_sure: bool = False  # No change since its listing can have left it with the same time.
    listed: float = 0.0  # when it was first listed with that time
    files: dict[str, int] = field(default_factory=dict)  # each name's inode
    folders: set[str] = field(default_factory=set)


class _Rota:
    """Gives out paths in turn. Those that have changed lately have a rota of their own, and so come round sooner."""

    def __init__(self) -> None:
        self._recent: OrderedDict[Path, float] = OrderedDict()  # each with the time of its last change
        self._quiet: OrderedDict[Path, float] = OrderedDict()

    def note(self, path: Path, changed: float) -> None:
        self.remove(path)
        (self._recent if time.time() - changed < _RECENT_SECONDS else self._quiet)[path] = changed

    def remove(self, path: Path) -> None:
        self._recent.pop(path, None)
        self._quiet.pop(path, None)

    def next_turn(self) -> list[Path]:
        turn = [item for rota in (self._recent, self._quiet) for item in islice(rota.items(), _TURN)]
        for path, changed in turn:
            self.note(path, changed)
        return [path for path, _ in turn]


class Scanner:
    def __init__(self, roots: Collection[Path], skipped: Path, is_wanted: Callable[[Path], bool]) -> None:
        """Links are followed, but no folder twice, and never `skipped`."""
        self._roots = roots
        self._is_wanted = is_wanted
        self._folders: dict[Path, _Folder] = {}
        self._real_folders = {skipped.resolve()}
        self._stats: dict[Path, Stat] = {}
        self._folder_rota, self._file_rota = _Rota(), _Rota()
        self._unreadable: set[Path] = set()
        self._listed: OrderedDict[Path, None] = OrderedDict()  # the folders, from the one that was listed longest ago
        self._allowance = 0  # of names that may be listed for no reason
        self._trusts_times = True

    def changes(self, expected: Iterable[Path]) -> dict[Path, Stat | None]:
        """Return the files that have changed, or None for those that have gone. The `expected` are sure to be seen."""
        due = dict.fromkeys([*expected, *self._file_rota.next_turn()])
        for folder in dict.fromkeys([*self._roots, *self._folder_rota.next_turn()]):
            if folder in self._roots and folder not in self._folders:
                self._add(folder)
            if folder in self._folders:
                due.update(dict.fromkeys(self._list_if_changed(folder)))
        due.update(dict.fromkeys(self._list_some_anyway()))
        return self.changes_of(due)

    def changes_of(self, paths: Iterable[Path]) -> dict[Path, Stat | None]:
        changes = {}
        for path in paths:
            stat = self._stat(path)
            if stat == self._stats.get(path):
                continue
            changes[path] = stat
            if stat:
                self._stats[path] = stat
                self._file_rota.note(path, time.mktime(stat.modified.timetuple()))
            else:
                del self._stats[path]
        return changes

    def _stat(self, path: Path) -> Stat | None:
        if path.parent not in self._folders or path.name not in self._folders[path.parent].files:
            self._file_rota.remove(path)
            return None
        with suppress(BadMediaError):
            return LocalFile(path).stat()
        self._file_rota.note(path, 0)  # It is a link to nothing, or is away for now.
        return None

    def _list_some_anyway(self) -> Iterator[Path]:
        """List a few folders whatever their times. If one has changed and its time has not, none is trusted again."""
        self._allowance = min(self._allowance + _TURN, _TURN)
        for path in list(islice(self._listed, _TURN)):
            folder = self._folders.get(path)
            if folder is None or self._allowance <= 0:
                continue
            modified, was_sure, folder.is_sure = folder.modified, folder.is_sure, False
            changed = list(self._list_if_changed(path))
            self._trusts_times &= not (changed and was_sure and folder.modified == modified)
            self._allowance -= 1 + len(folder.files) + len(folder.folders)
            yield from changed

    def _list_if_changed(self, path: Path) -> Iterator[Path]:
        """Yield the files that have come, gone or been replaced in a folder, and in any folders that are new in it."""
        folder = self._folders[path]
        try:
            modified = path.stat().st_mtime_ns
            if modified == folder.modified and folder.is_sure and self._trusts_times and len(self._stats) > _TURN:
                return
            self._listed[path] = None
            self._listed.move_to_end(path)
            files, folders = self._listing(path)
        except OSError as error:
            if path not in self._unreadable and (path in self._roots or not isinstance(error, FileNotFoundError)):
                _log.warning("%s cannot be watched: %s.", path, error.strerror)
            self._unreadable.add(path)
            self._folder_rota.note(path, time.time())
            modified, files, folders = 0, {}, set()
        else:
            self._unreadable.discard(path)
            self._folder_rota.note(path, modified / 1e9)
        if modified != folder.modified:
            folder.modified, folder.listed = modified, time.time()
        folder.is_sure = time.time() - min(folder.listed, modified / 1e9) > _CLOCK_SLACK_SECONDS

        changed = sorted({name for name, _ in files.items() ^ folder.files.items()})
        folder.files = files
        yield from (path / name for name in changed)
        for name in folder.folders - folders:
            yield from self._forget(path / name)
        folder.folders &= folders
        for name in sorted(folders - folder.folders):
            if self._add(path / name):
                folder.folders.add(name)
                yield from self._list_if_changed(path / name)

    def _listing(self, path: Path) -> tuple[dict[str, int], set[str]]:
        known, files, folders = self._folders[path].files, {}, set()
        with os.scandir(path) as entries:
            for entry in entries:
                if not _is_folder(entry):
                    if entry.name in known or self._is_wanted(path / entry.name):
                        files[entry.name] = entry.inode()
                elif is_searched_folder(entry.name):
                    folders.add(entry.name)
        return files, folders

    def _add(self, path: Path) -> bool:
        real = path.resolve()
        if path in self._folders or (real in self._real_folders and path not in self._roots):
            return False
        self._real_folders.add(real)
        self._folders[path] = _Folder(real)
        return True

    def _forget(self, path: Path) -> Iterator[Path]:
        folder = self._folders.pop(path)
        self._real_folders.discard(folder.real)
        self._folder_rota.remove(path)
        self._unreadable.discard(path)
        self._listed.pop(path, None)
        yield from (path / name for name in folder.files)
        for name in folder.folders:
            yield from self._forget(path / name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # It is a link that leads in a circle, or to a share that is away.
        return entry.is_dir()
    return False
