"""Stores bins, which are named lists of clips.

A bin is changed by operations on clips that have ids, so people who work on it at once lose nothing. A removed clip
keeps its row and its position. It can then be put back where it was, and an `add` that comes twice cannot revive it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, insert, select, update

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.records import Video
from rushes.store.catalog.schema import bin_clips, bins
from rushes.types.search import WHOLE_LIBRARY, SearchScope

MAX_CLIPS = 5000  # in a bin; it keeps as many that were removed
MAX_BYTES = 4 * 2**20  # of those clips
MAX_BINS = 5000  # of one owner, which may be a token that a whole newsroom shares
MAX_OWNER_BYTES = 2**30  # of all those bins, with their removed clips

_ROW_BYTES = 400  # A clip counts for these besides its body and title: they cover its ids, author and index entries.

_PRESENT = bin_clips.c.removed.is_(None)
_SIZE = func.length(bin_clips.c.body)


@dataclass(frozen=True)
class BinClip:
    id: str
    video_id: str
    video_title: str  # as it was when the clip was added, or when the video was deleted
    timecode: str
    author: str
    body: bytes  # its range and its texts, which the catalog does not read


@dataclass(frozen=True)
class Bin:
    number: int  # rises with each new bin
    id: str
    name: str
    format: str
    owner: str
    author: str
    revision: int
    updated: float
    size: int  # the bytes that it counts for against its owner's limit
    clip_count: int
    removed_count: int


@dataclass(frozen=True)
class BinChange:
    """Operations on a bin, in the order in which they are applied. One that is empty does nothing."""

    add: Sequence[BinClip] = ()
    remove: Collection[str] = ()
    restore: Collection[str] = ()
    move: str = ""
    move_before: str = ""  # With none, the clip goes to the end.
    name: str = ""
    seen_name: str = ""
    format: str = ""


class Bins:
    def __init__(self, database: Database, max_owner_bytes: int = MAX_OWNER_BYTES) -> None:
        self._database = database
        self._max_owner_bytes = max_owner_bytes

    def create(self, bin_id: str, name: str, form: str, owner: str, author: str) -> None:
        """Make an empty bin, unless one has this id."""
        with self._database.writing() as connection:
            if connection.scalar(select(bins.c.id).filter_by(id=bin_id)):
                return
            owned = connection.scalar(select(func.count()).select_from(bins).filter_by(owner=owner)) or 0
            if owned >= MAX_BINS:
                raise LimitError(f"You have {MAX_BINS:,} bins, which is the limit. Delete some.")
            described = {"name": name, "format": form, "owner": owner, "author": author}
            connection.execute(insert(bins).values(id=bin_id, revision=1, updated=self._database.now(), **described))

    def get(self, bin_id: str, scope: SearchScope = WHOLE_LIBRARY) -> Bin:
        with self._database.reading() as connection:
            return _load(connection, bin_id, scope)

    def with_clips(
        self, bin_id: str, scope: SearchScope = WHOLE_LIBRARY, *, removed: bool = False
    ) -> tuple[Bin, list[BinClip]]:
        """Return a bin and its clips in order, or else the clips that were removed from it, latest first."""
        columns = bin_clips.c["id", "video_id", "video_title", "timecode", "author", "body"]
        query = select(*columns).where(bin_clips.c.bin_id == bin_id, ~_PRESENT if removed else _PRESENT)
        query = query.where(_is_shown(scope)).order_by(bin_clips.c.removed.desc(), bin_clips.c.position)
        with self._database.reading() as connection:
            return _load(connection, bin_id, scope), [BinClip(*row) for row in connection.execute(query)]

    def page(self, owner: str | None, before: int, limit: int, scope: SearchScope = WHOLE_LIBRARY) -> list[Bin]:
        """Return an owner's bins, or everybody's, newest first. They are older than the number `before`, if any."""
        query = _bins(scope).order_by(bins.c.number.desc()).limit(limit)
        if owner is not None:
            query = query.where(bins.c.owner == owner)
        if before:
            query = query.where(bins.c.number < before)
        with self._database.reading() as connection:
            return [Bin(**row) for row in connection.execute(query).mappings()]

    def change(self, bin_id: str, change: BinChange) -> None:
        """Apply all of the operations, or none. An id that the bin does not have is passed over."""
        with self._database.writing() as connection:
            before = _load(connection, bin_id, WHOLE_LIBRARY)
            if change.name and change.seen_name and before.name not in (change.name, change.seen_name):
                raise ConflictError(f"Someone has meanwhile named the bin “{before.name}”.")
            revision = before.revision + 1
            clips = _Clips(connection, bin_id)
            clips.add(change.add)
            clips.remove(change.remove, revision)
            clips.restore(change.restore)
            clips.move(change.move, change.move_before)
            clips.check_limits(before.name)
            size = clips.size()
            if change.add and size > before.size:
                self._require_room(connection, before, size - before.size)
            described = {"name": change.name or before.name, "format": change.format or before.format, "size": size}
            this_bin = update(bins).filter_by(id=bin_id)
            connection.execute(this_bin.values(revision=revision, updated=self._database.now(), **described))

    def delete(self, bin_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(bins).filter_by(id=bin_id))

    def _require_room(self, connection: Connection, growing: Bin, more: int) -> None:
        used = connection.scalar(select(func.sum(bins.c.size)).filter_by(owner=growing.owner)) or 0
        if used + more > self._max_owner_bytes:
            raise LimitError(
                f"The bins of {growing.author} have no room for this: together they may take "
                f"{self._max_owner_bytes // 2**20:,} MiB. Delete some of them."
            )


def note_deleted(connection: Connection, video: Video) -> None:
    """Keep the title of a video that is being deleted on each of its clips, and tell their bins' readers."""
    of_video = bin_clips.c.video_id == video.id
    connection.execute(update(bin_clips).where(of_video).values(video_title=video.name))
    holding = bins.c.id.in_(select(bin_clips.c.bin_id).where(of_video))
    connection.execute(update(bins).where(holding).values(revision=bins.c.revision + 1))


def _is_shown(scope: SearchScope) -> ColumnElement[bool]:
    """A deleted video's clips stay in their bins, and a hidden one's are not there."""
    return is_readable(bin_clips.c.video_id, scope.with_deleted())


def _bins(scope: SearchScope) -> Select[*tuple[Any, ...]]:
    def count(condition: ColumnElement[bool]) -> ColumnElement[int]:
        return (
            select(func.count()).where(bin_clips.c.bin_id == bins.c.id, condition, _is_shown(scope)).scalar_subquery()
        )

    return select(bins, count(_PRESENT).label("clip_count"), count(~_PRESENT).label("removed_count"))


def _load(connection: Connection, bin_id: str, scope: SearchScope) -> Bin:
    row = connection.execute(_bins(scope).where(bins.c.id == bin_id)).mappings().first()
    if row is None:
        raise NotFoundError("There is no such bin. It may have been deleted, or its address cut short.")
    return Bin(**row)


class _Clips:
    """The clips of one bin, inside a transaction that the caller holds."""

    def __init__(self, connection: Connection, bin_id: str) -> None:
        self._connection = connection
        self._bin_id = bin_id
        self._in_bin = bin_clips.c.bin_id == bin_id

    def add(self, clips: Sequence[BinClip]) -> None:
        if not clips:
            return
        known = set(self._connection.scalars(select(bin_clips.c.id).where(self._in_bin)))
        new = {clip.id: clip for clip in clips if clip.id not in known}
        numbered = enumerate(new.values(), self._end())
        rows = [_columns(clip) | {"bin_id": self._bin_id, "position": position} for position, clip in numbered]
        if rows:
            self._connection.execute(insert(bin_clips), rows)

    def remove(self, ids: Collection[str], revision: int) -> None:
        if ids:
            self._update(bin_clips.c.id.in_(ids) & _PRESENT, removed=revision)
            self._forget_oldest_removed()

    def restore(self, ids: Collection[str]) -> None:
        if ids:
            self._update(bin_clips.c.id.in_(ids), removed=None)

    def move(self, clip_id: str, before_id: str) -> None:
        """Put a clip in front of another. If that one has been removed, the clip goes to where it was."""
        if not clip_id:
            return
        if before_id:
            anchor = select(bin_clips.c.position).where(self._in_bin, bin_clips.c.id == before_id)
            position = self._connection.scalar(anchor)
        else:
            position = self._end()
        if position is not None:
            self._update(bin_clips.c.position >= position, position=bin_clips.c.position + 1)
            self._update(bin_clips.c.id == clip_id, position=position)

    def check_limits(self, name: str) -> None:
        totals = select(func.count(), func.coalesce(func.sum(_SIZE), 0)).where(self._in_bin, _PRESENT)
        count, size = self._connection.execute(totals).one()
        if count > MAX_CLIPS or size > MAX_BYTES:
            raise LimitError(
                f"“{name}” has no room for this: a bin holds {MAX_CLIPS:,} clips, "
                f"with {MAX_BYTES // 2**20} MiB of names and notes. Start another bin."
            )

    def size(self) -> int:
        """Return roughly how many bytes the clips take in the catalog, with those that were removed."""
        row_size = _ROW_BYTES + _SIZE + func.length(bin_clips.c.video_title)
        return int(self._connection.scalar(select(func.sum(row_size)).where(self._in_bin)) or 0)

    def _forget_oldest_removed(self) -> None:
        """Keep as many removed clips as a bin holds, so that emptying it can always be undone."""
        latest_first = (bin_clips.c.removed.desc(), bin_clips.c.position)
        count = func.row_number().over(order_by=latest_first).label("clips")
        size = func.sum(_SIZE).over(order_by=latest_first).label("size")
        running = select(bin_clips.c.id, count, size).where(self._in_bin, ~_PRESENT).subquery()
        surplus = select(running.c.id).where((running.c.clips > MAX_CLIPS) | (running.c.size > MAX_BYTES))
        self._connection.execute(delete(bin_clips).where(self._in_bin, bin_clips.c.id.in_(surplus)))

    def _end(self) -> int:
        return (self._connection.scalar(select(func.max(bin_clips.c.position)).where(self._in_bin)) or 0) + 1

    def _update(self, condition: ColumnElement[bool], **values: object) -> None:
        self._connection.execute(update(bin_clips).where(self._in_bin, condition).values(**values))


def _columns(clip: BinClip) -> dict[str, object]:
    return {
        "id": clip.id,
        "video_id": clip.video_id,
        "video_title": clip.video_title,
        "timecode": clip.timecode,
        "author": clip.author,
        "body": clip.body,
    }
