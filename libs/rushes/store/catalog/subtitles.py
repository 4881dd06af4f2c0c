"""Each video's subtitle files, as they came. They are kept here since nothing can make them again."""

import hashlib
import zlib
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, insert, select, update

from rushes.errors import LimitError, NotFoundError
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import SubtitleFile
from rushes.store.catalog.schema import subtitles, videos
from rushes.text import fold

MOST = 50  # for a video


class Subtitles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_id: str, *, only_sent: bool = False) -> list[SubtitleFile]:
        query = select(subtitles).filter_by(video_id=video_id)
        with self._database.reading() as connection:
            rows = connection.execute(query.filter_by(beside="") if only_sent else query)
            files = [SubtitleFile(row.name, zlib.decompress(row.data), row.problem) for row in rows]
        return sorted(files, key=lambda file: (len(file.name), file.name))

    def change(self, video_id: str, add: Sequence[SubtitleFile], remove: Collection[str]) -> None:
        with self._database.writing() as connection:
            for name in remove:
                if not connection.execute(
                    delete(subtitles).filter_by(video_id=video_id, name_folded=fold(name))
                ).rowcount:
                    has = connection.scalars(select(subtitles.c.name).filter_by(video_id=video_id)).all()
                    raise NotFoundError(f"The video has no subtitle file {name!r}. It has {', '.join(has) or 'none'}.")
            if connection.scalar(select(videos.c.id).filter_by(id=video_id)):
                write(connection, video_id, add)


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
