"""Tells what has happened in the library since some time, so that routine work need not read all of it."""

from dataclasses import dataclass

from sqlalchemy import func, literal, select, tuple_

from rushes.store.catalog.database import Database
from rushes.store.catalog.records import State
from rushes.store.catalog.schema import audit_events, counters, runs, videos

LIBRARY_ID = "library"  # the name of its counter
SETTLING_SECONDS = 300  # A time is read before its change is committed, and from another machine's clock.


@dataclass(frozen=True)
class RunChange:
    """The latest change to a run. A run is touched by each of its steps, by a correction, and as it is retired."""

    touched: float = 0.0
    run_id: str = ""
    state: State = State.RETIRED


class Activity:
    def __init__(self, database: Database) -> None:
        self._database = database

    def library_id(self) -> str:
        """Return a name that tells this library from others, and from any that is restored from its backups."""
        with self._database.reading() as connection:
            return f"{connection.scalar(select(counters.c.value).filter_by(name=LIBRARY_ID)):08x}"

    def run_changes(self, after: RunChange, limit: int) -> list[RunChange]:
        """Return the next changes, in order. One may yet appear among those of the last `SETTLING_SECONDS`."""
        order = runs.c.touched, runs.c.id
        query = select(*order, runs.c.state).where(
            tuple_(*order) > tuple_(literal(after.touched), literal(after.run_id))
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(*order).limit(limit))
            return [RunChange(touched, run_id, State(state)) for touched, run_id, state in rows]

    def last_touched(self) -> float:
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(runs.c.touched))) or 0.0

    def stamp(self) -> tuple[object, ...]:
        """Return a value that changes whenever a video comes or goes, is edited, or gets on with its indexing."""
        columns = runs.c.touched, videos.c.number, audit_events.c.number
        with self._database.reading() as connection:
            return tuple(connection.execute(select(*(select(func.max(c)).scalar_subquery() for c in columns))).one())

    def rough_size(self) -> int:
        """Return how many videos the library has ever had. It plans work, and is shown to nobody."""
        first, last = (select(edge(videos.c.number)).scalar_subquery() for edge in (func.min, func.max))
        with self._database.reading() as connection:
            return connection.scalar(select(last - first + 1)) or 0
