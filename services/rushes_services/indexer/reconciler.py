"""Brings the bus, the blobs and the index into line with the catalog."""

import logging
from contextlib import suppress

from rushes.errors import DiskFullError
from rushes.store.catalog.records import WHOLE, Lane, StageState, State
from rushes.v1.bus_pb2 import Announcement
from rushes_services.indexer.audit import Audit
from rushes_services.runtime import hits, logs, messages, metrics
from rushes_services.runtime.faults import as_outage
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Chore
from rushes_services.runtime.topology import DECODE, STAGES

_log = logging.getLogger(__name__)

_AT_ONCE = 500
_MEASURED_STATES = (StageState.RUNNING, StageState.WARNING, StageState.BLOCKED, StageState.FAILED)


class Reconciler:
    def __init__(self, parts: Parts, audit: Audit) -> None:
        self._parts = parts
        self._catalog = parts.catalog
        self._born = parts.catalog.database.now()
        self._audit = audit
        self._has_counted_keyframes = False
        # With no Kafka this is the only process that takes uploads, so any that was begun before it is dead.
        self._has_dead_uploads = not parts.settings.kafka.brokers
        self.chores = (
            Chore("republish", min(parts.settings.overdue_seconds / 4, 10), self.republish),
            Chore("sweep", 2, self.sweep),
            Chore("announce", 0.5, self.announce),
            Chore("tidy", 60, self.tidy),
            Chore("audit", 60, self.audit),
            Chore("measure", 10, self.measure),
        )

    def republish(self) -> None:
        """Sends again the tasks that the bus has lost, or was never given."""
        patience, now = self._parts.settings.overdue_seconds, self._catalog.database.now()
        for job in self._catalog.jobs.overdue(now - patience if self._parts.settings.kafka.brokers else self._born):
            self._parts.dispatch.job(job)
        if self._parts.settings.kafka.brokers:  # With nothing queued, a quiet run is surely not just waiting.
            self._republish(before=None if any(self._lags().values()) else now - patience)
        else:  # The bus of one process loses nothing, but it began empty.
            self._republish(before=self._born)

    def sweep(self) -> None:
        """Removes the blobs and index rows of deleted and superseded runs."""
        garbage = self._catalog.garbage
        if self._has_dead_uploads:
            self._parts.reserve.spend_on(lambda: garbage.abandon_uploads(silent_since=self._born))
            self._has_dead_uploads = False
        while litter := garbage.due(_AT_ONCE):
            for folder in {item.folder for item in litter if item.folder}:
                self._parts.blobs.delete_folder(folder)
            if run_ids := {item.run_id for item in litter if item.run_id}:
                self._parts.lance.delete(run_ids)
            garbage.swept(litter)

    def announce(self) -> None:
        while waiting := self._catalog.announcements.waiting(_AT_ONCE):
            self._parts.dispatch.announce(
                [
                    Announcement(
                        id=one.id,
                        kind=Announcement.Kind.Value(f"KIND_{one.kind.name}"),
                        time=messages.timestamp(one.time),
                        video=messages.video(one.video, one.path),
                    )
                    for one in waiting.values()
                ]
            )
            self._catalog.announcements.sent(waiting)
        while matches := self._catalog.matches.waiting(_AT_ONCE):
            self._parts.dispatch.matches(hits.matches(self._parts, matches))
            self._catalog.matches.sent([match.number for match in matches])

    def tidy(self) -> None:
        metrics.INDEX_ROWS.set(self._parts.index.count())
        for table in (self._parts.texts, self._parts.index, self._parts.detections):
            table.tidy()
        self._parts.detections.drop_all_but(self._catalog.detectors.kept_models)
        self._catalog.runs.forget_retired()
        self._catalog.matches.forget_old()
        self._parts.reserve.fill()

    def audit(self) -> None:
        if not self._has_counted_keyframes:
            self._count_keyframes()
            self._has_counted_keyframes = True
        self._audit.run_if_due()

    def measure(self) -> None:
        counts = self._catalog.runs.count_by_state()
        for state in set(State) - {State.RETIRED}:
            metrics.VIDEOS.labels(state).set(counts.get(state, 0))
        stages = self._catalog.stages.count_by_state()
        for stage in STAGES:
            for stage_state in _MEASURED_STATES:
                metrics.STAGES.labels(stage.name, stage_state).set(stages.get((stage.name, stage_state), 0))
        for labels, lag in self._lags().items():
            metrics.LAG.labels(*labels).set(lag)

    def wind_up(self) -> None:
        """A full disk only puts this off: the command's own work is done."""
        try:
            self.sweep()
            self.tidy()
        except Exception as error:
            if not isinstance(as_outage(error), DiskFullError):
                raise

    def _count_keyframes(self) -> None:
        """The first release did not, and a migration cannot, since only the blobs know them."""
        runs = self._catalog.runs
        for run in runs.without_poster():
            outputs, chunks = Outputs(self._parts.blobs, run), sorted(runs.chunks_done(run, DECODE.name) - {WHOLE})
            with suppress(FileNotFoundError):  # deleted meanwhile
                times = [time for chunk in chunks for time in outputs.read(DECODE, chunk).keyframes]
                if times and run.facts:
                    runs.amend(run.id, run.facts.with_keyframes(times))

    def _lags(self) -> dict[tuple[str, Lane], int]:
        bus, topics = self._parts.bus, self._parts.topics
        return {(stage.name, lane): bus.lag(topics.tasks(stage, lane)) for stage in STAGES for lane in Lane}

    def _republish(self, before: float | None) -> None:
        while runs := self._catalog.runs.overdue(self._parts.settings.overdue_seconds, _AT_ONCE, before):
            for run in runs:
                with logs.about(video_id=run.video_id):
                    count = self._parts.dispatch.resume(run)
                    metrics.REPUBLISHED.inc(count)
                    _log.info("Sent %d overdue tasks again.", count)
            self._catalog.runs.touch([run.id for run in runs])
