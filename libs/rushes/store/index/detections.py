"""Stores what trained detectors have found, in a table for each model, with a column for each of its concepts."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rushes.store.index.conditions import And, Compare, in_scope, of_runs
from rushes.store.index.records import RECORD_COLUMNS, RECORD_NUMBERS, move_ends, record_of, rows_of
from rushes.store.index.tables import Table, Tables
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import SearchScope

_PREFIX = "detections-"


def table_of(model: str) -> Table:
    return Table(_PREFIX + model, numbers=RECORD_NUMBERS)


class Detections:
    """Stores scores from 0 to 1. A model is named by its key, and a concept by its column."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def put(self, model: str, records: Sequence[KeyframeRecord], scores: NDArray[np.float32]) -> None:
        if records:
            columns = {f"c{column}": np.ascontiguousarray(values, np.float32) for column, values in enumerate(scores.T)}
            self._tables.add(table_of(model), rows_of(records, columns))

    def search(self, model: str, column: int, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the best `limit` rows, best first. They may be of runs that do not serve."""
        best = self._tables.highest(table_of(model), [[f"c{column}"]], in_scope(scope), RECORD_COLUMNS, limit)
        return [(score, record_of(row)) for score, row in best]

    def by_shot(
        self, model: str, run_id: str, columns: Sequence[int], since: float = 0
    ) -> dict[float, NDArray[np.float32]]:
        """Return the best scores of each shot that starts at `since` or later, by its start."""
        names = [f"c{column}" for column in columns]
        condition = And([of_runs([run_id]), Compare("start", ">", since - 1e-4)])
        best: dict[float, NDArray[np.float32]] = {}
        for row in self._tables.rows(table_of(model), condition, ["start", *names]):
            scores = np.array([row[name] for name in names], np.float32)
            best[row["start"]] = np.maximum(best.get(row["start"], scores), scores)
        return best

    def move_ends(self, model: str, run_id: str, ends: Mapping[float, float]) -> None:
        move_ends(self._tables, table_of(model), run_id, ends)

    def rows_by_run(self, model: str, runs: Collection[str] | None = None) -> Counter[str]:
        return self._tables.count_by_run(table_of(model), of_runs(runs))

    def tidy(self) -> None:
        for model in self._models():
            self._tables.tidy(table_of(model))

    def drop_all_but(self, kept: Callable[[], Collection[str]]) -> None:
        """Drop the other models' tables. `kept` is asked last, so that a model that is trained meanwhile is safe."""
        for model in self._models().difference(kept()):
            self._tables.drop(table_of(model))

    def _models(self) -> set[str]:
        return {name.removeprefix(_PREFIX) for name in self._tables.names() if name.startswith(_PREFIX)}
