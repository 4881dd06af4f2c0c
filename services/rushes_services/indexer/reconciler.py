"""Brings the bus, the blobs and the index into line with the catalog."""

import logging
from contextlib import suppress

from rushes.errors import DiskFullError
from rushes.store.catalog.records import WHOLE, Lane
from rushes.store.index import bookmark
from rushes.types.search import SearchScope
from rushes.types.viewers import ADMIN
from rushes.v1.bus_pb2 import Announcement
from rushes_services.indexer.audit import Audit
from rushes_services.indexer.census import Census
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.facets import update_facets
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.refresh import REFRESHED
from rushes_services.pipeline.service import PeriodicTask
from rushes_services.pipeline.stages import DECODE, STAGES, lanes_of
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import as_outage
from rushes_services.wire import hits, messages

_log = logging.getLogger(__name__)

_BATCH_SIZE = 500


class Reconciler:
    def __init__(self, app: AppContext, audit: Audit) -> None:
        self._app = app
        self._catalog = app.catalog
        self._started = app.catalog.database.now()
        self._audit = audit
        self._census = Census(app)
        self._has_counted_keyframes = False
        # With no Kafka this is the only process that takes uploads, so any that was begun before it is dead.
        self._has_dead_uploads = not app.settings.kafka.brokers
        self.periodic_tasks = (
            PeriodicTask("republish", min(app.settings.overdue_seconds / 4, 10), self.republish),
            PeriodicTask("sweep", 2, self.sweep),
            PeriodicTask("announce", 0.5, self.announce),
            PeriodicTask("refresh", 0.5, self.send_refreshes),
            PeriodicTask("facets", 2, lambda: update_facets(app, app.stop.is_set)),
            PeriodicTask("tidy", 60, self.tidy),
            PeriodicTask("audit", 60, self.audit),
            PeriodicTask("measure", 10, self.measure),
            PeriodicTask("measure-index", 10, self._census.measure_index, needs_a_server=True),
        )

    def republish(self) -> None:
        """Send again the tasks that the bus has lost, or was never given."""
        overdue_seconds, now = self._app.settings.overdue_seconds, self._catalog.database.now()
        has_kafka = bool(self._app.settings.kafka.brokers)
        # The bus of one process loses nothing, but it began empty.
        before = now - overdue_seconds if has_kafka else self._started
        for job in self._catalog.jobs.overdue(before):
            self._app.dispatch.job(job)
        # With nothing queued, a quiet run is surely not just waiting.
        self._republish(None if has_kafka and any(self._lags().values()) else before)

    def sweep(self) -> None:
        """Remove the blobs and index rows of deleted and superseded runs."""
        garbage = self._catalog.garbage
        if self._has_dead_uploads:
            self._app.reserve.spend_on(lambda: garbage.abandon_uploads(silent_since=self._started))
            self._has_dead_uploads = False
        while items := garbage.due(_BATCH_SIZE):
            for folder in {item.folder for item in items if item.folder}:
                self._app.blobs.delete_folder(folder)
            if run_ids := {item.run_id for item in items if item.run_id}:
                self._app.tables.delete_runs(run_ids)
            garbage.swept(items)

    def announce(self) -> None:
        """Publish the news that is waiting. Indexers take turns, so that it goes out once, and in order."""
        if self._catalog.announcements.has_news():
            with self._catalog.database.exclusively("announcing"):
                self._announce()

    def _announce(self) -> None:
        while waiting := self._catalog.announcements.waiting(_BATCH_SIZE):
            announcements = [
                Announcement(
                    id=announcement.id,
                    kind=Announcement.Kind.Value(f"KIND_{announcement.kind.name}"),
                    time=messages.timestamp(announcement.time),
                    video=messages.video(announcement.video, announcement.path),
                )
                for announcement in waiting.values()
            ]
            self._app.dispatch.announce(announcements)
            self._catalog.announcements.sent(waiting)
        while matches := self._catalog.matches.waiting(_BATCH_SIZE):
            self._app.dispatch.matches(hits.matches(self._app, matches, SearchScope(viewer=ADMIN)))
            self._catalog.matches.sent([match.number for match in matches])

    def send_refreshes(self) -> None:
        """Send the tasks by which the index and the outlines take in editors' corrections."""
        while due := self._catalog.refreshes.take_due(_BATCH_SIZE):
            self._app.dispatch.refreshes((REFRESHED[stage], video_id) for video_id, stage in due if stage in REFRESHED)

    def tidy(self) -> None:
        metrics.INDEX_ROWS.set(self._app.index.count())
        tidy_index(self._app)
        self._app.detections.drop_all_but(self._catalog.detectors.kept_models)
        self._catalog.runs.forget_retired()
        self._catalog.matches.forget_old()
        self._app.reserve.fill()

    def audit(self) -> None:
        if not self._has_counted_keyframes:
            count_keyframes(self._app)
            self._has_counted_keyframes = True
        self._audit.run()

    def measure(self) -> None:
        self._census.take_if_due()
        for labels, lag in self._lags().items():
            metrics.LAG.labels(*labels).set(lag)

    def wind_up(self) -> None:
        """Sweep and tidy as a command ends. A full disk only puts this off, since the command's own work is done."""
        try:
            self.sweep()
            self.tidy()
            update_facets(self._app)
        except Exception as error:
            if not isinstance(as_outage(error), DiskFullError):
                raise

    def _lags(self) -> dict[tuple[str, Lane], int]:
        bus, topics = self._app.bus, self._app.topics
        return {(stage.name, lane): bus.lag(topics.tasks(stage, lane)) for stage in STAGES for lane in lanes_of(stage)}

    def _republish(self, before: float | None) -> None:
        while runs := self._catalog.runs.overdue(self._app.settings.overdue_seconds, _BATCH_SIZE, before):
            for run in runs:
                with logs.about(video_id=run.video_id):
                    count = self._app.dispatch.resume(run)
                    metrics.REPUBLISHED.inc(count)
                    _log.info("Sent %d overdue tasks again.", count)
            self._catalog.runs.touch([run.id for run in runs])


def tidy_index(app: AppContext) -> None:
    for table in (app.texts, app.meanings, app.index, app.detections):
        table.tidy()
    app.tables.tidy(bookmark.TABLE)


def count_keyframes(app: AppContext) -> None:
    """Count the keyframes of the first release's runs. A migration cannot, since only the blobs know them."""
    runs = app.catalog.runs
    for run in runs.without_poster(app.bookmarks.read().touched):
        outputs, chunks = Outputs(app.blobs, run), sorted(runs.chunks_done(run, DECODE.name) - {WHOLE})
        with suppress(FileNotFoundError):  # deleted meanwhile
            times = [time for chunk in chunks for time in outputs.read(DECODE, chunk).keyframes]
            if times and run.info:
                runs.amend(run.id, run.info.with_keyframes(times))
