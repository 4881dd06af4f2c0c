"""What one rig leaves for the next, since making it again would take longer than most tests do."""

import secrets
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from rushes.store.catalog.database import Database
from rushes_services.platform.child_processes import ChildProcesses

_idle_children = defaultdict(list)  # by the module that they run


def write_empty_catalog(path):
    path.write_bytes(_migrated_catalog())
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE counters SET value = ? WHERE name = 'library'", [secrets.randbits(31)])


@cache
def _migrated_catalog():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "catalog.sqlite")
        with closing(Database(path)) as database:
            database.migrate()
        return path.read_bytes()


@contextmanager
def children_handed_on():
    """The pools that are made in this block start with the children of earlier ones, and leave theirs to later ones."""
    real = ChildProcesses.__init__

    def sharing(pool, module, *arguments, **options):
        real(pool, module, *arguments, **options)
        pool._idle = _idle_children[module]
        pool.close = lambda: None

    with patch.object(ChildProcesses, "__init__", sharing):
        yield


def end_children():
    for children in _idle_children.values():
        while children:
            children.pop().kill()
