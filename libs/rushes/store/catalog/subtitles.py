"""Each video's subtitle files, as they came. They are kept here since nothing can make them again.

A file was sent, or lies beside one of the video's copies, or was left behind when that copy moved. Every copy's
files count, and equal files count once. One that was left behind stays until its counterpart turns up beside
another copy. The last version of a file that has changed or gone is kept too, and does not count.
"""

import hashlib
import zlib
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from rushes.errors import LimitError, NotFoundError
from rushes.store.catalog import history
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import SubtitleFile, Video
from rushes.store.catalog.rows import place_digest
from rushes.store.catalog.schema import subtitle_files as files
from rushes.store.catalog.schema import videos
from rushes.text import fold

MAX_SUBTITLE_FILES = 50  # that may be sent for a video, and that are read beside each of its copies

HANDOVER_SECONDS = 15 * 60  # how long before a programme its subtitles may arrive

_SENT, _LEFT = "sent", "left"  # the places that are not a copy's
_FORMER = "former:"  # before a copy's place, for the versions that lay there before
_IS_CURRENT = ~files.c.place.startswith(_FORMER)


class Subtitles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_id: str) -> list[SubtitleFile]:
        """Return the files that count. The most plainly named comes first, and of equals the latest."""
        with self._database.reading() as connection:
            rows = []
            for name, digest in _counted(connection, video_id):
                chosen = select(files).filter_by(video_id=video_id, name_folded=name, digest=digest).where(_IS_CURRENT)
                rows.append(connection.execute(chosen.order_by(files.c.written.desc()).limit(1)).one())
        rows.sort(key=lambda row: (row.place == _LEFT, _tail(row.name, row.beside).count("."), -row.written, row.name))
        return [_to_file(row) for row in rows]

    def change(self, video_id: str, author: str, add: Sequence[SubtitleFile], remove: Collection[str]) -> None:
        now = self._database.now()
        with self._database.writing() as connection:
            if (before := connection.scalar(select(videos.c.subtitles).filter_by(id=video_id))) is None:
                raise NotFoundError("The video has just been deleted.")
            for name in remove:
                _remove(connection, video_id, name)
            add_sent(connection, video_id, add, now)
            if _note_digest(connection, video_id) != before:
                history.record(connection, video_id, history.Author(author, now), "Changed its subtitles")


def add_sent(connection: Connection, video_id: str, sent: Sequence[SubtitleFile], now: float) -> None:
    """Store files that were sent. One may be an editor's correction, so it hides its namesakes beside the video."""
    if not sent:
        return
    for file in sent:
        _store(connection, video_id, _SENT, file, "", now)
    if len(_rows_at(connection, video_id, _SENT)) > MAX_SUBTITLE_FILES:
        raise LimitError(f"A video may have {MAX_SUBTITLE_FILES} subtitle files. Remove some.")
    _note_digest(connection, video_id)


def note_beside(connection: Connection, video_id: str, path: str, sidecars: Sequence[SubtitleFile], now: float) -> None:
    """Record all the files that lie beside one copy. Those that are no longer there are dropped."""
    place = place_digest(path)
    stored = {row.name_folded: row for row in _rows_at(connection, video_id, place)}
    is_changed = False
    for file in sidecars:
        before = stored.pop(fold(file.name), None)
        is_unreadable_for_now = before is not None and file.problem and not before.problem
        if not is_unreadable_for_now and (before is None or before.digest != _digest(file)):
            if before:
                _retire(connection, video_id, place, before.name_folded, now)
            _store(connection, video_id, place, file, path, now)
            is_changed = True

    readable = [file for file in sidecars if not file.problem]
    tails = {_tail(file.name, path) for file in readable}
    digests = {_digest(file) for file in readable}
    left = _rows_at(connection, video_id, _LEFT) if readable else []
    succeeded = [row for row in left if _tail(row.name, row.beside) in tails or row.digest in digests]
    for row in succeeded:
        connection.execute(delete(files).filter_by(video_id=video_id, place=_LEFT, name_folded=row.name_folded))
    for name in stored:
        _retire(connection, video_id, place, name, now)
    if is_changed or succeeded or stored:
        _note_digest(connection, video_id)


def hand_over(connection: Connection, video: Video, path: str, sidecars: Sequence[SubtitleFile], now: float) -> None:
    """Take back the latest changes to the files beside a path that another video, with `sidecars`, has just taken.

    Subtitles are small, so the next programme's often arrive first, and pass for corrections of this one's.
    """
    place, lately = place_digest(path), now - HANDOVER_SECONDS
    theirs = files.c.digest.in_([_digest(file) for file in sidecars])
    former = connection.execute(select(files).where(_at(video.id, _FORMER + place), files.c.written >= lately)).all()
    is_recent: ColumnElement[bool] = files.c.name_folded.in_([row.name_folded for row in former])
    if video.created < lately:  # Otherwise a new file may have come with the video itself.
        is_recent |= files.c.written >= lately
    connection.execute(delete(files).where(_at(video.id, place), theirs, is_recent))
    present = {row.name_folded for row in _rows_at(connection, video.id, place)}
    for row in former:
        if row.name_folded not in present:
            _store(connection, video.id, place, _to_file(row), path, now)
    _note_digest(connection, video.id)


def leave_behind(connection: Connection, video_id: str, path: str, now: float) -> None:
    """Keep the files that lay beside a copy that has gone, but for those that the video also has elsewhere."""
    connection.execute(delete(files).where(_at(video_id, _FORMER + place_digest(path))))
    rows = connection.execute(delete(files).where(_at(video_id, place_digest(path))).returning(files)).all()
    for row in rows:
        equal = select(files.c.digest).filter_by(video_id=video_id, digest=row.digest).where(_IS_CURRENT)
        if not connection.scalar(equal.limit(1)):
            _store(connection, video_id, _LEFT, _to_file(row), path, now)
    if rows:
        _note_digest(connection, video_id)


def inherit(connection: Connection, video_id: str, source_id: str, now: float) -> None:
    """Give a video the files that were sent for another, but for the namesakes of those that were sent for itself."""
    own_names = {row.name_folded for row in _rows_at(connection, video_id, _SENT)}
    theirs = connection.execute(select(files).where(_at(source_id, _SENT), files.c.name_folded.not_in(own_names)))
    add_sent(connection, video_id, [_to_file(row) for row in theirs], now)


def _remove(connection: Connection, video_id: str, name: str) -> None:
    """Remove a file, and the equal ones that it stood for under other names."""
    counted = _counted(connection, video_id)
    digests = [digest for folded, digest in counted if folded == fold(name)]
    named = (files.c.name_folded == fold(name)) | files.c.digest.in_(digests)
    if not connection.execute(delete(files).where(files.c.video_id == video_id, named)).rowcount:
        current = select(files.c.name).filter_by(video_id=video_id).where(_IS_CURRENT)
        names = connection.scalars(current.distinct().limit(MAX_SUBTITLE_FILES)).all()
        raise NotFoundError(f"The video has no subtitle file {name!r}. It has {', '.join(names) or 'none'}.")


def _counted(connection: Connection, video_id: str) -> list[tuple[str, str]]:
    """Return the folded name and the digest of each file that counts."""
    is_current = (files.c.video_id == video_id) & _IS_CURRENT
    sent_names = [row.name_folded for row in _rows_at(connection, video_id, _SENT)]
    not_hidden = (files.c.place == _SENT) | files.c.name_folded.not_in(sent_names)
    query = select(func.min(files.c.name_folded), files.c.digest).where(is_current, not_hidden).group_by(files.c.digest)
    return sorted((name, digest) for name, digest in connection.execute(query))


def _note_digest(connection: Connection, video_id: str) -> str:
    """Store and return the digest of all the files that count, which is part of the video's recipe."""
    counted = _counted(connection, video_id)
    digest = hashlib.sha256(repr(counted).encode()).hexdigest()[:16] if counted else ""
    connection.execute(update(videos).where(videos.c.id == video_id).values(subtitles=digest))
    return digest


def _store(connection: Connection, video_id: str, place: str, file: SubtitleFile, beside: str, now: float) -> None:
    key = {"video_id": video_id, "place": place, "name_folded": fold(file.name)}
    content = {"name": file.name, "problem": file.problem, "digest": _digest(file), "data": zlib.compress(file.data)}
    connection.execute(delete(files).filter_by(**key))
    connection.execute(insert(files).values(**key, **content, beside=beside, written=now))


def _retire(connection: Connection, video_id: str, place: str, name_folded: str, now: float) -> None:
    """Make a file beside a copy the former version of its name."""
    key = {"video_id": video_id, "name_folded": name_folded}
    connection.execute(delete(files).filter_by(**key, place=_FORMER + place))
    connection.execute(update(files).filter_by(**key, place=place).values(place=_FORMER + place, written=now))


def _rows_at(connection: Connection, video_id: str, place: str) -> Sequence[Row[Any]]:
    """Return the rows of one place, without their data."""
    columns = files.c["place", "name_folded", "name", "beside", "digest", "problem"]
    return connection.execute(select(*columns).where(_at(video_id, place))).all()


def _at(video_id: str, place: str) -> ColumnElement[bool]:
    return (files.c.video_id == video_id) & (files.c.place == place)


def _digest(file: SubtitleFile) -> str:
    return hashlib.sha256(file.problem.encode() + file.data).hexdigest()[:16]


def _tail(name: str, beside: str) -> str:
    """Return what a sidecar's name adds to its video's, such as `.de.srt`. It is the same after both are renamed."""
    video = PurePath(beside)
    return fold(name).removeprefix(fold(video.name)).removeprefix(fold(video.stem))


def _to_file(row: Row[Any]) -> SubtitleFile:
    return SubtitleFile(row.name, zlib.decompress(row.data), row.problem, row.beside)
