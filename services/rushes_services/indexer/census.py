"""Counts the library for the metrics. A count reads all of it, so none is made while nothing changes."""

import time

from rushes.store.catalog.records import StageState, State, VideoFilter
from rushes.store.index.opensearch.tables import OpenSearchTables
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import STAGES
from rushes_services.platform import metrics

_MEASURED_STATES = (StageState.RUNNING, StageState.WARNING, StageState.BLOCKED, StageState.FAILED)
_REST = 100  # times as long as a count took, before the next
_QUICK_SECONDS = 0.1  # After a count that took no longer, there is no rest.
_RECOUNT_SECONDS = 6 * 3600  # for the few changes that leave no other trace


class Census:
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._catalog = app.catalog
        self._stamp: object = None  # of the library when it was last counted
        self._rested = 0.0

    def take_if_due(self) -> None:
        metrics.BACKUP_TIME.set(self._catalog.backups.latest() or 0)
        began = time.monotonic()
        stamp = self._catalog.activity.stamp(), began // _RECOUNT_SECONDS
        if stamp == self._stamp or began < self._rested:
            return
        self._count()
        seconds = time.monotonic() - began
        self._stamp = stamp
        self._rested = began + (_REST * seconds if seconds > _QUICK_SECONDS else 0)

    def measure_index(self) -> None:
        """Record how OpenSearch is. If it cannot be asked, the metrics say so before this raises."""
        tables = self._app.tables
        status = ""
        try:
            if isinstance(tables, OpenSearchTables):
                status = "unreachable"
                health = tables.health()
                status = health.status
                metrics.OPENSEARCH_NODES.set(health.nodes)
        finally:
            for each in ("green", "yellow", "red", "unreachable"):
                metrics.OPENSEARCH_STATUS.labels(each).set(each == status)

    def _count(self) -> None:
        counts = self._catalog.runs.count_by_state()
        counts[State.NO_MEDIA] = self._catalog.listing.count(VideoFilter(is_record=True), WHOLE_LIBRARY)
        for state in set(State) - {State.RETIRED}:
            metrics.VIDEOS.labels(state).set(counts.get(state, 0))
        stages = self._catalog.stages.count_by_state()
        for stage in STAGES:
            for stage_state in _MEASURED_STATES:
                metrics.STAGES.labels(stage.name, stage_state).set(stages.get((stage.name, stage_state), 0))
        metrics.VOICES.set(self._catalog.voices.count())
