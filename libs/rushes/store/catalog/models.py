"""Records a library's encoders. It holds each name to one set of weights, since names are what keep vectors apart."""

from sqlalchemy import insert, inspect, select

from rushes.errors import ModelError
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import models, runs, videos


class Models:
    def __init__(self, database: Database) -> None:
        self._database = database

    def check(self, name: str, fingerprint: str) -> None:
        """Note a model's first use, and raise ModelError if its name has meant other weights."""
        with self._database.writing(name) as connection:
            known = connection.scalar(select(models.c.fingerprint).where(models.c.name == name))
            if known is None:
                connection.execute(insert(models).values(name=name, fingerprint=fingerprint))
            elif known != fingerprint:
                raise ModelError(
                    f"The weights of {name} are not those that this library was indexed with. Put the old ones "
                    "back; or put the new in a folder of another name, set the model to it, and run `rushes reindex`.",
                    in_app="The server's model is not the one that indexed this library. Tell whoever runs Rushes.",
                )

    def others_in_use(self, name: str) -> list[str]:
        """Return the other models with which any searchable video was indexed."""
        served = runs.join(videos, (videos.c.id == runs.c.video_id) & (videos.c.serving_run_id == runs.c.id))
        is_in_use = select(runs.c.id).select_from(served).where(runs.c.model == models.c.name).exists()
        query = select(models.c.name).where(models.c.name != name, is_in_use).order_by(models.c.name)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def latest(self) -> str | None:
        """Return the model of the latest run, or else any that was ever used. The catalog need not be migrated."""
        with self._database.reading() as connection:
            if not inspect(connection).has_table(models.name):
                return None
            used: list[str] = list(connection.scalars(select(models.c.name).order_by(models.c.name)))
            if len(used) > 1:  # Finding the latest run reads them all.
                latest = connection.scalars(select(runs.c.model).order_by(runs.c.started.desc()).limit(1))
                used = [*latest, *used]
        return used[0] if used else None
