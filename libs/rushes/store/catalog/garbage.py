"""Lists the blobs and index rows that are to be swept. An entry goes only once its sweep is done."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from rushes.errors import UnavailableError
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import backups, garbage

UPLOAD_LEASE_SECONDS = 3600  # An upload that has been silent for so long has been abandoned.


@dataclass(frozen=True)
class GarbageEntry:
    number: int
    folder: str | None  # of blobs
    run_id: str | None  # of index rows


class Garbage:
    def __init__(self, database: Database) -> None:
        self._database = database

    def schedule_deletion(self, folder: str, after: float) -> None:
        """Have a folder swept in `after` seconds, unless a video or a job has taken it by then."""
        with self._database.writing(folder) as connection:
            cancel_deletion(connection, folder)
            add(connection, self._database.now() + after, folder=folder)

    def renew_upload(self, folder: str) -> None:
        """Extend the lease of an upload. Raise UnavailableError if it has ended, since the sweep may have begun."""
        now = self._database.now()
        leased = garbage.update().where(garbage.c.folder == folder, garbage.c.due > now)
        with self._database.writing(folder) as connection:
            if not connection.execute(leased.values(due=now + UPLOAD_LEASE_SECONDS)).rowcount:
                raise UnavailableError("The upload stood still for too long, and was given up. Send it again.")

    def abandon_uploads(self, silent_since: float) -> None:
        """End the leases that have not been renewed since that time."""
        silent = garbage.c.folder.startswith("uploads/") & (garbage.c.due < silent_since + UPLOAD_LEASE_SECONDS)
        with self._database.writing() as connection:
            connection.execute(garbage.update().where(silent).values(due=self._database.now()))

    def due(self, limit: int) -> list[GarbageEntry]:
        """Return what may be swept now. Nothing may while a backup is being taken."""
        is_held = select(backups).where(backups.c.held_until > self._database.now()).exists()
        query = select(garbage.c.number, garbage.c.folder, garbage.c.run_id).where(~is_held)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(garbage.c.due <= self._database.now()).limit(limit))
            return [GarbageEntry(*row) for row in rows]

    def expedite_deletion(self, folder: str) -> None:
        """Have an upload's folder swept now. One that a video has claimed is safe."""
        with self._database.writing(folder) as connection:
            connection.execute(garbage.update().where(garbage.c.folder == folder).values(due=self._database.now()))

    def swept(self, entries: Collection[GarbageEntry]) -> None:
        with self._database.writing("garbage") as connection:
            connection.execute(delete(garbage).where(garbage.c.number.in_([entry.number for entry in entries])))


def add(connection: Connection, due: float, *, folder: str | None = None, run_id: str | None = None) -> None:
    connection.execute(insert(garbage).values(folder=folder, run_id=run_id, due=due))


def cancel_deletion(connection: Connection, folder: str) -> None:
    connection.execute(delete(garbage).where(garbage.c.folder == folder))
