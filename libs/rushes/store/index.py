"""The search index: a table of keyframes' vectors, one for each model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.retrieve.concept import ConceptScore
from rushes.store.entries import Entry, Scope
from rushes.store.lance import Lance, among, narrowed
from rushes.store.upkeep import unindexed_rows

_PARTITIONS = 32  # All are searched: text lies too far from every picture for the nearest few to hold its matches.
_LEAST_CHECKED = 100  # rows that are scored again from their full vectors
_COUNTED = 100  # runs
_SPARE = 8  # dimensions after the model's own: one holds par, and the ANN index wants a multiple of eight

Vectors = NDArray[np.float32]


class View(StrEnum):
    ALONE = "alone"
    IN_CONTEXT = "in_context"


@dataclass(frozen=True)
class Points:
    """Entries, with their vectors and par in each view."""

    entries: Sequence[Entry]
    vectors: Mapping[View, Vectors]  # (n, d)
    par: Mapping[View, NDArray[np.float32]]  # (n,)


@dataclass(frozen=True)
class Probe:
    vector: Vectors
    view: View
    less_par: float  # 1 makes the score a margin, and 0 plain similarity


class Index:
    def __init__(self, lance: Lance, model: str) -> None:
        self._lance = lance
        self._name = f"keyframes-{hashlib.sha256(model.encode()).hexdigest()[:16]}"

    def exists(self) -> bool:
        with self._lance.explained():
            return self._lance.table(self._name) is not None

    def search(self, probe: Probe, scope: Scope, limit: int) -> list[tuple[float, Entry]]:
        """The best `limit` rows, best first."""
        # With par as one more dimension, the dot product is the margin, and the ANN index ranks by it.
        vector = _with_par(probe.vector[None], np.array([-probe.less_par], np.float32))[0]
        with self._lance.explained():
            if (table := self._lance.table(self._name)) is None:
                return []
            query = table.search(vector, vector_column_name=probe.view.value).distance_type("dot")
            checked = max(2, _LEAST_CHECKED // limit)
            query = narrowed(query.nprobes(_PARTITIONS).refine_factor(checked).limit(limit), scope)
            rows = query.select([*Entry.__dataclass_fields__, "_distance"]).to_list()
        return [(1 - row.pop("_distance"), _entry(row)) for row in rows]

    def during(self, times: Collection[tuple[str, float, float]], most: int = 2000) -> list[tuple[Entry, Vectors]]:
        """The rows of the shots that touch some ranges, each given as a run's id, a start and an end."""
        each = (
            f"(run_id = '{run}' AND `end` > {start + 1e-3:f} AND start < {max(end - 1e-3, start + 1e-3):f})"
            for run, start, end in times
        )
        with self._lance.explained():
            if not times or (table := self._lance.table(self._name)) is None:
                return []
            query = table.search().where(" OR ".join(each)).select([*Entry.__dataclass_fields__, View.ALONE])
            rows = query.limit(most).to_arrow()
        return list(zip(map(_entry, rows.drop_columns(View.ALONE).to_pylist()), _without_par(rows), strict=True))

    def vectors(self, entries: Collection[Entry]) -> dict[str, Vectors]:
        """Of those that it has, by their keyframes' names."""
        listed = ", ".join(f"'{entry.keyframe}'" for entry in entries)  # our own names, never typed
        with self._lance.explained():
            if not entries or (table := self._lance.table(self._name)) is None:
                return {}
            rows = narrowed(table.search(), Scope({entry.run_id for entry in entries}), f"keyframe IN ({listed})")
            found = rows.select(["keyframe", View.ALONE]).limit(None).to_arrow()
        return dict(zip(found["keyframe"].to_pylist(), _without_par(found), strict=True))

    def sample(self, count: int) -> Vectors:
        """The vectors of rows that are spread evenly through a table that has some."""
        with self._lance.explained():
            table = self._lance.table(self._name)
            offsets = np.unique(np.linspace(0, table.count_rows() - 1, count).astype(int)).tolist()
            return _without_par(table.take_offsets(offsets).select([View.ALONE]).to_arrow())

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
        """Its rows, or those of some runs. For many runs it is an estimate."""
        with self._lance.explained():
            if (table := self._lance.table(self._name)) is None:
                return 0
            if runs is None:
                return int(table.count_rows())
            return int(table.count_rows(among(sorted(runs)[:_COUNTED])) * max(len(runs) / _COUNTED, 1))

    def count_unindexed(self) -> int:
        with self._lance.explained():
            return 0 if (table := self._lance.table(self._name)) is None else unindexed_rows(table)

    def tidy(self) -> None:
        from lancedb.index import IvfRq

        codes = IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=5)
        self._lance.tidy(self._name, {view.value: codes for view in View})


def _with_par(vectors: Vectors, par: NDArray[np.float32]) -> Vectors:
    return np.hstack([vectors, par[:, None], np.zeros((len(vectors), _SPARE - 1), np.float32)])


def _without_par(rows: Any) -> Vectors:
    column = rows[View.ALONE].combine_chunks()
    return np.asarray(column.flatten(), np.float32).reshape(-1, column.type.list_size)[:, :-_SPARE]


def _entry(row: dict[str, Any]) -> Entry:
    return Entry(**{**row, "concepts": tuple(ConceptScore(**tag) for tag in row["concepts"])})
