"""Keeps each keyframe's shot size and camera movement in its row of the index, so that a search can filter first.

Each label is a column of scores. A score is 0 if the keyframe lacks the label, and null if nobody has looked.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from rushes.store.index.conditions import And, Compare, Condition, IsNull, Or, in_scope, of_runs
from rushes.store.index.records import RECORD_COLUMNS, record_of, row_id
from rushes.store.index.tables import Table, Tables
from rushes.types.framing import FramingFilter, Label, Movement, ShotSize
from rushes.types.hits import Scored
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope

_COLUMNS: Mapping[Label, str] = {label: f"framing_{label.name.lower()}" for label in (*ShotSize, *Movement)}
_MAX_TIE_BREAK = 1e-3  # A ranking reads all the rows that tie, so each row's scores are lowered a little, differently.


def framing_condition(framing: FramingFilter) -> Condition:
    """Return the condition that a keyframe's row passes a filter."""
    required = [Or([Compare(column, ">", 0) for column in _columns(choice)]) for choice in framing.required]
    excluded = [Or([IsNull(column), Compare(column, "<=", 0)]) for column in _columns(framing.excluded)]
    return And(required + excluded)


class FramingColumns:
    """Reads and writes the labels in one table of keyframes. What it returns may be of runs that do not serve."""

    def __init__(self, tables: Tables, table: Table) -> None:
        self._tables = tables
        self._table = table

    def put(self, keyframes: Sequence[tuple[str, str, Mapping[Label, float]]]) -> None:
        """Label keyframes, each given as its run's id, its name, and a score for each label that was looked for."""
        import pyarrow as pa

        rows = []
        for run_id, keyframe, scores in keyframes:
            scale = 1 - _MAX_TIE_BREAK * zlib.crc32(keyframe.encode()) / 2**32
            labels = {_COLUMNS[label]: scale * score for label, score in scores.items()}
            rows.append({"id": row_id(run_id, keyframe), "run_id": run_id, **labels})
        if rows:
            columns = dict.fromkeys(("id", "run_id"), pa.string()) | dict.fromkeys(_COLUMNS.values(), pa.float32())
            self._tables.update(self._table, pa.Table.from_pylist(rows, pa.schema(columns)))

    def best(self, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the `limit` rows that are surest to pass the scope's framing filter, which must require a label."""
        ranking = [_columns(choice) for choice in scope.framing.required]
        condition = And([in_scope(scope), framing_condition(scope.framing)])
        surest = self._tables.highest(self._table, ranking, condition, [*RECORD_COLUMNS, "concepts"], limit)
        return [(score, record_of(row)) for score, row in surest]

    def shots(self, run_ids: Collection[str], framing: FramingFilter) -> dict[str, list[TimeRange]]:
        """Return the shots of some runs that have a keyframe which passes a filter, in order of time."""
        condition = And([of_runs(run_ids), framing_condition(framing)])
        by_run: defaultdict[str, set[TimeRange]] = defaultdict(set)
        for row in self._tables.rows(self._table, condition, ["run_id", "start", "end"]):
            by_run[row["run_id"]].add((row["start"], row["end"]))
        return {run_id: sorted(shots) for run_id, shots in by_run.items()}

    def runs_not_looked_at(
        self, labels: Iterable[Label], scope: SearchScope, max_rows: int | None = None
    ) -> tuple[set[str], bool]:
        """Return the runs in which one of the labels has not been looked for, and whether those are all of them."""
        # All sizes are looked for together, and so are all movements, so one column can speak for each kind.
        columns = _columns({ShotSize.WIDE if isinstance(label, ShotSize) else Movement.STATIC for label in labels})
        condition = And([in_scope(scope), Or([IsNull(column) for column in columns])])
        rows = self._tables.rows(self._table, condition, ["run_id"], max_rows)
        return {row["run_id"] for row in rows}, len(rows) != max_rows


def _columns(labels: Iterable[Label]) -> list[str]:
    return sorted(_COLUMNS[label] for label in labels)
