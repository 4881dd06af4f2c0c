"""Stores the library's programme profiles, each as the API's message."""

import hashlib

from sqlalchemy import delete, func, insert, select

from rushes.errors import LimitError
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import programmes
from rushes.text import fold

_MAX_PROFILES = 20  # Each is looked for in every video.


class Programmes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[bytes]:
        with self._database.reading() as connection:
            return list(connection.scalars(select(programmes.c.profile).order_by(programmes.c.name_folded)))

    def digests(self) -> tuple[str, ...]:
        with self._database.reading() as connection:
            return tuple(sorted(connection.scalars(select(programmes.c.digest))))

    def save(self, name: str, profile: bytes) -> None:
        row = {"name_folded": fold(name), "digest": hashlib.sha256(profile).hexdigest()[:16], "profile": profile}
        with self._database.writing() as connection:
            connection.execute(delete(programmes).filter_by(name_folded=fold(name)))
            if connection.execute(select(func.count()).select_from(programmes)).scalar_one() >= _MAX_PROFILES:
                raise LimitError(f"A library may have {_MAX_PROFILES} programme profiles. Remove one.")
            connection.execute(insert(programmes).values(row))

    def remove(self, name: str) -> bytes | None:
        removed = delete(programmes).filter_by(name_folded=fold(name)).returning(programmes.c.profile)
        with self._database.writing() as connection:
            return connection.execute(removed).scalar()
