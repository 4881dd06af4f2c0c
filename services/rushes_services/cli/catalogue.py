"""Defines the commands that work on the whole archive: import and report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.archive_pb2 import ImportTableResponse, Report
    from rushes.v1.video_pb2 import Filter

_MAX_SHOWN_CHANGES = 50


@click.command("import")
@click.argument("table", type=options.FILE)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option(
    "--column",
    "columns",
    metavar="HEADING=MEANING",
    multiple=True,
    callback=options.pairs,
    help='What one of its headings means, as in "Tape No=House ID". With no MEANING it is passed over.',
)
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How 03/04/1987 is read.  [default: as the rest of its column shows]",
)
@options.as_json
@click.pass_obj
def import_table(
    invocation: Invocation, table: Path, dry_run: bool, columns: dict[str, str], date_order: str | None, as_json: bool
) -> int:
    """Describe videos from a catalogue in CSV or XLSX.

    A row is matched by its House ID or its File. Title and Date are read as such, and all other columns as fields.
    A row that matches nothing becomes a record, which joins its media when that arrives.
    """
    from rushes_services.cli import output

    encoding = invocation.settings.text_encoding or ""
    with invocation.connect(Need.READ if dry_run else Need.EDIT) as session:
        answer = session.client.import_table(
            table, dry_run=dry_run, columns=columns, date_order=date_order or "", encoding=encoding
        )
    for warning in answer.warnings:
        output.warn(warning)
    for row in answer.refusals:
        output.note(f"{table.name}, {row.place}{f' ({row.name})' if row.name else ''}: {row.text}", "red")
    if as_json:
        output.emit(output.fields(answer) | {"dry_run": dry_run})
    else:
        _print_changes(answer, dry_run)
    return int(answer.refused > 0)


@click.command()
@click.option(
    "--by",
    default="",
    metavar="year|decade|state|folder|language|date_source|FIELD",
    help="Give a row for each value of this.",
)
@options.filters
@click.option("--quick", is_flag=True, help="Do not look for the masters, but count those that were away last time.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"], case_sensitive=False), default="table")
@options.as_json
@click.pass_obj
def report(invocation: Invocation, by: str, where: "Filter", quick: bool, form: str, as_json: bool) -> None:
    """Count the hours and items that are held, and what they lack.

    `rushes list --lacks` names the videos behind a count.
    """
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        if not quick:
            session.client.check_masters(where=where)
        counted = session.client.report(by=by, where=where, as_csv=form == "csv")
    if as_json or form == "json":
        for group in counted.groups if by else [counted.total]:
            output.emit(output.fields(group))
    elif form == "csv":
        sys.stdout.buffer.write(counted.csv)
    else:
        _print_report(counted, by)
    if counted.is_cut:
        output.warn(f"Only the {len(counted.groups):,} largest groups are listed. Narrow the report with a filter.")


def _print_changes(answer: "ImportTableResponse", dry_run: bool) -> None:
    from rushes_services.cli import output

    shown = answer.changes if dry_run else answer.changes[:_MAX_SHOWN_CHANGES]
    if shown:
        output.table([">Place", "Name", "Change"], [[row.place, row.name, row.text] for row in shown])
    tally = (
        f"{output.count(answer.created, 'new record')}, {answer.changed:,} changed, "
        f"{answer.unchanged:,} unchanged, {answer.refused:,} refused."
    )
    output.note(f"Dry run: {tally} Nothing was changed." if dry_run else tally)
    if answer.overruled:
        output.warn(f"In {output.count(answer.overruled, 'row')}, what an editor typed was kept.")
    if answer.refused > len(answer.refusals):
        output.warn(f"Only the first {len(answer.refusals):,} refused rows are named.")


def _print_report(counted: "Report", by: str) -> None:
    from rushes_services.cli import output
    from rushes_services.wire import reports

    rows = [
        [name, f"{items:,}", f"{hours:,.2f}", *(f"{count:,}" for count in lacking)]
        for name, (items, hours, *lacking) in reports.rows(counted)
    ]
    output.table([output.text(by).plain.lstrip(">"), *(f">{heading}" for heading in reports.HEADINGS.values())], rows)
    has_backup = counted.HasField("backup_time")
    output.note(f"Last backup: {output.moment(counted.backup_time) if has_backup else 'none'}.")
