"""Defines the commands that show a video's rights, and give a range its own."""

from fractions import Fraction
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.edits import print_changes
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video, time_in

if TYPE_CHECKING:
    from rushes.v1.video_pb2 import Rights


@click.group("rights")
def rights_commands() -> None:
    """The rights of a video's ranges. `rushes edit` sets those of a whole video."""


@rights_commands.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def show(invocation: Invocation, video: str, as_json: bool) -> None:
    """Show the rights of every part of a video, and where any were inherited from."""
    from rushes.types.timecode import Timecode
    from rushes.v1.video_pb2 import PROFILE_FAST
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        shown = find_video(session.client, video)
        known = session.client.rights(shown.id)
        sources = session.client.poll(list({part.source_video_id for part in known.parts} - {""})[:1000]).videos
    if as_json:
        output.emit(output.fields(known))
        return
    names = {source.id: source.metadata.title or source.path for source in sources}
    timecode = Timecode.starting_at(shown.start_timecode or "00:00:00:00", Fraction(shown.frame_rate or 25))
    rows = []
    for part in known.parts:
        origin = names.get(part.source_video_id, "other footage") if part.inherited else ""
        rows.append([timecode.at(part.start), timecode.at(part.end), output.rights(part.rights), origin])
    if rows:
        output.table([">From", ">To", "Rights", "Inherited from"], rows)
    else:
        output.note("Nothing is known of its rights.")
    if shown.profile == PROFILE_FAST:
        output.warn("It was indexed with the fast profile, so it may reuse footage whose rights are not shown.")
    elif known.unchecked:
        output.warn("It has yet to be searched for footage whose rights it would inherit.")


@rights_commands.command("set")
@click.argument("video")
@click.option("--start", required=True, metavar="TIME", help="Seconds, or its own timecode.")
@click.option("--end", required=True, metavar="TIME")
@options.rights
@options.as_json
@click.pass_obj
def set_rights(invocation: Invocation, video: str, start: str, end: str, rights: "Rights", as_json: bool) -> None:
    """Give a range its own rights, which overrule the video's and any that it has inherited."""
    with invocation.connect(Need.EDIT) as session:
        edited = find_video(session.client, video)
        first, last = time_in(start, edited, "--start") or 0, time_in(end, edited, "--end") or 0
        print_changes([session.client.set_rights(edited.id, first, last, rights)], as_json)
