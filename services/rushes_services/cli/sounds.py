"""Defines the commands that list, teach and remove sounds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.sounds_pb2 import Sound


@click.group()
def sounds() -> None:
    """The sounds that `search --sound` finds."""


@sounds.command("list")
@options.as_json
@click.pass_obj
def list_sounds(invocation: Invocation, as_json: bool) -> None:
    """List the built-in sounds and the taught ones."""
    with invocation.connect(Need.READ) as session:
        _print(session.client.sounds(), as_json)


@sounds.command()
@click.argument("name")
@click.option("--right", metavar="VIDEO[@START-END]", multiple=True, help="A range in which it is heard.")
@click.option("--wrong", metavar="VIDEO[@START-END]", multiple=True, help="A range that must not be taken for it.")
@options.as_json
@click.pass_obj
def teach(invocation: Invocation, name: str, right: tuple[str, ...], wrong: tuple[str, ...], as_json: bool) -> None:
    """Teach a new sound from a few marks, or add marks to one. It is then found in every video."""
    if not (right or wrong):
        raise click.UsageError("Mark some ranges with --right.")
    from rushes_services.cli import marks, output

    with invocation.connect(Need.EDIT) as session:
        marked = marks.labels(session.client, right, wrong)
        _print([session.client.teach_sound(name, marked, on_warning=output.warn)], as_json)


@sounds.command()
@click.argument("name")
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, name: str, as_json: bool) -> None:
    """Remove a taught sound."""
    with invocation.connect(Need.EDIT) as session:
        _print([session.client.delete_sound(name)], as_json)


def _print(listed: Sequence["Sound"], as_json: bool) -> None:
    from rushes_services.cli import output

    rows = []
    for sound in listed:
        marks = f"{sound.right_marks} right, {sound.wrong_marks} wrong"
        rows.append([sound.name, "built in" if sound.built_in else marks, sound.author])
        if as_json:
            output.emit(output.fields(sound))
    if not as_json:
        output.table(["Sound", "Learnt from", "By"], rows)
