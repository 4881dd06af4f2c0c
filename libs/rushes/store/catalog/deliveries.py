"""Queues events for webhooks, and logs how their deliveries went.

An event is queued in the transaction that makes it true, so no crash can lose it.
"""

import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.schema import deliveries, subscriptions
from rushes.types.search import WHOLE_LIBRARY, SearchScope

# The waits before each further attempt, in seconds. They come to about three days.
BACK_OFF = (2, 10, 60, 300, 1800, 3600, 7200, 18_000, 36_000, 36_000, 86_400, 86_400)

_LEASE_SECONDS = 40  # longer than an attempt may take
_RETENTION_SECONDS = 30 * 86400


class EventType(StrEnum):
    READY = "video.ready"
    CHANGED = "video.changed"
    FAILED = "video.failed"
    DELETED = "video.deleted"
    MATCH = "match.found"


class DeliveryState(StrEnum):
    WAITING = "waiting"
    DELIVERED = "delivered"
    FAILED = "failed"
    DROPPED = "dropped"  # Its video was deleted first.


@dataclass(frozen=True)
class Event:
    video_id: str
    detail: Mapping[str, Any] | None = None  # what the video will not show when the event is sent; it is stored as JSON


@dataclass(frozen=True)
class Delivery:
    number: int
    webhook: str
    id: str
    type: str
    video_id: str
    detail: Mapping[str, Any] | None
    created: float
    state: str
    attempts: int
    result: str
    due: float


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def subscribe(self, types_by_webhook: Mapping[str, Collection[str]], *, only: bool) -> None:
        """Have events queued for some webhooks. With `only`, none are queued for any other from now on."""
        replaced = [] if only else [subscriptions.c.webhook.in_(types_by_webhook)]
        wanted = {(kind, webhook) for webhook, kinds in types_by_webhook.items() for kind in kinds}
        with self._database.reading() as connection:
            if set(map(tuple, connection.execute(select(subscriptions).where(*replaced)))) == wanted:
                return
        with self._database.writing() as connection:
            connection.execute(delete(subscriptions).where(*replaced))
            for kind, webhook in wanted:
                connection.execute(insert(subscriptions).values(type=kind, webhook=webhook))

    def add(self, kind: EventType, event: Event) -> None:
        """Queue an event that changes nothing else in the catalog."""
        with self._database.writing() as connection:
            add(connection, kind, [event], self._database.now())

    def take_due(self, webhook: str, scope: SearchScope = WHOLE_LIBRARY) -> Delivery | None:
        """Return the delivery that has been due for longest. It is due again soon, unless its attempt is recorded.

        One about a video that is hidden from the scope waits until that is not.
        """
        now = self._database.now()
        due = select(deliveries).filter_by(webhook=webhook, state=DeliveryState.WAITING).where(deliveries.c.due <= now)
        first = due.where(_may_be_sent(scope)).order_by(deliveries.c.due, deliveries.c.number).limit(1)
        with self._database.reading() as connection:
            if connection.execute(first).first() is None:
                return None
        with self._database.writing("deliveries") as connection:
            row = connection.execute(first).first()
            if row:
                connection.execute(update(deliveries).filter_by(number=row.number).values(due=now + _LEASE_SECONDS))
        return Delivery(*row) if row else None

    def record_attempt(self, delivery: Delivery, result: str, *, succeeded: bool) -> DeliveryState:
        state, due = DeliveryState.DELIVERED, self._database.now()
        if not succeeded and delivery.attempts < len(BACK_OFF):
            state, due = DeliveryState.WAITING, due + BACK_OFF[delivery.attempts]
        elif not succeeded:
            state = DeliveryState.FAILED
        waiting = update(deliveries).filter_by(number=delivery.number, state=DeliveryState.WAITING)
        with self._database.writing("deliveries") as connection:
            connection.execute(waiting.values(state=state, due=due, attempts=delivery.attempts + 1, result=result))
        return state

    def redeliver(self, webhook: str, numbers: Collection[int]) -> int:
        """Make some deliveries due now, or else all that have not got through. Return how many those are."""
        unsent = deliveries.c.state.in_([DeliveryState.WAITING, DeliveryState.FAILED])
        chosen = deliveries.c.number.in_(numbers) & (deliveries.c.state != DeliveryState.DROPPED) if numbers else unsent
        again = update(deliveries).where(deliveries.c.webhook == webhook, chosen)
        with self._database.writing() as connection:
            return connection.execute(
                again.values(state=DeliveryState.WAITING, due=self._database.now(), attempts=0)
            ).rowcount

    def page(self, webhook: str, state: str, scope: SearchScope, before: int, limit: int) -> list[Delivery]:
        """Return the newest deliveries with numbers below `before`. An argument that is empty or 0 rules none out."""
        given = {name: value for name, value in {"webhook": webhook, "state": state}.items() if value}
        query = select(deliveries).filter_by(**given).where(*([deliveries.c.number < before] if before else []))
        query = query.where(is_readable(deliveries.c.video_id, scope.with_deleted()))
        with self._database.reading() as connection:
            return [
                Delivery(*row) for row in connection.execute(query.order_by(deliveries.c.number.desc()).limit(limit))
            ]

    def count(self, webhook: str, state: DeliveryState, scope: SearchScope = WHOLE_LIBRARY) -> int:
        query = select(func.count()).select_from(deliveries).filter_by(webhook=webhook, state=state)
        with self._database.reading() as connection:
            return connection.scalar(query.where(_may_be_sent(scope))) or 0

    def forget_old(self) -> None:
        """Delete the log of what got through long ago. What did not is kept until it does."""
        has_ended: ColumnElement[bool] = deliveries.c.state.in_([DeliveryState.DELIVERED, DeliveryState.DROPPED])
        with self._database.writing("deliveries") as connection:
            connection.execute(
                delete(deliveries).where(has_ended, deliveries.c.due < self._database.now() - _RETENTION_SECONDS)
            )


def add(connection: Connection, kind: EventType, events: Iterable[Event], now: float) -> None:
    webhooks = connection.scalars(select(subscriptions.c.webhook).filter_by(type=kind)).all()
    rows = []
    for event in events if webhooks else ():
        shared = {"id": f"evt_{secrets.token_hex(12)}", "video_id": event.video_id, "detail": event.detail}
        rows += [shared | {"webhook": webhook} for webhook in webhooks]
    if rows:
        fresh = {"type": kind, "created": now, "due": now, "state": DeliveryState.WAITING, "attempts": 0, "result": ""}
        connection.execute(insert(deliveries).values(fresh), rows)


def add_deletion(connection: Connection, video_id: str, path: str, house_id: str, now: float) -> None:
    """Queue the news of a deletion, in place of all that is unsent."""
    drop(connection, video_id, now)
    add(connection, EventType.DELETED, [Event(video_id, {"path": path, "house_id": house_id})], now)


def drop(connection: Connection, video_id: str, now: float) -> None:
    """Drop all that is unsent about a video but for its deletion, and leave nothing of it in the log."""
    of_video = update(deliveries).filter_by(video_id=video_id).where(deliveries.c.type != EventType.DELETED)
    is_unsent = deliveries.c.state != DeliveryState.DELIVERED
    connection.execute(of_video.where(is_unsent).values(state=DeliveryState.DROPPED, due=now))
    connection.execute(of_video.values(detail=None))


def _may_be_sent(scope: SearchScope) -> ColumnElement[bool]:
    is_of_a_deletion = (deliveries.c.type == EventType.DELETED) & is_readable(
        deliveries.c.video_id, scope.with_deleted()
    )
    return is_of_a_deletion | is_readable(deliveries.c.video_id, scope)
