"""Each video's subtitle files, as they came. They are kept here since nothing can make them again."""

import hashlib
import zlib
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from rushes.errors import LimitError, NotFoundError
from rushes.store.catalog import history
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import SubtitleFile
from rushes.store.catalog.schema import subtitles, videos
from rushes.text import fold

MOST = 50  # for a video


class Subtitles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_id: str) -> list[SubtitleFile]:
        with self._database.reading() as connection:
            files = _files(connection, subtitles.c.video_id == video_id)
        return sorted(files, key=lambda file: (len(file.name), file.name))

    def change(self, video_id: str, author: str, add: Sequence[SubtitleFile], remove: Collection[str]) -> None:
        with self._database.writing() as connection:
            if (before := connection.scalar(select(videos.c.subtitles).filter_by(id=video_id))) is None:
                raise NotFoundError("The video has just been deleted.")
            for name in remove:
                named = delete(subtitles).filter_by(video_id=video_id, name_folded=fold(name))
                if not connection.execute(named).rowcount:
                    has = connection.scalars(select(subtitles.c.name).filter_by(video_id=video_id)).all()
                    raise NotFoundError(f"The video has no subtitle file {name!r}. It has {', '.join(has) or 'none'}.")
            if write(connection, video_id, add) != before:
                signed = history.Author(author, self._database.now())
                history.record(connection, video_id, signed, "Changed its subtitles")


def inherit(connection: Connection, video_id: str, source_id: str) -> None:
    """Gives a video the files that were sent for another, but for the namesakes of those that were sent for itself."""
    own, theirs = (
        _files(connection, subtitles.c.video_id == one, subtitles.c.beside == "") for one in (video_id, source_id)
    )
    held = {fold(file.name) for file in own}
    write(connection, video_id, [file for file in theirs if fold(file.name) not in held])


def write(connection: Connection, video_id: str, files: Sequence[SubtitleFile], beside: str = "") -> str:
    """Returns the digest of all that the video then has. Files that are no longer `beside` a path are dropped.

    One that was sent may be an editor's correction, so none that lies beside the video takes its place.
    """
    own = subtitles.c.video_id == video_id
    held = dict(connection.execute(select(subtitles.c.name_folded, subtitles.c.digest).where(own)).all())
    given = {fold(file.name): file for file in files}
    if beside and held:
        gone = delete(subtitles).where(own, subtitles.c.beside == beside, subtitles.c.name_folded.not_in(given))
        for name in connection.scalars(gone.returning(subtitles.c.name_folded)).all():
            del held[name]
        for name in connection.scalars(select(subtitles.c.name_folded).where(own, subtitles.c.beside == "")).all():
            given.pop(name, None)
    for name, file in given.items():
        digest = hashlib.sha256(file.problem.encode() + file.data).hexdigest()[:16]
        if held.get(name) != digest:
            held[name], row = digest, {"name": file.name, "problem": file.problem, "data": zlib.compress(file.data)}
            connection.execute(delete(subtitles).where(own, subtitles.c.name_folded == name))
            connection.execute(
                insert(subtitles).values(video_id=video_id, name_folded=name, beside=beside, digest=digest, **row)
            )
    if len(held) > MOST and not beside:
        raise LimitError(f"A video may have {MOST} subtitle files. Remove some.")
    whole = hashlib.sha256(repr(sorted(held.items())).encode()).hexdigest()[:16] if held else ""
    connection.execute(
        update(videos).where(videos.c.id == video_id, videos.c.subtitles != whole).values(subtitles=whole)
    )
    return whole


def _files(connection: Connection, *conditions: ColumnElement[bool]) -> list[SubtitleFile]:
    rows = connection.execute(select(subtitles).where(*conditions))
    return [SubtitleFile(row.name, zlib.decompress(row.data), row.problem) for row in rows]
