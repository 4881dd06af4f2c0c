"""Says which rows of a table are wanted, as a tree of values that each kind of index translates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from rushes.types.search import SearchScope


@dataclass(frozen=True)
class In:
    """Holds if a column has one of some values."""

    column: str
    values: Collection[str]


@dataclass(frozen=True)
class Compare:
    """Holds if a column is not null, and compares so with a value. Numbers count to six decimal places."""

    column: str
    operator: Literal["<", "<=", ">", ">="]
    value: float | str


@dataclass(frozen=True)
class AnyAbove:
    """Holds if a column's list has a number above the value."""

    column: str
    value: float


@dataclass(frozen=True)
class IsNull:
    """Holds if a column has no value. A column that a table does not have yet is null in every row."""

    column: str


@dataclass(frozen=True)
class NotIn:
    """Holds if a column, which must never be null, has none of some values."""

    column: str
    values: Collection[str]


@dataclass(frozen=True)
class And:
    """Holds if all its conditions do, and so always if it has none."""

    conditions: Sequence["Condition"]


@dataclass(frozen=True)
class Or:
    """Holds if any of its conditions does, and so never if it has none."""

    conditions: Sequence["Condition"]


Condition = In | NotIn | Compare | AnyAbove | IsNull | And | Or

EVERY_ROW = And(())


def of_runs(run_ids: Collection[str] | None) -> Condition:
    """Return the condition that a row is of one of some runs; or, given None, of any."""
    return EVERY_ROW if run_ids is None else In("run_id", run_ids)


def in_scope(scope: SearchScope, ends_column: str = "") -> Condition:
    """Return the condition that a row is of the scope's runs, times and lengths.

    `ends_column` is for rows that have a list of ends, in place of the column `end`.
    """
    conditions: list[Condition] = [] if scope.runs is None else [of_runs(scope.runs)]
    if scope.excluded_run:
        conditions.append(NotIn("run_id", [scope.excluded_run]))
    for run_id, time in scope.since.items():
        ends_later = AnyAbove(ends_column, time) if ends_column else Compare("end", ">", time)
        conditions.append(Or([NotIn("run_id", [run_id]), ends_later]))
    if scope.bounds_length:
        bounds = [] if scope.min_length is None else [Compare("length", ">=", scope.min_length)]
        bounds += [] if scope.max_length is None else [Compare("length", "<=", scope.max_length)]
        conditions.append(Or([And(bounds), of_runs(scope.recut)]) if scope.recut else And(bounds))
    return And(conditions)
