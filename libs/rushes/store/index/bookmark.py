"""Keeps, in the index itself, how far it has been checked against the catalog.

An index that is new, lost, restored from a backup or left behind by a move thus shows by itself what it may lack.
"""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from rushes.store.index.conditions import EVERY_ROW, In
from rushes.store.index.tables import Table, Tables
from rushes.types.stored import json_adapter, stored

TABLE = Table("bookmark")

_REMEMBERED_SECONDS = 2


@stored("library touched run_id witnesses detectors is_filling")
@dataclass(frozen=True)
class Bookmark:
    library: str = ""  # its id
    touched: float = 0.0  # The index has taken in every change to a run, up to the one of this time and run.
    run_id: str = ""
    witnesses: Mapping[str, str] = field(default_factory=dict)  # a run that each table had, by which its loss is seen
    detectors: tuple[str, ...] = ()  # the keys of the models whose scores it then had
    is_filling: bool = False  # Rows were found lacking, and more may be.


class Bookmarks:
    """Only one process at a time may save."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._is_filling = False
        self._read_at = -math.inf

    def is_filling(self) -> bool:
        """Return whether the index is known to lack rows. Every search asks, so a "no" is remembered for a moment."""
        if self._is_filling or time.monotonic() - self._read_at > _REMEMBERED_SECONDS:
            self._is_filling = self.read().is_filling
            self._read_at = time.monotonic()
        return self._is_filling

    def read(self) -> Bookmark:
        rows = self._tables.rows(TABLE, EVERY_ROW, ["id", "bookmark"])
        latest = max(rows, key=lambda row: row["id"], default=None)
        return json_adapter(Bookmark).validate_json(latest["bookmark"]) if latest else Bookmark()

    def save(self, bookmark: Bookmark) -> None:
        import pyarrow as pa

        earlier = [row["id"] for row in self._tables.rows(TABLE, EVERY_ROW, ["id"])]
        number = 1 + max(map(int, earlier), default=0)
        text = json_adapter(Bookmark).dump_json(bookmark).decode()
        self._tables.add(TABLE, pa.Table.from_pylist([{"id": f"{number:012}", "run_id": "-", "bookmark": text}]))
        self._tables.delete(TABLE, In("id", earlier))
