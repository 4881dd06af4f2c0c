"""Stores the concepts that a library has added to the built-in vocabulary."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from rushes.errors import LimitError
from rushes.store.catalog.database import Database
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import concepts, counters
from rushes.text import fold
from rushes.types.concepts import Concept

MAX_CONCEPTS = 20_000

_REVISION = counters.c.name == "vocabulary"


class OwnConcepts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revision(self) -> int:
        """Return a number that rises with each change to the concepts."""
        with self._database.reading() as connection:
            return connection.scalar(select(counters.c.value).where(_REVISION)) or 0

    def all(self) -> list[Concept]:
        with self._database.reading() as connection:
            return [from_json(Concept, stored) for stored in connection.scalars(select(concepts.c.concept))]

    def add(self, new: Sequence[Concept]) -> None:
        with self._database.writing() as connection:
            stored = {row.name_folded: row.concept for row in connection.execute(select(concepts))}
            wanted = {fold(concept.name): to_json(concept) for concept in new}
            changed = {name: concept for name, concept in wanted.items() if stored.get(name) != concept}
            if not changed:
                return
            connection.execute(delete(concepts).where(concepts.c.name_folded.in_(changed)))
            rows = [{"name_folded": name, "concept": concept} for name, concept in changed.items()]
            connection.execute(insert(concepts), rows)
            if (connection.scalar(select(func.count()).select_from(concepts)) or 0) > MAX_CONCEPTS:
                raise LimitError(f"A library holds at most {MAX_CONCEPTS:,} concepts of its own. Remove some.")
            _revise(connection)

    def remove(self, name: str) -> Concept | None:
        named = delete(concepts).where(concepts.c.name_folded == fold(name))
        with self._database.writing() as connection:
            if stored := connection.scalar(named.returning(concepts.c.concept)):
                _revise(connection)
            return from_json(Concept, stored) if stored else None


def _revise(connection: Connection) -> None:
    if not connection.execute(update(counters).where(_REVISION).values(value=counters.c.value + 1)).rowcount:
        connection.execute(insert(counters).values(name="vocabulary", value=1))
