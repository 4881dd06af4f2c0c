"""Lists the channels that the recorder's settings name, and says how each is getting on."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, insert, select, update

from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Profile
from rushes.store.catalog.schema import channels


@dataclass(frozen=True)
class Channel:
    name: str
    is_always_on: bool
    profile: Profile
    problem: str = ""  # why its feed is not being recorded, when it should be


class Channels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Channel]:
        with self._database.reading() as connection:
            rows = connection.execute(select(channels).order_by(channels.c.name))
            return [Channel(row.name, row.is_always_on, Profile(row.profile), row.problem) for row in rows]

    def declare(self, declared: Sequence[Channel]) -> None:
        """Make these the only channels."""
        rows = [
            {"name": each.name, "is_always_on": each.is_always_on, "profile": each.profile, "problem": each.problem}
            for each in declared
        ]
        with self._database.writing() as connection:
            connection.execute(delete(channels))
            if declared:
                connection.execute(insert(channels), rows)

    def note(self, name: str, problem: str) -> None:
        with self._database.writing() as connection:
            connection.execute(update(channels).filter_by(name=name).values(problem=problem))
