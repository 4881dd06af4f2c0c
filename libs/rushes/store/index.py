"""The search index: a LanceDB table with a row for each keyframe, and one table for each model."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.errors import UnavailableError
from rushes.retrieve.concept import ConceptScore
from rushes.store import s3

_ANN_FROM = 10_000  # rows; below this a scan is as quick
_PARTITIONS = 32
_KEEP_VERSIONS = timedelta(minutes=10)  # for readers that are part way through a query
_SPARE = 8  # dimensions after the model's own: one holds par, and the ANN index wants a multiple of eight

Vectors = NDArray[np.float32]


class View(StrEnum):
    ALONE = "alone"
    IN_CONTEXT = "in_context"


@dataclass(frozen=True)
class Entry:
    """A keyframe, and the shot that it stands for."""

    run_id: str
    video_id: str
    keyframe: str  # its blob
    time: float
    timecode: str
    start: float
    end: float
    start_timecode: str
    concepts: tuple[ConceptScore, ...]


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
    less_par: bool  # whether the score is a margin, or plain similarity
    runs: Collection[str] | None = None
    min_shot: float | None = None
    max_shot: float | None = None


@dataclass(frozen=True)
class Stats:
    rows: int
    unindexed: int
    small_fragments: int
    prunable: bool = False  # whether it has old versions that `tidy` would drop


class Index:
    """Any number of processes may search. Writers wait for their `turn`: two at once can double rows.

    Rows may outlive their run for a moment, so check what `search` returns against the catalog.
    """

    def __init__(
        self, location: str, access: s3.S3Access, model: str, turn: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._location, self._access = location, access
        self._name = f"keyframes-{hashlib.sha256(model.encode()).hexdigest()[:16]}"
        self._turn = turn
        self._opened: Any = None

    def exists(self) -> bool:
        with self._explained():
            return self._table() is not None

    def search(self, probe: Probe, limit: int) -> list[tuple[float, Entry]]:
        """The best `limit` rows, best first."""
        # With par as one more dimension, the dot product is the margin, and the ANN index ranks by it.
        vector = _with_par(probe.vector[None], np.array([-float(probe.less_par)], np.float32))[0]
        with self._explained():
            if (table := self._table()) is None or (probe.runs is not None and not probe.runs):
                return []
            query = table.search(vector, vector_column_name=probe.view.value).distance_type("dot")
            query = query.nprobes(_PARTITIONS).refine_factor(5).limit(limit)
            if conditions := _conditions(probe):
                query = query.where(conditions, prefilter=True)
            rows = query.select([*Entry.__dataclass_fields__, "_distance"]).to_list()
        return [(1 - row.pop("_distance"), _entry(row)) for row in rows]

    def put(self, batches: Sequence[Points]) -> None:
        """Adds rows at one stroke. A row that is there already is left as it is."""
        if not batches:
            return
        rows = _rows(batches)
        with self._turn(), self._explained():
            table = self._table() or self._database.create_table(self._name, schema=rows.schema, exist_ok=True)
            table.merge_insert("id").when_not_matched_insert_all().execute(rows)

    def delete(self, run_ids: Collection[str]) -> None:
        """Takes runs out of every model's table."""
        with self._turn(), self._explained():
            for name in self._database.list_tables().tables:
                self._database.open_table(name).delete(_among(run_ids))

    def rows_by_run(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        with self._explained():
            table = self._table()
            for batch in () if table is None else table.search().select(["run_id"]).limit(None).to_batches():
                counts.update(batch["run_id"].to_pylist())
        return counts

    def stats(self) -> Stats:
        with self._explained():
            if (table := self._table()) is None:
                return Stats(0, 0, 0)
            rows, indices, (*old, _) = table.count_rows(), table.list_indices(), table.list_versions()
            unindexed = table.index_stats(indices[0].name).num_unindexed_rows if indices else rows
            prunable = any(v["timestamp"].astimezone() < datetime.now().astimezone() - 2 * _KEEP_VERSIONS for v in old)
            return Stats(rows, unindexed, table.stats()["fragment_stats"]["num_small_fragments"], prunable)

    def tidy(self) -> None:
        """Merges small files, brings the ANN index up to date, and drops old versions."""
        from lancedb.index import IvfRq

        with self._turn(), self._explained():
            if (table := self._table()) is None:
                return
            table.optimize(cleanup_older_than=_KEEP_VERSIONS)
            indexed = {column for index in table.list_indices() for column in index.columns}
            for view in View if table.count_rows() >= _ANN_FROM else ():
                if view.value not in indexed:
                    ann = IvfRq(distance_type="dot", num_partitions=_PARTITIONS, num_bits=5)
                    table.create_index(view.value, config=ann)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """LanceDB raises the same few types for everything, so only the text tells its storage's failures apart."""
        try:
            yield
        except (RuntimeError, OSError, ValueError) as error:
            cause = re.sub(r",? (location: )?/\S+\.rs:\d+:\d+", "", str(error)).partition("\n")[0]
            self._opened = None  # It may have been replaced.
            if re.search("not found|corrupt", cause, re.IGNORECASE):
                raise UnavailableError(
                    f"The search index is damaged. Delete {self._location}, and `rushes retry` or a running server "
                    "builds it again, without decoding."
                ) from error
            if re.search(r"\(IO\)|IO error|object.?store|S3 error|os error", cause, re.IGNORECASE):
                raise UnavailableError(f"The search index cannot be used: {cause}") from error
            raise

    def _table(self) -> Any:
        if self._opened is None and self._name in self._database.list_tables().tables:
            self._opened = self._database.open_table(self._name)
        return self._opened

    @cached_property
    def _database(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb  # slow, and most commands never touch the index

        return lancedb.connect(
            self._location,
            storage_options=self._access.options if self._location.startswith(s3.SCHEME) else None,
            read_consistency_interval=timedelta(0),  # What is announced as searchable must be found at once.
        )


def _with_par(vectors: Vectors, par: NDArray[np.float32]) -> Vectors:
    return np.hstack([vectors, par[:, None], np.zeros((len(vectors), _SPARE - 1), np.float32)])


def _rows(batches: Sequence[Points]) -> Any:
    import pyarrow as pa

    entries = [entry for batch in batches for entry in batch.entries]
    tags = pa.list_(pa.struct({"name": pa.string(), "score": pa.float64()}))
    columns = {name: [getattr(entry, name) for entry in entries] for name in Entry.__dataclass_fields__}
    columns["concepts"] = pa.array([[vars(tag) for tag in entry.concepts] for entry in entries], tags)
    columns["id"] = [f"{entry.run_id}/{entry.keyframe.rpartition('/')[2]}" for entry in entries]
    columns["length"] = [round(entry.end - entry.start, 6) for entry in entries]
    for view in View:
        wide = np.vstack([_with_par(batch.vectors[view], batch.par[view]) for batch in batches], dtype=np.float16)
        columns[view.value] = pa.FixedSizeListArray.from_arrays(wide.ravel(), wide.shape[1])
    return pa.table(columns)


def _entry(row: dict[str, Any]) -> Entry:
    return Entry(**{**row, "concepts": tuple(ConceptScore(**tag) for tag in row["concepts"])})


def _conditions(probe: Probe) -> str:
    conditions = [] if probe.runs is None else [_among(probe.runs)]
    conditions += [] if probe.min_shot is None else [f"length >= {probe.min_shot:f}"]
    conditions += [] if probe.max_shot is None else [f"length <= {probe.max_shot:f}"]
    return " AND ".join(conditions)


def _among(run_ids: Collection[str]) -> str:
    return "run_id IN ({})".format(", ".join(f"'{run_id}'" for run_id in run_ids))  # our own hex, never typed
