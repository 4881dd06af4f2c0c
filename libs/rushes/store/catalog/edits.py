"""Editors' work, and its history. It belongs to a video and not to any run, so no indexing touches it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import ConfigDict
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Metadata
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import changes, items, sources, videos

CHAPTER, SHOT = "chapter", "shot"  # the kinds that may not overlap
COPIED = "Copied the edits of video {}"

_MOST, _MOST_BYTES = 20_000, 3 * 2**20


@dataclass(frozen=True)
class Content:
    """This is a stored format."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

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


@dataclass(frozen=True)
class Change:
    number: int
    author: str
    time: float
    summary: str
    undoes: int
    can_undo: bool


Wanted = Mapping[str, Content | None]  # by id; None removes it


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_ids: Collection[str], kind: str | None = None) -> list[Item]:
        """In order of start."""
        with self._database.reading() as connection:
            return _items(connection, items.c.video_id.in_(video_ids), *[items.c.kind == kind] * bool(kind))

    def described_by(self, phrases: Iterable[Sequence[str]], limit: int) -> list[Item]:
        held = (items.c.terms.contains(f" {' '.join(phrase)} ", autoescape=True) for phrase in phrases)
        with self._database.reading() as connection:
            return _items(connection, *held, limit=limit)

    def left_for(self, video_id: str, paths: Collection[str]) -> str:
        """The latest edited video whose file was overwritten at one of this one's paths, until its edits are copied."""
        query = select(videos.c.id).join(sources).where(sources.c.path.in_(paths), videos.c.displaced.is_not(None))
        with self._database.reading() as connection:
            edited = query.where(videos.c.id.in_(select(changes.c.video_id)))
            left = str(connection.scalar(edited.order_by(videos.c.displaced.desc()).limit(1)) or "")
            copied = select(changes.c.number).filter_by(video_id=video_id, summary=COPIED.format(left))
            return left if left and not connection.scalar(copied) else ""

    def change(self, video_id: str, author: str, summary: str, wanted: Wanted, read: Mapping[str, int]) -> Change:
        """`read` has the revision of each item that the author saw."""
        with self._database.writing() as connection:
            held = {item.id: item for item in _items(connection, items.c.video_id == video_id)}
            now = {key: item.content for key, item in held.items()}
            if all(now.get(key) == content for key, content in wanted.items()):  # It is being sent again.
                for latest in _changes(connection, video_id, 0, 1):
                    return latest
            for key in (key for key in wanted if read[key] != (held[key].revision if key in held else 0)):
                raise _conflict(held.get(key))
            return self._apply(connection, video_id, author, summary, held, wanted)

    def undo(self, video_id: str, author: str, number: int) -> Change:
        with self._database.writing() as connection:
            row = connection.execute(select(changes).filter_by(video_id=video_id, number=number)).first()
            if not (row and row.steps):
                raise NotFoundError(f"The video has no change {number} that can be taken back.")
            held = {item.id: item for item in _items(connection, items.c.video_id == video_id)}
            steps = {key: [one and from_json(Content, one) for one in step] for key, step in row.steps.items()}
            for key in (key for key, step in steps.items() if step[1] != (held[key].content if key in held else None)):
                raise _conflict(held.get(key))
            summary = (
                row.summary.removeprefix("Undid: ") if row.summary.startswith("Undid: ") else f"Undid: {row.summary}"
            )
            return self._apply(connection, video_id, author, summary, held, {k: s[0] for k, s in steps.items()}, number)

    def note(self, video_id: str, author: str, summary: str) -> Change:
        """Records a change that was made elsewhere."""
        with self._database.writing() as connection:
            return record(connection, video_id, author, summary, self._database.now())

    def history(self, video_id: str, before: int, limit: int) -> list[Change]:
        with self._database.reading() as connection:
            return _changes(connection, video_id, before, limit)

    def _apply(
        self,
        connection: Connection,
        video_id: str,
        author: str,
        summary: str,
        held: Mapping[str, Item],
        wanted: Wanted,
        undoes: int = 0,
    ) -> Change:
        _check({key: item.content for key, item in held.items()} | dict(wanted), held, wanted)
        steps = {
            key: [one and to_json(one) for one in (held[key].content if key in held else None, content)]
            for key, content in wanted.items()
        }
        change = record(connection, video_id, author, summary, self._database.now(), undoes, steps)
        connection.execute(
            delete(items).where(items.c.video_id == video_id, items.c.id.in_(held.keys() & wanted.keys()))
        )
        row = {"video_id": video_id, "revision": change.number}
        if rows := [row | {"id": key} | vars(content) for key, content in wanted.items() if content]:
            connection.execute(insert(items), rows)
        return change


def record(
    connection: Connection, video_id: str, author: str, summary: str, now: float, undoes: int = 0, steps: object = None
) -> Change:
    if not connection.scalar(select(func.count()).where(videos.c.id == video_id)):
        raise NotFoundError("The video has just been deleted.")
    row = {"author": author, "time": now, "summary": summary, "undoes": undoes}
    added = insert(changes).values(video_id=video_id, steps=steps, **row).returning(changes.c.number)
    return Change(connection.execute(added).scalar_one(), author, now, summary, undoes, bool(steps))


def difference(old: Metadata, new: Metadata) -> str:
    """For the history, with what was there before, so that it can be put back."""

    def flat(metadata: Metadata) -> dict[str, object]:
        own = {name.replace("_", " "): value for name, value in vars(metadata).items() if name != "fields"}
        return own | {f"field {name}": value for name, value in metadata.fields.items()}

    was, now = flat(old), flat(new)
    changed = (name for name in was | now if was.get(name) != now.get(name))
    return "Changed its " + ", and its ".join(
        f"{name} from “{was[name]}”" if was.get(name) else name for name in changed
    )


def _check(after: Wanted, held: Mapping[str, Item], wanted: Wanted) -> None:
    kept = {key: content for key, content in after.items() if content}
    if len(kept) > _MOST or sum(len(content.body) for content in kept.values()) > _MOST_BYTES:
        raise LimitError(f"A video may have {_MOST:,} items, of {_MOST_BYTES // 2**20} MiB in all. Remove some.")
    for kind in (CHAPTER, SHOT):
        ordered = sorted((key for key in kept if kept[key].kind == kind), key=lambda key: kept[key].start)
        for pair in (pair for pair in pairwise(ordered) if kept[pair[0]].end > kept[pair[1]].start + 1e-6):
            other = next((f", which {held[key].author} made" for key in pair if key not in wanted), "")
            raise ConflictError(f"That {kind} would overlap another{other}. Nothing was changed.")


def _conflict(item: Item | None) -> ConflictError:
    what = f"{item.author} has changed this {item.content.kind}" if item else "Someone has removed this"
    return ConflictError(f"{what} in the meantime. Nothing was changed.")


def _items(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Item]:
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
        for row in connection.execute(signed.where(*conditions).order_by(items.c.start, items.c.id).limit(limit))
    ]


def _changes(connection: Connection, video_id: str, before: int, limit: int) -> list[Change]:
    columns = [changes.c[name] for name in ("number", "author", "time", "summary", "undoes")]
    query = select(*columns, changes.c.steps.is_not(None).label("can_undo")).where(changes.c.video_id == video_id)
    query = query.where(changes.c.number < before) if before else query
    return [Change(**row._mapping) for row in connection.execute(query.order_by(changes.c.number.desc()).limit(limit))]
