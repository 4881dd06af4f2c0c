"""Holds what the stages of a live run have found so far, and how far each has got.

A stage's findings and its cursor change in one transaction, so after a kill nothing is found twice or passed over.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog import additions
from rushes.store.catalog.additions import Addition, AdditionKind
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Lane, Run, State
from rushes.store.catalog.rows import from_json, load_indexing_run, load_runs, to_json
from rushes.store.catalog.schema import cursors, findings, runs, saved_searches, stage_notes, steps

T = TypeVar("T")


@dataclass(frozen=True)
class Cursor:
    """Says how far a stage has followed a recording, in seconds from its first frame."""

    turn: int = 0  # It rises with each move.
    position: float = 0.0  # All before this has been looked at.
    settled: float = 0.0  # What ends before this will not be revised.


@dataclass(frozen=True)
class Revision:
    """Replaces those findings of one kind that end after `ending_after`, unless they start before `starting_from`."""

    kind: str
    found: Sequence[tuple[float, float, object]]  # each with its start and its end
    ending_after: float = math.inf
    starting_from: float = -math.inf


@dataclass(frozen=True)
class Advance:
    """Holds all that one turn of a stage brings."""

    position: float
    settled: float
    revisions: Sequence[Revision] = ()
    chunk: int | None = None  # of decoding, whose blob is written
    poster: float | None = None  # for a run that has none yet
    searchable_from: float | None = None  # Searches may find something new between this and `position`.


class Findings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, run_id: str, kind: str, cls: type[T], start: float = -math.inf, end: float = math.inf) -> list[T]:
        """Return the findings of a kind that overlap a range, in order of their starts."""
        query = select(findings.c.body).filter_by(run_id=run_id, kind=kind).order_by("start", "number")
        with self._database.reading() as connection:
            bodies = connection.scalars(query.where(findings.c.end > start, findings.c.start < end))
            return [from_json(cls, body) for body in bodies]

    def cursors(self, run_id: str) -> dict[str, Cursor]:
        query = select(*cursors.c["name", "turn", "position", "settled"]).filter_by(run_id=run_id)
        with self._database.reading() as connection:
            return {name: Cursor(*values) for name, *values in connection.execute(query)}

    def advance(self, run_id: str, name: str, seen: Cursor, advance: Advance) -> Cursor | None:
        """Move a cursor on, and return it. Return None if another worker has moved it since it was `seen`."""
        moved = Cursor(seen.turn + 1, advance.position, advance.settled)
        with self._database.writing_runs([run_id]) as connection:
            run = load_indexing_run(connection, run_id)
            turn = connection.scalar(select(cursors.c.turn).filter_by(run_id=run_id, name=name))
            if run is None or (turn or 0) != seen.turn:
                return None
            connection.execute(delete(cursors).filter_by(run_id=run_id, name=name))
            places = {"position": moved.position, "settled": moved.settled}
            connection.execute(insert(cursors).values(run_id=run_id, name=name, turn=moved.turn, **places))
            for revision in advance.revisions:
                _revise(connection, run_id, revision)
            _record(connection, run, advance)
        return moved

    def rewind(self, run_id: str, prefix: str) -> None:
        """Send the cursors whose names start with `prefix` back to the start."""
        named = update(cursors).where(cursors.c.run_id == run_id, cursors.c.name.startswith(prefix))
        with self._database.writing_runs([run_id]) as connection:
            connection.execute(named.values(turn=cursors.c.turn + 1, position=0, settled=0))

    def live_runs(self) -> list[Run]:
        with self._database.reading() as connection:
            return load_runs(connection, (runs.c.lane == Lane.LIVE) & (runs.c.state == State.INDEXING))

    def revive(self, run_id: str) -> None:
        """Let every stage of a live run that has failed or is blocked try again."""
        with self._database.writing_runs([run_id]) as connection:
            connection.execute(delete(stage_notes).filter_by(run_id=run_id))


def _revise(connection: Connection, run_id: str, revision: Revision) -> None:
    is_stale = (findings.c.end > revision.ending_after) & (findings.c.start >= revision.starting_from)
    connection.execute(delete(findings).filter_by(run_id=run_id, kind=revision.kind).where(is_stale))
    if rows := [{"start": start, "end": end, "body": to_json(body)} for start, end, body in revision.found]:
        connection.execute(insert(findings).values(run_id=run_id, kind=revision.kind), rows)


def _record(connection: Connection, run: Run, advance: Advance) -> None:
    if advance.chunk is not None:
        connection.execute(insert(steps).values(folder=run.folders[run.recipe.first], chunk=advance.chunk))
    if advance.poster is not None and run.info and run.info.poster is None:
        described = update(runs).filter_by(id=run.id)
        connection.execute(described.values(facts=to_json(replace(run.info, poster=advance.poster))))
    if advance.searchable_from is not None and connection.scalar(select(saved_searches.c.id).limit(1)):
        gained = Addition(AdditionKind.FOOTAGE, start=advance.searchable_from, end=advance.position)
        additions.add(connection, run.video_id, gained)
