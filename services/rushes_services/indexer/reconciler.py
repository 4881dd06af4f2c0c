"""Brings the bus, the blobs and the index into line with the catalog."""

import logging
from collections import Counter
from contextlib import suppress

from rushes.store.catalog.records import WHOLE, Lane, State
from rushes.v1.bus_pb2 import Announcement
from rushes_services.runtime import hits, logs, messages, metrics
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Chore
from rushes_services.runtime.topology import DECODE, STAGES

_log = logging.getLogger(__name__)

_AT_ONCE = 500
_AUDIT_EVERY = 3600  # seconds
_KEEP_DISPLACED = 7 * 86400  # seconds


class Reconciler:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._catalog = parts.catalog
        self._born = parts.catalog.database.now()
        self._audit_due = 0.0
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
        while litter := self._catalog.garbage.due(_AT_ONCE):
            for folder in {item.folder for item in litter if item.folder}:
                self._parts.blobs.delete_folder(folder)
            if run_ids := {item.run_id for item in litter if item.run_id}:
                self._parts.lance.delete(run_ids)
            self._catalog.garbage.swept(litter)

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
        self._catalog.intake.forget_displaced(_KEEP_DISPLACED)

    def audit(self) -> None:
        """Has rows written again that the index has lost, or never had because it was restored from a backup."""
        now, index = self._catalog.database.now(), self._parts.index
        if now < self._audit_due and index.exists():
            return
        self._count_keyframes()
        serving = {one.model for one in self._catalog.detectors.active()}.intersection(self._parts.live_models())
        expected = self._catalog.videos.indexed_keyframes(self._parts.settings.model)  # first, as it is written last
        passages = self._catalog.videos.indexed_passages(self._parts.settings.model)
        found, worded = (table.rows_by_run() if expected else Counter() for table in (index, self._parts.texts))
        for key in serving if expected else ():
            found &= self._parts.detections.rows_by_run(key)
        for run_id in (one for one in expected if found[one] < expected[one] or worded[one] < passages.get(one, 0)):
            if run := self._catalog.runs.repeat(run_id):
                with logs.about(video_id=run.video_id):
                    _log.warning("The index lacks some of its rows, which will be written again.")
                self._parts.dispatch.resume(run)
        self._audit_due = now + _AUDIT_EVERY

    def measure(self) -> None:
        counts = self._catalog.runs.count_by_state()
        for state in set(State) - {State.RETIRED}:
            metrics.VIDEOS.labels(state).set(counts.get(state, 0))
        for labels, lag in self._lags().items():
            metrics.LAG.labels(*labels).set(lag)

    def wind_up(self) -> None:
        self.sweep()
        self.tidy()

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
