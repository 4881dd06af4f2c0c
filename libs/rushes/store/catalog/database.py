"""Connections, transactions and migrations: all that differs between SQLite and PostgreSQL."""

import fcntl
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, ColumnElement, Connection, Engine, Integer, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement, GenericFunction

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes.store.catalog.schema import REVISION

T = TypeVar("T")

_WRITERS_LOCK = 0x7275736865  # any number that nothing else in the database locks
_TURN_LOCK = _WRITERS_LOCK + 1
_SUBJECT_LOCKS = 0x72757368  # the first half of each one's key
_MAX_SUBJECTS = 64  # PostgreSQL has room for so many locks for each connection.
_IS_NARROW = "is_narrow"
# A client that freezes while it holds a lock is thrown off.
_IDLE_TIMEOUT = "set_config('idle_in_transaction_session_timeout', '20s', true)"
_LOCK_ALL = f"SELECT {_IDLE_TIMEOUT}, pg_advisory_xact_lock({_WRITERS_LOCK})"
# All writers take their locks in one order, so that no two wait for each other.
_LOCK_SUBJECTS = text(f"""
    SELECT {_IDLE_TIMEOUT}, pg_advisory_xact_lock_shared({_WRITERS_LOCK}), pg_advisory_xact_lock({_SUBJECT_LOCKS}, key)
    FROM (
        SELECT hashtext(unnest(CAST(:subjects AS text[]))) AS key
        UNION SELECT hashtext(video_id) FROM runs WHERE id = ANY(CAST(:run_ids AS text[]))
        UNION SELECT NULL
        ORDER BY key
    ) AS keys
""")
# For one transaction. Older servers do not have the last of these.
_NO_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'lock_timeout', 'statement_timeout', 'transaction_timeout')
"""


class _NeedsWholeCatalog(Exception):
    """A transaction has turned out to be about more than it said."""


class Database:
    """The catalog's database.

    In SQLite all writers take turns. In PostgreSQL a writer may say what it is about, which is as a rule a video. It
    then waits only for the writers that are about the same, and for those that have named nothing.
    """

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

    def writing(self, *subjects: str) -> AbstractContextManager[Connection]:
        """Open a transaction that changes only some videos, given by id, or other subjects; or, with none, anything."""
        return self._writing(subjects, ())

    def writing_runs(self, run_ids: Collection[str]) -> AbstractContextManager[Connection]:
        """Open a transaction that changes only the videos of some runs."""
        return self._writing((), run_ids)

    def write(self, subjects: Collection[str], change: Callable[[Connection], T]) -> T:
        """Make a change that is as a rule about its subjects alone. `require_whole_catalog` makes it start again."""
        with suppress(_NeedsWholeCatalog), self.writing(*subjects) as connection:
            return change(connection)
        with self.writing() as connection:
            return change(connection)

    @contextmanager
    def _writing(self, subjects: Collection[str], run_ids: Collection[str]) -> Iterator[Connection]:
        is_narrow = not self._sqlite and 0 < len(subjects) + len(run_ids) <= _MAX_SUBJECTS
        with nullcontext() if is_narrow else self._write_lock, self._engine.begin() as connection:
            connection.info[_IS_NARROW] = is_narrow
            if is_narrow:
                connection.execute(_LOCK_SUBJECTS, {"subjects": list(subjects), "run_ids": list(run_ids)})
            else:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self._sqlite else _LOCK_ALL)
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


def require_whole_catalog(connection: Connection) -> None:
    """Go on only if no other writer is at work. Call this before a change to videos that the writer has not named."""
    if connection.info.get(_IS_NARROW):
        raise _NeedsWholeCatalog


def take_turn(connection: Connection) -> None:
    """Wait for the others who have called this to commit. Call it before adding to a log that is read by number.

    No row then appears behind one with a higher number. It is held to the end, so call it as late as can be.
    """
    if connection.info.get(_IS_NARROW):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_TURN_LOCK})")


class strpos(GenericFunction[int]):
    """The SQL function that gives where a text first has another, counted from 1; or 0 if it does not."""

    type = Integer()
    inherit_cache = True


@compiles(strpos, "sqlite")
def _strpos_in_sqlite(function: strpos, compiler: SQLCompiler, **options: Any) -> str:
    return f"instr({compiler.process(function.clauses, **options)})"


def contains(column: ColumnElement[str], part: str) -> ColumnElement[bool]:
    """Return the condition that a text has another, in the form for which PostgreSQL uses an index of trigrams."""
    pattern = "%{}%".format(re.sub(r"[\\%_]", r"\\\g<0>", part))
    return _Contains(column, part, pattern).as_comparison(1, 2)


class _Contains(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Contains, "sqlite")
def _contains_in_sqlite(function: _Contains, compiler: SQLCompiler, **options: Any) -> str:
    column, part, _ = function.clauses
    return f"(instr({compiler.process(column, **options)}, {compiler.process(part, **options)}) > 0)"


@compiles(_Contains, "postgresql")
def _contains_in_postgresql(function: _Contains, compiler: SQLCompiler, **options: Any) -> str:
    column, _, pattern = function.clauses
    return f"({compiler.process(column, **options)} LIKE {compiler.process(pattern, **options)})"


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
