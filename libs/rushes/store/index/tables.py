"""Declares what a search engine must do to hold the index. `tests/store/index` checks each engine against it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from rushes.store.index.conditions import EVERY_ROW, Condition
from rushes.text.keys import Clause
from rushes.types.arrays import Vectors

ArrowTable = Any  # pyarrow is slow to import, and has no types.
Row = dict[str, Any]  # A vector in it is an array of float32.
Ranking = Sequence[Sequence[str]]  # A row's score is the lowest, over these groups of columns, of each group's highest.


@dataclass(frozen=True)
class Table:
    """Names a table, and says how its columns are searched. Any other column is only stored.

    Every row has a unique `id`, and a `run_id`. Every column of float32 is a score, which may be compared and ranked.
    """

    name: str
    keys: tuple[str, ...] = ()  # the other texts that conditions name
    numbers: tuple[str, ...] = ()  # the numbers, and lists of them, that conditions name
    vectors: tuple[str, ...] = ()  # of float16, and of about length 1
    terms: str = ""  # the column whose tokens, between spaces, `matching` looks for
    bits: int = 5  # that an engine's short codes need for each dimension of a vector
    is_read_by_id: bool = False


class Tables(Protocol):
    """Holds tables for any number of processes, which may all read and write at once.

    A write is safe to repeat, and once it returns, every process's reads see it. A table that is not there reads as
    an empty one. A read that cannot see every row raises UnavailableError, and so does a write that may have to be
    made again. Rows may outlive their run, so a search checks them against the catalog.
    """

    @property
    def location(self) -> str:
        """Say where the tables are, for a message."""

    def names(self) -> list[str]:
        """Return the names of the tables that there are."""

    def exists(self, table: Table) -> bool:
        """Return whether a table is there."""

    def add(self, table: Table, rows: ArrowTable) -> None:
        """Add rows, and the table if need be. A row whose id is there already is left as it is."""

    def update(self, table: Table, rows: ArrowTable) -> None:
        """Set some columns, other than vectors, of the rows with the same ids. A row that has gone stays gone."""

    def set(self, table: Table, condition: Condition, values: Mapping[str, float]) -> None:
        """Give the same values to all the rows that meet a condition."""

    def delete(self, table: Table, condition: Condition) -> None:
        """Take the rows that meet a condition out of a table."""

    def delete_runs(self, run_ids: Collection[str]) -> None:
        """Take runs out of every table."""

    def drop(self, table: Table) -> None:
        """Remove a table, if it is there."""

    def rows(self, table: Table, condition: Condition, columns: Sequence[str], limit: int | None = None) -> list[Row]:
        """Return some columns of the rows that meet a condition, in any order."""

    def count(self, table: Table, condition: Condition = EVERY_ROW) -> int:
        """Return the number of rows that meet a condition."""

    def count_by_run(self, table: Table, condition: Condition = EVERY_ROW) -> Counter[str]:
        """Return the number of each run's rows that meet a condition."""

    def nearest(
        self, table: Table, column: str, vector: Vectors, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        """Return the rows with the highest dot products, best first. The scores are exact, but a row may be missed."""

    def highest(
        self, table: Table, ranking: Ranking, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        """Return the rows with the highest scores, best first. The condition must leave out any that has no score."""

    def matching(
        self,
        table: Table,
        clauses: Sequence[Clause],
        terms: Collection[str],
        condition: Condition,
        columns: Sequence[str],
        limit: int,
    ) -> list[Row]:
        """Return the rows that meet every clause; or, with none, have any of the terms.

        They are ranked by BM25, to which the terms add in either case.
        """

    def count_unindexed(self, table: Table) -> int:
        """Return the number of rows that every search has to scan, until the table is next tidied."""

    def tidy(self, table: Table) -> None:
        """Do any upkeep that is due. This may take minutes, during which reads and writes go on."""

    def close(self) -> None:
        """Let go of any connections."""
