"""Tells an outage, which is waited out and costs a video nothing, from a fault in the work itself."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import obstore.exceptions
import sqlalchemy.exc

from rushes.errors import DiskFullError, ModelError, RushesError, UnavailableError
from rushes_services.platform import metrics

T = TypeVar("T")

_log = logging.getLogger(__name__)

_DISK_FULL_MESSAGES = ("no space left on device", "disk is full", "disk quota exceeded", "not enough space on the disk")
_CATALOG_ERRORS = (sqlalchemy.exc.OperationalError, sqlalchemy.exc.InterfaceError, sqlalchemy.exc.TimeoutError)
_STORE_AWAY = "The server cannot reach its storage. Try again shortly, and if it goes on, tell whoever runs Rushes."
_MAX_PAUSE_SECONDS = 10
_ATTENTION_AFTER_SECONDS = 20


class Stopping(BaseException):
    """The process is stopping. The task is not at fault, and will be delivered again."""


def as_outage(error: Exception) -> UnavailableError | None:
    """Return the error in words fit to show if it is the fault of something that Rushes depends on, or else None."""
    if isinstance(error, RushesError) and not isinstance(error, UnavailableError):
        return None  # Its text may quote a file's name, or a message.
    original = getattr(error, "orig", error)  # the driver's, without the values that SQLAlchemy's quotes
    cannot_grow = getattr(original, "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE"
    # SQLite, obstore and LanceDB each wrap the system's error in one of their own, with only its text.
    if cannot_grow or any(words in str(original).lower() for words in _DISK_FULL_MESSAGES):
        return DiskFullError("The disk is full. Make room, and indexing will go on from where it stopped.")
    if isinstance(error, UnavailableError):
        return error
    cause = str(original).strip().partition("\n")[0]
    has_disconnected = isinstance(error, sqlalchemy.exc.DBAPIError) and error.connection_invalidated
    if has_disconnected or isinstance(error, _CATALOG_ERRORS):
        return UnavailableError(f"The catalog cannot be used: {cause}", in_app=_STORE_AWAY)
    if isinstance(error, obstore.exceptions.BaseError):
        return UnavailableError(f"The file store cannot be used: {cause}", in_app=_STORE_AWAY)
    return None


class Outages:
    """Waits outages out, and knows which of them need a person."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._waiting: dict[int, tuple[UnavailableError, float]] = {}

    @property
    def needing_attention(self) -> UnavailableError | None:
        """Return an outage that will not pass by itself, or has lasted too long, if there is one."""
        for outage, since in self._waiting.copy().values():
            if isinstance(outage, DiskFullError | ModelError) or time.monotonic() - since > _ATTENTION_AFTER_SECONDS:
                return outage
        return None

    def wait_out(self, action: Callable[[], T], waiting: Callable[[], None] = lambda: None) -> T:
        """Try an action until it ends in anything but an outage. Raise Stopping if the process stops first."""
        pause, since = 0.25, None
        try:
            while True:
                try:
                    return action()
                except Exception as error:
                    if (outage := as_outage(error)) is None:
                        raise
                    _log.warning("Waiting %.1f s. %s", pause, outage)
                    metrics.OUTAGES.labels(outage.reason).inc()
                    since = since or time.monotonic()
                    self._waiting[threading.get_ident()] = outage, since
                waiting()
                if self._stop.wait(pause):
                    raise Stopping
                pause = min(2 * pause, _MAX_PAUSE_SECONDS)
        finally:
            self._waiting.pop(threading.get_ident(), None)
