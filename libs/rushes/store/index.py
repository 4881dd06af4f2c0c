"""The search index: a table of keyframes' vectors, one for each model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.store.lance import Lance, among, narrowed
from rushes.store.upkeep import unindexed_rows
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord
from rushes.types.search import Probe, SearchScope, View

_PARTITIONS = 32  # All are searched: text lies too far from every picture for the nearest few to hold its matches.
_LEAST_CHECKED = 100  # rows that are scored again from their full vectors
_SPARE = 8  # dimensions after the model's own: one holds par, and the ANN index wants a multiple of eight


@dataclass(frozen=True)
class Points:
    """Entries, with their vectors and par in each view."""

    entries: Sequence[KeyframeRecord]
    vectors: Mapping[View, Vectors]  # (n, d)
    par: Mapping[View, NDArray[np.float32]]  # (n,)


class Index:
    def __init__(self, lance: Lance, model: str) -> None:
        self._lance = lance
        self._name = f"keyframes-{hashlib.sha256(model.encode()).hexdigest()[:16]}"

    def exists(self) -> bool:
        return self._lance.read(self._name, lambda table: True, False)

    def search(self, probe: Probe, scope: SearchScope, limit: int) -> list[tuple[float, KeyframeRecord]]:
        """The best `limit` rows, best first."""
        return scope.best_serving(partial(self._nearest, probe, scope), lambda row: row[1].run_id, limit)

    def _nearest(self, probe: Probe, scope: SearchScope, limit: int) -> list[tuple[float, KeyframeRecord]]:
        # With par as one more dimension, the dot product is the margin, and the ANN index ranks by it.
        vector = _with_par(probe.vector[None], np.array([-probe.background_weight], np.float32))[0]

        def nearest(table: Any) -> list[tuple[float, KeyframeRecord]]:
            query = table.search(vector, vector_column_name=probe.view.value).distance_type("dot")
            checked = max(2, _LEAST_CHECKED // limit)
            query = narrowed(query.nprobes(_PARTITIONS).refine_factor(checked).limit(limit), scope)
            rows = query.select([*KeyframeRecord.__dataclass_fields__, "_distance"]).to_list()
            return [(1 - row.pop("_distance"), _entry(row)) for row in rows]

        return self._lance.read(self._name, nearest, [])

    def during(
        self, times: Collection[tuple[str, float, float]], most: int = 2000
    ) -> list[tuple[KeyframeRecord, Vectors]]:
        """The rows of the shots that touch some ranges, each given as a run's id, a start and an end."""
        condition = " OR ".join(
            f"(run_id = '{run}' AND `end` > {start + 1e-3:f} AND start < {max(end - 1e-3, start + 1e-3):f})"
            for run, start, end in times
        )

        def touching(table: Any) -> list[tuple[KeyframeRecord, Vectors]]:
            query = table.search().where(condition).select([*KeyframeRecord.__dataclass_fields__, View.ALONE])
            rows = query.limit(most).to_arrow()
            return list(zip(map(_entry, rows.drop_columns(View.ALONE).to_pylist()), _without_par(rows), strict=True))

        return self._lance.read(self._name, touching, []) if times else []

    def vectors(self, entries: Collection[KeyframeRecord]) -> dict[str, Vectors]:
        """Of those that it has, by their keyframes' names."""
        listed = ", ".join(f"'{entry.keyframe}'" for entry in entries)  # our own names, never typed

        def named(table: Any) -> dict[str, Vectors]:
            rows = narrowed(table.search(), SearchScope({entry.run_id for entry in entries}), f"keyframe IN ({listed})")
            found = rows.select(["keyframe", View.ALONE]).limit(None).to_arrow()
            return dict(zip(found["keyframe"].to_pylist(), _without_par(found), strict=True))

        return self._lance.read(self._name, named, {}) if entries else {}

    def sample(self, runs: Sequence[str], count: int) -> Vectors:
        """Return the vectors of rows that are spread evenly through some runs."""
        places = {run_id: place for place, run_id in enumerate(runs)}
        nothing = np.zeros((0, 0), np.float32)

        def spread_rows(table: Any) -> Vectors:
            rows = narrowed(table.search(), SearchScope(runs)).select(["run_id", "time"]).with_row_id(True).limit(None)
            ordered = sorted(rows.to_list(), key=lambda row: (places[row["run_id"]], row["time"]))
            spread = np.linspace(0, len(ordered) - 1, min(count, len(ordered))).round().astype(int)
            chosen = [ordered[place]["_rowid"] for place in spread]
            return _without_par(table.take_row_ids(chosen).select([View.ALONE]).to_arrow()) if chosen else nothing

        return self._lance.read(self._name, spread_rows, nothing, pinned=True)

    def put(self, batches: Sequence[Points]) -> None:
        import pyarrow as pa

        if entries := [entry for batch in batches for entry in batch.entries]:
            tags = pa.list_(pa.struct({"name": pa.string(), "score": pa.float64()}))
            columns = {"concepts": pa.array([[vars(tag) for tag in entry.concepts] for entry in entries], tags)}
            for view in View:
                wide = np.vstack([_with_par(one.vectors[view], one.par[view]) for one in batches], dtype=np.float16)
                columns[view.value] = pa.FixedSizeListArray.from_arrays(wide.ravel(), wide.shape[1])
            self._lance.put(self._name, entries, columns)

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(self._name)

    def count(self, runs: Collection[str] | None = None) -> int:
        """Its rows, or those of some runs."""
        condition = None if runs is None else among(runs)
        return self._lance.read(self._name, lambda table: int(table.count_rows(condition)), 0)

    def count_unindexed(self) -> int:
        return self._lance.read(self._name, unindexed_rows, 0)

    def tidy(self) -> None:
        from lancedb.index import IvfRq

        codes = IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=5)
        self._lance.tidy(self._name, {view.value: codes for view in View})


def _with_par(vectors: Vectors, par: NDArray[np.float32]) -> Vectors:
    return np.hstack([vectors, par[:, None], np.zeros((len(vectors), _SPARE - 1), np.float32)])


def _without_par(rows: Any) -> Vectors:
    column = rows[View.ALONE].combine_chunks()
    return np.asarray(column.flatten(), np.float32).reshape(-1, column.type.list_size)[:, :-_SPARE]


def _entry(row: dict[str, Any]) -> KeyframeRecord:
    return KeyframeRecord(**{**row, "concepts": tuple(ConceptScore(**tag) for tag in row["concepts"])})
