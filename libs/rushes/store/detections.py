"""Stores what trained detectors have found, in a table for each model, with a column for each of its concepts."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.store.lance import RECORD_COLUMNS, Lance, narrowed, record_of
from rushes.types.hits import KeyframeRecord, Scored
from rushes.types.search import SearchScope

_PREFIX = "detections-"


class Detections:
    """Stores scores from 0 to 1. A model is named by its key, and a concept by its column."""

    def __init__(self, lance: Lance) -> None:
        self._lance = lance

    def put(self, model: str, records: Sequence[KeyframeRecord], scores: NDArray[np.float32]) -> None:
        if records:
            columns = {f"c{column}": np.ascontiguousarray(values, np.float32) for column, values in enumerate(scores.T)}
            self._lance.put(_PREFIX + model, records, columns)

    def search(self, model: str, column: int, scope: SearchScope, limit: int) -> list[Scored]:
        """Return the best `limit` rows, best first. They may be of runs that do not serve."""

        def best_rows(table: Any) -> list[dict[str, Any]]:
            # Only one column is read for the whole library, and the rest for the winners.
            query = narrowed(table.search(), scope).select([f"c{column}"]).with_row_id(True)
            best = query.order_by([(f"c{column}", "desc")]).limit(limit).to_arrow()["_rowid"].to_pylist()
            return list(table.take_row_ids(best).select([*RECORD_COLUMNS, f"c{column}"]).to_list()) if best else []

        rows: list[dict[str, Any]] = self._lance.read(_PREFIX + model, best_rows, [], pinned=True)
        return sorted(((row[f"c{column}"], record_of(row)) for row in rows), key=lambda row: -row[0])

    def by_shot(
        self, model: str, run_id: str, columns: Sequence[int], since: float = 0
    ) -> dict[float, NDArray[np.float32]]:
        """Return the best scores of each shot that starts at `since` or later, by its start."""
        names, best = [f"c{column}" for column in columns], dict[float, NDArray[np.float32]]()

        def of_run(table: Any) -> Any:
            query = narrowed(table.search(), SearchScope([run_id]), f"start > {since - 1e-4:f}")
            return query.select(["start", *names]).limit(None).to_arrow()

        rows = self._lance.read(_PREFIX + model, of_run, None)
        if rows is None:
            return {}
        for start, scores in zip(rows["start"].to_pylist(), np.array([rows[name] for name in names]).T, strict=True):
            best[start] = np.maximum(best.get(start, scores), scores)
        return best

    def move_ends(self, model: str, run_id: str, ends: Mapping[float, float]) -> None:
        self._lance.move_ends(_PREFIX + model, run_id, ends)

    def rows_by_run(self, model: str) -> Counter[str]:
        return self._lance.rows_by_run(_PREFIX + model)

    def tidy(self) -> None:
        for model in self._models():
            self._lance.tidy(_PREFIX + model, {})

    def drop_all_but(self, kept: Callable[[], Collection[str]]) -> None:
        """Drop the other models' tables. `kept` is asked last, so that a model that is trained meanwhile is safe."""
        for model in self._models().difference(kept()):
            self._lance.drop(_PREFIX + model)

    def _models(self) -> set[str]:
        return {name.removeprefix(_PREFIX) for name in self._lance.names() if name.startswith(_PREFIX)}
