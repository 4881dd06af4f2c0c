"""Stores announcements for other systems.

Each is written with the change that it tells of, so neither happens alone.
"""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, delete, insert, select

from rushes.store.catalog import deliveries
from rushes.store.catalog.database import Database
from rushes.store.catalog.deliveries import Event, EventType
from rushes.store.catalog.records import Run, Video
from rushes.store.catalog.rows import from_json, load_video, to_json
from rushes.store.catalog.schema import announcements, matches
from rushes.types.stored import stored


class Kind(StrEnum):
    SEARCHABLE = "searchable"
    COMPLETE = "complete"
    FAILED = "failed"
    BLOCKED = "blocked"


_HAS_NEWS = select(select(announcements.c.number).exists() | select(matches.c.number).filter_by(sent=False).exists())
_EVENTS = {Kind.COMPLETE: EventType.READY, Kind.FAILED: EventType.FAILED}


@stored("id kind time video path")
@dataclass(frozen=True)
class Announcement:
    id: str
    kind: Kind
    time: float
    video: Video
    path: str = ""  # the copy that it is about, if not the first


class Announcements:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has_news(self) -> bool:
        """Return whether any announcement or match has not been sent."""
        with self._database.reading() as connection:
            return bool(connection.scalar(_HAS_NEWS))

    def waiting(self, limit: int) -> dict[int, Announcement]:
        """Return the oldest announcements that have not been sent, by their numbers."""
        with self._database.reading() as connection:
            rows = connection.execute(select(announcements).order_by("number").limit(limit))
            return {row.number: from_json(Announcement, row.announcement) for row in rows}

    def sent(self, numbers: Collection[int]) -> None:
        with self._database.writing("announcements") as connection:
            connection.execute(delete(announcements).where(announcements.c.number.in_(numbers)))


def add(connection: Connection, kind: Kind, run: Run, now: float) -> None:
    video = load_video(connection, run.video_id)
    if video and not video.deleted:
        _insert(connection, Announcement(f"{run.id}-{kind}", kind, now, video))
    if kind in _EVENTS:
        deliveries.add(connection, _EVENTS[kind], [Event(run.video_id)], now)


def add_known(connection: Connection, video: Video, path: str, now: float) -> None:
    """Announce that a file needs no work, because it is a video that is complete."""
    asked = hashlib.sha256(json.dumps([path, to_json(video.metadata)], sort_keys=True).encode()).hexdigest()[:12]
    _insert(connection, Announcement(f"{video.run.id}-{Kind.COMPLETE}-{asked}", Kind.COMPLETE, now, video, path))
    deliveries.add(connection, EventType.READY, [Event(video.id)], now)


def _insert(connection: Connection, announcement: Announcement) -> None:
    connection.execute(insert(announcements).values(announcement=to_json(announcement)))
