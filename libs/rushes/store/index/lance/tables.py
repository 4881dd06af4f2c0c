"""Holds the index's tables in LanceDB. Any number of processes may read, and writers take turns."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from rushes.store import s3
from rushes.store.index.conditions import EVERY_ROW, And, Condition, In, of_runs
from rushes.store.index.lance import upkeep
from rushes.store.index.lance.database import LanceDatabase
from rushes.store.index.lance.sql import TRUE, full_text_query, sql
from rushes.store.index.tables import ArrowTable, Ranking, Row, Table
from rushes.text.keys import Clause
from rushes.types.arrays import Vectors

Turn = Callable[[str], AbstractContextManager[object]]  # waits until nothing else holds the lock of that name

# Rows can be added during a long upkeep. Two adders could double them, and two deleters undo each other's work.
_ADDING, _UPKEEP = "index", "index-upkeep"
_FEW_ROWS = 32
_PARTITIONS = 32  # All are searched: a query lies too far from every row for the nearest few to hold its matches.
_MIN_RESCORED = 100  # rows that are scored again from their full vectors
_MAX_UNINDEXED_ROWS = 10_000
_MAX_UNINDEXED_TEXTS = 500  # Each query has to split those into terms.


class LanceTables:
    """Implements `Tables`."""

    def __init__(
        self,
        location: str,
        access: s3.S3Access,
        turn: Turn,
        memory: int = 2**30,
        policy: upkeep.UpkeepPolicy = upkeep.DEFAULT_POLICY,
    ) -> None:
        self.location = location
        self.database = LanceDatabase(location, access, memory)
        self._turn = turn
        self._policy = policy
        self._tidied: dict[str, int] = {}

    def names(self) -> list[str]:
        return self.database.attempt(self.database.names)

    def exists(self, table: Table) -> bool:
        return self.database.read(table.name, lambda stored: True, False)

    def add(self, table: Table, rows: ArrowTable) -> None:
        import pyarrow.compute as pc

        # LanceDB's own merge would read every id in the table.
        nearby = of_runs(set(rows["run_id"].to_pylist()))
        if len(rows) <= _FEW_ROWS:  # A recording adds a few at a time, to a run that may be very long.
            nearby = And([nearby, In("id", rows["id"].to_pylist())])

        def add_new() -> None:
            stored = self.database.table(table.name)
            if stored is None:
                stored = self.database.create(table.name, rows.schema)
            _add_columns(stored, rows)
            if table.terms and not stored.list_indices():
                _index_terms(stored, table.terms)
            held = _where(stored, stored.search(), nearby).select(["id"]).limit(None).to_arrow()["id"]
            if new := rows.filter(pc.invert(pc.is_in(rows["id"], held))):
                stored.add(new)

        with self._turn(_ADDING):
            self.database.attempt(add_new)

    def update(self, table: Table, rows: ArrowTable) -> None:
        def merge(stored: Any) -> None:
            if set(rows.schema.names) - set(stored.schema.names):
                with self._turn(_ADDING):
                    _add_columns(stored, rows)
            # Given an index of `id`, this writes only these columns, and the rows stay in the other columns' indexes.
            changed = rows if table.terms else rows.drop_columns("run_id")
            stored.merge_insert("id").when_matched_update_all().execute(changed)

        self._change(table, merge)

    def set(self, table: Table, condition: Condition, values: Mapping[str, float]) -> None:
        self._change(table, lambda stored: stored.update(sql(condition, stored.schema.names), dict(values)))

    def delete(self, table: Table, condition: Condition) -> None:
        self._change(table, lambda stored: stored.delete(sql(condition, stored.schema.names)))

    def delete_runs(self, run_ids: Collection[str]) -> None:
        with self._turn(_UPKEEP):
            for name in self.names():
                self.delete(Table(name), of_runs(run_ids))

    def drop(self, table: Table) -> None:
        with self._turn(_UPKEEP), self._turn(_ADDING):
            self.database.drop(table.name)

    def rows(self, table: Table, condition: Condition, columns: Sequence[str], limit: int | None = None) -> list[Row]:
        def read(stored: Any) -> list[Row]:
            query = _where(stored, stored.search(), condition).select(_present(stored, columns))
            return _as_rows(table, query.limit(limit).to_arrow())

        return self.database.read(table.name, read, [])

    def count(self, table: Table, condition: Condition = EVERY_ROW) -> int:
        def count(stored: Any) -> int:
            where = sql(condition, stored.schema.names)
            return int(stored.count_rows(None if where == TRUE else where))

        return self.database.read(table.name, count, 0)

    def count_by_run(self, table: Table, condition: Condition = EVERY_ROW) -> Counter[str]:
        def count(stored: Any) -> Counter[str]:
            counts: Counter[str] = Counter()
            for batch in _where(stored, stored.search(), condition).select(["run_id"]).limit(None).to_batches():
                counts.update(batch["run_id"].to_pylist())
            return counts

        return self.database.read(table.name, count, Counter())

    def nearest(
        self, table: Table, column: str, vector: Vectors, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        def search(stored: Any) -> list[Row]:
            query = stored.search(vector, vector_column_name=column).distance_type("dot")
            query = query.nprobes(_PARTITIONS).refine_factor(max(2, _MIN_RESCORED // limit)).limit(limit)
            return _as_rows(table, _where(stored, query, condition).select([*columns, "_distance"]).to_arrow())

        return [(1 - row.pop("_distance"), row) for row in self.database.read(table.name, search, list[Row]())]

    def highest(
        self, table: Table, ranking: Ranking, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        def best(stored: Any) -> list[tuple[float, Row]]:
            # Only the scores are read for the whole library, and the rest for the winners.
            scores = _highest_scores(stored, ranking, condition, limit)
            if not scores:
                return []
            winners = _as_rows(table, stored.take_row_ids(list(scores)).select(list(columns)).with_row_id().to_arrow())
            return sorted(((scores[row.pop("_rowid")], row) for row in winners), key=lambda scored: -scored[0])

        return self.database.read(table.name, best, [], pinned=True)

    def matching(
        self,
        table: Table,
        clauses: Sequence[Clause],
        terms: Collection[str],
        condition: Condition,
        columns: Sequence[str],
        limit: int,
    ) -> list[Row]:
        def search(stored: Any) -> list[Row]:
            if not stored.list_indices():
                return []
            query = _where(stored, stored.search(full_text_query(table.terms, clauses, terms)), condition)
            query = query.select([*_present(stored, columns), "_score"]).limit(limit)
            return _as_rows(table, query.to_arrow().drop_columns("_score"))

        return self.database.read(table.name, search, [])

    def count_unindexed(self, table: Table) -> int:
        return self.database.read(table.name, upkeep.unindexed_rows, 0)

    def tidy(self, table: Table) -> None:
        max_unindexed = _MAX_UNINDEXED_TEXTS if table.terms else _MAX_UNINDEXED_ROWS

        def tidy_if_due(stored: Any) -> None:
            if upkeep.is_untidy(stored, max_unindexed, self._tidied.get(table.name, 0), self._policy):
                upkeep.tidy(stored, _indexes(table), self._policy)
                self._tidied[table.name] = stored.version

        with self._turn(_UPKEEP):
            self._change(table, tidy_if_due)

    def close(self) -> None:
        """Do nothing, since LanceDB keeps nothing open."""

    def _change(self, table: Table, action: Callable[[Any], object]) -> None:
        """Change a table's rows. This waits for the upkeep of no other, which may take many minutes."""
        with self._turn(f"{_UPKEEP}-{table.name}"):
            self.database.read(table.name, action, None)


def _where(stored: Any, query: Any, condition: Condition) -> Any:
    """Return a query that applies a condition before its limit."""
    where = TRUE if condition == EVERY_ROW else sql(condition, stored.schema.names)
    return query if where == TRUE else query.where(where, prefilter=True)


def _present(stored: Any, columns: Sequence[str]) -> list[str]:
    names = set(stored.schema.names)
    return [column for column in columns if column in names]


def _as_rows(table: Table, read: ArrowTable) -> list[Row]:
    vector_columns = [column for column in table.vectors if column in read.schema.names]
    rows: list[Row] = read.drop_columns(vector_columns).to_pylist()
    for column in vector_columns:
        values = read[column].combine_chunks()
        matrix = np.asarray(values.flatten(), np.float32).reshape(-1, values.type.list_size)
        for row, vector in zip(rows, matrix, strict=True):
            row[column] = vector
    return rows


def _highest_scores(stored: Any, ranking: Ranking, condition: Condition, limit: int) -> dict[int, float]:
    """Return the best rows' scores, by LanceDB's own ids for the rows."""
    columns = sorted({column for group in ranking for column in group})
    if _present(stored, columns) != columns:
        return {}
    query = _where(stored, stored.search(), condition).select(columns).with_row_id(True)
    rows = (query.limit(None) if columns[1:] else query.order_by([(columns[0], "desc")]).limit(limit)).to_arrow()
    scores = np.min([np.max([rows[column] for column in group], axis=0) for group in ranking], axis=0)
    places = np.argpartition(-scores, limit)[:limit] if limit < len(scores) else np.arange(len(scores))
    return dict(zip(rows["_rowid"].take(places).to_pylist(), scores[places].tolist(), strict=True))


def _add_columns(stored: Any, rows: ArrowTable) -> None:
    names = set(stored.schema.names)
    if new := [field for field in rows.schema if field.name not in names]:
        stored.add_columns(new)


def _index_terms(stored: Any, column: str) -> None:
    from lancedb import index

    as_they_are = dict.fromkeys(("lower_case", "stem", "remove_stop_words", "ascii_folding"), False)
    config = index.FTS(with_position=True, base_tokenizer="whitespace", max_token_length=200, **as_they_are)
    stored.create_index(column, config=config)


def _indexes(table: Table) -> dict[str, object]:
    """Return the indexes that a table is given once it is large, by their columns."""
    from lancedb import index

    looked_up = ["run_id", "id"] if table.is_read_by_id else ["run_id"]
    codes = index.IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=table.bits)
    return {column: index.BTree() for column in looked_up} | dict.fromkeys(table.vectors, codes)
