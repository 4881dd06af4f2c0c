"""Stores and searches the vectors of what is said and headlined, in a table for each passage model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rushes.store.lance import Lance, among, narrowed
from rushes.types.arrays import Vectors
from rushes.types.hits import SegmentHit
from rushes.types.meaning import EmbeddedPassage, unpacked
from rushes.types.search import SearchScope
from rushes.types.stored import json_adapter

_PARTITIONS = 32  # All are searched, since a query of two words lies far from the clusters of whole sentences.
_MIN_RESCORED = 100  # rows that are scored again from their full vectors


@dataclass(frozen=True)
class MeaningRow:
    """A passage, and for each of its sentences the hit that is shown if that sentence is the best."""

    passage: EmbeddedPassage
    hits: Sequence[SegmentHit]


class Meanings:
    def __init__(self, lance: Lance, model: str) -> None:
        self._lance = lance
        self._name = f"meanings-{hashlib.sha256(model.encode()).hexdigest()[:16]}"

    def put(self, rows: Sequence[MeaningRow], replacing: Collection[str] = ()) -> None:
        """Add all the rows of some runs. The runs in `replacing` then lose any other rows that they had."""
        import pyarrow as pa

        columns = list(map(_columns_of, rows))
        if rows:
            vectors = np.array([unpacked(row.passage.vector) for row in rows], np.float16)
            vector_column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            self._lance.add(self._name, pa.Table.from_pylist(columns).append_column("vector", vector_column))
        for run_id in replacing:
            kept = "', '".join(str(row["id"]) for row in columns if row["run_id"] == run_id)
            self._lance.delete_where(self._name, f"{among([run_id])} AND id NOT IN ('{kept}')")

    def search(
        self, vector: Vectors, sources: Collection[str], scope: SearchScope, limit: int
    ) -> list[tuple[float, SegmentHit]]:
        """Return the passages that have the highest dot product with a vector, best first, at their best sentences.

        `sources` are names of tracks, never typed text. Rows may be of runs that do not serve.
        """
        condition = "source IN ('{}')".format("', '".join(sources))

        def nearest(table: Any) -> list[tuple[float, SegmentHit]]:
            query = table.search(vector, vector_column_name="vector").distance_type("dot")
            query = query.nprobes(_PARTITIONS).refine_factor(max(2, _MIN_RESCORED // limit)).limit(limit)
            query = narrowed(query, replace(scope, since={}), condition)  # Its rows have no times.
            rows = query.select(["hits", "sentence_vectors", "_distance"]).to_list()
            return [(1 - row["_distance"], _best_hit(row, vector)) for row in rows]

        return self._lance.read(self._name, nearest, [])

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(self._name)

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._lance.count(self._name, runs)

    def tidy(self) -> None:
        import lancedb

        self._lance.tidy(
            self._name, {"vector": lancedb.index.IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=2)}
        )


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
