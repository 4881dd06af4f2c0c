"""Records in the audit trail what callers do that changes nothing in the catalog, such as playing a video."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from rushes.errors import DiskFullError, RushesError
from rushes.store.catalog import Catalog
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.records import Video
from rushes.types.search import SearchScope
from rushes.types.viewers import ADMIN
from rushes_services.platform import metrics
from rushes_services.platform.callers import signature
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)

_REPEAT_SECONDS = 600  # within which a player's further requests, or the same refusal, are not recorded again
_MAX_REMEMBERED = 10_000
_MAX_PENDING_REFUSALS = 100


class AuditTrail:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._recorded: dict[AuditEvent, float] = {}  # with when, oldest first
        self._lock = threading.Lock()
        # A refusal is recorded meanwhile, or a hidden video would take longer to refuse than one that is not there.
        self._background = ThreadPoolExecutor(1, "audit")
        self._room = threading.Semaphore(_MAX_PENDING_REFUSALS)

    def record(self, action: Action, details: Iterable[tuple[Video, str]]) -> None:
        """Record what the caller is about to do to each of some videos. If that fails, they must not do it."""
        who = signature.get().author
        self._add([AuditEvent(who, action, video.id, video.name, detail) for video, detail in details])

    def record_once(self, action: Action, video: Video) -> None:
        self._add_once(AuditEvent(signature.get().author, action, video.id, video.name))

    def record_call(self, detail: str) -> None:
        self._add([AuditEvent(signature.get().author, Action.MANAGED, detail=detail)])

    def record_refusal(self, who: str, detail: str) -> None:
        self._later(lambda: self._add_once(AuditEvent(who, Action.REFUSED, detail=detail)))

    def record_if_hidden(self, name: str) -> None:
        """Record a refusal if the video that the caller has named in vain does exist."""
        who = signature.get().author

        def record() -> None:
            video = self._catalog.videos.get(name, SearchScope(viewer=ADMIN))
            self._add_once(AuditEvent(who, Action.REFUSED, video.id, video.name, "Asked for a hidden video"))

        self._later(record)

    def close(self) -> None:
        self._background.shutdown()

    def _later(self, action: Callable[[], None]) -> None:
        def act() -> None:
            try:
                with suppress(RushesError):
                    action()
            finally:
                self._room.release()

        if self._room.acquire(blocking=False):
            with suppress(RuntimeError):  # The process is stopping.
                self._background.submit(act)

    def _add_once(self, event: AuditEvent) -> None:
        now = self._catalog.database.now()
        if now - self._recorded.get(event, 0) < _REPEAT_SECONDS:
            return
        self._add([event])
        with self._lock:
            self._recorded.pop(event, None)
            self._recorded[event] = now
            if len(self._recorded) > _MAX_REMEMBERED:
                del self._recorded[next(iter(self._recorded))]

    def _add(self, events: Sequence[AuditEvent]) -> None:
        try:
            self._catalog.audit.add(events)
        except Exception as error:
            if not isinstance(as_outage(error), DiskFullError):
                raise
            for event in events:  # A full disk must not take the newsroom off the air.
                _log.error("The disk is full, so only this log has an event of the audit trail: %r", event)
        for event in events:
            if event.action == Action.REFUSED:
                metrics.REFUSALS.inc()
