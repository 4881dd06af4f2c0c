"""Records where each video's bytes have been seen. No change of a path takes a video out of the library.

A path holds one video at a time. When other bytes come to it, the video that was there loses the path, or, if it
has no other, keeps it marked as replaced.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from rushes.store.catalog import garbage, lifecycle, listing_keys, subtitles
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Source, Video
from rushes.store.catalog.rows import from_json, load_metadata, load_video, load_videos, to_source
from rushes.store.catalog.schema import sources, videos
from rushes.store.sketch import Sketch
from rushes.types.stored import to_fields

_PAGE = 100


class Copies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def at(self, path: str) -> Video | None:
        """Return the video that was in place at this path when it was last looked at."""
        with self._database.reading() as connection:
            return video_at(connection, path)

    def holders(self, path: str) -> list[Video]:
        """Return the videos that are in place at a path, or where a link in it leads. They may be in the trash."""
        paths = {path, os.path.realpath(path)} if path.startswith("/") else {path}
        query = select(sources.c.video_id).where(sources.c.path.in_(paths), ~sources.c.uploaded, ~sources.c.replaced)
        with self._database.reading() as connection:
            video_ids = connection.scalars(query.distinct()).all()
            return load_videos(connection, video_ids, path) if video_ids else []

    def of(self, video: Video) -> Iterator[Source]:
        """Yield every source of a video, oldest first, however many it has."""
        if video.copies <= len(video.sources):
            yield from video.sources
            return
        query = select(sources).where(sources.c.video_id == video.id).order_by(sources.c.number)
        after = 0
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(sources.c.number > after).limit(_PAGE)).all()
            if not rows:
                return
            yield from map(to_source, rows)
            after = rows[-1].number

    def sketch(self, video_id: str) -> Sketch | None:
        with self._database.reading() as connection:
            stored = connection.scalar(select(videos.c.sketch).where(videos.c.id == video_id))
        return from_json(Sketch, stored) if stored else None

    def note_away(self, is_away: Mapping[str, bool]) -> None:
        """Record for each of some videos, by id, whether no copy of it could be read."""
        if is_away:
            rows = [{"video": video_id, "away": away} for video_id, away in is_away.items()]
            with self._database.writing(*is_away) as connection:
                connection.execute(update(videos).where(videos.c.id == bindparam("video")), rows)

    def note_verified(self, video: Video, source: Source, stamp: str, *, is_the_video: bool) -> None:
        """Record what reading the whole file at a source has shown, so that it need not be read again."""
        with self._database.writing() as connection:
            current = load_video(connection, video.id, source.path)
            if not current or current.fingerprint != video.fingerprint or source not in current.sources:
                return  # The file has been indexed meanwhile.
            if not is_the_video:
                vacate(connection, current, source.path, stamp, self._database.now())
                return
            other = video_at(connection, source.path)
            if other and other.id != video.id:
                vacate(connection, other, source.path, stamp, self._database.now())
            place(connection, video.id, replace(source, stamp=stamp, replaced=False))


def video_at(connection: Connection, path: str) -> Video | None:
    query = select(sources.c.video_id).where(sources.c.path == path, ~sources.c.uploaded, ~sources.c.replaced)
    video_id = connection.scalar(query.join(videos).where(videos.c.deleted.is_(None)))
    return load_video(connection, video_id, path) if video_id else None


def place(connection: Connection, video_id: str, source: Source) -> None:
    """Record that a video is at a source now."""
    if source.uploaded:  # One stored copy serves every name. A second stays garbage, and is swept.
        stored = connection.scalar(select(sources.c.uri).filter_by(video_id=video_id, uploaded=True).limit(1))
        if stored is None:
            garbage.cancel_deletion(connection, lifecycle.upload_folder(source.uri))
        source = replace(source, uri=stored or source.uri)
    connection.execute(update(videos).where(videos.c.id == video_id, videos.c.away).values(away=False))
    same = update(sources).where(_is_source(connection, video_id, source.path, source.uploaded))
    if not connection.execute(same.values(**to_fields(source))).rowcount:
        keys = listing_keys.source_keys(load_metadata(connection, [video_id])[video_id], source.path)
        connection.execute(insert(sources).values(video_id=video_id, **keys, **to_fields(source)))
        _copies_changed(connection, video_id, +1)


def vacate(connection: Connection, video: Video, path: str, stamp: str, now: float) -> None:
    """Record that other bytes, with this stamp, are at one of a video's paths."""
    if video.copies > 1:
        remove(connection, video.id, [path], now)
    else:
        connection.execute(update(sources).filter_by(video_id=video.id).values(replaced=True, stamp=stamp))
        connection.execute(update(videos).where(videos.c.id == video.id).values(away=True))


def remove(connection: Connection, video_id: str, paths: Collection[str], now: float) -> None:
    """Forget in-place copies of a video that has another. It keeps the subtitles that lay beside them."""
    for path in paths:
        removed = connection.execute(delete(sources).where(_is_source(connection, video_id, path, uploaded=False)))
        _copies_changed(connection, video_id, -removed.rowcount)
        subtitles.leave_behind(connection, video_id, path, now)


def _copies_changed(connection: Connection, video_id: str, change: int) -> None:
    connection.execute(update(videos).where(videos.c.id == video_id).values(copies=videos.c.copies + change))
    listing_keys.update_sort_keys(connection, video_id)


def _is_source(connection: Connection, video_id: str, path: str, uploaded: bool) -> ColumnElement[bool]:
    """Find the row by its path. Asked for the video too, SQLite would walk through all of that video's copies."""
    at_path = connection.execute(select(sources.c.number, sources.c.video_id).filter_by(path=path, uploaded=uploaded))
    return sources.c.number.in_([row.number for row in at_path if row.video_id == video_id])
