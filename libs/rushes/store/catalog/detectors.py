"""Every kept version of every detector, and which of them serves."""

from sqlalchemy import ColumnElement, Connection, delete, select, true, update

from rushes.store.catalog import garbage
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Job, JobState
from rushes.store.catalog.rows import from_json
from rushes.store.catalog.schema import detectors, jobs
from rushes.text import fold
from rushes.types.detectors import Detector, DetectorSummary, Kind

KEPT_VERSIONS = 10  # of each detector

_SWEEP_AFTER_SECONDS = 3600  # This leaves time for work that is part way through a model.


def model_folder(key: str) -> str:
    return f"detectors/{key}"


class Detectors:
    """The detectors of one kind. A detector is seen here once the job that trained it is done."""

    def __init__(self, database: Database, kind: Kind) -> None:
        self._database, self._is_of_kind = database, jobs.c.kind == kind

    def versions(self, name: str | None = None) -> list[Detector]:
        """Return every kept version, in order of name and then newest first."""
        with self._database.reading() as connection:
            return _load(connection, self._is_of_kind & _named(name))

    def active(self, name: str | None = None) -> list[Detector]:
        with self._database.reading() as connection:
            return _load(connection, self._is_of_kind & detectors.c.active & _named(name))

    def names(self) -> set[str]:
        """Return the detectors' folded names."""
        query = select(detectors.c.name_folded).join(jobs).where(self._is_of_kind, jobs.c.state == JobState.DONE)
        with self._database.reading() as connection:
            return set(connection.scalars(query.distinct()))

    def live_models(self, encoder: str | None) -> tuple[str, ...]:
        """Return the keys of the models that must score each new chunk: those that serve, or are about to."""
        with self._database.reading() as connection:
            scoring = connection.scalars(select(jobs.c.switches).where(jobs.c.state == JobState.SCORING))
            coming = {version for switches in scoring for version in switches.values()}
            live = detectors.c.active | detectors.c.version.in_(coming)
            live &= true() if encoder is None else detectors.c.encoder == encoder
            query = select(jobs.c.key).join(detectors).where(self._is_of_kind, live)
            return tuple(sorted(connection.scalars(query.distinct())))

    def kept_models(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(select(jobs.c.key).join(detectors).where(self._is_of_kind).distinct()))

    def remove(self, name: str) -> list[Detector]:
        with self._database.writing() as connection:
            removed = _load(connection, self._is_of_kind & _named(name))
            for detector in removed:
                forget(connection, fold(name), detector.version, self._database.now())
            return removed


def switch(connection: Connection, job: Job, now: float) -> None:
    """Make each of the job's versions the active one of its name, and forget the oldest if there are too many."""
    for name, version in job.switches.items():
        named = _named(name) & detectors.c.version.in_(select(jobs.c.number).filter_by(kind=job.kind))
        before = connection.scalar(select(detectors.c.version).where(named, detectors.c.active))
        connection.execute(update(detectors).where(named, detectors.c.version == job.number).values(replaced=before))
        connection.execute(update(detectors).where(named).values(active=detectors.c.version == version))
        newest_first = select(detectors.c.version).where(named).order_by(detectors.c.version.desc())
        for old in set(connection.scalars(newest_first.offset(KEPT_VERSIONS))) - {version, before}:
            forget(connection, name, old, now)


def forget(connection: Connection, name: str, version: int, now: float) -> None:
    """Delete one version of a detector. Its model is deleted with the last detector that uses it."""
    connection.execute(delete(detectors).filter_by(name_folded=name, version=version))
    if connection.execute(select(detectors.c.version).filter_by(version=version).limit(1)).first() is None:
        key = connection.execute(select(jobs.c.key).filter_by(number=version)).scalar_one()
        garbage.add(connection, now + _SWEEP_AFTER_SECONDS, folder=model_folder(key))


def _named(name: str | None) -> ColumnElement[bool]:
    return true() if name is None else detectors.c.name_folded == fold(name)


def _load(connection: Connection, condition: ColumnElement[bool]) -> list[Detector]:
    query = select(detectors, jobs.c.key, jobs.c.created, jobs.c.kind, jobs.c.author).join(jobs)
    query = query.where(condition, jobs.c.state == JobState.DONE)
    rows = sorted(connection.execute(query), key=lambda row: (row.name_folded, -row.version))
    return [
        Detector(
            row.version,
            row.key,
            row.encoder,
            row.active,
            row.replaced or 0,
            from_json(DetectorSummary, row.summary),
            row.created,
            Kind(row.kind),
            row.author,
        )
        for row in rows
    ]
