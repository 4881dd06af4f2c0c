"""Stores editors' work. It belongs to a video and not to any run, so no indexing touches it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog import descriptions, history, subtitles
from rushes.store.catalog.database import Database
from rushes.store.catalog.history import Author, Change, Notes
from rushes.store.catalog.records import Metadata, Video
from rushes.store.catalog.rows import from_json, load_video, to_json
from rushes.store.catalog.schema import changes, items, sources
from rushes.types.stored import stored, to_fields

CHAPTER, SHOT = "chapter", "shot"  # the kinds that may not overlap

_MAX_ITEMS, _MAX_BYTES = 20_000, 3 * 2**20


@stored("kind start end body terms")
@dataclass(frozen=True)
class Content:
    kind: str
    start: float
    end: float
    body: bytes  # the API's message
    terms: str = ""


@dataclass(frozen=True)
class Item:
    video_id: str
    id: str
    content: Content
    revision: int
    author: str
    time: float


Wanted = Mapping[str, Content | None]  # by id; None removes it


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_ids: Collection[str], kind: str | None = None) -> list[Item]:
        """Return the videos' items in order of start."""
        of_kind = [items.c.kind == kind] if kind else []
        with self._database.reading() as connection:
            return _items(connection, items.c.video_id.in_(video_ids), *of_kind)

    def left_for(self, video_id: str, paths: Collection[str]) -> str:
        """Return the latest edited video that had one of this video's paths before it, until its edits are copied."""
        query = select(sources.c.video_id).where(sources.c.path.in_(paths), sources.c.replaced)
        with self._database.reading() as connection:
            edited = query.where(sources.c.video_id != video_id, sources.c.video_id.in_(select(changes.c.video_id)))
            left = str(connection.scalar(edited.order_by(sources.c.number.desc()).limit(1)) or "")
            if left and any(notes.copied_from == left for notes in history.notes_of(connection, video_id)):
                return ""
            return left

    def change(self, video_id: str, author: str, summary: str, wanted: Wanted, read: Mapping[str, int]) -> Change:
        """Apply a change, unless it conflicts with another.

        `read` has the revision of each item that the author saw.
        """
        with self._database.writing() as connection:
            current = _current_items(connection, video_id)
            is_repeat = all(_content(current, key) == content for key, content in wanted.items())
            if is_repeat and (latest := history.page(connection, video_id, 0, 1)):
                return latest[0]
            for key in wanted:
                if read[key] != (current[key].revision if key in current else 0):
                    raise _conflict(current.get(key))
            return _apply(connection, video_id, self._signed(author), summary, current, wanted)

    def undo(self, video_id: str, author: str, number: int) -> Change:
        with self._database.writing() as connection:
            summary, steps = history.undoable(connection, video_id, number)
            current, wanted = _current_items(connection, video_id), {}
            for key, step in steps.items():
                wanted[key], after = (stored and from_json(Content, stored) for stored in step)
                if _content(current, key) != after:
                    raise _conflict(current.get(key))
            summary = summary.removeprefix("Undid: ") if summary.startswith("Undid: ") else f"Undid: {summary}"
            return _apply(connection, video_id, self._signed(author), summary, current, wanted, undoes=number)

    def copy(self, video_id: str, author: str, source_id: str, contents: Mapping[str, Content]) -> Change:
        """Give a video these items of another, and its metadata and sent subtitles where it has none of its own."""
        with self._database.writing() as connection:
            video, source = _video(connection, video_id), _video(connection, source_id)
            current = _current_items(connection, video_id)
            wanted = {key: content for key, content in contents.items() if _content(current, key) != content}
            if taken := wanted.keys() & current.keys():
                raise _conflict(current[min(taken)])
            notes = Notes(descriptions.inherit(connection, video, source), source_id)
            subtitles.inherit(connection, video_id, source_id, self._database.now())
            is_repeat = not wanted and notes in history.notes_of(connection, video_id)
            if is_repeat and _video(connection, video_id) == video:
                return history.page(connection, video_id, 0, 1)[0]
            summary = f"Copied the edits of video {source_id}"
            return _apply(connection, video_id, self._signed(author), summary, current, wanted, notes=notes)

    def describe(self, video_id: str, author: str, change: Callable[[Metadata], Metadata]) -> Video:
        """Change a video's metadata, and return the video as it then is."""
        with self._database.writing() as connection:
            video = _video(connection, video_id)
            descriptions.edit(connection, video, self._signed(author), change(video.metadata))
            return _video(connection, video_id)

    def history(self, video_id: str, before: int, limit: int) -> list[Change]:
        with self._database.reading() as connection:
            return history.page(connection, video_id, before, limit)

    def _signed(self, name: str) -> Author:
        return Author(name, self._database.now())


def _apply(
    connection: Connection,
    video_id: str,
    author: Author,
    summary: str,
    current: Mapping[str, Item],
    wanted: Wanted,
    *,
    undoes: int = 0,
    notes: Notes | None = None,
) -> Change:
    _check(current, wanted)
    steps = {
        key: [version and to_json(version) for version in (_content(current, key), new)] for key, new in wanted.items()
    }
    change = history.record(connection, video_id, author, summary, steps=steps, undoes=undoes, notes=notes)
    connection.execute(
        delete(items).where(items.c.video_id == video_id, items.c.id.in_(current.keys() & wanted.keys()))
    )
    row = {"video_id": video_id, "revision": change.number}
    if rows := [row | {"id": key} | to_fields(content) for key, content in wanted.items() if content]:
        connection.execute(insert(items), rows)
    return change


def _check(current: Mapping[str, Item], wanted: Wanted) -> None:
    after: Wanted = {**{key: item.content for key, item in current.items()}, **wanted}
    kept = {key: content for key, content in after.items() if content}
    if len(kept) > _MAX_ITEMS or sum(len(content.body) for content in kept.values()) > _MAX_BYTES:
        raise LimitError(f"A video may have {_MAX_ITEMS:,} items, of {_MAX_BYTES // 2**20} MiB in all. Remove some.")
    for kind in (CHAPTER, SHOT):
        ordered = sorted((key for key in kept if kept[key].kind == kind), key=lambda key: kept[key].start)
        for first, second in pairwise(ordered):
            if kept[first].end > kept[second].start + 1e-6:
                other = next(
                    (f", which {current[key].author} made" for key in (first, second) if key not in wanted), ""
                )
                raise ConflictError(f"That {kind} would overlap another{other}. Nothing was changed.")


def _conflict(item: Item | None) -> ConflictError:
    what = f"{item.author} has changed this {item.content.kind}" if item else "Someone has removed this"
    return ConflictError(f"{what} in the meantime. Nothing was changed.")


def _video(connection: Connection, video_id: str) -> Video:
    if video := load_video(connection, video_id):
        return video
    raise NotFoundError("The video has just been deleted.")


def _current_items(connection: Connection, video_id: str) -> dict[str, Item]:
    return {item.id: item for item in _items(connection, items.c.video_id == video_id)}


def _content(current: Mapping[str, Item], key: str) -> Content | None:
    return current[key].content if key in current else None


def _items(connection: Connection, *conditions: ColumnElement[bool]) -> list[Item]:
    signed = select(items, changes.c.author, changes.c.time).join(changes, changes.c.number == items.c.revision)
    return [
        Item(
            row.video_id,
            row.id,
            Content(row.kind, row.start, row.end, row.body, row.terms),
            row.revision,
            row.author,
            row.time,
        )
        for row in connection.execute(signed.where(*conditions).order_by(items.c.start, items.c.id))
    ]
