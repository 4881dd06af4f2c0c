"""Divides a job's scoring of the library into parts, which any number of workers take in turn."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, insert, select, update

from rushes.store.catalog.database import Database
from rushes.store.catalog.records import JobState
from rushes.store.catalog.schema import job_parts, jobs

LEASE_SECONDS = 60  # A part whose worker has been silent for so long is free again.

_RUN_IDS = 2**64  # They are random, so equal ranges of them hold about as many runs.


@dataclass(frozen=True)
class Part:
    """The runs with a range of ids, which are to be scored with one model."""

    job: int
    model: str  # its key
    number: int
    count: int  # of the model's parts

    @property
    def after(self) -> str:
        return f"{self.number * _RUN_IDS // self.count - 1:016x}" if self.number else ""

    @property
    def through(self) -> str:
        is_last = self.number == self.count - 1
        return "" if is_last else f"{(self.number + 1) * _RUN_IDS // self.count - 1:016x}"


class JobParts:
    """One worker leads each job, and others help it. A part's work must be safe to repeat."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def lead(self, job: int, models: list[str], count: int) -> int:
        """Divide a job, unless an earlier leader has, whose own part is then freed. Return how many parts are left."""
        of_job = job_parts.c.job == job
        is_scoring = select(jobs).filter_by(number=job, state=JobState.SCORING)
        blank = {"job": job, "count": count, "progress": 0, "until": 0, "is_leaders": False}
        with self._database.writing() as connection:
            is_divided = connection.execute(select(job_parts).where(of_job).limit(1)).first()
            if models and not is_divided and connection.execute(is_scoring).first():
                rows = [blank | {"model": model, "number": number} for model in models for number in range(count)]
                connection.execute(insert(job_parts), rows)
            connection.execute(update(job_parts).where(of_job, job_parts.c.is_leaders).values(until=0))
            return connection.scalar(select(func.count()).where(of_job, job_parts.c.progress < 1)) or 0

    def take(self, job: int, *, as_leader: bool) -> Part | None:
        """Return a part that is neither done nor in another's hands, if there is one."""
        now = self._database.now()
        free = select(*job_parts.c["job", "model", "number", "count"]).filter_by(job=job)
        free = free.where(job_parts.c.progress < 1, job_parts.c.until <= now).order_by("model", "number").limit(1)
        with self._database.writing(f"job {job}") as connection:
            row = connection.execute(free).first()
            if row is None:
                return None
            part = Part(*row)
            taken = update(job_parts).where(_is(part))
            connection.execute(taken.values(until=now + LEASE_SECONDS, is_leaders=as_leader))
            return part

    def advance(self, part: Part, progress: float) -> bool:
        """Renew a part's lease. At a progress of 1 it is done. Return whether it was still to be done."""
        return self._change(part, progress=progress, until=self._database.now() + LEASE_SECONDS)

    def give_up(self, part: Part) -> None:
        self._change(part, until=0)

    def progress(self, job: int) -> float:
        """Return how much of a job's parts is done, from 0 to 1."""
        with self._database.reading() as connection:
            mean: float | None = connection.scalar(select(func.avg(job_parts.c.progress)).filter_by(job=job))
        return 1 if mean is None else mean

    def _change(self, part: Part, **values: float) -> bool:
        unfinished = update(job_parts).where(_is(part), job_parts.c.progress < 1)
        with self._database.writing(f"job {part.job}") as connection:
            return bool(connection.execute(unfinished.values(values)).rowcount)


def _is(part: Part) -> ColumnElement[bool]:
    return (job_parts.c.job == part.job) & (job_parts.c.model == part.model) & (job_parts.c.number == part.number)
