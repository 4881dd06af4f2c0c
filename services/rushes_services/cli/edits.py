"""Defines the commands for editors' work, which is made in the web app, or through the API."""

from datetime import UTC
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.v1.editing_pb2 import Change


@click.group()
def edits() -> None:
    """Editors' chapters, shots, cards and enrichments."""


@edits.command("list")
@click.argument("video")
@options.as_json
@click.pass_obj
def list_items(invocation: Invocation, video: str, as_json: bool) -> None:
    """List what editors have made of a video."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        video_edits = session.client.edits(find_video(session.client, video).id)
    rows = []
    for item in video_edits.items:
        kind = str(item.WhichOneof("kind"))
        rows.append(
            [kind, f"{item.start:.2f}", f"{item.end:.2f}", getattr(getattr(item, kind), "title", ""), item.author]
        )
        if as_json:
            output.emit(output.fields(item) | {"kind": kind, "revision": item.revision})
    if rows and not as_json:
        output.table(["Kind", ">Start", ">End", "Title", "By"], rows)
    if video_edits.replaced_video_id:
        output.note(
            f"The file that this one replaced had edits: `rushes edits copy {video_edits.replaced_video_id} VIDEO`."
        )
    elif not rows:
        output.note("Nobody has edited it.")


@edits.command()
@click.argument("video")
@options.as_json
@click.pass_obj
def history(invocation: Invocation, video: str, as_json: bool) -> None:
    """List who changed what, newest first."""
    with invocation.connect(Need.READ) as session:
        _print(list(session.client.changes(find_video(session.client, video).id)), as_json)


@edits.command()
@click.argument("video")
@click.argument("change", type=click.IntRange(1, 2**62), required=False)
@options.as_json
@click.pass_obj
def undo(invocation: Invocation, video: str, change: int | None, as_json: bool) -> None:
    """Take back the change of that number, or else your own latest."""
    with invocation.connect(Need.READ) as session:
        _print([session.client.undo(find_video(session.client, video).id, change)], as_json)


@edits.command()
@click.argument("source")
@click.argument("video")
@options.as_json
@click.pass_obj
def copy(invocation: Invocation, source: str, video: str, as_json: bool) -> None:
    """Give VIDEO the edits of SOURCE, such as the version that it replaced."""
    with invocation.connect(Need.READ) as session:
        named = find_video(session.client, source).id
        _print([session.client.copy_edits(named, find_video(session.client, video).id)], as_json)


def _print(changes: list["Change"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for change in changes:
            output.emit(output.fields(change) | {"number": change.number, "undoes": change.undoes or None})
    else:
        rows = (
            [change.number, f"{change.time.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}", change.author, change.summary]
            for change in changes
        )
        output.table([">Change", ">When", "By", "What"], rows)
