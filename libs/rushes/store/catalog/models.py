"""Holds each model's name to one set of weights, since the name is what keeps vectors apart."""

from sqlalchemy import insert, select

from rushes.errors import ModelError
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import models


class Models:
    def __init__(self, database: Database) -> None:
        self._database = database

    def check(self, name: str, fingerprint: str) -> None:
        """Note a model's first use, and raise ModelError if its name has meant other weights."""
        with self._database.writing() as connection:
            known = connection.scalar(select(models.c.fingerprint).where(models.c.name == name))
            if known is None:
                connection.execute(insert(models).values(name=name, fingerprint=fingerprint))
            elif known != fingerprint:
                raise ModelError(
                    f"The weights of {name} are not those that this library was indexed with. Put the old ones "
                    "back; or put the new in a folder of another name, set the model to it, and run `rushes reindex`.",
                    in_app="The server's model is not the one that indexed this library. Tell whoever runs Rushes.",
                )
