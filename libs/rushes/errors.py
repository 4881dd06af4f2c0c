"""Defines the failures that a person can act on. Each message gives the cause and the next step."""

from typing import ClassVar


class RushesError(Exception):
    """A failure whose message is fit to show. `reason` names its kind and never changes.

    A message that speaks of commands, ids or a request's fields has `in_app` too, which says it in the web app's words.
    """

    reason: ClassVar[str] = "INTERNAL"

    def __init__(self, message: str = "", *, in_app: str = "") -> None:
        super().__init__(message)
        self.in_app = in_app


class InvalidArgumentError(RushesError):
    """The request is wrong, and will be wrong again."""

    reason = "INVALID_ARGUMENT"


class BadMediaError(InvalidArgumentError):
    """A file holds no pictures that can be read."""

    reason = "BAD_MEDIA"


class MediaAwayError(BadMediaError):
    """A file cannot be read now, through no fault of its bytes. It may be readable later."""


class NotFoundError(RushesError):
    """No video, concept or file has that name."""

    reason = "NOT_FOUND"


class ConflictError(RushesError):
    """Someone else has changed the same thing first."""

    reason = "CONFLICT"


class UnauthenticatedError(RushesError):
    """The call has no token that the server knows."""

    reason = "UNAUTHENTICATED"


class PermissionDeniedError(RushesError):
    """The caller's role does not allow this."""

    reason = "PERMISSION_DENIED"


class LimitError(RushesError):
    """The request is past one of the server's stated limits."""

    reason = "LIMIT_EXCEEDED"


class BusyError(LimitError):
    """The server has too many calls in hand. The same request may be taken a moment later."""


class UnavailableError(RushesError):
    """Something that Rushes needs is away. No video is to blame, and the same work can be tried again."""

    reason = "UNAVAILABLE"


class DiskFullError(UnavailableError):
    """There is no room to write."""

    reason = "DISK_FULL"


class ModelError(UnavailableError):
    """The model cannot be found, downloaded or read."""

    reason = "MODEL_UNAVAILABLE"
