"""The catalog behind PgBouncer in transaction mode, where no two transactions need share a session."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import text

from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from tests.servers.stores import PgBouncer


@pytest.fixture(scope="module")
def pgbouncer(postgres):
    with PgBouncer(postgres) as server:
        yield server


@pytest.fixture
def location(pgbouncer):
    """A new database, whose pool has three idle sessions."""
    url = pgbouncer.new_database()
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(psycopg.connect(url)).execute("SELECT 1")
    return url


def ask(location, query):
    with psycopg.connect(location) as connection:
        return connection.execute(query).fetchall()


def test_statements_that_are_repeated_work_on_whichever_session_they_get(location):
    with closing(Database(location)) as first, closing(Database(location)) as second:
        list(ThreadPoolExecutor(2).map(Database.migrate, [first, second]))
        for _ in range(20):
            for database in (first, second):
                with database.writing() as connection:
                    assert connection.scalar(text("SELECT :number + 1"), {"number": 1}) == 2
        assert Catalog(first).announcements.waiting(1) == {}


def test_an_exclusive_block_keeps_others_out_and_leaves_no_lock_behind(location):
    def enter(database):
        with database.exclusively("index"):
            return True

    with closing(Database(location)) as first, closing(Database(location)) as second:
        with first.exclusively("index"):
            entered = [ThreadPoolExecutor(1).submit(enter, second) for _ in range(4)]
            assert not wait(entered, 0.5).done
        assert [future.result(10) for future in entered] == [True] * 4
    ours = "(SELECT oid FROM pg_database WHERE datname = current_database())"
    assert ask(location, f"SELECT * FROM pg_locks WHERE locktype = 'advisory' AND database = {ours}") == []


def test_an_exclusive_block_outlasts_the_server_s_timeouts_and_does_not_hold_back_vacuuming(postgres):
    location = postgres.new_database()
    with psycopg.connect(location) as connection:
        for timeout in ("idle_in_transaction_session_timeout", "transaction_timeout"):
            connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {timeout} = '1s'")
    holders = """
        SELECT backend_xid, backend_xmin FROM pg_stat_activity JOIN pg_locks USING (pid)
        WHERE locktype = 'advisory' AND datname = current_database()
    """
    with closing(Database(location)) as database, database.exclusively("training"):
        with pytest.raises(psycopg.Error, match="timeout"):
            ask(location, "SELECT pg_sleep(5)")
        assert ask(location, holders) == [(None, None)]
