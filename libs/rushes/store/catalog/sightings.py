"""Records what was last seen at each place, whatever became of it.

A watch folder shows the same file at every poll, and a bucket repeats its events. Neither may bring back a
video that has been deleted, or try again one that has failed.
"""

from sqlalchemy import Connection, delete, insert, select

from rushes.store.catalog.database import Database
from rushes.store.catalog.rows import place_digest
from rushes.store.catalog.schema import sightings


class Sightings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def is_unchanged(self, uri: str, stamp: str) -> bool:
        seen = select(sightings).filter_by(place=place_digest(uri), stamp=stamp)
        with self._database.reading() as connection:
            return connection.execute(seen).first() is not None

    def note_seen(self, uri: str, stamp: str) -> None:
        with self._database.writing() as connection:
            note(connection, uri, stamp, "")


def note(connection: Connection, uri: str, stamp: str, fingerprint: str) -> bool:
    """Record what is at a place now. Return whether other bytes were there before, or none."""
    here = sightings.c.place == place_digest(uri)
    before = connection.scalar(delete(sightings).where(here).returning(sightings.c.fingerprint))
    connection.execute(insert(sightings).values(place=place_digest(uri), stamp=stamp, fingerprint=fingerprint))
    return bool(before != fingerprint)
