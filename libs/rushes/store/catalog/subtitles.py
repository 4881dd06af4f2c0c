"""Stores each video's subtitle files, as they came. They are kept here since nothing can make them again.

A file was sent, or lies beside one of the video's copies, or was left behind when that copy moved. Every copy's
files count, and equal files count once. One that was left behind stays until its counterpart turns up beside
another copy. The last version of a file that has changed or gone is kept too, and does not count. Nor does
a file that an editor has removed or replaced, which is kept so that the change can be taken back.
"""

import hashlib
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog import history
from rushes.store.catalog.database import Database
from rushes.store.catalog.history import SUBTITLES, Editor, Steps
from rushes.store.catalog.merging import NEXT_STEP, merge_fields
from rushes.store.catalog.records import SubtitleFile, Video
from rushes.store.catalog.rows import place_digest
from rushes.store.catalog.schema import sources, videos
from rushes.store.catalog.schema import subtitle_files as files
from rushes.text import fold

MAX_SUBTITLE_FILES = 50  # that may be sent for a video, and that are read beside each of its copies

HANDOVER_SECONDS = 15 * 60  # how long before a programme its subtitles may arrive

_SENT, _LEFT = "sent", "left"  # the places that are not a copy's
_FORMER = "former:"  # before a copy's place, for the versions that lay there before
_WITHDRAWN = f"{_FORMER}edited:"  # before a digest and a place, for the files that editors took from there
_IS_CURRENT = ~files.c.place.startswith(_FORMER)
_WITHOUT_DATA = files.c["place", "name_folded", "name", "beside", "digest", "problem", "written"]

_Digests = Mapping[str, str | None]  # of files, by their place and folded name with a slash between; None for no file


@dataclass(frozen=True)
class ListedFile:
    name: str
    beside: str  # the path of the copy that it lay beside; nothing if it was sent
    problem: str  # why it could not be fetched
    written: float


class Subtitles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_id: str) -> list[SubtitleFile]:
        """Return the files that count. The most plainly named comes first, and of equals the latest."""
        with self._database.reading() as connection:
            return [_to_file(row) for row in _counted_rows(connection, video_id, *files.c)]

    def listed(self, video_id: str) -> list[ListedFile]:
        """Return the same files as `of`, without their data."""
        with self._database.reading() as connection:
            rows = _counted_rows(connection, video_id, *_WITHOUT_DATA)
        return [ListedFile(row.name, row.beside, row.problem, row.written) for row in rows]

    def change(self, video_id: str, editor: Editor, add: Sequence[SubtitleFile], remove: Collection[str]) -> None:
        now = self._database.now()
        with self._database.writing() as connection:
            if not connection.scalar(select(videos.c.id).filter_by(id=video_id)):
                raise NotFoundError("The video has just been deleted.")
            if history.made_by_request(connection, video_id, editor):
                return
            before = _digests(connection, video_id)
            for name in remove:
                _remove(connection, video_id, name)
            for file in add:
                is_replaced = (files.c.name_folded == fold(file.name)) & (files.c.digest != _digest(file))
                _withdraw(connection, video_id, (files.c.place == _SENT) & is_replaced)
            add_sent(connection, video_id, add, now)
            if steps := _steps_since(connection, video_id, before):
                summary = _summary([file.name for file in add], remove)
                history.record(connection, video_id, editor, now, summary, steps=steps)


def undo(connection: Connection, video_id: str, step: list[_Digests], now: float) -> Steps:
    """Take back the step of a change, and return the steps of doing so."""

    def conflict(key: str) -> ConflictError:
        return ConflictError(f"The subtitle file {key.partition('/')[2]} has changed in the meantime. {NEXT_STEP}")

    before, after = step
    current = _digests(connection, video_id)
    wanted = merge_fields(after, current, before, conflict)
    for key in [key for key in before if wanted.get(key) != current.get(key)]:
        place, _, name_folded = key.partition("/")
        _withdraw(connection, video_id, (files.c.place == place) & (files.c.name_folded == name_folded))
        if digest := wanted.get(key):
            withdrawn = _at(video_id, _aside(digest, place)) & (files.c.name_folded == name_folded)
            if not connection.execute(update(files).where(withdrawn).values(place=place)).rowcount:
                raise conflict(key)
    for path in _paths_of_gone_copies(connection, video_id):
        leave_behind(connection, video_id, path, now)
    _check_count(connection, video_id)
    return _steps_since(connection, video_id, current)


def add_sent(connection: Connection, video_id: str, sent: Sequence[SubtitleFile], now: float) -> None:
    """Store files that were sent. One may be an editor's correction, so it hides its namesakes beside the video."""
    if not sent:
        return
    for file in sent:
        _store(connection, video_id, _SENT, file, "", now)
    _check_count(connection, video_id)
    _note_digest(connection, video_id)


def note_beside(connection: Connection, video_id: str, path: str, sidecars: Sequence[SubtitleFile], now: float) -> None:
    """Record all the files that lie beside one copy. Those that are no longer there are dropped."""
    place = place_digest(path)
    stored = {row.name_folded: row for row in _rows_at(connection, video_id, place)}
    removed = _removed_sidecars(connection, video_id) if sidecars else set()
    is_changed = False
    for file in sidecars:
        if (_tail(file.name, path), _digest(file)) in removed:
            continue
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


def inherit(connection: Connection, video_id: str, source_id: str, now: float) -> Steps:
    """Give a video the files that were sent for another, but for the namesakes of its own. Return the steps."""
    before = _digests(connection, video_id)
    own_names = {row.name_folded for row in _rows_at(connection, video_id, _SENT)}
    theirs = connection.execute(select(files).where(_at(source_id, _SENT), files.c.name_folded.not_in(own_names)))
    add_sent(connection, video_id, [_to_file(row) for row in theirs], now)
    return _steps_since(connection, video_id, before)


def _remove(connection: Connection, video_id: str, name: str) -> None:
    """Remove a file, and the equal ones that it stood for under other names."""
    counted = _counted(connection, video_id)
    digests = [digest for folded, digest in counted if folded == fold(name)]
    named = (files.c.name_folded == fold(name)) | files.c.digest.in_(digests)
    if not _withdraw(connection, video_id, named):
        current = select(files.c.name).filter_by(video_id=video_id).where(_IS_CURRENT)
        names = connection.scalars(current.distinct().limit(MAX_SUBTITLE_FILES)).all()
        raise NotFoundError(f"The video has no subtitle file {name!r}. It has {', '.join(names) or 'none'}.")
    former_versions = named & ~files.c.place.startswith(_WITHDRAWN)
    connection.execute(delete(files).where(files.c.video_id == video_id, former_versions))


def _withdraw(connection: Connection, video_id: str, condition: ColumnElement[bool]) -> bool:
    """Set aside the current files that meet a condition, where `undo` finds them. Return whether there were any."""
    rows = connection.execute(select(*_WITHOUT_DATA).filter_by(video_id=video_id).where(_IS_CURRENT, condition)).all()
    for row in rows:
        key = {"video_id": video_id, "name_folded": row.name_folded}
        aside = _aside(row.digest, row.place)
        connection.execute(delete(files).filter_by(**key, place=aside))
        connection.execute(update(files).filter_by(**key, place=row.place).values(place=aside))
    return bool(rows)


def _removed_sidecars(connection: Connection, video_id: str) -> set[tuple[str, str]]:
    """Return the tail and the digest of each file that an editor has removed from beside any of a video's copies."""
    is_removed = files.c.place.startswith(_WITHDRAWN) & (files.c.beside != "")
    rows = connection.execute(select(*_WITHOUT_DATA).filter_by(video_id=video_id).where(is_removed))
    return {(_tail(row.name, row.beside), row.digest) for row in rows}


def _paths_of_gone_copies(connection: Connection, video_id: str) -> Sequence[str]:
    """Return the paths beside which files have been put back, though the video is no longer there."""
    paths = select(sources.c.path).filter_by(video_id=video_id)
    is_astray = _IS_CURRENT & files.c.place.not_in([_SENT, _LEFT]) & files.c.beside.not_in(paths)
    return connection.scalars(select(files.c.beside).filter_by(video_id=video_id).where(is_astray).distinct()).all()


def _aside(digest: str, place: str) -> str:
    """Return the place of a file that an editor has withdrawn from another."""
    return f"{_WITHDRAWN}{digest}:{place}"


def _digests(connection: Connection, video_id: str) -> _Digests:
    rows = connection.execute(select(*_WITHOUT_DATA).filter_by(video_id=video_id).where(_IS_CURRENT))
    return {f"{row.place}/{row.name_folded}": row.digest for row in rows}


def _steps_since(connection: Connection, video_id: str, before: _Digests) -> Steps:
    """Finish a change to a video's files, and return the steps by which it can be taken back."""
    _note_digest(connection, video_id)
    after = _digests(connection, video_id)
    changed = [key for key in {**before, **after} if before.get(key) != after.get(key)]
    step = [{key: digests.get(key) for key in changed} for digests in (before, after)]
    return {SUBTITLES: step} if changed else {}


def _summary(added: Collection[str], removed: Collection[str]) -> str:
    actions = {"added": added, "removed": removed}
    parts = [f"{action} the subtitles {', '.join(names)}" for action, names in actions.items() if names]
    summary = ", and ".join(parts)
    return summary[0].upper() + summary[1:]


def _check_count(connection: Connection, video_id: str) -> None:
    if len(_rows_at(connection, video_id, _SENT)) > MAX_SUBTITLE_FILES:
        raise LimitError(f"A video may have {MAX_SUBTITLE_FILES} subtitle files. Remove some.")


def _counted_rows(connection: Connection, video_id: str, *columns: ColumnElement[Any]) -> list[Row[Any]]:
    rows = []
    for name, digest in _counted(connection, video_id):
        chosen = select(*columns).filter_by(video_id=video_id, name_folded=name, digest=digest).where(_IS_CURRENT)
        rows.append(connection.execute(chosen.order_by(files.c.written.desc()).limit(1)).one())
    rows.sort(key=lambda row: (row.place == _LEFT, _tail(row.name, row.beside).count("."), -row.written, row.name))
    return rows


def _counted(connection: Connection, video_id: str) -> list[tuple[str, str]]:
    """Return the folded name and the digest of each file that counts."""
    is_current = (files.c.video_id == video_id) & _IS_CURRENT
    sent_names = [row.name_folded for row in _rows_at(connection, video_id, _SENT)]
    not_hidden = (files.c.place == _SENT) | files.c.name_folded.not_in(sent_names)
    query = select(func.min(files.c.name_folded), files.c.digest).where(is_current, not_hidden).group_by(files.c.digest)
    return sorted((name, digest) for name, digest in connection.execute(query))


def _note_digest(connection: Connection, video_id: str) -> None:
    """Store the digest of all the files that count, which is part of the video's recipe."""
    counted = _counted(connection, video_id)
    digest = hashlib.sha256(repr(counted).encode()).hexdigest()[:16] if counted else ""
    connection.execute(update(videos).where(videos.c.id == video_id).values(subtitles=digest))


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
    return connection.execute(select(*_WITHOUT_DATA).where(_at(video_id, place))).all()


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
