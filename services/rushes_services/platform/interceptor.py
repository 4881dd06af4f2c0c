"""Applies to every gRPC call the token check, the limits, error mapping and metrics."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import unquote

import grpc

from rushes.connection import AUTHOR, CLIENT
from rushes.errors import BusyError, RushesError
from rushes.status import to_status
from rushes_services.platform import metrics
from rushes_services.platform.access import Access, role_needed, role_of, sign
from rushes_services.platform.callers import Role, caller, identity, signature, stream_checks
from rushes_services.platform.outages import as_outage
from rushes_services.platform.settings import Limits

_log = logging.getLogger(__name__)

_RECHECK_SECONDS = 1
_AUDITED_IN_DETAIL = {
    *("IndexVideo", "UploadVideo", "UpdateVideo", "UpdateVideos", "ChangeSubtitles", "ChangeEdits", "UndoChange"),
    *("CopyEdits", "DeleteVideo", "RestoreVideo", "SetLegalHold", "CreateToken", "RevokeToken"),
}


class _ConcurrencyLimit:
    def __init__(self, size: int, of: str) -> None:
        self._free = threading.Semaphore(size)
        self._refusal = f"The server is at its limit of {size} {of} at once. Try again shortly."

    @contextmanager
    def slot(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise BusyError(self._refusal)
        try:
            yield
        finally:
            self._free.release()


class _Admission:
    """Admits a call, and again every so often while it is a stream, since its caller may lose access meanwhile."""

    def __init__(self, access: Access, method: str, context: grpc.ServicerContext) -> None:
        self._access, self._method, self._context = access, method, context
        self._metadata = {name: str(value) for name, value in context.invocation_metadata()}
        self._checks: dict[str, Callable[[], object]] = {}
        self._checked = time.monotonic()

    def admit(self) -> Role:
        address = unquote(self._context.peer()).partition(":")[2].rpartition(":")[0]
        known = self._access.admit(self._method, self._metadata.get("authorization", ""), address)
        identity.set(known)
        caller.set(role_of(known))
        signature.set(sign(known, self._metadata.get(AUTHOR, ""), self._metadata.get(CLIENT, "")))
        stream_checks.set(self._checks)
        return role_of(known)

    def renew(self) -> None:
        if time.monotonic() - self._checked > _RECHECK_SECONDS:
            self._checked = time.monotonic()
            self.admit()
            for check in list(self._checks.values()):
                check()

    def checked(self, messages: Iterable[object]) -> Iterator[object]:
        for message in messages:
            self.renew()
            yield message

    def is_active(self) -> bool:
        """It stands in for the call's context, so that a stream which is only waiting ends too."""
        self.renew()
        return bool(self._context.is_active())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class AuthInterceptor(grpc.ServerInterceptor):
    def __init__(self, access: Access, limits: Limits, record_call: Callable[[str], None]) -> None:
        self._access, self._record_call = access, record_call
        self._calls = _ConcurrencyLimit(limits.calls, "calls")
        self._streams = _ConcurrencyLimit(limits.streams, "streams")
        self._uploads = _ConcurrencyLimit(limits.uploads, "uploads")
        # Each call may make one to a service in this process; a few more threads are left to refuse with.
        self.threads = 2 * limits.calls + limits.streams + limits.uploads + 32

    def intercept_service(self, continuation: Callable[[Any], Any], details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None:
            return None
        kind = "_".join("stream" if many else "unary" for many in handler[:2])  # of request, and of response
        behaviour, method = getattr(handler, kind), details.method.rpartition("/")[2]

        def answer(request: Any, context: grpc.ServicerContext) -> object:
            limit = self._uploads if handler.request_streaming else self._calls
            with self._guarded(method, context, limit) as admission:
                response = behaviour(admission.checked(request) if handler.request_streaming else request, admission)
                if _is_management(method):
                    self._record_call(_described(method, request))
                return response

        def stream(request: object, context: grpc.ServicerContext) -> Iterator[object]:
            with self._guarded(method, context, self._streams) as admission:
                yield from admission.checked(behaviour(request, admission))

        if details.method.startswith("/grpc.health."):  # Open to all, and it holds no thread.
            return handler
        return handler._replace(**{kind: stream if handler.response_streaming else answer})

    @contextmanager
    def _guarded(self, method: str, context: grpc.ServicerContext, limit: _ConcurrencyLimit) -> Iterator[_Admission]:
        try:
            admission = _Admission(self._access, method, context)
            # A service calls on behalf of someone who already has a slot.
            with (
                nullcontext() if admission.admit() is Role.SERVICE else limit.slot(),
                metrics.CALL_TIME.labels(method).time(),
            ):
                yield admission
        except Exception as error:
            known = error if isinstance(error, RushesError) else as_outage(error)
            if not context.is_active():
                metrics.CALLS.labels(method, "CANCELLED").inc()
                context.abort(grpc.StatusCode.CANCELLED, "")
            if known is None:
                _log.exception("%s failed.", method)
            status = to_status(
                known
                or RushesError(
                    f"{method} failed inside the server. RUSHES_LOG_LEVEL=debug logs why.",
                    in_app="Something failed inside the server. If it happens again, tell whoever runs Rushes.",
                )
            )
            metrics.CALLS.labels(method, status.code.name).inc()
            context.abort_with_status(status)
        metrics.CALLS.labels(method, "OK").inc()


def _is_management(method: str) -> bool:
    """Return whether a call goes in the audit trail by its name. So does any new one of an editor's or an admin's."""
    only_reads = method.startswith(("List", "Get", "Preview"))
    return role_needed(method) >= Role.EDITOR and not only_reads and method not in _AUDITED_IN_DETAIL


def _described(method: str, request: object) -> str:
    """Return a call's name and what it names. Nothing else of a request is safe to keep."""
    named = (getattr(request, name, "") for name in ("video", "uri", "name", "new_name", "channel", "webhook", "on"))
    return " ".join([method, *(f"“{value}”" for value in named if value != "")])
