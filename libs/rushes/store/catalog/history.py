"""Records who changed what in each video, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, func, insert, select

from rushes.errors import NotFoundError
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import changes, videos
from rushes.types.stored import stored

_NOTES = "_notes"  # their key among a change's steps; no item's id has an underscore

Steps = Mapping[str, list[Any]]  # by id, each item that a change touched: before and after, as JSON


@dataclass(frozen=True)
class Change:
    number: int
    author: str
    time: float
    summary: str
    undoes: int
    can_undo: bool


@stored("typed copied_from")
@dataclass(frozen=True)
class Notes:
    """What a change did besides its steps. This is a stored format."""

    typed: Mapping[str, str] = field(default_factory=dict)  # the metadata that an editor set; "" if it was cleared
    copied_from: str = ""  # a video's id


@dataclass(frozen=True)
class Author:
    """Who makes the changes of one transaction, and when."""

    name: str
    time: float


def record(
    connection: Connection,
    video_id: str,
    author: Author,
    summary: str,
    *,
    steps: Steps | None = None,
    undoes: int = 0,
    notes: Notes | None = None,
) -> Change:
    if not connection.scalar(select(func.count()).where(videos.c.id == video_id)):
        raise NotFoundError("The video has just been deleted.")
    stored: dict[str, object] = dict(steps or {})
    if notes:
        stored[_NOTES] = to_json(notes) | {"can_undo": bool(steps)}  # so that a listing need not fetch the steps
    added = insert(changes).values(
        video_id=video_id, author=author.name, time=author.time, summary=summary, undoes=undoes, steps=stored or None
    )
    number = connection.execute(added.returning(changes.c.number)).scalar_one()
    return Change(number, author.name, author.time, summary, undoes, bool(steps))


def page(connection: Connection, video_id: str, before: int, limit: int) -> list[Change]:
    """Return the changes before the one of that number, or all of them if it is 0, newest first."""
    can_undo = func.coalesce(changes.c.steps[_NOTES, "can_undo"].as_boolean(), changes.c.steps.is_not(None))
    columns = changes.c["number", "author", "time", "summary", "undoes"]
    query = select(*columns, can_undo.label("can_undo")).where(changes.c.video_id == video_id)
    query = query.where(changes.c.number < before) if before else query
    return [Change(**row._mapping) for row in connection.execute(query.order_by(changes.c.number.desc()).limit(limit))]


def undoable(connection: Connection, video_id: str, number: int) -> tuple[str, Steps]:
    """Return a change's summary and its steps, or raise NotFoundError if it cannot be taken back."""
    row = connection.execute(select(changes).filter_by(video_id=video_id, number=number)).first()
    if row and (steps := {key: step for key, step in (row.steps or {}).items() if key != _NOTES}):
        return row.summary, steps
    raise NotFoundError(f"The video has no change {number} that can be taken back.")


def notes_of(connection: Connection, video_id: str) -> list[Notes]:
    """Return the notes of a video's changes, oldest first."""
    query = select(changes.c.steps[_NOTES]).where(changes.c.video_id == video_id).order_by(changes.c.number)
    return [from_json(Notes, stored) for stored in connection.scalars(query) if stored]


def has_summary(connection: Connection, video_id: str, summary: str) -> bool:
    return connection.scalar(select(changes.c.number).filter_by(video_id=video_id, summary=summary)) is not None
