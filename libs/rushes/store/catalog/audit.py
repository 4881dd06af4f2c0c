"""Keeps the audit trail: who did what, and to which video. A change is recorded in the transaction that makes it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from rushes.store.catalog.database import Database, strpos, take_turn
from rushes.store.catalog.schema import audit_events, counters

_MAX_CHARACTERS = 2000
_SENT = "audit sent"  # the counter that has the number of the last event that the collector took


class Action(StrEnum):
    SIGNED_IN = "signed_in"
    SIGNED_OUT = "signed_out"
    PLAYED = "played"
    DOWNLOADED = "downloaded"
    EXPORTED = "exported"
    ADDED = "added"
    EDITED = "edited"
    CHANGED_RIGHTS = "changed_rights"  # or an embargo, a restriction or a legal hold
    DELETED = "deleted"
    RESTORED = "restored"
    ERASED = "erased"
    MANAGED = "managed"  # anything else that an editor or an admin changes, such as a token or a detector
    REFUSED = "refused"


@dataclass(frozen=True)
class AuditEvent:
    who: str
    action: str
    video_id: str = ""
    video_name: str = ""  # as it was then
    detail: str = ""
    time: float = 0.0
    number: int = 0


@dataclass(frozen=True)
class AuditFilter:
    who: str = ""  # a part of the name
    actions: Collection[str] = ()
    video_id: str = ""
    since: float = 0.0
    until: float = 0.0


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, events: Iterable[AuditEvent]) -> None:
        with self._database.writing("audit") as connection:
            add(connection, events, self._database.now())

    def page(self, wanted: AuditFilter, before: int, limit: int) -> list[AuditEvent]:
        """Return the newest events with numbers below `before`, which is 0 for no bound."""
        columns = audit_events.c
        conditions: list[tuple[object, ColumnElement[bool]]] = [
            (wanted.who, strpos(func.lower(columns.who), func.lower(wanted.who)) > 0),
            (wanted.actions, columns.action.in_(wanted.actions)),
            (wanted.video_id, columns.video_id == wanted.video_id),
            (wanted.since, columns.time >= wanted.since),
            (wanted.until, columns.time < wanted.until),
            (before, columns.number < before),
        ]
        query = select(audit_events).where(*(condition for given, condition in conditions if given))
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(columns.number.desc()).limit(limit))
            return [AuditEvent(**row) for row in rows.mappings()]

    def unsent(self, limit: int) -> list[AuditEvent]:
        """Return the oldest events that the collector has not taken."""
        sent = select(counters.c.value).filter_by(name=_SENT).scalar_subquery()
        query = select(audit_events).where(audit_events.c.number > func.coalesce(sent, 0)).order_by("number")
        with self._database.reading() as connection:
            return [AuditEvent(**row) for row in connection.execute(query.limit(limit)).mappings()]

    def sent(self, through: int) -> None:
        with self._database.writing("audit collector") as connection:
            connection.execute(delete(counters).filter_by(name=_SENT))
            connection.execute(insert(counters).values(name=_SENT, value=through))


def add(connection: Connection, events: Iterable[AuditEvent], now: float) -> None:
    if rows := [_row(event) for event in events]:
        take_turn(connection)
        connection.execute(insert(audit_events).values(time=now), rows)


def _row(event: AuditEvent) -> dict[str, str]:
    texts = {
        "who": event.who,
        "action": event.action,
        "video_id": event.video_id,
        "video_name": event.video_name,
        "detail": event.detail,
    }
    return {name: text[:_MAX_CHARACTERS].replace("\0", "") for name, text in texts.items()}
