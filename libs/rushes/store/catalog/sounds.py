"""Stores the sounds that users have taught, with the examples that each was learnt from."""

from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from rushes.errors import LimitError
from rushes.store.catalog import lifecycle
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import named_ranges, runs, taught_sounds
from rushes.text import fold
from rushes.types.arrays import Vectors
from rushes.types.facets import RangeKind

MAX_SOUNDS = 100


@dataclass(frozen=True)
class TaughtSound:
    name: str
    author: str  # who taught it last
    right_marks: int
    wrong_marks: int
    weights: Vectors = field(compare=False, repr=False)


class TaughtSounds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[TaughtSound]:
        columns = taught_sounds.c
        query = select(columns.name, columns.author, columns.right_marks, columns.wrong_marks, columns.weights)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(columns.name_folded)).all()
        return [
            TaughtSound(name, author, right, wrong, np.frombuffer(weights, "<f4"))
            for name, author, right, wrong, weights in rows
        ]

    def examples(self, name: str) -> bytes | None:
        with self._database.reading() as connection:
            examples: bytes | None = connection.scalar(
                select(taught_sounds.c.examples).filter_by(name_folded=fold(name))
            )
        return examples

    def save(self, sound: TaughtSound, examples: bytes, stage: str) -> None:
        """Store a sound in the place of any of its name, and queue every video that `stage` has listened to."""
        row = {
            "name_folded": fold(sound.name),
            "name": sound.name,
            "author": sound.author,
            "right_marks": sound.right_marks,
            "wrong_marks": sound.wrong_marks,
            "weights": sound.weights.astype("<f4").tobytes(),
        }
        with self._database.writing() as connection:
            _remove(connection, sound.name)
            if connection.execute(select(func.count()).select_from(taught_sounds)).scalar_one() >= MAX_SOUNDS:
                raise LimitError(f"A library may have {MAX_SOUNDS} taught sounds. Remove one.")
            connection.execute(insert(taught_sounds).values(**row, examples=examples))
            has_stage = runs.c.folders[stage].as_string().is_not(None)
            lifecycle.queue_facets(connection, select(runs.c.video_id).where(has_stage))

    def remove(self, name: str) -> bool:
        """Remove a sound with all its ranges. Return whether there was one."""
        its_ranges = select(named_ranges.c.video_id).filter_by(kind=RangeKind.SOUND, name_folded=fold(name))
        with self._database.writing() as connection:
            if not _remove(connection, name):
                return False
            lifecycle.queue_facets(connection, its_ranges)
            return True


def _remove(connection: Connection, name: str) -> bool:
    return bool(connection.execute(delete(taught_sounds).filter_by(name_folded=fold(name))).rowcount)
