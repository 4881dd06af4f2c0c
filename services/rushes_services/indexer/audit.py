"""Finds where the index is behind the catalog, and has that mended. Its cost follows what has changed."""

import hashlib
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from rushes.errors import DiskFullError
from rushes.store.catalog.activity import SETTLING_SECONDS, RunChange
from rushes.store.catalog.records import State
from rushes.store.index import texts
from rushes.store.index.bookmark import Bookmark
from rushes.store.index.conditions import EVERY_ROW, of_runs
from rushes.store.index.detections import table_of
from rushes.store.index.tables import Table
from rushes_services.indexer.mending import Mender
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import metrics
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)

_RUNS_AT_ONCE = 200
_SPOT_CHECKED_RUNS = 1000
_SPOT_CHECK_SECONDS = 3600


class Audit:
    """Checks each run that has changed since the index's bookmark, and every hour some others."""

    def __init__(self, app: AppContext, mender: Mender) -> None:
        self._app = app
        self._catalog = app.catalog
        self._mender = mender
        self._spot_checked = ""  # the id of the last run that was
        self._spot_check_due = 0.0

    def run(self, on_progress: Callable[[int], None] = lambda runs: None) -> None:
        """`on_progress` is told of each further number of runs that have been checked."""
        digest = hashlib.sha256(self._app.tables.location.encode()).hexdigest()[:8]
        with self._catalog.database.exclusively(f"audit-{digest}"):
            saved = self._app.bookmarks.read()
            bookmark = self._still_true(saved)
            self._catch_up(bookmark, saved, on_progress)
            if bookmark.touched and self._spot_check_finds_a_gap():  # Then there may be others anywhere.
                self._catch_up(Bookmark(), self._app.bookmarks.read(), on_progress)

    def _still_true(self, bookmark: Bookmark) -> Bookmark:
        """Return the bookmark, or a blank one if the index or the catalog is no longer the one that it tells of."""
        activity = self._catalog.activity
        is_of_this_catalog = bookmark.library == activity.library_id() and bookmark.touched <= activity.last_touched()
        has_all_detectors = self._mender.detectors() <= set(bookmark.detectors)
        if is_of_this_catalog and has_all_detectors and not self._has_lost_a_table(bookmark):
            return bookmark
        return Bookmark(is_filling=bookmark.is_filling)

    def _has_lost_a_table(self, bookmark: Bookmark) -> bool:
        """Return whether a table has gone, even if a writer has since made it again."""
        names = self._app.tables.names()
        unretired = self._catalog.runs.unretired_among(set(bookmark.witnesses.values()))
        for table in self._tables():
            witness = bookmark.witnesses.get(table.name)
            if witness and table.name not in names:
                return True
            if witness and witness in unretired and not self._app.tables.count(table, of_runs([witness])):
                return True
        return False

    def _witnesses(self, earlier: Mapping[str, str]) -> dict[str, str]:
        """Return a run of each table. One that is there already is kept for as long as it can be."""
        unretired, witnesses = self._catalog.runs.unretired_among(set(earlier.values())), {}
        for table in self._tables():
            if earlier.get(table.name) in unretired:
                witnesses[table.name] = earlier[table.name]
            elif rows := self._app.tables.rows(table, EVERY_ROW, ["run_id"], limit=1):
                witnesses[table.name] = rows[0]["run_id"]
        return witnesses

    def _tables(self) -> list[Table]:
        app = self._app
        of_detectors = map(table_of, self._mender.detectors())
        return [app.index.table, app.index.crops.table, texts.TABLE, app.meanings.table, *of_detectors]

    def _spot_check_finds_a_gap(self) -> bool:
        now = self._catalog.database.now()
        if now < self._spot_check_due:
            return False
        run_ids = self._catalog.runs.unretired_ids(self._spot_checked, _SPOT_CHECKED_RUNS)
        mended = self._mender.mend(run_ids)
        self._spot_checked = run_ids[-1] if len(run_ids) == _SPOT_CHECKED_RUNS else ""
        self._spot_check_due = now + _SPOT_CHECK_SECONDS
        return bool(mended)

    def _catch_up(self, bookmark: Bookmark, saved: Bookmark, on_progress: Callable[[int], None]) -> None:
        detectors = tuple(sorted(self._mender.detectors()))  # before any run is checked for them
        bookmark = replace(bookmark, library=self._catalog.activity.library_id(), detectors=detectors)
        settled = self._catalog.database.now() - SETTLING_SECONDS
        position = RunChange(bookmark.touched, bookmark.run_id)

        def on_gap() -> None:
            nonlocal bookmark, saved
            bookmark = replace(bookmark, is_filling=True)
            saved = self._save(bookmark, saved)
            metrics.INDEX_FILLING.set(1)

        while changes := self._catalog.activity.run_changes(position, _RUNS_AT_ONCE):
            self._take_in(changes, on_gap)
            position = changes[-1]
            if done := [change for change in changes if change.touched < settled]:
                witnesses = self._witnesses(bookmark.witnesses)
                bookmark = replace(bookmark, touched=done[-1].touched, run_id=done[-1].run_id, witnesses=witnesses)
                saved = self._save(bookmark, saved)
            on_progress(len(changes))
        if saved.is_filling:
            self._save(replace(bookmark, is_filling=False), saved)
        metrics.INDEX_FILLING.set(0)

    def _take_in(self, changes: Sequence[RunChange], on_gap: Callable[[], None]) -> None:
        self._mender.checkpoint()
        self._remove([change.run_id for change in changes if change.state is State.RETIRED])
        self._mender.mend([change.run_id for change in changes if change.state is not State.RETIRED], on_gap)

    def _remove(self, retired: Collection[str]) -> None:
        """Take out any rows of runs that were swept while another index was in use, or before this one's backup."""
        tables = self._app.tables
        if retired and any(tables.count(Table(name), of_runs(retired)) for name in tables.names()):
            tables.delete_runs(retired)

    def _save(self, bookmark: Bookmark, saved: Bookmark) -> Bookmark:
        """Save a bookmark if it is new, and return the one that is then saved. A full disk only puts that off."""
        try:
            if bookmark != saved:
                self._app.bookmarks.save(bookmark)
        except Exception as error:
            if not isinstance(as_outage(error), DiskFullError):
                raise
            return saved
        return bookmark
