"""Defines the commands that say how a programme marks its items."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.types.ranges import Box
from rushes_services.cli import objects, options
from rushes_services.cli.index import retag
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.programmes_pb2 import Programme


@click.group()
def programmes() -> None:
    """Profiles, by which episodes are split into chapters."""


@programmes.command()
@click.argument("name")
@click.option("--bumper", type=options.FILE, help="A picture that is shown large between parts, such as the logo.")
@click.option("--bumper-box", type=objects.box, metavar="X,Y,W,H")
@click.option("--banner", type=options.FILE, help="What every name banner has.  [default: the bumper, shown small]")
@click.option("--banner-box", type=objects.box, metavar="X,Y,W,H")
@click.option("--cuts", is_flag=True, help="Items begin with a cut, not a dissolve.")
@options.no_retag
@options.as_json
@click.pass_obj
def add(
    invocation: Invocation,
    name: str,
    bumper: Path | None,
    bumper_box: Box | None,
    banner: Path | None,
    banner_box: Box | None,
    cuts: bool,
    no_retag: bool,
    as_json: bool,
) -> int:
    """Save a profile. It applies to every video in which its pictures are found."""
    if not (bumper or banner):
        raise click.UsageError("Give --bumper, --banner or both.")
    of_bumper = objects.view(bumper, bumper_box) if bumper else None
    of_banner = objects.view(banner, banner_box) if banner else None
    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        _print([session.client.save_programme(name, bumper=of_bumper, banner=of_banner, cuts=cuts)], as_json)
        return 0 if no_retag else retag(session)


@programmes.command("list")
@options.as_json
@click.pass_obj
def list_programmes(invocation: Invocation, as_json: bool) -> None:
    """List the profiles."""
    with invocation.connect(Need.READ) as session:
        _print(session.client.programmes(), as_json)


@programmes.command()
@click.argument("name")
@options.no_retag
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, name: str, no_retag: bool, as_json: bool) -> int:
    """Remove a profile, and find its episodes' chapters without it."""
    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        _print([session.client.delete_programme(name)], as_json)
        return 0 if no_retag else retag(session)


def _print(profiles: Sequence["Programme"], as_json: bool) -> None:
    from rushes_services.cli import output

    records = [
        {
            "name": profile.name,
            "bumper": profile.HasField("bumper"),
            "banner": profile.HasField("banner"),
            "cuts": profile.cuts,
        }
        for profile in profiles
    ]
    if as_json:
        for record in records:
            output.emit(record)
    else:
        rows = (
            [record["name"], *("yes" * bool(record[part]) for part in ("bumper", "banner", "cuts"))]
            for record in records
        )
        output.table(["Programme", "Bumper", "Banner", "Cuts"], rows)
