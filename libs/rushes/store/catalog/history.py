"""Records who changed what in each video, and when."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select

from rushes.errors import NotFoundError
from rushes.store.catalog import audit, deliveries
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.deliveries import Event, EventType
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import changes, videos
from rushes.types.stored import stored

# The keys of a change's steps that are not items' ids. No id has an underscore.
METADATA, SUBTITLES, _NOTES = "_metadata", "_subtitles", "_notes"

UNDID = "Undid: "  # It starts the summary of a change that takes another back, and is dropped when that is redone.
KEPT = "Kept the editors' "  # It starts the summary of a value that was passed over, which changes nothing.

# Each thing that a change touched, as JSON: before and after. An item that was merged also has what was asked for.
Steps = Mapping[str, list[Any]]


@dataclass(frozen=True)
class Change:
    number: int
    author: str
    time: float
    summary: str
    undoes: int
    can_undo: bool


@stored("typed copied_from was_automatic")
@dataclass(frozen=True)
class Notes:
    """What a change did besides its steps. This is a stored format."""

    typed: Mapping[str, str] = field(default_factory=dict)  # the metadata that an editor set; "" if it was cleared
    copied_from: str = ""  # a video's id
    was_automatic: bool = False  # The chapters before it were the automatic ones, and it saved them as the editors'.


@dataclass(frozen=True)
class Editor:
    """Who asks for a change."""

    name: str
    client: str = ""  # It tells apart the browsers of people who have the same name, or none.
    request_id: str = ""  # It is the same each time that one request is sent.


@dataclass(frozen=True)
class Entry:
    """A change that is to be recorded."""

    video_id: str
    summary: str
    steps: Steps = field(default_factory=dict)
    undoes: int = 0
    notes: Notes = field(default_factory=Notes)
    changed_rights: str = ""  # what it does to rights, an embargo or a restriction, for the audit trail

    @property
    def can_undo(self) -> bool:
        return any(step[0] != step[1] for step in self.steps.values())


def record(
    connection: Connection,
    video_id: str,
    editor: Editor,
    now: float,
    summary: str,
    *,
    steps: Steps | None = None,
    undoes: int = 0,
    notes: Notes | None = None,
    changed_rights: str = "",
) -> Change:
    if not connection.scalar(select(func.count()).where(videos.c.id == video_id)):
        raise NotFoundError("The video has just been deleted.")
    entry = Entry(video_id, summary, steps or {}, undoes, notes or Notes(), changed_rights)
    number = connection.execute(insert(changes).returning(changes.c.number), _row(entry, editor, now)).scalar_one()
    _make_known(connection, [entry], editor, now)
    return Change(number, editor.name, now, summary, undoes, entry.can_undo)


def record_many(connection: Connection, entries: Sequence[Entry], editor: Editor, now: float) -> None:
    """Record a change of each of some videos that exist."""
    if entries:
        connection.execute(insert(changes), [_row(entry, editor, now) for entry in entries])
        _make_known(connection, entries, editor, now)


def _row(entry: Entry, editor: Editor, now: float) -> dict[str, object]:
    stored_notes = to_json(entry.notes) | {"can_undo": entry.can_undo}  # so that a listing need not fetch the steps
    return {
        "video_id": entry.video_id,
        "author": editor.name,
        "client": editor.client,
        "request_id": editor.request_id,
        "time": now,
        "summary": entry.summary,
        "undoes": entry.undoes,
        "steps": {**entry.steps, _NOTES: stored_notes},
    }


def _make_known(connection: Connection, entries: Iterable[Entry], editor: Editor, now: float) -> None:
    """Tell the webhooks and the audit trail of some changes."""
    changed = [entry for entry in entries if not entry.summary.startswith(KEPT)]
    events = (Event(entry.video_id, {"summary": entry.summary}) for entry in changed)
    deliveries.add(connection, EventType.CHANGED, events, now)
    titles = select(videos.c.id, videos.c.title).where(videos.c.id.in_({entry.video_id for entry in changed}))
    names, audited = dict(connection.execute(titles).all()), []
    for entry in changed:
        action = Action.CHANGED_RIGHTS if entry.changed_rights else Action.EDITED
        detail = ". ".join(filter(None, (entry.summary, entry.changed_rights)))
        audited.append(AuditEvent(editor.name, action, entry.video_id, names[entry.video_id], detail))
    audit.add(connection, audited, now)


def page(connection: Connection, video_id: str, before: int, limit: int) -> list[Change]:
    """Return the changes before the one of that number, or all of them if it is 0, newest first."""
    earlier = [changes.c.number < before] if before else []
    return _newest(connection, video_id, limit, *earlier)


def made_by_request(connection: Connection, video_id: str, editor: Editor) -> Change | None:
    """Return the change that the editor's request made when it was sent before, if it was."""
    if not editor.request_id:
        return None
    return _latest(connection, video_id, _is_by(editor), changes.c.request_id == editor.request_id)


def latest_for(connection: Connection, video_id: str, editor: Editor) -> Change | None:
    """Return the editor's latest change, or else anyone's. It is the answer to a request that changes nothing."""
    return _latest(connection, video_id, _is_by(editor)) or _latest(connection, video_id)


def next_to_undo(connection: Connection, video_id: str, editor: Editor) -> Change | None:
    """Return the editor's latest change that has not been taken back, and does not itself take one back."""
    is_undo = (changes.c.undoes > 0) & changes.c.summary.startswith(UNDID)
    return _latest(connection, video_id, _is_by(editor), _stands(video_id), ~is_undo)


def undo_of(connection: Connection, video_id: str, number: int) -> Change | None:
    """Return the change that took back the one of that number, unless it has been taken back in its turn."""
    return _latest(connection, video_id, changes.c.undoes == number, _stands(video_id))


def steps_of(connection: Connection, video_id: str, number: int) -> Steps:
    """Return a change's steps. There are none if the video has no such change."""
    steps = connection.scalar(select(changes.c.steps).filter_by(video_id=video_id, number=number))
    return {key: step for key, step in (steps or {}).items() if key != _NOTES}


def undoable(connection: Connection, video_id: str, number: int) -> tuple[Change, Notes]:
    """Return a change and its notes, or raise NotFoundError if it cannot be taken back."""
    change = _latest(connection, video_id, changes.c.number == number)
    if not (change and change.can_undo):
        raise NotFoundError(f"The video has no change {number} that can be taken back.")
    stored_notes = connection.scalar(select(changes.c.steps[_NOTES]).filter_by(number=number))
    return change, from_json(Notes, stored_notes or {})


def notes_of(connection: Connection, video_id: str) -> list[Notes]:
    """Return the notes of all of a video's changes, oldest first."""
    query = select(changes.c.steps[_NOTES]).where(changes.c.video_id == video_id).order_by(changes.c.number)
    return [from_json(Notes, stored) for stored in connection.scalars(query) if stored]


def typed_values(connection: Connection, video_ids: Collection[str], before: int = 0) -> dict[str, dict[str, str]]:
    """Return for each video the latest of each value that editors have set, which is empty if they have cleared it."""
    query = select(changes.c.video_id, changes.c.steps[_NOTES, "typed"]).where(changes.c.video_id.in_(video_ids))
    query = query.where(changes.c.number < before) if before else query
    typed: dict[str, dict[str, str]] = {video_id: {} for video_id in video_ids}
    for video_id, values in connection.execute(query.order_by(changes.c.number)):
        typed[video_id] |= values or {}
    return typed


def has_summary(connection: Connection, video_id: str, summary: str) -> bool:
    return connection.scalar(select(changes.c.number).filter_by(video_id=video_id, summary=summary)) is not None


def _is_by(editor: Editor) -> ColumnElement[bool]:
    return (changes.c.author == editor.name) & (changes.c.client == editor.client)


def _stands(video_id: str) -> ColumnElement[bool]:
    """Return the condition that nothing has taken a change back."""
    others = changes.alias()
    return changes.c.number.not_in(select(others.c.undoes).where(others.c.video_id == video_id))


def _latest(connection: Connection, video_id: str, *conditions: ColumnElement[bool]) -> Change | None:
    return next(iter(_newest(connection, video_id, 1, *conditions)), None)


def _newest(connection: Connection, video_id: str, limit: int, *conditions: ColumnElement[bool]) -> list[Change]:
    can_undo = func.coalesce(changes.c.steps[_NOTES, "can_undo"].as_boolean(), changes.c.steps.is_not(None))
    columns = changes.c["number", "author", "time", "summary", "undoes"]
    query = select(*columns, can_undo.label("can_undo")).where(changes.c.video_id == video_id, *conditions)
    return [Change(**row._mapping) for row in connection.execute(query.order_by(changes.c.number.desc()).limit(limit))]
