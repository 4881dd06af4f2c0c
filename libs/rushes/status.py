"""Carries a RushesError over gRPC, as a canonical code and a stable reason, and back."""

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from rushes import errors

_CODES = {
    errors.BadMediaError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.MediaAwayError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.InvalidArgumentError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.ConflictError: grpc.StatusCode.ABORTED,
    errors.UnauthenticatedError: grpc.StatusCode.UNAUTHENTICATED,
    errors.PermissionDeniedError: grpc.StatusCode.PERMISSION_DENIED,
    errors.LimitError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.BusyError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.DiskFullError: grpc.StatusCode.UNAVAILABLE,
    errors.ModelError: grpc.StatusCode.UNAVAILABLE,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
    errors.RushesError: grpc.StatusCode.INTERNAL,
}
RETRY_SECONDS = 1  # how long a caller should leave a busy server
_MAX_CHARACTERS = 1000  # A status travels in a header, and gRPC drops a large one.


def to_status(error: errors.RushesError) -> grpc.Status:
    status = status_pb2.Status(code=_CODES[type(error)].value[0], message=_shortened(str(error), _MAX_CHARACTERS))
    metadata = {"away": "true"} if isinstance(error, errors.MediaAwayError) else {}
    if error.in_app:
        metadata["in_app"] = _shortened(error.in_app, _MAX_CHARACTERS // 3)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain="rushes", metadata=metadata))
    if isinstance(error, errors.BusyError):
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay={"seconds": RETRY_SECONDS}))
    return rpc_status.to_status(status)


def _shortened(message: str, length: int) -> str:
    """Cut a long message in the middle, since its end gives the next step."""
    tail = length // 5
    return message if len(message) <= length else f"{message[: length - tail - 1]}…{message[-tail:]}"


def from_rpc_error(error: grpc.RpcError, address: str) -> errors.RushesError:
    status = rpc_status.from_call(error)  # type: ignore[arg-type]
    info = error_details_pb2.ErrorInfo()
    if status and any(detail.Is(error_details_pb2.RetryInfo.DESCRIPTOR) for detail in status.details):
        return errors.BusyError(status.message)
    if status and any(detail.Unpack(info) for detail in status.details):
        kind = next((kind for kind in _CODES if kind.reason == info.reason), errors.RushesError)
        if "away" in info.metadata:
            kind = errors.MediaAwayError
        return kind(status.message, in_app=info.metadata.get("in_app", ""))
    if error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED:
        kind = errors.BusyError if "Concurrent RPC limit" in str(error.details()) else errors.LimitError
        return kind(f"The server at {address} refused: {error.details()}")
    if error.code() in (
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.CANCELLED,
    ):
        return errors.UnavailableError(
            f"No answer from the server at {address}. Check that it runs, and whether it uses TLS.",
            in_app="A part of the server does not answer. Try again shortly.",
        )
    if error.code() is grpc.StatusCode.UNIMPLEMENTED:
        return errors.UnavailableError(f"The server at {address} does not offer this call. Check the address.")
    return errors.RushesError(f"The server at {address} failed: {error.details()}")
