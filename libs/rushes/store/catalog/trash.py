"""Deletes videos so that they can be restored for a time, erases them, and finds those that a retention rule takes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, func, select, update

from rushes.errors import InvalidArgumentError
from rushes.store.catalog import audit, bins, copies, deliveries, intake, recordings, restrictions, schema
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.database import Database
from rushes.store.catalog.deliveries import Event, EventType
from rushes.store.catalog.filters import video_conditions
from rushes.store.catalog.records import Video, VideoFilter
from rushes.store.catalog.rows import in_folder, load_video, load_videos
from rushes.store.catalog.schema import bin_clips, changes, sources, videos
from rushes.store.catalog.videos import unknown_video
from rushes.types.recordings import RecordingState

_SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True)
class RetentionRule:
    """Says which videos are deleted, and how long after they came."""

    name: str
    days: float
    folder: str = ""  # which must hold every copy of the video. It ends with a separator.
    channel: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    spares_used: bool = True  # It keeps a video that has been edited, or is in a bin.
    erases: bool = False  # It passes the trash by.


class Trash:
    def __init__(self, database: Database) -> None:
        self._database = database

    def delete(self, video_id: str, who: str, *, erase: bool) -> None:
        """Put a video in the trash, or erase it. Raise InvalidArgumentError if it is on legal hold."""
        with self._changing(video_id) as (connection, video):
            if video.is_held:
                raise InvalidArgumentError(f"{video.name} is on legal hold. An admin must release it first.")
            _delete(connection, video, who, self._database.now(), erase=erase)

    def restore(self, video_id: str, who: str) -> None:
        now = self._database.now()
        with self._changing(video_id) as (connection, video):
            if not video.deleted:
                return
            for source in (source for source in video.sources if not (source.uploaded or source.replaced)):
                if copies.video_at(connection, source.path):  # Its file has been indexed again, or another has come.
                    current = load_video(connection, video_id)
                    assert current is not None
                    copies.vacate(connection, current, source.path, source.stamp, now)
            _mark_deleted(connection, video, None)
            deliveries.add(connection, EventType.READY, [Event(video_id)], now)
            audit.add(connection, [AuditEvent(who, Action.RESTORED, video_id, video.name)], now)

    def hold(self, video_id: str, who: str, *, is_held: bool) -> None:
        with self._changing(video_id) as (connection, video):
            if video.is_held != is_held:
                connection.execute(update(videos).filter_by(id=video_id).values(is_held=is_held))
                detail = "Put it on legal hold" if is_held else "Released it from legal hold"
                event = AuditEvent(who, Action.CHANGED_RIGHTS, video_id, video.name, detail)
                audit.add(connection, [event], self._database.now())

    def page(self, skip: int, limit: int) -> list[Video]:
        """Return the videos in the trash, the last that was deleted first."""
        query = select(videos.c.id).where(videos.c.deleted.is_not(None)).order_by(videos.c.deleted.desc(), "number")
        with self._database.reading() as connection:
            return load_videos(connection, connection.scalars(query.offset(skip).limit(limit)).all())

    def erase_next(self, days: float) -> Video | None:
        """Erase one video that has been in the trash for so long, and return it."""
        is_due = videos.c.deleted <= self._database.now() - days * _SECONDS_IN_A_DAY
        return self._delete_first([is_due, ~videos.c.is_held], f"the trash, after {days:g} days", erase=True)

    def expire_next(self, rule: RetentionRule) -> Video | None:
        """Delete one video that a rule takes, and return it."""
        return self._delete_first(self._taken_by(rule), f"the retention rule {rule.name}", erase=rule.erases)

    def preview(self, rule: RetentionRule, limit: int) -> tuple[list[Video], int, float]:
        """Return the first videos that a rule would take now, and how many it would take, with their seconds."""
        conditions = self._taken_by(rule)
        with self._database.reading() as connection:
            count, seconds = connection.execute(
                select(func.count(), func.sum(videos.c.duration)).where(*conditions)
            ).one()
            first = select(videos.c.id).where(*conditions).order_by(videos.c.number).limit(limit)
            return load_videos(connection, connection.scalars(first).all()), count, seconds or 0

    @contextmanager
    def _changing(self, video_id: str) -> Iterator[tuple[Connection, Video]]:
        with self._database.writing() as connection:
            video = load_video(connection, video_id)
            if video is None:
                raise unknown_video(video_id)
            yield connection, video

    def _delete_first(self, conditions: list[ColumnElement[bool]], who: str, *, erase: bool) -> Video | None:
        """The conditions are checked again as it is deleted, since somebody may just have put it on hold."""
        query = select(videos.c.id).where(*conditions).limit(1)
        with self._database.reading() as connection:
            video_id = connection.scalar(query)
        if video_id is None:
            return None
        with self._database.writing() as connection:
            for video in load_videos(connection, [video_id], "", *conditions):
                _delete(connection, video, who, self._database.now(), erase=erase)
                return video
        return None

    def _taken_by(self, rule: RetentionRule) -> list[ColumnElement[bool]]:
        before = self._database.now() - rule.days * _SECONDS_IN_A_DAY
        recorded = schema.recordings.c
        recording = select(recorded.video_id).where(recorded.video_id == videos.c.id)
        is_recent = (recorded.state != RecordingState.COMPLETE) | (recorded.heard >= before)
        conditions = [videos.c.created < before, ~recording.where(is_recent).exists()]
        conditions += [~videos.c.is_held, videos.c.deleted.is_(None)]
        conditions += video_conditions(VideoFilter(folder=rule.folder, fields=rule.fields, is_record=False))
        if rule.folder:
            conditions.append(
                ~select(sources).where(sources.c.video_id == videos.c.id, ~in_folder(rule.folder)).exists()
            )
        if rule.channel:
            conditions.append(recording.where(recorded.channel == rule.channel).exists())
        if rule.spares_used:
            conditions.append(~select(changes).where(changes.c.video_id == videos.c.id).exists())
            conditions.append(
                ~select(bin_clips).filter_by(removed=None).where(bin_clips.c.video_id == videos.c.id).exists()
            )
        return conditions


def _delete(connection: Connection, video: Video, who: str, now: float, *, erase: bool) -> None:
    if erase:
        intake.erase(connection, video, now)
    else:
        recordings.end(connection, video.id, "It was deleted.")
        deliveries.add_deletion(connection, video.id, video.sources[0].path, video.metadata.house_id, now)
        _mark_deleted(connection, video, now)
    audit.add(connection, [AuditEvent(who, Action.ERASED if erase else Action.DELETED, video.id, video.name)], now)


def _mark_deleted(connection: Connection, video: Video, time: float | None) -> None:
    connection.execute(update(videos).filter_by(id=video.id).values(deleted=time))
    restrictions.mark_deleted(connection, video.id, is_deleted=time is not None)
    bins.note_deleted(connection, video)
