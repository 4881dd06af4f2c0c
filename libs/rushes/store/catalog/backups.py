"""Copies a whole catalog as it is at one moment, and keeps the blobs that it needs while a backup is taken."""

import secrets
from collections.abc import Callable, Mapping

from sqlalchemy import Connection, Table, delete, func, insert, select, text, update

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.store.catalog.activity import LIBRARY_ID
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import backups, counters, tables

HOLD_SECONDS = 600  # A backup that has been silent for so long has died.

_BATCH_SIZE = 500
# A library is still empty if only these have rows, as they do once a server has started on it.
_HOUSEKEEPING = {"backups", "channels", "counters", "leases", "models", "subscriptions"}
_NUMBERED = [table for table in tables.sorted_tables if table.autoincrement_column is not None]


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self) -> str:
        """Hold back the sweeping of garbage, and return the id by which that is renewed and ended."""
        backup_id, now = secrets.token_hex(8), self._database.now()
        with self._database.writing() as connection:
            connection.execute(delete(backups).where(backups.c.held_until < now))
            connection.execute(insert(backups).values(id=backup_id, started=now, held_until=now + HOLD_SECONDS))
        return backup_id

    def renew(self, backup_id: str) -> None:
        """Extend the hold. Raise UnavailableError if it has run out, since the sweep may have begun."""
        now = self._database.now()
        held = update(backups).where(backups.c.id == backup_id, backups.c.held_until > now)
        with self._database.writing() as connection:
            if not connection.execute(held.values(held_until=now + HOLD_SECONDS)).rowcount:
                raise UnavailableError("The backup stood still for too long to be trusted. Take another.")

    def end(self, backup_id: str, *, is_complete: bool) -> None:
        with self._database.writing() as connection:
            if is_complete:
                connection.execute(delete(backups).where(backups.c.held_until.is_(None)))
                connection.execute(update(backups).filter_by(id=backup_id).values(held_until=None))
            else:
                connection.execute(delete(backups).filter_by(id=backup_id))

    def latest(self) -> float | None:
        """Return when the latest complete backup began."""
        with self._database.reading() as connection:
            is_complete = backups.c.held_until.is_(None)
            started: float | None = connection.scalar(select(func.max(backups.c.started)).where(is_complete))
        return started


def check_empty(database: Database) -> None:
    with database.reading() as connection:
        _check_empty(connection)


def count_rows(database: Database) -> dict[str, int]:
    with database.reading() as connection:
        return {table.name: _count(connection, table) for table in tables.sorted_tables if table is not backups}


def copy_catalog(source: Database, target: Database, on_progress: Callable[[], None] = lambda: None) -> None:
    """Copy every row into an empty catalog of either kind, all or nothing. Both must be at today's revision."""
    with source.reading() as reading, target.writing() as writing:
        _check_empty(writing)
        for table in tables.sorted_tables:
            if table is backups:
                continue
            writing.execute(delete(table))
            with reading.execute(select(table).execution_options(yield_per=_BATCH_SIZE)) as rows:
                for batch in rows.mappings().partitions():
                    writing.execute(insert(table), [dict(row) for row in batch])
                    on_progress()
        _set_numbers(writing, _latest_numbers(reading))
        # The copy goes its own way, so it must not take the original's search index for its own.
        writing.execute(update(counters).filter_by(name=LIBRARY_ID).values(value=secrets.randbits(31)))


def _check_empty(connection: Connection) -> None:
    for table in tables.sorted_tables:
        if table.name not in _HOUSEKEEPING and connection.execute(select(table).limit(1)).first():
            raise InvalidArgumentError("This library is not empty. Restore into a new data folder, or a new database.")


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _latest_numbers(connection: Connection) -> dict[str, int]:
    """Return the last number that each table has given out. Its row may be gone, but others remember the number."""
    if connection.dialect.name == "sqlite":
        return {row.name: row.seq for row in connection.execute(text("SELECT name, seq FROM sqlite_sequence"))}
    latest = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, :column))")
    return {table.name: connection.scalar(latest, _sequence_of(table)) or 0 for table in _NUMBERED}


def _set_numbers(connection: Connection, latest: Mapping[str, int]) -> None:
    for table in _NUMBERED:
        highest = connection.scalar(select(func.max(table.autoincrement_column))) or 0
        values = _sequence_of(table) | {"number": max(latest.get(table.name, 0), highest)}
        if not values["number"]:
            continue
        if connection.dialect.name == "sqlite":
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :number)"), values)
        else:
            connection.execute(text("SELECT setval(pg_get_serial_sequence(:name, :column), :number)"), values)


def _sequence_of(table: Table) -> dict[str, object]:
    assert table.autoincrement_column is not None
    return {"name": table.name, "column": table.autoincrement_column.name}
