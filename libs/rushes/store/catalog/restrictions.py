"""Keeps the rows by which `is_readable` hides videos in step with their metadata, and lifts embargoes."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog import lifecycle
from rushes.store.catalog.database import Database, require_whole_catalog, take_turn
from rushes.store.catalog.schema import matches, restrictions, viewers, voices
from rushes.types.metadata import Metadata

_LIFTED_AT_ONCE = 500


class Restrictions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def tidy_lifted(self) -> None:
        """Make the videos whose embargoes have ended new to those who now see them. They see them in any case."""
        has_ended = restrictions.c.embargo_end.between(1, self._database.now())
        query = select(restrictions.c.video_id).where(has_ended).limit(_LIFTED_AT_ONCE)
        with self._database.reading() as connection:
            if not connection.scalar(query):
                return
        with self._database.writing() as connection:
            video_ids = connection.scalars(query).all()
            connection.execute(update(restrictions).where(restrictions.c.video_id.in_(video_ids)).values(embargo_end=0))
            _raise_matches_again(connection, video_ids)
            _compare_voices_again(connection, video_ids)


def write(connection: Connection, by_id: Mapping[str, Metadata]) -> None:
    """Record who may know of some videos, for each of which that has changed."""
    if not by_id:
        return
    earlier = delete(restrictions).where(restrictions.c.video_id.in_(by_id))
    were_deleted = {row.video_id: row.is_deleted for row in connection.execute(earlier.returning(restrictions))}
    rows, groups = [], []
    for video_id, metadata in by_id.items():
        is_deleted = were_deleted.get(video_id, False)
        if metadata.restriction or is_deleted:
            hidden_by = {"embargo_end": metadata.embargo_end, "is_restricted": bool(metadata.restrict_to)}
            rows.append({"video_id": video_id, "is_deleted": is_deleted} | hidden_by)
            for of_embargo, names in ((True, metadata.embargo_except), (False, metadata.restrict_to)):
                groups += [
                    {"video_id": video_id, "of_embargo": of_embargo, "name_folded": name.casefold()} for name in names
                ]
    for table, new in ((restrictions, rows), (viewers, groups)):
        if new:
            connection.execute(insert(table), new)
    _raise_matches_again(connection, were_deleted.keys())
    _compare_voices_again(connection, by_id.keys())


def mark_deleted(connection: Connection, video_id: str, *, is_deleted: bool) -> None:
    if not connection.execute(update(restrictions).filter_by(video_id=video_id).values(is_deleted=is_deleted)).rowcount:
        row = {"video_id": video_id, "embargo_end": 0, "is_restricted": False, "is_deleted": is_deleted}
        connection.execute(insert(restrictions).values(row))
    _compare_voices_again(connection, [video_id])


def forget(connection: Connection, video_id: str) -> None:
    """Remove the row of a video that is being erased, unless it must go on hiding what is left of that."""
    of_video = restrictions.c.video_id == video_id
    connection.execute(delete(restrictions).where(of_video, ~restrictions.c.is_restricted).filter_by(embargo_end=0))
    connection.execute(update(restrictions).where(of_video).values(is_deleted=False))


def _raise_matches_again(connection: Connection, video_ids: Collection[str]) -> None:
    """Give some videos' matches new numbers, so that they are news to people who could not see them before."""
    taken = connection.execute(delete(matches).where(matches.c.video_id.in_(video_ids)).returning(matches)).mappings()
    rows = [dict(row) for row in sorted(taken, key=lambda row: row["number"])]
    if rows:
        take_turn(connection)
        connection.execute(insert(matches), [{name: row[name] for name in row if name != "number"} for row in rows])


def _compare_voices_again(connection: Connection, video_ids: Collection[str]) -> None:
    """Only a video that is open to all lends its names to other videos' voices."""
    of_videos = voices.c.video_id.in_(video_ids)
    folders = connection.scalars(select(voices.c.folder).where(of_videos).distinct()).all()
    if folders:
        require_whole_catalog(connection)
        borrowing = voices.c.example_folder.in_(folders)
        lifecycle.queue_facets(connection, select(voices.c.video_id).where(of_videos | borrowing))
        unnamed = dict.fromkeys(["recognised", "recognised_folded", "example_folder"])
        connection.execute(update(voices).where(borrowing).values(unnamed))
        connection.execute(update(voices).where(of_videos).values(name=None, name_folded=None))
