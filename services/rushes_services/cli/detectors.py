"""Holds what the commands for concepts and events share: labels, jobs, versions, and how they are shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

import click

from rushes.errors import NotFoundError
from rushes_services.cli import options
from rushes_services.cli.code_page import code_page
from rushes_services.cli.invocation import Invocation, Need, Session

if TYPE_CHECKING:
    from rushes.client.detectors import Kind
    from rushes.v1.detectors_pb2 import Detector, Job, Label

NUMBER = click.IntRange(0, 2**31 - 1)

must_be_new: Callable[[Any], Any] = click.option(
    "--new", "must_be_new", is_flag=True, help="Fail if the name is in use.  [default: replace that detector]"
)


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
                _print_comparisons([] if as_json else listed)
            else:
                output.note(
                    "Nothing has been trained by that name." if name else f"Try `rushes {kind}s train LABELS.csv`."
                )

    return [rollback, versions, *correcting(kind), list_jobs, cancel]


def correcting(kind: "Kind") -> list[click.Command]:
    """Return the commands that review a detector's labels, change them, and rename it."""

    @click.command()
    @click.argument("name")
    @options.as_json
    @click.pass_obj
    def labels(invocation: Invocation, name: str, as_json: bool) -> None:
        """List the labels of the version that serves."""
        from rushes_services.cli import marks

        with invocation.connect(Need.READ) as session:
            marks.print_labels(session.client, kind, name, as_json)

    @click.command()
    @click.argument("name")
    @click.option("--right", metavar="VIDEO[@TIME]", multiple=True, help="A video, a shot or START-END that shows it.")
    @click.option("--wrong", metavar="VIDEO[@TIME]", multiple=True, help="The same for one that does not.")
    @click.option("--forget", metavar="VIDEO[@TIME]", multiple=True, help="Take away a label, as `labels` shows it.")
    @options.no_wait
    @options.as_json
    @click.pass_obj
    def teach(
        invocation: Invocation,
        name: str,
        right: tuple[str, ...],
        wrong: tuple[str, ...],
        forget: tuple[str, ...],
        no_wait: bool,
        as_json: bool,
    ) -> None:
        """Add labels to a detector, or take some away. It keeps the rest."""
        if not (right or wrong or forget):
            raise click.UsageError("Give --right, --wrong or --forget.")
        from rushes_services.cli import marks

        with invocation.connect(Need.WORK) as session:
            added = marks.labels(session.client, right, wrong)
            removed = marks.labels(session.client, forget, ())
            outcome(session, session.client.teach(name, added, removed=removed, kind=kind), no_wait, as_json)

    @click.command()
    @click.argument("name")
    @click.argument("new_name")
    @options.as_json
    @click.pass_obj
    def rename(invocation: Invocation, name: str, new_name: str, as_json: bool) -> None:
        """Rename a detector, with all its versions."""
        with invocation.connect(Need.READ) as session:
            print_detectors(session.client.rename_detector(name, new_name, kind=kind), as_json)

    return [labels, teach, rename]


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
    if len(detectors) == 1 and detectors[0].assessment and not as_json:
        output.note(detectors[0].assessment)
    return detectors


def print_detectors(detectors: Sequence["Detector"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for detector in detectors:
            output.emit(output.detector_record(detector))
        return
    if output.kind(detectors[0].kind) == "object":
        output.table(
            ["Object", ">Version", ">Views", ">Marks"],
            ([detector.name, detector.version, detector.positives, detector.marks] for detector in detectors),
        )
        return
    kind = output.kind(detectors[0].kind)
    rows = list(map(_cells, detectors))
    if len(detectors) > 1 and len({detector.version for detector in detectors}) == 1:
        rows += _mean_cells([detector for detector in detectors if detector.has_ap])
    figures = [">Found", ">False hits", ">Held-out AP", ">Text only"]
    headings = [">Version", *(heading for heading in figures if any(heading in row for row in rows)), "Parts"]
    headings += ["Concepts"] if kind == "event" else []
    output.table(
        [kind.capitalize(), *headings], ([row.get(heading, "") for heading in ("Name", *headings)] for row in rows)
    )


def _print_comparisons(versions: Sequence["Detector"]) -> None:
    """Say how each serving version compares with the one before, since the table's rows do not show that."""
    from rushes_services.cli import output

    if any(not version.active and version.evaluation.right for version in versions):
        output.note("Each version was tested on its own examples, so two rows cannot be compared.")
    for version in versions:
        if version.active and version.evaluation.HasField("comparison"):
            output.note(f"{version.name}: {version.assessment}")


def _cells(detector: "Detector") -> dict[str, object]:
    """Return a detector's cells by their headings. A figure that its examples cannot support has none."""
    if not detector.version:
        return {"Name": detector.name, "Parts": "its name alone"}
    cells: dict[str, object] = {
        "Name": detector.name,
        ">Version": detector.version if detector.active else f"({detector.version})",
        "Parts": ", ".join(detector.parts),
        "Concepts": ", ".join(f"{concept.name} {concept.score:.2f}" for concept in detector.concepts),
    }
    counts = detector.evaluation
    if counts.right:
        cells[">Found"] = f"{counts.found:,} of {counts.right:,}"
    if counts.wrong:
        cells[">False hits"] = f"{counts.false_hits:,} of {counts.wrong:,}"
    return cells | _ap_cells([detector]) if detector.has_ap else cells


def _mean_cells(measured: Sequence["Detector"]) -> list[dict[str, object]]:
    return [{"Name": "Mean"} | _ap_cells(measured)] if len(measured) > 1 else []


def _ap_cells(measured: Sequence["Detector"]) -> dict[str, object]:
    trained = fmean(detector.held_out_ap for detector in measured)
    text_only = fmean(detector.text_only_ap for detector in measured)
    return {">Held-out AP": f"{100 * trained:.1f}", ">Text only": f"{100 * text_only:.1f}"}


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
                ", ".join(job.names[:3]) + " and others" * (len(job.names) > 3),
                jobs.state(job),
                job.error or job.step,
            ]
            for job in listed
        )
        output.table([">Job", "Started (UTC)", "By", "For", "State", ""], rows)
