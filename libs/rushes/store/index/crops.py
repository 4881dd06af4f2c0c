"""Stores the vectors of each keyframe's crops. They are looked up by keyframe, and are never searched."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from rushes.store.index.conditions import In, of_runs
from rushes.store.index.records import row_id
from rushes.store.index.tables import Table, Tables
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord


class Crops:
    """A keyframe's crops are an array of shape (crops, d + 1). A crop's last value is its background similarity."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._tables = tables
        self.table = Table(name, is_read_by_id=True)

    def put(self, keyframes: Sequence[tuple[str, str, Vectors]]) -> None:
        """Add the crops of keyframes, each given as its run's id, its name and its array."""
        import pyarrow as pa

        rows = [
            {"id": row_id(run_id, keyframe), "run_id": run_id, "vectors": crops.astype(np.float16).tobytes()}
            for run_id, keyframe, crops in keyframes
        ]
        if rows:
            self._tables.add(self.table, pa.Table.from_pylist(rows))

    def best_scores(self, records: Sequence[KeyframeRecord], vector: Vectors) -> list[float]:
        """Return the highest dot product of each record's crops with a vector; or -inf, if it has none."""
        ids = [row_id(record.run_id, record.keyframe) for record in records]
        by_id = {}
        for row in self._tables.rows(self.table, In("id", ids), ["id", "vectors"]) if ids else ():
            crops = np.frombuffer(row["vectors"], np.float16).reshape(-1, len(vector))
            by_id[row["id"]] = float(np.max(crops @ vector))
        return [by_id.get(name, -np.inf) for name in ids]

    def rows_by_run(self, runs: Collection[str] | None = None) -> Counter[str]:
        return self._tables.count_by_run(self.table, of_runs(runs))
