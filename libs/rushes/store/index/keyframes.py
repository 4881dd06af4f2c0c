"""Stores and searches keyframes' vectors, in a table for each model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rushes.store.index.conditions import And, Compare, In, Or, in_scope, of_runs
from rushes.store.index.crops import Crops
from rushes.store.index.framing import FramingColumns, framing_condition
from rushes.store.index.records import RECORD_COLUMNS, RECORD_NUMBERS, move_ends, record_of, row_id, rows_of
from rushes.store.index.tables import Row, Table, Tables
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import Probe, SearchScope, View

_SPARE_DIMENSIONS = 8  # One of them holds the background similarity, and ANN wants a multiple of 8.
_RANGES_AT_ONCE = 250  # Each is three clauses of a query, and OpenSearch takes 1,024.
_TAGGED_RECORD = (*RECORD_COLUMNS, "concepts")


@dataclass(frozen=True)
class Points:
    """Holds keyframes, with their vectors and background similarities in each view."""

    records: Sequence[KeyframeRecord]
    vectors: Mapping[View, Vectors]  # (n, d)
    background: Mapping[View, NDArray[np.float32]]  # (n,)


class Index:
    def __init__(self, tables: Tables, model: str) -> None:
        self._tables = tables
        digest = hashlib.sha256(model.encode()).hexdigest()[:16]
        views = tuple(view.value for view in View)
        self.table = Table(f"keyframes-{digest}", numbers=RECORD_NUMBERS, vectors=views, is_read_by_id=True)
        self.crops = Crops(tables, f"crops-{digest}")
        self.framing = FramingColumns(tables, self.table)

    def exists(self) -> bool:
        return self._tables.exists(self.table)

    def search(self, probe: Probe, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the best `limit` rows, best first. They may be of runs that do not serve."""
        # With the background similarity as one more dimension, the dot product is the margin, which ANN can rank by.
        vector = _with_background(probe.vector[None], np.array([-probe.background_weight], np.float32))[0]
        condition = And([in_scope(scope), framing_condition(scope.framing)])
        nearest = self._tables.nearest(self.table, probe.view.value, vector, condition, _TAGGED_RECORD, limit)
        return [(score, record_of(row)) for score, row in nearest]

    def during(
        self, times: Collection[tuple[str, float, float]], limit: int = 2000
    ) -> list[tuple[KeyframeRecord, Vectors]]:
        """Return the rows of the shots that touch some ranges, each given as a run's id, a start and an end."""
        ranges = sorted(times)
        by_id: dict[str, Row] = {}
        for first in range(0, len(ranges), _RANGES_AT_ONCE):
            some = ranges[first : first + _RANGES_AT_ONCE]
            condition = And([of_runs({run_id for run_id, _, _ in some}), Or([_touching(*each) for each in some])])
            rows = self._tables.rows(self.table, condition, ["id", *_TAGGED_RECORD, View.ALONE], limit)
            by_id.update((row["id"], row) for row in rows)
            if len(by_id) >= limit:
                break
        in_order = [row for _, row in sorted(by_id.items())[:limit]]
        return [(record_of(row), _plain_vector(row)) for row in in_order]

    def vectors(self, records: Collection[KeyframeRecord]) -> dict[str, Vectors]:
        """Return the vectors of those records that the index has, by their keyframes' names."""
        return {row["keyframe"]: _plain_vector(row) for row in self._rows_of(records, View.ALONE)}

    def tags(self, records: Collection[KeyframeRecord]) -> dict[str, list[str]]:
        """Return the names of the tags of those records that the index has, by their keyframes' names."""
        return {row["keyframe"]: [tag["name"] for tag in row["concepts"]] for row in self._rows_of(records, "concepts")}

    def sample(self, runs: Sequence[str], count: int) -> Vectors:
        """Return the vectors of rows that are spread evenly through some runs."""
        places = {run_id: place for place, run_id in enumerate(runs)}
        rows = self._tables.rows(self.table, of_runs(runs), ["id", "run_id", "time"])
        rows.sort(key=lambda row: (places[row["run_id"]], row["time"]))
        spread = np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)
        chosen = [rows[place]["id"] for place in spread]
        read = self._tables.rows(self.table, And([of_runs(runs), In("id", chosen)]), ["id", View.ALONE])
        by_id = {row["id"]: _plain_vector(row) for row in read}
        return np.array([by_id[name] for name in chosen if name in by_id]) if by_id else np.zeros((0, 0), np.float32)

    def put(self, batches: Sequence[Points]) -> None:
        import pyarrow as pa

        if records := [record for batch in batches for record in batch.records]:
            tag_type = pa.struct({"name": pa.string(), "score": pa.float64()})
            tags = [[{"name": tag.name, "score": tag.score} for tag in record.concepts] for record in records]
            columns = {"concepts": pa.array(tags, pa.list_(tag_type))}
            for view in View:
                wide = np.vstack(
                    [_with_background(batch.vectors[view], batch.background[view]) for batch in batches],
                    dtype=np.float16,
                )
                columns[view.value] = pa.FixedSizeListArray.from_arrays(wide.ravel(), wide.shape[1])
            self._tables.add(self.table, rows_of(records, columns))

    def move_ends(self, run_id: str, ends: Mapping[float, float]) -> None:
        move_ends(self._tables, self.table, run_id, ends)

    def rows_by_run(self, runs: Collection[str] | None = None) -> Counter[str]:
        return self._tables.count_by_run(self.table, of_runs(runs))

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._tables.count(self.table, of_runs(runs))

    def count_unindexed(self) -> int:
        return self._tables.count_unindexed(self.table)

    def tidy(self) -> None:
        self._tables.tidy(self.table)
        self._tables.tidy(self.crops.table)

    def _rows_of(self, records: Collection[KeyframeRecord], column: str) -> list[Row]:
        """Return the rows of the records' keyframes, with their names and one other column."""
        if not records:
            return []
        ids = In("id", {row_id(record.run_id, record.keyframe) for record in records})
        condition = And([of_runs({record.run_id for record in records}), ids])
        return self._tables.rows(self.table, condition, ["keyframe", column])


def _touching(run_id: str, start: float, end: float) -> And:
    ends_after = Compare("end", ">", start + 1e-3)
    starts_before = Compare("start", "<", max(end - 1e-3, start + 1e-3))
    return And([of_runs([run_id]), ends_after, starts_before])


def _with_background(vectors: Vectors, background: NDArray[np.float32]) -> Vectors:
    return np.hstack([vectors, background[:, None], np.zeros((len(vectors), _SPARE_DIMENSIONS - 1), np.float32)])


def _plain_vector(row: Row) -> Vectors:
    return np.asarray(row[View.ALONE][:-_SPARE_DIMENSIONS])
