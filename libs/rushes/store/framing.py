"""Keeps each keyframe's shot size and camera movement in its row of the index, so that a search can filter first.

Each label is a column of scores. A score is 0 if the keyframe lacks the label, and null if nobody has looked.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rushes.store.lance import RECORD_COLUMNS, Lance, narrowed, record_of, row_id
from rushes.types.framing import FramingFilter, Label, Movement, ShotSize
from rushes.types.hits import Scored
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_COLUMNS: Mapping[Label, str] = {label: f"framing_{label.name.lower()}" for label in (*ShotSize, *Movement)}
_MAX_TIE_BREAK = 1e-3  # A ranking reads all the rows that tie, so each row's scores are lowered a little, differently.


def framing_condition(table: Any, framing: FramingFilter) -> str:
    """Return the SQL for a filter on a table of keyframes, or "" if every row passes."""
    if not framing or not _is_labelled(table):
        return "false" if framing.required else ""
    required = [" OR ".join(f"{column} > 0" for column in _columns(choice)) for choice in framing.required]
    excluded = [f"{column} IS NULL OR {column} = 0" for column in _columns(framing.excluded)]
    return " AND ".join(f"({condition})" for condition in required + excluded)


class FramingColumns:
    """Reads and writes the labels in one table of keyframes. What it returns may be of runs that do not serve."""

    def __init__(self, lance: Lance, name: str) -> None:
        self._lance = lance
        self._name = name

    def put(self, keyframes: Sequence[tuple[str, str, Mapping[Label, float]]]) -> None:
        """Label keyframes, each given as its run's id, its name, and a score for each label that was looked for."""
        import pyarrow as pa

        rows = []
        for run_id, keyframe, scores in keyframes:
            scale = 1 - _MAX_TIE_BREAK * zlib.crc32(keyframe.encode()) / 2**32
            labels = {_COLUMNS[label]: scale * score for label, score in scores.items()}
            rows.append({"id": row_id(run_id, keyframe), **labels})
        if rows:
            schema = pa.schema({"id": pa.string()} | dict.fromkeys(_COLUMNS.values(), pa.float32()))
            self._lance.update(self._name, pa.Table.from_pylist(rows, schema))

    def best(self, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the `limit` rows that are surest to pass the scope's framing filter, which must require a label."""
        required = scope.framing.required

        def surest(table: Any) -> list[Scored]:
            if not _is_labelled(table):
                return []
            # Only the scores are read for the whole library, and the rest for the winners.
            query = narrowed(table.search(), scope, framing_condition(table, scope.framing))
            rows = query.select(_columns(scope.framing.wanted)).with_row_id(True).limit(None).to_arrow()
            scores = np.min([np.max([rows[column] for column in _columns(choice)], axis=0) for choice in required], 0)
            places = np.argpartition(-scores, limit)[:limit] if limit < len(scores) else np.arange(len(scores))
            by_row = dict(zip(rows["_rowid"].take(places).to_pylist(), scores[places].tolist(), strict=True))
            if not by_row:
                return []
            winners = table.take_row_ids(list(by_row)).select([*RECORD_COLUMNS, "concepts"]).with_row_id().to_list()
            return sorted(((by_row[row["_rowid"]], record_of(row)) for row in winners), key=lambda hit: -hit[0])

        return self._lance.read(self._name, surest, [], pinned=True)

    def shots(self, run_ids: Collection[str], framing: FramingFilter) -> dict[str, list[TimeRange]]:
        """Return the shots of some runs that have a keyframe which passes a filter, in order of time."""

        def passing(table: Any) -> list[dict[str, Any]]:
            query = narrowed(table.search(), SearchScope(run_ids), framing_condition(table, framing))
            return list(query.select(["run_id", "start", "end"]).limit(None).to_list())

        rows: list[dict[str, Any]] = self._lance.read(self._name, passing, [])
        by_run: defaultdict[str, set[TimeRange]] = defaultdict(set)
        for row in rows:
            by_run[row["run_id"]].add((row["start"], row["end"]))
        return {run_id: sorted(shots) for run_id, shots in by_run.items()}

    def runs_not_looked_at(
        self, labels: Iterable[Label], scope: SearchScope, max_rows: int | None = None
    ) -> tuple[set[str], bool]:
        """Return the runs in which one of the labels has not been looked for, and whether those are all of them."""
        # All sizes are looked for together, and so are all movements, so one column can speak for each kind.
        columns = _columns({ShotSize.WIDE if isinstance(label, ShotSize) else Movement.STATIC for label in labels})

        def unlabelled(table: Any) -> tuple[set[str], bool]:
            condition = " OR ".join(f"{column} IS NULL" for column in columns) if _is_labelled(table) else "true"
            rows = narrowed(table.search(), scope, f"({condition})").select(["run_id"]).limit(max_rows).to_arrow()
            return set(rows["run_id"].unique().to_pylist()), len(rows) != max_rows

        return self._lance.read(self._name, unlabelled, (set[str](), True))


def _is_labelled(table: Any) -> bool:
    """Return whether a table has the columns, which it gets with its first labels."""
    return set(_COLUMNS.values()) <= set(table.schema.names)


def _columns(labels: Iterable[Label]) -> list[str]:
    return sorted(_COLUMNS[label] for label in labels)
