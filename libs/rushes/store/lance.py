"""Reads and writes the search tables, which LanceDB holds. Every row is marked with its run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

from rushes.errors import UnavailableError
from rushes.store import s3, upkeep
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord
from rushes.types.search import SearchScope

T = TypeVar("T")
Turn = Callable[[str], AbstractContextManager[object]]  # waits until nothing else holds the lock of that name

# Rows can be added during a long upkeep. Two adders could double them, and two deleters undo each other's work.
_ADDING, _UPKEEP = "index", "index-upkeep"
_FEW_ROWS = 32

RECORD_COLUMNS = ["run_id", "video_id", "keyframe", "time", "timecode", "start", "end", "start_timecode"]


def narrowed(query: Any, scope: SearchScope, condition: str = "", end: str = "`end`") -> Any:
    """Return a LanceDB query that applies a scope, and any other condition, before its limit.

    `end` is the SQL for the time at which a row ends.
    """
    conditions = [condition] if condition else []
    conditions += [] if scope.runs is None else [among(scope.runs)]
    conditions += [f"NOT {among([scope.excluded_run])}"] if scope.excluded_run else []
    conditions += [f"(NOT {among([run_id])} OR {end} > {time:f})" for run_id, time in scope.since.items()]
    if scope.bounds_length:
        bounds = [] if scope.min_length is None else [f"length >= {scope.min_length:f}"]
        bounds += [] if scope.max_length is None else [f"length <= {scope.max_length:f}"]
        fits = " AND ".join(bounds)
        conditions.append(f"({fits} OR {among(scope.recut)})" if scope.recut else fits)
    return query.where(" AND ".join(conditions), prefilter=True) if conditions else query


class Lance:
    """A connection to the database. Any number of processes may read, and writers take turns.

    Rows may outlive their run, so a search checks them against the catalog.
    """

    def __init__(
        self,
        location: str,
        access: s3.S3Access,
        turn: Turn,
        memory: int = 2**30,
        policy: upkeep.UpkeepPolicy = upkeep.DEFAULT_POLICY,
    ) -> None:
        """`memory` is the most bytes of indexes that are kept at hand."""
        self._location, self._access, self._turn, self._memory = location, access, turn, memory
        self._policy = policy
        self._opened: dict[str, Any] = {}
        self._tidied: dict[str, int] = {}

    def names(self) -> list[str]:
        return self._attempt(self._names)

    def table(self, name: str) -> Any:
        """Return LanceDB's table, or None if there is none. `read` is the way to use one that explains failures."""
        table = self._opened.get(name)
        if table is None and name in self._names():
            try:
                table = self._opened[name] = self._database.open_table(name)
            except ValueError as error:
                # A table has no version while it is being made, or if the disk filled up then. `add` completes it.
                if "was not found" not in str(error):
                    raise
        return table

    def read(self, name: str, query: Callable[[Any], T], default: T, *, pinned: bool = False) -> T:
        """Return what `query` reads from a table, or `default` if there is no such table. It may be called twice.

        Each call on a table sees its latest version, unless it is `pinned`, as it must be for row ids to stay good.
        """

        def attempt() -> T:
            table = self.table(name)
            if table is None:
                return default
            return query(self._database.open_table(name, version=table.version) if pinned else table)

        return self._attempt(attempt)

    def put(self, name: str, records: Sequence[KeyframeRecord], more: dict[str, Any]) -> None:
        """Add rows at one stroke, with `more` columns. A row that is there already is left as it is."""
        import pyarrow as pa

        rows = pa.Table.from_pylist(list(map(_row_of, records)))
        for column, values in more.items():
            rows = rows.append_column(column, [values])
        self.add(name, rows)

    def add(self, name: str, rows: Any, prepare: Callable[[Any], None] = lambda table: None) -> None:
        """Add the new rows of an Arrow table that has `id` and `run_id`. `prepare` is first given the stored table."""
        import pyarrow.compute as pc

        def add_new() -> None:
            if (table := self.table(name)) is None:
                table = self._database.create_table(name, schema=rows.schema, exist_ok=True)
            prepare(table)
            # LanceDB's own merge would read every id in the table.
            condition = among(set(rows["run_id"].to_pylist()))
            if len(rows) <= _FEW_ROWS:  # A recording adds a few at a time, to a run that may be very long.
                condition += f" AND {among(rows['id'].to_pylist(), 'id')}"
            of_these_runs = table.search().where(condition)
            held = of_these_runs.select(["id"]).limit(None).to_arrow()["id"]
            if new := rows.filter(pc.invert(pc.is_in(rows["id"], held))):
                table.add(new)

        with self._turn(_ADDING):
            self._attempt(add_new)

    def update(self, name: str, rows: Any) -> None:
        """Set some columns of stored rows, from an Arrow table that has `id`. The table gets any that it lacks."""

        def merge(table: Any) -> None:
            if new := [field for field in rows.schema if field.name not in table.schema.names]:
                with self._turn(_ADDING):
                    table.add_columns(new)
            # Given an index of `id`, this writes only these columns, and the rows stay in the vector index.
            table.merge_insert("id").when_matched_update_all().execute(rows)

        with self._turn(f"{_UPKEEP}-{name}"):
            self.read(name, merge, None)

    def move_ends(self, name: str, run_id: str, ends: Mapping[float, float]) -> None:
        """Give some of a run's shots, by their starts, new ends. A recording's last shot is indexed before it ends."""

        def move(table: Any) -> None:
            for start, end in ends.items():
                of_shot = f"{among([run_id])} AND start > {start - 1e-4:f} AND start < {start + 1e-4:f}"
                table.update(of_shot, {"end": end, "length": round(end - start, 6)})

        with self._turn(f"{_UPKEEP}-{name}"):
            self.read(name, move, None)

    def tidy(self, name: str, indexes: Mapping[str, object], most_unindexed: int = 10_000) -> None:
        """Tidy a table if that is due. Once it is large, it is given an index of its runs, and `indexes`."""
        import lancedb

        def tidy_if_due(table: Any) -> None:
            if upkeep.is_untidy(table, most_unindexed, self._tidied.get(name, 0), self._policy):
                upkeep.tidy(table, {"run_id": lancedb.index.BTree(), **indexes}, self._policy)
                self._tidied[name] = table.version

        with self._turn(_UPKEEP), self._turn(f"{_UPKEEP}-{name}"):
            self.read(name, tidy_if_due, None)

    def delete(self, run_ids: Collection[str]) -> None:
        """Take runs out of every table."""
        with self._turn(_UPKEEP):
            for name in self.names():
                self.delete_where(name, among(run_ids))

    def delete_where(self, name: str, condition: str) -> None:
        """Take rows out of one table. It waits for the upkeep of no other, which may take many minutes."""
        with self._turn(f"{_UPKEEP}-{name}"):
            self.read(name, lambda table: table.delete(condition), None)

    def change(self, name: str, action: Callable[[Any], None]) -> None:
        """Let `action` change a table's rows or columns, while nothing else writes to it. It may be called twice."""
        with self._turn(f"{_UPKEEP}-{name}"), self._turn(_ADDING):
            self.read(name, action, None)

    def drop(self, name: str) -> None:
        with self._turn(_UPKEEP), self._turn(_ADDING):
            self._opened.pop(name, None)
            self._attempt(lambda: self._database.drop_table(name, ignore_missing=True))

    def count(self, name: str, runs: Collection[str] | None) -> int:
        """Return the number of a table's rows, of some runs or, if `runs` is None, of all."""
        condition = None if runs is None else among(runs)
        return self.read(name, lambda table: int(table.count_rows(condition)), 0)

    def rows_by_run(self, name: str) -> Counter[str]:
        def count(table: Any) -> Counter[str]:
            counts: Counter[str] = Counter()
            for batch in table.search().select(["run_id"]).limit(None).to_batches():
                counts.update(batch["run_id"].to_pylist())
            return counts

        return self.read(name, count, Counter())

    def _names(self) -> list[str]:
        return list(self._database.list_tables().tables)

    def _attempt(self, action: Callable[[], T], *, afresh: bool = False) -> T:
        """Do something that is safe to repeat, and explain a failure of the storage.

        A file may be missing only because another process has cleaned up or dropped what this one had open. So the
        index is called damaged only if the file is also missing from tables that were opened `afresh`.
        """
        try:
            return action()
        except (RuntimeError, OSError, ValueError) as error:
            # LanceDB raises the same few types for everything, so only the text tells its failures apart.
            cause = re.sub(r",? (location: )?/\S+\.rs:\d+:\d+", "", str(error)).partition("\n")[0]
            self._opened.clear()
            is_missing = re.search("not found|corrupt", cause, re.IGNORECASE) and "NoSuchBucket" not in str(error)
            if is_missing and not afresh:
                return self._attempt(action, afresh=True)
            if is_missing:
                raise UnavailableError(
                    f"The search index is damaged. Delete {self._location}, and `rushes retry` or a running server "
                    "builds it again, without decoding.",
                    in_app="The search index is damaged. Tell whoever runs Rushes, who can have it built again.",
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
            session=lancedb.Session(index_cache_size_bytes=self._memory),
        )


def _row_of(record: KeyframeRecord) -> dict[str, object]:
    return {
        "run_id": record.run_id,
        "video_id": record.video_id,
        "keyframe": record.keyframe,
        "time": record.time,
        "timecode": record.timecode,
        "start": record.start,
        "end": record.end,
        "start_timecode": record.start_timecode,
        "id": row_id(record.run_id, record.keyframe),
        "length": round(record.end - record.start, 6),
    }


def row_id(run_id: str, keyframe: str) -> str:
    return f"{run_id}/{keyframe.rpartition('/')[2]}"


def record_of(row: Mapping[str, Any]) -> KeyframeRecord:
    """Return the record in a row that has the `RECORD_COLUMNS`, with its tags if the row has those too."""
    tags = tuple(ConceptScore(tag["name"], tag["score"]) for tag in row.get("concepts", ()))
    return KeyframeRecord(
        run_id=row["run_id"],
        video_id=row["video_id"],
        keyframe=row["keyframe"],
        time=row["time"],
        timecode=row["timecode"],
        start=row["start"],
        end=row["end"],
        start_timecode=row["start_timecode"],
        concepts=tags,
    )


def among(ids: Collection[str], column: str = "run_id") -> str:
    return "{} IN ('{}')".format(column, "', '".join(ids))  # our own names, never typed
