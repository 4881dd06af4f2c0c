"""Stores the vectors of each keyframe's crops. They are looked up by keyframe, and are never searched."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rushes.store.lance import Lance, row_id
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord


class Crops:
    """A keyframe's crops are an array of shape (crops, d + 1). A crop's last value is its background similarity."""

    def __init__(self, lance: Lance, name: str) -> None:
        self._lance = lance
        self._name = name

    def put(self, keyframes: Sequence[tuple[str, str, Vectors]]) -> None:
        """Add the crops of keyframes, each given as its run's id, its name and its array."""
        import pyarrow as pa

        rows = [
            {"id": row_id(run_id, keyframe), "run_id": run_id, "vectors": crops.astype(np.float16).tobytes()}
            for run_id, keyframe, crops in keyframes
        ]
        if rows:
            self._lance.add(self._name, pa.Table.from_pylist(rows))

    def best_scores(self, records: Sequence[KeyframeRecord], vector: Vectors) -> list[float]:
        """Return the highest dot product of each record's crops with a vector; or -inf, if it has none."""
        ids = [row_id(record.run_id, record.keyframe) for record in records]

        def best(table: Any) -> dict[str, float]:
            listed = "', '".join(ids)  # our own names, never typed
            rows = table.search().where(f"id IN ('{listed}')").select(["id", "vectors"]).limit(None).to_list()
            crops = {row["id"]: np.frombuffer(row["vectors"], np.float16).reshape(-1, len(vector)) for row in rows}
            return {name: float(np.max(own @ vector)) for name, own in crops.items()}

        by_id: dict[str, float] = self._lance.read(self._name, best, {}) if ids else {}
        return [by_id.get(name, -np.inf) for name in ids]

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(self._name)

    def tidy(self) -> None:
        import lancedb

        self._lance.tidy(self._name, {"id": lancedb.index.BTree()})
