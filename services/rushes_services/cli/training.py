"""The commands that train detectors, and choose among their versions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.index import no_wait
from rushes_services.cli.invocation import Invocation, Need, Session

if TYPE_CHECKING:
    from rushes.v1.detectors_pb2 import Detector, Job

_NUMBER = click.IntRange(0, 2**31 - 1)


@click.command()
@click.argument("labels", type=options.FILE)
@click.option("--exhaustive", is_flag=True, help="Whatever is listed only under other concepts is a negative.")
@click.option("--recipe", type=options.FILE, help="A TOML file that names the parts to use.")
@no_wait
@options.as_json
@click.pass_obj
def train(
    invocation: Invocation, labels: Path, exhaustive: bool, recipe: Path | None, no_wait: bool, as_json: bool
) -> None:
    """Learn concepts from labelled examples, and score the library with them.

    LABELS is a CSV file with the columns file and concept and, if you like, start, end and label (yes or no).
    Three examples of a concept are enough to start.
    """
    from rushes.client import as_text
    from rushes.detect.labels import read_labels
    from rushes.detect.recipe import read_recipe
    from rushes.v1.detectors_pb2 import Label, TrainingRecipe
    from rushes_services.cli import output

    parts = TrainingRecipe(**read_recipe(recipe).model_dump(exclude_unset=True)) if recipe else None
    given = [
        Label(**vars(replace(label, video=as_text(label.video), origin=as_text(label.origin))))
        for label in read_labels(labels, output.ignored_column)
    ]
    with invocation.connect(Need.WORK) as session:
        job = session.client.train_concepts(given, exhaustive=exhaustive, recipe=parts)
        if (trained := _outcome(session, job, no_wait, as_json)) and not as_json:
            report = trained[0].report
            command = f"`rushes concepts report {job.number} > report.html` saves the report."
            output.note(command if invocation.server or "://" in report else f"The report is in {report}")


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--to", type=_NUMBER, metavar="VERSION", help="Any kept version, older or newer. 0 is the name alone.")
@no_wait
@options.as_json
@click.pass_obj
def rollback(invocation: Invocation, names: tuple[str, ...], to: int | None, no_wait: bool, as_json: bool) -> None:
    """Go back to concepts' earlier detectors. With no NAME, undo the newest training."""
    with invocation.connect(Need.WORK) as session:
        _outcome(session, session.client.roll_back(names, to=to), no_wait, as_json)


@click.command()
@click.argument("name", default="")
@options.as_json
@click.pass_obj
def versions(invocation: Invocation, name: str, as_json: bool) -> None:
    """List the trained detectors that are kept, and their accuracy."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        if found := list(session.client.detectors(name, all_versions=True)):
            print_detectors(found, as_json)
        else:
            output.note("Nothing has been trained by that name." if name else "Try `rushes concepts train LABELS.csv`.")


@click.command()
@click.argument("version", type=_NUMBER)
@click.pass_obj
def report(invocation: Invocation, version: int) -> None:
    """Print a training's report, as HTML."""
    with invocation.connect(Need.READ) as session:
        click.echo(session.client.training_report(version).encode())


@click.command("jobs")
@options.as_json
@click.pass_obj
def list_jobs(invocation: Invocation, as_json: bool) -> None:
    """List trainings and rollbacks, newest first."""
    with invocation.connect(Need.READ) as session:
        _print_jobs(list(session.client.jobs()), as_json)


@click.command()
@click.argument("job", type=_NUMBER)
@options.as_json
@click.pass_obj
def cancel(invocation: Invocation, job: int, as_json: bool) -> None:
    """Stop a training or a rollback."""
    with invocation.connect(Need.SWEEP) as session:
        _print_jobs([session.client.cancel_job(job)], as_json)


def _outcome(session: Session, job: "Job", no_wait: bool, as_json: bool) -> Sequence["Detector"]:
    from rushes_services.cli import jobs, output

    if no_wait and not session.own:
        _print_jobs([job], as_json)
        return ()
    detectors = jobs.finish(session, job.number).detectors
    print_detectors(detectors, as_json)
    for warning in dict.fromkeys(warning for detector in detectors for warning in detector.warnings):
        names = [detector.name for detector in detectors if warning in detector.warnings]
        output.note(f"{', '.join(names[:5])}{' and others' * (len(names) > 5)}: {warning}", "yellow")
    if any(detector.drawn for detector in detectors) and not as_json:
        output.note("* Drawn from the library. Any that do show the concept count as errors, so both APs read low.")
    return detectors


def print_detectors(detectors: Sequence["Detector"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for detector in detectors:
            output.emit(output.fields(detector))
        return
    rows = [_row(detector) for detector in detectors]
    if len(detectors) > 1 and len({one.version for one in detectors}) == 1 and detectors[0].version:
        figures = zip(*((one.held_out_ap, one.text_only_ap) for one in detectors), strict=True)
        rows.append(["Mean", "", "", "", *(f"{100 * sum(each) / len(each):.1f}" for each in figures), ""])
    output.table(["Concept", ">Version", ">Yes", ">No", ">Held-out AP", ">Text only", "Parts"], rows)


def _row(detector: "Detector") -> list[object]:
    if not detector.version:
        return [detector.name, "", "", "", "", "", "its name alone"]
    return [
        detector.name,
        detector.version if detector.active else f"({detector.version})",
        f"{detector.positives:,}",
        f"{detector.negatives:,}{'*' * bool(detector.drawn)}",
        f"{100 * detector.held_out_ap:.1f}",
        f"{100 * detector.text_only_ap:.1f}",
        ", ".join(detector.parts),
    ]


def _print_jobs(listed: Sequence["Job"], as_json: bool) -> None:
    from rushes_services.cli import jobs, output

    if as_json:
        for job in listed:
            output.emit(output.fields(job) | {"state": jobs.state(job)})
    else:
        rows = (
            [job.number, f"{job.create_time.ToDatetime():%Y-%m-%d %H:%M}", jobs.state(job), job.error or job.step]
            for job in listed
        )
        output.table([">Job", "Started (UTC)", "State", ""], rows)


COMMANDS = (train, versions, rollback, report, list_jobs, cancel)
