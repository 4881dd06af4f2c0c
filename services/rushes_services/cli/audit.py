"""Defines the command that reads the audit trail."""

import sys
from itertools import islice

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

_TABLE_ROWS = 50


@click.command()
@click.option("--who", default="", metavar="NAME", help="Only events of somebody whose name has this in it.")
@click.option("--action", "actions", multiple=True, help="Only this, such as exported, changed_rights or refused.")
@click.option("--video", default="", help="Only events about this video. A deleted one is named by its id.")
@click.option("--from", "first", type=options.day, metavar="DATE", help="Only this day or later.")
@click.option("--to", "last", type=options.day, metavar="DATE", help="Only this day or earlier.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help=f"[default: {_TABLE_ROWS} in a table, or else all]")
@click.option("--csv", "as_csv", is_flag=True, help="Print all of them as CSV.")
@options.as_json
@click.pass_obj
def audit(
    invocation: Invocation,
    who: str,
    actions: tuple[str, ...],
    video: str,
    first: str | None,
    last: str | None,
    limit: int | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """List who signed in, played, exported, changed or deleted what, and who was refused, newest first."""
    from rushes.detect.labels import is_video_id
    from rushes.v1.access_pb2 import ListAuditEventsRequest
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        client = session.client
        video_id = video if not video or is_video_id(video) else find_video(client, video).id
        names = [action.lower().replace("-", "_") for action in actions]
        where = ListAuditEventsRequest(
            who=who, actions=names, video_id=video_id, from_date=first or "", to_date=last or ""
        )
        if as_csv:
            sys.stdout.buffer.writelines(client.audit_csv(where))
        elif as_json:
            for event in islice(client.audit_events(where), limit):
                output.emit(output.fields(event) | {"number": event.number})
        elif events := list(islice(client.audit_events(where), limit or _TABLE_ROWS)):
            rows = ([output.moment(e.time), e.who, e.action, e.video_name or e.video_id, e.detail] for e in events)
            output.table([">Time", "Who", "Action", "Video", "Detail"], rows)
        else:
            output.note("There is no such event.")
