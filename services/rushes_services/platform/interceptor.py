"""Applies to every gRPC call the token check, the limits, error mapping and metrics."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import grpc

from rushes.connection import AUTHOR, CLIENT
from rushes.errors import BusyError, RushesError
from rushes.status import to_status
from rushes_services.platform import metrics
from rushes_services.platform.access import Access, Role, caller, signature
from rushes_services.platform.outages import as_outage
from rushes_services.platform.settings import Limits

_log = logging.getLogger(__name__)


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


class AuthInterceptor(grpc.ServerInterceptor):
    def __init__(self, access: Access, limits: Limits) -> None:
        self._access = access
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

        def answer(request: object, context: grpc.ServicerContext) -> object:
            with self._guarded(method, context, self._uploads if handler.request_streaming else self._calls):
                return behaviour(request, context)

        def stream(request: object, context: grpc.ServicerContext) -> Iterator[object]:
            with self._guarded(method, context, self._streams):
                yield from behaviour(request, context)

        if details.method.startswith("/grpc.health."):  # Open to all, and it holds no thread.
            return handler
        return handler._replace(**{kind: stream if handler.response_streaming else answer})

    @contextmanager
    def _guarded(self, method: str, context: grpc.ServicerContext, limit: _ConcurrencyLimit) -> Iterator[None]:
        try:
            metadata = {name: str(value) for name, value in context.invocation_metadata()}
            authorization = metadata.get("authorization", "")
            role = self._access.admit(method, authorization)
            caller.set(role)
            signature.set(self._access.sign(authorization, metadata.get(AUTHOR, ""), metadata.get(CLIENT, "")))
            # A service calls on behalf of someone who already has a slot.
            with nullcontext() if role is Role.SERVICE else limit.slot():
                yield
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
