"""Stores named tokens, and the sessions of people who have signed in. It has only a digest of each one's secret."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, insert, select, update

from rushes.store.catalog import audit
from rushes.store.catalog.audit import AuditEvent
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import credentials


class CredentialKind(StrEnum):
    TOKEN = "token"
    SESSION = "session"


@dataclass(frozen=True)
class Credential:
    id: str
    digest: str = field(repr=False)
    kind: str
    name: str
    account: str
    role: str  # of a token. A person's follows from their groups.
    groups: Sequence[str]
    created: float
    expires: float | None = None
    used: float | None = None  # to within some minutes
    is_revoked: bool = False
    renew_at: float | None = None
    sealed: str = field(default="", repr=False)


class Credentials:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, credential: Credential, event: AuditEvent) -> None:
        row = {column.name: getattr(credential, column.name) for column in credentials.c}
        with self._database.writing() as connection:
            connection.execute(insert(credentials).values(row))
            audit.add(connection, [event], self._database.now())

    def with_digest(self, digests: Collection[str]) -> Credential | None:
        return next(iter(self._load(credentials.c.digest.in_(digests))), None)

    def get(self, credential_id: str) -> Credential | None:
        return next(iter(self._load(credentials.c.id == credential_id)), None)

    def of_kind(self, kind: CredentialKind) -> list[Credential]:
        """Return every token, or every session, oldest first."""
        return self._load(credentials.c.kind == kind)

    def has_had_a_token(self) -> bool:
        """Return whether a token has ever been made. One that is revoked keeps its row, so a server stays locked."""
        with self._database.reading() as connection:
            return bool(connection.scalar(select(credentials.c.id).filter_by(kind=CredentialKind.TOKEN).limit(1)))

    def note_used(self, credential_id: str) -> None:
        with self._database.writing(credential_id) as connection:
            connection.execute(update(credentials).filter_by(id=credential_id).values(used=self._database.now()))

    def renew(self, session: Credential) -> None:
        """Record what the provider now says of a person, unless their session has ended meanwhile."""
        renewed = {name: getattr(session, name) for name in ("name", "groups", "renew_at", "sealed", "used")}
        with self._database.writing() as connection:
            connection.execute(update(credentials).filter_by(id=session.id, is_revoked=False).values(renewed))

    def revoke(self, credential_id: str, event: AuditEvent) -> None:
        revoked = update(credentials).filter_by(id=credential_id, is_revoked=False).values(is_revoked=True, sealed="")
        with self._database.writing() as connection:
            if connection.execute(revoked).rowcount:
                audit.add(connection, [event], self._database.now())

    def forget_ended_sessions(self) -> None:
        has_ended = credentials.c.is_revoked | (credentials.c.expires < self._database.now())
        with self._database.writing() as connection:
            connection.execute(delete(credentials).filter_by(kind=CredentialKind.SESSION).where(has_ended))

    def _load(self, condition: ColumnElement[bool]) -> list[Credential]:
        with self._database.reading() as connection:
            rows = connection.execute(select(credentials).where(condition).order_by("created"))
            return [Credential(**row) for row in rows.mappings()]
