"""Follows a job until it has ended."""

import signal

import click
from rich import progress as bars

from rushes.errors import RushesError, UnavailableError
from rushes.v1.detectors_pb2 import Job
from rushes_services.cli import output
from rushes_services.cli.invocation import Session


class HoldUps:
    """Reports once what the server is waiting for. With the services in this process, it ends the command instead."""

    def __init__(self, session: Session) -> None:
        self._own, self._last = session.own, ""

    def report(self, held_up: str) -> None:
        if held_up and self._own:
            raise UnavailableError(held_up)
        if held_up not in ("", self._last):
            output.warn(f"The server is waiting. {held_up}")
        self._last = held_up


def follow(session: Session, number: int) -> Job:
    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn()
    shown, hold_ups = output.messages.is_terminal, HoldUps(session)
    with bars.Progress(*columns, console=output.messages, transient=True, disable=not shown) as progress:
        bar = progress.add_task("Starting", total=1)
        for job in session.client.watch_job(number):
            hold_ups.report(job.held_up)
            progress.update(bar, description=job.step, completed=min(job.progress, 0.99))
    return job


def finish(session: Session, number: int) -> Job:
    """Follow a job to its end, and raise unless it is done. Ctrl-C cancels it."""
    try:
        job = follow(session, number)
    except KeyboardInterrupt:
        session.client.cancel_job(number)
        output.note(f"Job {number} was cancelled. No detector has changed.")
        raise click.exceptions.Exit(128 + signal.SIGINT) from None
    if job.state != Job.STATE_DONE:
        raise RushesError(f"{job.error or f'Job {number} was cancelled.'} No detector has changed.")
    return job


def resume(session: Session) -> None:
    """Wait for the jobs that a killed command left, if this command has started the services itself."""
    for job in reversed(list(session.client.jobs(unfinished=True))) if session.own else ():
        output.note(
            f"Going on with job {job.number}. `rushes {output.kind(job.kind)}s cancel {job.number}` would end it."
        )
        if error := follow(session, job.number).error:
            output.note(f"Job {job.number} failed. {error}", "red")


def state(job: Job) -> str:
    return Job.State.Name(job.state).removeprefix("STATE_").lower()
