"""Stores every kept version of every detector, and which of them serves."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, delete, insert, select, true, update

from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.store.catalog import garbage, matches
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import UNFINISHED, Job, JobState
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import detectors, jobs, occurrences
from rushes.text import fold
from rushes.types.detectors import Detector, DetectorSummary, Kind

KEPT_VERSIONS = 10  # of each detector

_SWEEP_AFTER_SECONDS = 3600  # This leaves time for work that is part way through a model.


def model_folder(key: str) -> str:
    return f"detectors/{key}"


class Detectors:
    """The detectors of one kind. A detector is seen here once the job that trained it is done."""

    def __init__(self, database: Database, kind: Kind) -> None:
        self._database = database
        self._kind = kind
        self._is_of_kind = jobs.c.kind == kind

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

    def require_idle(self, names: Collection[str]) -> None:
        """Raise InvalidArgumentError if a job for any of these detectors is unfinished. To name none is to name all."""
        with self._database.reading() as connection:
            require_idle(connection, self._kind, names)

    def rename(self, name: str, new_name: str) -> list[Detector]:
        """Give every version of a detector another name, with all that they have found, and return them."""
        with self._database.writing() as connection:
            require_idle(connection, self._kind, [name, new_name])
            versions = _load(connection, self._is_of_kind & _named(name))
            if not versions:
                return []
            if fold(new_name) != fold(name) and is_known(connection, self._kind, new_name):
                raise ConflictError(f"Another {self._kind} is named “{new_name}”. Choose a name that is not in use.")
            for detector in versions:
                _rename_version(connection, detector, new_name)
            _rename_in_jobs(connection, self._kind, versions[-1].version, name, new_name)
            matches.rename(connection, versions[0], new_name)
            return _load(connection, self._is_of_kind & _named(new_name))

    def remove(self, name: str) -> list[Detector]:
        with self._database.writing() as connection:
            require_idle(connection, self._kind, [name])
            removed = _load(connection, self._is_of_kind & _named(name))
            for detector in removed:
                forget(connection, fold(name), detector.version, self._database.now())
            return removed


def unfinished_jobs(connection: Connection, kind: Kind, names: Collection[str]) -> list[int]:
    """Return the numbers of the unfinished jobs for any of some detectors. To name none is to name them all."""
    wanted = set(map(fold, names))
    query = select(jobs.c.number, jobs.c.names).where(jobs.c.kind == kind, jobs.c.state.in_(UNFINISHED))
    numbers = []
    for number, its_names in connection.execute(query.order_by(jobs.c.number)):
        if not (wanted and its_names) or wanted.intersection(map(fold, its_names)):
            numbers.append(number)
    return numbers


def require_idle(connection: Connection, kind: Kind, names: Collection[str]) -> None:
    """Refuse while a job for one of these detectors is unfinished. It would end later, and overrule what is asked."""
    for number in unfinished_jobs(connection, kind, names):
        job = connection.execute(select(jobs.c.state, jobs.c.names).filter_by(number=number)).one()
        about = f", for “{job.names[0]}”" if len(job.names) == 1 else ""
        raise InvalidArgumentError(f"Job {number} is still {job.state}{about}. Wait for it to end, or cancel it.")


def is_known(connection: Connection, kind: Kind, name: str) -> bool:
    """Return whether a detector has this name, or a job is making one."""
    kept = select(detectors.c.version).join(jobs).where(jobs.c.kind == kind, _named(name))
    return connection.execute(kept.limit(1)).first() is not None or bool(unfinished_jobs(connection, kind, [name]))


def unknown_detector(kind: Kind, name: str) -> NotFoundError:
    return NotFoundError(f"No {kind} has a detector named “{name}”. It may have been renamed or deleted.")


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


def _rename_version(connection: Connection, detector: Detector, new_name: str) -> None:
    old = {"name_folded": fold(detector.summary.name), "version": detector.version}
    summary = to_json(replace(detector.summary, name=new_name, trained_as=detector.summary.name_in_model))
    if fold(new_name) == old["name_folded"]:
        connection.execute(update(detectors).filter_by(**old).values(summary=summary))
        return
    # The name is in the key that occurrences refer to, so they move to a new row before the old one goes.
    row = connection.execute(select(detectors).filter_by(**old)).one()
    connection.execute(insert(detectors).values(row._asdict() | {"name_folded": fold(new_name), "summary": summary}))
    connection.execute(update(occurrences).filter_by(**old).values(name_folded=fold(new_name)))
    connection.execute(delete(detectors).filter_by(**old))


def _rename_in_jobs(connection: Connection, kind: Kind, first: int, name: str, new_name: str) -> None:
    """Rename a detector in the jobs from its first version on, so that each still leads to what it made."""
    query = select(jobs.c.number, jobs.c.names, jobs.c.switches).where(jobs.c.kind == kind, jobs.c.number >= first)
    for number, names, switches in connection.execute(query).all():
        if fold(name) in switches:
            switches[fold(new_name)] = switches.pop(fold(name))
            renamed = [new_name if fold(other) == fold(name) else other for other in names]
            connection.execute(update(jobs).filter_by(number=number).values(names=renamed, switches=switches))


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
