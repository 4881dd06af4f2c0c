"""Defines the commands that list, name, merge and erase people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from rushes.errors import NotFoundError
from rushes_services.cli import options
from rushes_services.cli.edits import editing, print_changes
from rushes_services.cli.index import retag
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import time_in

if TYPE_CHECKING:
    from rushes.v1.people_pb2 import Person

_TIMECODE_SLACK_SECONDS = 0.05  # A turn's timecode is that of the nearest frame.

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


@click.group()
def people() -> None:
    """The people who speak or are seen."""


@people.command("list")
@click.argument("text", default="")
@options.as_json
@click.pass_obj
def list_people(invocation: Invocation, text: str, as_json: bool) -> None:
    """List everybody, or those whose name has TEXT."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = list(session.client.people(text, on_warning=output.warn))
    if listed:
        _print(listed, as_json)
    else:
        output.note("Nobody is known by such a name." if text else "Nobody has been named by a banner or an editor.")


@people.command()
@click.argument("name")
@options.as_json
@click.pass_obj
def show(invocation: Invocation, name: str, as_json: bool) -> None:
    """Show a person's names, and the examples of their voice. `rushes search --person` lists where they are."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        person = session.client.person(name)
    _print([person], as_json)
    if person.voice_examples and not as_json:
        rows = [[each.video_name, each.timecode, output.clock(each.end - each.start)] for each in person.voice_examples]
        output.results.print()
        output.table(["Example of the voice", ">Timecode", ">Length"], rows)


@people.command("name")
@click.argument("video")
@click.argument("at", metavar="TIME")
@click.argument("name")
@click.option("--until", metavar="TIME", help="Name only the range from TIME until this.")
@click.option("--only-this-turn", is_flag=True, help="Name only the turn at TIME.")
@options.as_json
@click.pass_obj
def name_speaker(
    invocation: Invocation, video: str, at: str, name: str, until: str | None, only_this_turn: bool, as_json: bool
) -> None:
    """Name whoever speaks at TIME, throughout VIDEO; or take their name away with "".

    TIME is in seconds, or the source's timecode.
    """
    with editing(invocation, video) as (client, edited):
        start, end = time_in(at, edited, "TIME") or 0, time_in(until, edited, "--until")
        if end is None:
            moment = start + _TIMECODE_SLACK_SECONDS
            turns = [turn for turn in client.annotations(edited.id, "speaker") if turn.start <= moment < turn.end]
            if not turns:
                raise NotFoundError(f"Nobody speaks at {at} of {edited.path}. `rushes show` lists its turns.")
            start, end = turns[0].start, turns[0].end
        only_this_range = only_this_turn or until is not None
        print_changes([client.name_speaker(edited.id, start, end, name, only_this_range=only_this_range)], as_json)


@people.command()
@click.argument("name")
@click.argument("new_name")
@options.as_json
@click.pass_obj
def rename(invocation: Invocation, name: str, new_name: str, as_json: bool) -> None:
    """Give a person a new name everywhere. If somebody has NEW_NAME, the two are merged."""
    with invocation.connect(Need.EDIT) as session:
        _print([session.client.rename_person(name, new_name)], as_json)


@people.command()
@click.argument("other_name")
@options.as_json
@click.pass_obj
def split(invocation: Invocation, other_name: str, as_json: bool) -> None:
    """Make one of a person's other names a person of its own again."""
    with invocation.connect(Need.EDIT) as session:
        _print([session.client.split_person(other_name)], as_json)


@people.command()
@click.argument("name")
@_yes
@click.pass_obj
def erase(invocation: Invocation, name: str, yes: bool) -> None:
    """Erase every embedding of a person's voice, and keep none in future."""
    from rushes_services.cli import output

    with invocation.connect(Need.EDIT) as session:
        person = session.client.person(name)
        if not yes:
            click.confirm(f"Erase the voice of {person.name!r} for good?", abort=True, err=True)
        count = session.client.erase_person(person.name)
    output.note(f"Erased {output.count(count, 'embedding')}. The names from banners and editors stay.")


@people.command()
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False), required=False)
@_yes
@options.no_retag
@click.pass_obj
def recognition(invocation: Invocation, state: str | None, yes: bool, no_retag: bool) -> int:
    """Say whether voices are recognised across the library, or turn that on or off.

    On, it keeps an embedding of each voice, which is biometric data. Off erases them all.
    """
    is_to_listen = state == "on" and not no_retag
    with invocation.connect(Need.WORK if is_to_listen else Need.EDIT if state else Need.READ) as session:
        if state == "off" and not yes and session.client.recognition():
            click.confirm("Erase every voice, and every name that came from one?", abort=True, err=True)
        if state:
            session.client.set_recognition(on=state == "on")
        click.echo("on" if session.client.recognition() else "off")
        return retag(session) if is_to_listen else 0


def _print(listed: Sequence["Person"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for person in listed:
            output.emit(output.fields(person))
        return
    rows = [
        [each.name, each.videos, output.clock(each.speaking_seconds), ", ".join(each.other_names)] for each in listed
    ]
    has_other_names = any(person.other_names for person in listed)
    columns = 4 if has_other_names else 3
    output.table(["Person", ">Videos", ">Speaks", "Other names"][:columns], [row[:columns] for row in rows])
