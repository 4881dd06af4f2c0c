"""Says who is making the call in hand."""

import hashlib
import hmac
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from rushes.errors import UnavailableError
from rushes.types.viewers import Viewer

if TYPE_CHECKING:
    from grpc import ServicerContext


class Role(IntEnum):
    """A caller's role. Each may do all that those before it may, except that an editor is not a service."""

    NOBODY = 0
    READER = 1
    SERVICE = 2
    EDITOR = 3
    ADMIN = 4
    OWNER = 5  # of the data folder, who may name any path


@dataclass(frozen=True)
class Identity:
    """Says whose a token is."""

    role: Role
    account: str  # who owns what the caller makes; it never rests on the caller's word
    name: str = ""  # if the token gives one
    groups: frozenset[str] = frozenset()
    is_person: bool = False  # who has signed in at the company's provider
    is_viewing: bool = False  # It is the cookie's token, which can only read.
    session_id: str = ""

    def viewer(self, now: float) -> Viewer:
        groups = frozenset(name.casefold() for name in (*self.groups, self.account) if name)
        return Viewer(groups, now, sees_all=self.role in (Role.SERVICE, Role.ADMIN, Role.OWNER))


@dataclass(frozen=True)
class Signature:
    author: str
    named: bool  # by the token, and not just on the caller's word
    account: str = ""
    client: str = ""  # a digest of the id that the caller's browser gave, which tells apart people of one name


NOBODY = Identity(Role.NOBODY, "")

caller: ContextVar[Role] = ContextVar("caller", default=Role.NOBODY)
identity: ContextVar[Identity] = ContextVar("identity", default=NOBODY)  # So work for nobody sees nothing hidden.
signature: ContextVar[Signature] = ContextVar("signature")
# What must go on holding for as long as a stream is open, by name. Each raises if it does not.
stream_checks: ContextVar[dict[str, Callable[[], object]] | None] = ContextVar("stream_checks", default=None)


def check_still_wanted(context: "ServicerContext") -> None:
    """End long work whose caller has gone. gRPC would notice only at the next answer, which may be minutes away."""
    if not context.is_active():
        raise UnavailableError("The caller has gone.")


def viewing_token(token: str) -> str:
    """Return a reader's token that can store nothing. It may go in a cookie, which every port of the host is sent."""
    return hmac.new(token.encode(), b"viewing", "sha256").hexdigest()


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
