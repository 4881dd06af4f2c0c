"""Keeps the parts of searches that are too long for an address, each under its digest, for a time."""

import hashlib

from sqlalchemy import Connection, delete, func, insert, select

from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import search_inputs

LIFETIME_DAYS = 90
MAX_INPUT_BYTES = 256 * 2**10
MAX_TOTAL_BYTES = 256 * 2**20

_MIN_COUNTED_BYTES = 8 * 2**10  # Each input counts for at least this, which bounds the number of rows too.


class SearchInputs:
    """An input lasts for LIFETIME_DAYS after it was last saved. If there is no room, the oldest go sooner."""

    def __init__(self, database: Database, max_total_bytes: int = MAX_TOTAL_BYTES) -> None:
        self._database = database
        self._max_total_bytes = max_total_bytes

    def save(self, data: bytes) -> tuple[str, float]:
        """Return the input's id, which is the same for the same bytes, and the time at which it expires."""
        digest = hashlib.sha256(data).hexdigest()[:32]
        expires = self._database.now() + LIFETIME_DAYS * 86_400
        size = max(len(data), _MIN_COUNTED_BYTES)
        with self._database.writing() as connection:
            connection.execute(delete(search_inputs).filter_by(digest=digest))
            self._make_room(connection, size)
            connection.execute(insert(search_inputs).values(digest=digest, expires=expires, size=size, data=data))
        return digest, expires

    def find(self, digest: str) -> bytes | None:
        query = select(search_inputs.c.data).filter_by(digest=digest)
        with self._database.reading() as connection:
            data: bytes | None = connection.scalar(query.where(search_inputs.c.expires > self._database.now()))
        return data

    def remove_expired(self) -> None:
        expired = search_inputs.c.expires <= self._database.now()
        with self._database.reading() as connection:  # Most often there are none, and no writer is held up.
            if not connection.scalar(select(search_inputs.c.digest).where(expired).limit(1)):
                return
        with self._database.writing() as connection:
            connection.execute(delete(search_inputs).where(expired))

    def _make_room(self, connection: Connection, size: int) -> None:
        used = connection.scalar(select(func.sum(search_inputs.c.size))) or 0
        oldest = select(search_inputs.c.digest, search_inputs.c.size).order_by(search_inputs.c.expires).limit(1)
        while used and used + size > self._max_total_bytes:
            digest, freed = connection.execute(oldest).one()
            connection.execute(delete(search_inputs).filter_by(digest=digest))
            used -= freed
