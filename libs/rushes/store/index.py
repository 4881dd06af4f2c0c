"""Stores and searches keyframes' vectors, in a table for each model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.store.crops import Crops
from rushes.store.framing import FramingColumns, framing_condition
from rushes.store.lance import RECORD_COLUMNS, Lance, narrowed, record_of
from rushes.store.upkeep import unindexed_rows
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import Probe, SearchScope, View

_PARTITIONS = 32  # All are searched: text lies too far from every picture for the nearest few to hold its matches.
_MIN_RESCORED = 100  # rows that are scored again from their full vectors
_SPARE_DIMENSIONS = 8  # One of them holds the background similarity, and ANN wants a multiple of 8.


@dataclass(frozen=True)
class Points:
    """Holds keyframes, with their vectors and background similarities in each view."""

    records: Sequence[KeyframeRecord]
    vectors: Mapping[View, Vectors]  # (n, d)
    background: Mapping[View, NDArray[np.float32]]  # (n,)


class Index:
    def __init__(self, lance: Lance, model: str) -> None:
        self._lance = lance
        digest = hashlib.sha256(model.encode()).hexdigest()[:16]
        self._name = f"keyframes-{digest}"
        self.crops = Crops(lance, f"crops-{digest}")
        self.framing = FramingColumns(lance, self._name)

    def exists(self) -> bool:
        return self._lance.read(self._name, lambda table: True, False)

    def search(self, probe: Probe, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the best `limit` rows, best first. They may be of runs that do not serve."""
        # With the background similarity as one more dimension, the dot product is the margin, which ANN can rank by.
        vector = _with_background(probe.vector[None], np.array([-probe.background_weight], np.float32))[0]

        def nearest(table: Any) -> list[Scored]:
            query = table.search(vector, vector_column_name=probe.view.value).distance_type("dot")
            checked = max(2, _MIN_RESCORED // limit)
            query = query.nprobes(_PARTITIONS).refine_factor(checked).limit(limit)
            query = narrowed(query, scope, framing_condition(table, scope.framing))
            rows = query.select([*RECORD_COLUMNS, "concepts", "_distance"]).to_list()
            return [(1 - row["_distance"], record_of(row)) for row in rows]

        return self._lance.read(self._name, nearest, [])

    def during(
        self, times: Collection[tuple[str, float, float]], limit: int = 2000
    ) -> list[tuple[KeyframeRecord, Vectors]]:
        """Return the rows of the shots that touch some ranges, each given as a run's id, a start and an end."""
        condition = " OR ".join(
            f"(run_id = '{run}' AND `end` > {start + 1e-3:f} AND start < {max(end - 1e-3, start + 1e-3):f})"
            for run, start, end in times
        )

        def touching(table: Any) -> list[tuple[KeyframeRecord, Vectors]]:
            query = table.search().where(condition).select([*RECORD_COLUMNS, "concepts", View.ALONE])
            rows = query.limit(limit).to_arrow()
            records = map(record_of, rows.drop_columns(View.ALONE).to_pylist())
            return list(zip(records, _without_background(rows), strict=True))

        return self._lance.read(self._name, touching, []) if times else []

    def vectors(self, records: Collection[KeyframeRecord]) -> dict[str, Vectors]:
        """Return the vectors of those records that the index has, by their keyframes' names."""

        def named(table: Any) -> dict[str, Vectors]:
            rows = _rows_of(table, records, View.ALONE)
            return dict(zip(rows["keyframe"].to_pylist(), _without_background(rows), strict=True))

        return self._lance.read(self._name, named, {}) if records else {}

    def tags(self, records: Collection[KeyframeRecord]) -> dict[str, list[str]]:
        """Return the names of the tags of those records that the index has, by their keyframes' names."""

        def named(table: Any) -> dict[str, list[str]]:
            rows = _rows_of(table, records, "concepts").to_pylist()
            return {row["keyframe"]: [tag["name"] for tag in row["concepts"]] for row in rows}

        return self._lance.read(self._name, named, {}) if records else {}

    def sample(self, runs: Sequence[str], count: int) -> Vectors:
        """Return the vectors of rows that are spread evenly through some runs."""
        places = {run_id: place for place, run_id in enumerate(runs)}
        nothing = np.zeros((0, 0), np.float32)

        def spread_rows(table: Any) -> Vectors:
            rows = narrowed(table.search(), SearchScope(runs)).select(["run_id", "time"]).with_row_id(True).limit(None)
            ordered = sorted(rows.to_list(), key=lambda row: (places[row["run_id"]], row["time"]))
            spread = np.linspace(0, len(ordered) - 1, min(count, len(ordered))).round().astype(int)
            chosen = [ordered[place]["_rowid"] for place in spread]
            return (
                _without_background(table.take_row_ids(chosen).select([View.ALONE]).to_arrow()) if chosen else nothing
            )

        return self._lance.read(self._name, spread_rows, nothing, pinned=True)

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
            self._lance.put(self._name, records, columns)

    def move_ends(self, run_id: str, ends: Mapping[float, float]) -> None:
        self._lance.move_ends(self._name, run_id, ends)

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(self._name)

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._lance.count(self._name, runs)

    def count_unindexed(self) -> int:
        return self._lance.read(self._name, unindexed_rows, 0)

    def tidy(self) -> None:
        import lancedb

        codes = lancedb.index.IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=5)
        self._lance.tidy(self._name, {"id": lancedb.index.BTree(), **{view.value: codes for view in View}})
        self.crops.tidy()


def _rows_of(table: Any, records: Collection[KeyframeRecord], column: str) -> Any:
    """Return an Arrow table of the records' keyframes, with their names and one other column."""
    listed = ", ".join(f"'{record.keyframe}'" for record in records)  # our own names, never typed
    rows = narrowed(table.search(), SearchScope({record.run_id for record in records}), f"keyframe IN ({listed})")
    return rows.select(["keyframe", column]).limit(None).to_arrow()


def _with_background(vectors: Vectors, background: NDArray[np.float32]) -> Vectors:
    return np.hstack([vectors, background[:, None], np.zeros((len(vectors), _SPARE_DIMENSIONS - 1), np.float32)])


def _without_background(rows: Any) -> Vectors:
    column = rows[View.ALONE].combine_chunks()
    return np.asarray(column.flatten(), np.float32).reshape(-1, column.type.list_size)[:, :-_SPARE_DIMENSIONS]
