"""Connections, transactions and migrations: all that differs between SQLite and PostgreSQL."""

import fcntl
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Integer, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import GenericFunction

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.store.catalog.schema import REVISION

_WRITERS_LOCK = 0x7275736865  # any number that nothing else in the database locks
# For one transaction. Older servers do not have the last of these.
_NO_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'lock_timeout', 'statement_timeout', 'transaction_timeout')
"""


class Database:
    """The catalog's database. Writers take turns, as they must in SQLite: that is fast enough, and leaves no races."""

    def __init__(self, location: str | Path, clock: Callable[[], float] = time.time) -> None:
        self.now = clock
        self._sqlite = isinstance(location, Path)
        self._engine = _sqlite(location) if isinstance(location, Path) else _postgresql(location)
        self._write_lock = threading.Lock()  # SQLite's own way of waiting is to sleep and try again.

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Open a transaction that sees the catalog as it is at one moment."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._write_lock, self._engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self._sqlite
                # A client that freezes while it holds the lock is thrown off.
                else f"SELECT set_config('idle_in_transaction_session_timeout', '20s', true), "
                f"pg_advisory_xact_lock({_WRITERS_LOCK})"
            )
            yield connection

    @contextmanager
    def exclusively(self, name: str) -> Iterator[None]:
        """Wait until no other thread or process is inside a block of the same name."""
        if self._sqlite:
            with Path(f"{self._engine.url.database}-{name}.lock").open("ab") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
            return
        # The lock is a transaction's, since behind PgBouncer a client has no session of its own. The transaction
        # keeps no snapshot between statements and writes nothing, so however long it is, vacuuming goes on.
        with (
            self._engine.connect().execution_options(isolation_level="READ COMMITTED") as connection,
            connection.begin(),
        ):
            connection.exec_driver_sql(_NO_TIMEOUTS)
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": name})
            connection.exec_driver_sql("SELECT 1")  # A statement with parameters keeps its snapshot until the next.
            yield

    def migrate(self) -> None:
        """Bring the tables up to date, all or nothing. Any number of processes may do so at once."""
        with self.reading() as connection:
            if _revision(connection) == int(REVISION):
                return
        from alembic import command, config  # slow to import, and seldom needed

        with self.writing() as connection:
            if _revision(connection) > int(REVISION):
                raise UnavailableError("This library was written by a later release. Upgrade Rushes to open it.")
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", f"{__package__}:migrations")
            command.upgrade(alembic, REVISION)

    def empty_log(self) -> None:
        """Rid SQLite's write-ahead log of what has been deleted. PostgreSQL's is its operator's to keep."""
        if self._sqlite:
            with self._write_lock, self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()


class strpos(GenericFunction[int]):
    """The SQL function that gives where a text first has another, counted from 1; or 0 if it does not."""

    type = Integer()
    inherit_cache = True


@compiles(strpos, "sqlite")
def _strpos_in_sqlite(function: strpos, compiler: SQLCompiler, **options: Any) -> str:
    return f"instr({compiler.process(function.clauses, **options)})"


def _revision(connection: Connection) -> int:
    if not inspect(connection).has_table("alembic_version"):
        return 0
    return int(connection.scalar(text("SELECT version_num FROM alembic_version")) or 0)


def _sqlite(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 60, "isolation_level": None},
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")  # An erased voice must not linger in a free page.
        connection.execute("PRAGMA cache_size=-32768")  # KiB, which hold the pages that a batch of an import changes

    return engine


def _postgresql(location: str) -> Engine:
    try:
        url = make_url(location)
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ArgumentError(url.drivername)
    except (ArgumentError, ValueError):
        raise InvalidArgumentError("The catalog must be a URL such as postgresql://user@host/rushes.") from None
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={
            "connect_timeout": 5,
            "keepalives_idle": 30,
            "tcp_user_timeout": 60_000,
            "prepare_threshold": None,  # Behind PgBouncer, the next transaction may be on a session that lacks it.
        },
        pool_pre_ping=True,
        pool_size=2,
        max_overflow=6,
        hide_parameters=True,
    )
