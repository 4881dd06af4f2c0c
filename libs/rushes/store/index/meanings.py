"""Stores and searches the vectors of what is said and headlined, in a table for each passage model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rushes.store.index.conditions import EVERY_ROW, And, In, NotIn, in_scope, of_runs
from rushes.store.index.tables import Table, Tables
from rushes.types.arrays import Vectors
from rushes.types.hits import SegmentHit
from rushes.types.meaning import EmbeddedPassage, unpacked
from rushes.types.search import SearchScope
from rushes.types.stored import json_adapter


@dataclass(frozen=True)
class MeaningRow:
    """A passage, and for each of its sentences the hit that is shown if that sentence is the best."""

    passage: EmbeddedPassage
    hits: Sequence[SegmentHit]


class Meanings:
    def __init__(self, tables: Tables, model: str) -> None:
        self._tables = tables
        name = f"meanings-{hashlib.sha256(model.encode()).hexdigest()[:16]}"
        self.table = Table(name, keys=("source",), numbers=("length",), vectors=("vector",), bits=2)

    def put(self, rows: Sequence[MeaningRow], replacing: Collection[str] = ()) -> None:
        """Add all the rows of some runs. The runs in `replacing` then lose any other rows that they had."""
        import pyarrow as pa

        columns = list(map(_columns_of, rows))
        if rows:
            vectors = np.array([unpacked(row.passage.vector) for row in rows], np.float16)
            vector_column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            self._tables.add(self.table, pa.Table.from_pylist(columns).append_column("vector", vector_column))
        for run_id in replacing:
            kept = [str(row["id"]) for row in columns if row["run_id"] == run_id]
            self._tables.delete(self.table, And([of_runs([run_id]), NotIn("id", kept)]))

    def search(
        self, vector: Vectors, sources: Collection[str], scope: SearchScope, limit: int
    ) -> list[tuple[float, SegmentHit]]:
        """Return the passages that have the highest dot product with a vector, best first, at their best sentences.

        `sources` are names of tracks. Rows may be of runs that do not serve.
        """
        condition = And([In("source", sources), in_scope(replace(scope, since={}))])  # Its rows have no times.
        nearest = self._tables.nearest(self.table, "vector", vector, condition, ["hits", "sentence_vectors"], limit)
        return [(score, _best_hit(row, vector)) for score, row in nearest]

    def exist(self) -> bool:
        """Return whether there is any passage to search."""
        return bool(self._tables.rows(self.table, EVERY_ROW, ["id"], limit=1))

    def rows_by_run(self, runs: Collection[str] | None = None) -> Counter[str]:
        return self._tables.count_by_run(self.table, of_runs(runs))

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._tables.count(self.table, of_runs(runs))

    def tidy(self) -> None:
        self._tables.tidy(self.table)


def _columns_of(row: MeaningRow) -> dict[str, object]:
    first = row.hits[0]
    hits = [json_adapter(SegmentHit).dump_json(hit) for hit in row.hits]
    # A row is named by what it holds, so a correction replaces only the rows that it changes.
    digest = hashlib.sha256(b"".join([*hits, row.passage.vector])).hexdigest()[:16]
    return {
        "id": f"{first.run_id}/{digest}",
        "run_id": first.run_id,
        "source": row.passage.source,
        "length": round(first.end - first.start, 6),
        "hits": hits,
        "sentence_vectors": b"".join(sentence.vector for sentence in row.passage.sentences),
    }


def _best_hit(row: Mapping[str, Any], vector: Vectors) -> SegmentHit:
    margins = unpacked(row["sentence_vectors"]).reshape(-1, len(vector)) @ vector
    return json_adapter(SegmentHit).validate_json(row["hits"][margins.argmax()])
