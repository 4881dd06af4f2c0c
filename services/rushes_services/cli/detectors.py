"""Holds what the commands for concepts and events share: labels, jobs, versions, and how they are shown."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from rushes.errors import NotFoundError
from rushes_services.cli import options
from rushes_services.cli.code_page import code_page
from rushes_services.cli.invocation import Invocation, Need, Session

if TYPE_CHECKING:
    from rushes.client.detectors import Kind
    from rushes.v1.detectors_pb2 import Detector, Job, Label

NUMBER = click.IntRange(0, 2**31 - 1)


def commands(kind: "Kind") -> list[click.Command]:
    @click.command()
    @click.argument("names", metavar="[NAME]...", nargs=-1)
    @click.option("--to", type=NUMBER, metavar="VERSION", help="Any kept version, older or newer. 0 is the name alone.")
    @options.no_wait
    @options.as_json
    @click.pass_obj
    def rollback(invocation: Invocation, names: tuple[str, ...], to: int | None, no_wait: bool, as_json: bool) -> None:
        """Go back to earlier detectors. With no NAME, undo the newest training."""
        with invocation.connect(Need.WORK) as session:
            outcome(session, session.client.roll_back(names, to=to, kind=kind), no_wait, as_json)

    @click.command()
    @click.argument("name", default="")
    @options.as_json
    @click.pass_obj
    def versions(invocation: Invocation, name: str, as_json: bool) -> None:
        """List the detectors that are kept, and their accuracy."""
        from rushes_services.cli import output

        with invocation.connect(Need.READ) as session:
            if listed := list(session.client.detectors(name, all_versions=True, kind=kind)):
                print_detectors(listed, as_json)
            else:
                output.note(
                    "Nothing has been trained by that name." if name else f"Try `rushes {kind}s train LABELS.csv`."
                )

    return [rollback, versions, list_jobs, cancel]


def listing(kind: "Kind", summary: str, example: str) -> click.Command:
    @click.command("list", help=summary)
    @options.as_json
    @click.pass_obj
    def command(invocation: Invocation, as_json: bool) -> None:
        from rushes_services.cli import output

        with invocation.connect(Need.READ) as session:
            if listed := list(session.client.detectors(kind=kind)):
                print_detectors(listed, as_json)
            else:
                output.note(f"There is none yet. Try `{example}`.")

    return command


def remove(kind: "Kind") -> click.Command:
    @click.command("remove", help=f"Remove {kind}s, with every version of their detectors.")
    @click.argument("names", metavar="NAME...", nargs=-1, required=True)
    @options.as_json
    @click.pass_obj
    def command(invocation: Invocation, names: tuple[str, ...], as_json: bool) -> None:
        from rushes.text import fold

        with invocation.connect(Need.SWEEP) as session:
            known = {fold(detector.name) for detector in session.client.detectors(all_versions=True, kind=kind)}
            if unknown := next((name for name in names if fold(name) not in known), None):
                raise NotFoundError(f"There is no {kind} {unknown!r}. `rushes {kind}s list` shows them.")
            removed = (session.client.delete_detector(name, kind=kind) for name in dict.fromkeys(map(fold, names)))
            print_detectors([detector for versions in removed for detector in versions], as_json)

    return command


def read(table: Path, kind: Literal["concept", "event"]) -> list["Label"]:
    from rushes.client import as_text
    from rushes.detect.labels import read_labels
    from rushes.v1.detectors_pb2 import Label
    from rushes_services.cli import output

    labels = read_labels(table, output.ignored_column, kind, code_page())
    return [Label(**vars(replace(label, video=as_text(label.video), origin=as_text(label.origin)))) for label in labels]


@click.command("jobs")
@options.as_json
@click.pass_obj
def list_jobs(invocation: Invocation, as_json: bool) -> None:
    """List trainings and rollbacks, newest first."""
    with invocation.connect(Need.READ) as session:
        _print_jobs(list(session.client.jobs()), as_json)


@click.command()
@click.argument("job", type=NUMBER)
@options.as_json
@click.pass_obj
def cancel(invocation: Invocation, job: int, as_json: bool) -> None:
    """Stop a training or a rollback."""
    with invocation.connect(Need.SWEEP) as session:
        _print_jobs([session.client.cancel_job(job)], as_json)


def outcome(session: Session, job: "Job", no_wait: bool, as_json: bool) -> Sequence["Detector"]:
    from rushes_services.cli import jobs, output

    if no_wait and not session.own:
        _print_jobs([job], as_json)
        return ()
    detectors = jobs.finish(session, job.number).detectors
    print_detectors(detectors, as_json)
    for warning in dict.fromkeys(warning for detector in detectors for warning in detector.warnings):
        names = [detector.name for detector in detectors if warning in detector.warnings]
        output.warn(f"{', '.join(names[:5])}{' and others' * (len(names) > 5)}: {warning}")
    if any(detector.drawn for detector in detectors) and not as_json:
        output.note("* Drawn from the library. Any that do show it count as errors, so both APs read low.")
    return detectors


def print_detectors(detectors: Sequence["Detector"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for detector in detectors:
            output.emit(output.detector_record(detector))
        return
    if output.kind(detectors[0].kind) == "object":
        output.table(
            ["Object", ">Version", ">Views"],
            ([detector.name, detector.version, detector.positives] for detector in detectors),
        )
        return
    headings = ["Concept", ">Version", ">Yes", ">No", ">Held-out AP", ">Text only", "Parts"]
    rows = list(map(_row, detectors))
    if len(detectors) > 1 and len({detector.version for detector in detectors}) == 1 and detectors[0].positives:
        figures = zip(*((detector.held_out_ap, detector.text_only_ap) for detector in detectors), strict=True)
        rows.append(["Mean", "", "", "", *(f"{100 * sum(column) / len(column):.1f}" for column in figures)])
    if output.kind(detectors[0].kind) == "event":
        headings = ["Event", *headings[1:], "Concepts"]
        for row, detector in zip(rows, detectors, strict=False):
            row.append(", ".join(f"{concept.name} {concept.score:.2f}" for concept in detector.concepts))
        if not any(detector.positives for detector in detectors):
            headings, rows = headings[:2] + headings[6:], [row[:2] + row[6:] for row in rows]
    output.table(headings, rows)


def _row(detector: "Detector") -> list[object]:
    if not detector.version:
        return [detector.name, "", "", "", "", "", "its name alone"]
    figures = [
        f"{detector.positives:,}",
        f"{detector.negatives:,}{'*' * bool(detector.drawn)}",
        f"{100 * detector.held_out_ap:.1f}",
        f"{100 * detector.text_only_ap:.1f}",
    ]
    version = detector.version if detector.active else f"({detector.version})"
    return [detector.name, version, *(figures if detector.positives else [""] * 4), ", ".join(detector.parts)]


def _print_jobs(listed: Sequence["Job"], as_json: bool) -> None:
    from rushes_services.cli import jobs, output

    if as_json:
        for job in listed:
            output.emit(output.fields(job) | {"state": jobs.state(job), "kind": output.kind(job.kind)})
    else:
        rows = (
            [
                job.number,
                f"{job.create_time.ToDatetime():%Y-%m-%d %H:%M}",
                job.author,
                jobs.state(job),
                job.error or job.step,
            ]
            for job in listed
        )
        output.table([">Job", "Started (UTC)", "By", "State", ""], rows)
