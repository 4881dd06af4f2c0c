"""The LanceDB database that holds the search tables. Every row is marked with its run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from functools import cached_property
from typing import Any

from rushes.errors import UnavailableError
from rushes.store import s3
from rushes.store.entries import Entry, Scope

KEEP_VERSIONS = timedelta(minutes=10)  # for readers that are part way through a query


def narrowed(query: Any, scope: Scope, condition: str = "") -> Any:
    conditions = [condition] if condition else []
    conditions += [] if scope.runs is None else [_among(scope.runs)]
    conditions += [f"NOT {_among([scope.not_run])}"] if scope.not_run else []
    conditions += [] if scope.min_shot is None else [f"length >= {scope.min_shot:f}"]
    conditions += [] if scope.max_shot is None else [f"length <= {scope.max_shot:f}"]
    return query.where(" AND ".join(conditions), prefilter=True) if conditions else query


class Lance:
    """Any number of processes may read. Writers wait for their `turn`: two at once can double rows.

    Rows may outlive their run for a moment, so check what a search returns against the catalog.
    """

    def __init__(self, location: str, access: s3.S3Access, turn: Callable[[], AbstractContextManager[None]]) -> None:
        self._location, self._access = location, access
        self.turn = turn
        self._opened: dict[str, Any] = {}

    def names(self) -> list[str]:
        with self.explained():
            return list(self._database.list_tables().tables)

    def table(self, name: str) -> Any:
        """None if there is no such table. Use it inside `explained`."""
        if name not in self._opened and name in self.names():
            self._opened[name] = self._database.open_table(name)
        return self._opened.get(name)

    def put(self, name: str, entries: Sequence[Entry], more: dict[str, Any]) -> None:
        """Adds rows at one stroke, with `more` columns. A row that is there already is left as it is."""
        import pyarrow as pa

        columns = {field: [getattr(entry, field) for entry in entries] for field in PLACE}
        columns["id"] = [f"{entry.run_id}/{entry.keyframe.rpartition('/')[2]}" for entry in entries]
        columns["length"] = [round(entry.end - entry.start, 6) for entry in entries]
        self.add(name, pa.table(columns | more))

    def add(self, name: str, rows: Any, prepare: Callable[[Any], None] = lambda table: None) -> None:
        """The same for an Arrow table with `id` and `run_id`. `prepare` is first given the table, perhaps new."""
        with self.turn(), self.explained():
            table = self.table(name) or self._database.create_table(name, schema=rows.schema, exist_ok=True)
            prepare(table)
            table.merge_insert("id").when_not_matched_insert_all().execute(rows)

    def delete(self, run_ids: Collection[str]) -> None:
        """Takes runs out of every table."""
        with self.turn(), self.explained():
            for name in self.names():
                self.table(name).delete(_among(run_ids))

    def drop(self, name: str) -> None:
        with self.turn(), self.explained():
            self._opened.pop(name, None)
            self._database.drop_table(name, ignore_missing=True)

    def rows_by_run(self, name: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        with self.explained():
            table = self.table(name)
            for batch in () if table is None else table.search().select(["run_id"]).limit(None).to_batches():
                counts.update(batch["run_id"].to_pylist())
        return counts

    @contextmanager
    def explained(self) -> Iterator[None]:
        """LanceDB raises the same few types for everything, so only the text tells its storage's failures apart."""
        try:
            yield
        except (RuntimeError, OSError, ValueError) as error:
            cause = re.sub(r",? (location: )?/\S+\.rs:\d+:\d+", "", str(error)).partition("\n")[0]
            self._opened.clear()  # They may have been replaced.
            if re.search("not found|corrupt", cause, re.IGNORECASE):
                raise UnavailableError(
                    f"The search index is damaged. Delete {self._location}, and `rushes retry` or a running server "
                    "builds it again, without decoding."
                ) from error
            if re.search(r"\(IO\)|IO error|object.?store|S3 error|os error", cause, re.IGNORECASE):
                raise UnavailableError(f"The search index cannot be used: {cause}") from error
            raise

    @cached_property
    def _database(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb  # slow, and most commands never touch the index

        return lancedb.connect(
            self._location,
            storage_options=self._access.options if self._location.startswith(s3.SCHEME) else None,
            read_consistency_interval=timedelta(0),  # What is announced as searchable must be found at once.
        )


PLACE = [field for field in Entry.__dataclass_fields__ if field != "concepts"]  # the columns that every table has


def _among(run_ids: Collection[str]) -> str:
    return "run_id IN ({})".format(", ".join(f"'{run_id}'" for run_id in run_ids) or "''")  # our own hex, never typed
